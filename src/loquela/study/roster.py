"""The study's two tables: who took part, and what is known about each file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loquela.formats.dates import Calendar
from loquela.formats.headings import column_name, is_private
from loquela.formats.tables import Row, read_table
from loquela.problems import LoquelaError, Problem

if TYPE_CHECKING:
    from loquela.study.discovery import File

_VERBATIM = ("participant", "text", "transcript", "speaker")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SEPARATOR = re.compile(r"[\s_.-]")


def _recordings_column_name(heading: str) -> str:
    """Beside a file, "id" is as likely to be the recording's as the participant's."""
    return heading.strip() if heading.strip(" .#").casefold() == "id" else column_name(heading)


@dataclass
class Sheet:
    """One of the two tables; empty where the study has none."""

    name: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    calendar: Calendar = field(default_factory=lambda: Calendar(()))


class Roster:
    def __init__(self, tables: dict[str, "File"]) -> None:
        self.problems: list[Problem] = []
        self.participants = self._read(tables.get("participants"), "participant")
        self.recordings = self._read(tables.get("recordings"), "file")
        self.people: dict[str, Row] = {}
        for row in self.participants.rows:
            self._add_person(row)
        self._folded: dict[str, list[str]] = {}
        for id in self.people:
            self._folded.setdefault(id.casefold(), []).append(id)

    def _read(self, file: "File | None", key: str) -> Sheet:
        if file is None:
            return Sheet()
        namer = column_name if key == "participant" else _recordings_column_name
        table = read_table(file.path, key=key, name_column=namer, verbatim=_VERBATIM)
        name = str(file.name)
        self.problems += [replace(problem, file=name) for problem in table.problems]
        for row in table.rows:
            if not row.cells[key]:
                self.problems.append(Problem(name, row.line, f"The row has no {key}, and was left out.", "Fill it in."))
        if private := [column for column in table.columns if is_private(column)]:
            cause = f"These columns are left out of the results, for privacy: {', '.join(private)}."
            self.problems.append(Problem(name, None, cause, "Rename any that identifies nobody."))
        for row in table.rows:
            age = row.cells.get("age", "")
            if _YEAR.search(age) and not age.replace(".", "", 1).isdigit():  # a birth date in place of an age
                row.cells |= {"age": "", "birth_date": row.cells.get("birth_date") or age}
        dates = [row.cells.get(column, "") for row in table.rows for column in ("date", "birth_date")]
        return Sheet(name, table.columns, [row for row in table.rows if row.cells[key]], Calendar(dates))

    def _add_person(self, row: Row) -> None:
        first = self.people.setdefault(row.cells["participant"], row)
        for column, value in row.cells.items():
            known = first.cells.get(column, "")
            if value and known and value.casefold() != known.casefold():
                cause = f"The participant is also on line {first.line}, with another value for {column}."
                remedy = "Keep one row for each participant, and put what changes between visits in recordings.csv."
                raise LoquelaError(cause, remedy, file=self.participants.name, line=row.line)
            first.cells[column] = known or value

    def listed(self, id: str) -> str | None:
        """The id as `participants.csv` spells it. Letter case may differ; `007` is never `7`."""
        spellings = self._folded.get(id.casefold(), [])
        return id if id in self.people else spellings[0] if len(spellings) == 1 else None

    def participant_in(self, name: PurePosixPath) -> str | None:
        """The participant whose id is the file's stem, its start up to a separator, or one of its folders."""
        return next(filter(None, map(self.listed, _candidates(name))), None)


def _candidates(name: PurePosixPath) -> Iterator[str]:
    yield name.stem
    yield from (name.stem[: found.start()] for found in reversed(list(_SEPARATOR.finditer(name.stem))))
    yield from reversed(name.parent.parts)

"""The study's two tables: who took part, and what is known about each file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loquela.formats.dates import Calendar
from loquela.formats.tables import Row, read_table
from loquela.problems import LoquelaError, Problem

if TYPE_CHECKING:
    from loquela.study.discovery import File

_SYNONYMS = {
    "participant": "participants participant_id participantid id subject subject_id subjectid child child_id patient"
    " patient_id teilnehmer proband sujet 참가자 참여자 대상자",
    "file": "files filename file_name path recording audio media datei fichier 파일",
    "group": "gruppe groupe 집단 그룹",
    "sex": "gender geschlecht sexe 성별",
    "language": "sprache langue 언어",
    "age": "age_years age_in_years age_yrs age_y age_y_m age_years_months alter alter_jahre âge âge_ans 나이 연령",
    "age_months": "age_in_months age_mo age_mos age_m agemonths alter_monate alter_in_monaten âge_mois"
    " âge_en_mois 월령",
    "birth_date": "birthdate date_of_birth dob birthday birth born geburtsdatum geburtstag date_de_naissance 생년월일",
    "date": "recording_date date_of_recording test_date session_date visit_date doe datum"
    " aufnahmedatum 날짜 녹음일 검사일",
    "text": "prompt",
    "transcript": "",
    "speaker": "",
    "visit": "",
    "offset_s": "",
    "activity": "",
}
_NAMES = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in (name, *synonyms.split())}
_VERBATIM = ("participant", "text", "transcript", "speaker")
_PRIVATE = re.compile(
    r"(?:(?:first|last|full|given|family|sur|middle|nick|fore|vor|nach|child|patient|participant|subject|client|parent"
    r"|mother|father|guardian|caregiver)(?:_?s)?_?)?names?(?:_of_\w+)?|(?:pré|pre)?nom(?:_de_famille)?|initials|이름|성명"
    r"|e_?mail(?:_address)?|(?:tele)?phone(?:_number)?|address|adresse|birth_date|\w+_(?:dob|birth_?date)|dob_\w+"
)
_SEPARATOR = re.compile(r"[\s_.-]")


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def column_name(heading: str) -> str:
    """Our name for a heading that we know in any spelling; any other stays as it is."""
    return _NAMES.get(_key(heading), " ".join(heading.split()))


def _recordings_column_name(heading: str) -> str:
    """Beside a file, "id" is as likely to be the recording's as the participant's."""
    return heading.strip() if _key(heading) == "id" else column_name(heading)


def is_private(column: str) -> bool:
    """Whether a column holds names, birth dates or contact details, which no result may carry."""
    return bool(_PRIVATE.fullmatch(column_name(column).casefold()) or _PRIVATE.fullmatch(_key(column)))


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
            if (
                re.search(r"\b(?:19|20)\d\d\b", age := row.cells.get("age", ""))
                and not age.replace(".", "", 1).isdigit()
            ):
                row.cells |= {
                    "age": "",
                    "birth_date": row.cells.get("birth_date") or age,
                }  # a birth date in place of an age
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

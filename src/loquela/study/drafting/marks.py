"""`voices.csv`: stretches in which the user says who speaks."""

import unicodedata
from collections import defaultdict
from pathlib import PurePosixPath

from msgspec import Struct

from loquela.formats.clock import parse_clock
from loquela.formats.tables import Row, read_table
from loquela.problems import LoquelaError
from loquela.study.discovery import File
from loquela.study.study import Recording, Study
from loquela.transcript import Span

TABLE = "voices"

_COLUMNS = {"start": "start_s", "end": "end_s", "recording": "file"}
_YES, _NO = (
    ("yes", "y", "x", "1", "true", "ja", "oui", "예", "네"),
    ("", "no", "n", "0", "false", "nein", "non", "아니요"),
)


class Marked(Struct, frozen=True):
    recording: Recording
    speaker: str
    span: Span
    everywhere: bool
    """The same person is in other recordings too."""


def read_marks(study: Study) -> list[Marked]:
    """A row that cannot be read stops the drafting, since hours of it would otherwise go without the mark."""
    table = next((file for file in study.tables if file.name.stem.casefold() == TABLE), None)
    if table is None:
        return []
    index: dict[str, dict[str, Recording]] = defaultdict(dict)
    for recording in study.recordings:
        for path in (recording.media.name, PurePosixPath(recording.id)) if recording.media else ():
            for spelling in (str(path), path.name):
                index[spelling.casefold()][recording.id] = recording
    rows = read_table(table.path, key="file", name_column=_column, verbatim=("speaker",)).rows
    spellings: dict[str, str] = {}
    return [_mark(row, table, index, spellings) for row in rows]


def _column(heading: str) -> str:
    name = "_".join(heading.casefold().split())
    return _COLUMNS.get(name, name)


def _mark(row: Row, table: File, index: dict[str, dict[str, Recording]], spellings: dict[str, str]) -> Marked:
    def error(cause: str, remedy: str) -> LoquelaError:
        return LoquelaError(cause, remedy, file=table.name, line=row.line)

    name, speaker, everywhere = (row.cells.get(column, "") for column in ("file", "speaker", "everywhere"))
    speaker = unicodedata.normalize("NFKC", speaker).strip("*:. ")
    found = list(index.get(name.replace("\\", "/").removeprefix("./").casefold(), {}).values())
    if len(found) != 1:
        place = "in several folders" if found else "no recording of the study"
        raise error(f"The file {name} is {place}.", "Write its path from the study folder, as in visit1/P01.wav.")
    if not speaker:
        raise error("The row names no speaker.", "Add a speaker column, with CHI for the child or EXA for an examiner.")
    start, end = (parse_clock(row.cells.get(column, "")) for column in ("start_s", "end_s"))
    if start is None or end is None or start >= end:
        raise error("The row needs a start_s and a later end_s.", "Write seconds (65.5) or minutes:seconds (1:05.5).")
    if everywhere.casefold() not in (*_YES, *_NO):
        raise error("The everywhere column holds neither yes nor no.", "Write yes, or leave it empty.")
    speaker = spellings.setdefault(speaker.casefold(), speaker)
    return Marked(found[0], speaker, Span(start, end), everywhere.casefold() in _YES)

"""A study folder, opened: its recordings and what its tables say about them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from loquela.formats.tables import Row, first_filled
from loquela.formats.tidy import NUMBER
from loquela.problems import LoquelaError, Problem, UsageError
from loquela.study.cache import Cache
from loquela.study.database import Saved, read_saved
from loquela.study.discovery import File, find_files
from loquela.study.microphones import best_microphone
from loquela.study.pairing import Bundle, pair
from loquela.study.roster import Roster


@dataclass(frozen=True)
class Recording:
    """A stretch of talk, with its media, its transcript or both."""

    id: str
    media: File | None
    transcript: File | None
    rows: list[Row]
    """Its rows in `recordings.csv`: one, or one for each target speaker."""
    offset_s: float = 0.0
    """What to add to the transcript's times to get the media's."""

    @property
    def file(self) -> File:
        """The file to name when something is wrong."""
        found = self.transcript or self.media
        assert found is not None
        return found

    @property
    def prompt(self) -> str:
        return first_filled(self.rows, "text")


@dataclass(frozen=True)
class Study:
    root: Path
    recordings: list[Recording]
    roster: Roster
    tables: list[File]
    problems: list[Problem]
    passed_over: list[Problem]
    """Files that are of no use to us, which is no fault."""
    saved: Saved

    @classmethod
    def open(cls, root: Path, *, allow_empty: bool = False) -> Self:
        if not root.is_dir():
            cause = "This is a file, and a study is a folder." if root.exists() else "There is no such folder."
            raise UsageError(cause, "Name the folder that holds the recordings or transcripts.", file=root)
        root = root.absolute()  # workers have working folders of their own
        contents = find_files(root)
        roster = Roster(contents.tables)
        bundles, unpaired, passed_over = pair(contents, roster)
        if not bundles and not allow_empty:
            remedy = "Put media, or transcripts such as .cha, .slt, .TextGrid or .txt with speaker prefixes, into it."
            raise LoquelaError("The folder holds no recordings or transcripts.", remedy, file=root)
        problems = contents.problems + roster.problems + unpaired
        saved = read_saved(root)
        joined = sorted((_join(visit, passed_over, root) for visit in _visits(bundles, roster)), key=lambda r: r.id)
        recordings = [_with_entries(recording, saved.cells(recording.id), roster) for recording in joined]
        return cls(root, recordings, roster, list(contents.tables.values()), problems, passed_over, saved)

    @property
    def inputs(self) -> list[File]:
        files = (file for recording in self.recordings for file in (recording.media, recording.transcript) if file)
        return [*self.tables, *files]

    def participant_of(self, recording: Recording, row: Row | None) -> str | None:
        """Who a row of `recordings.csv` says it is, else whose id is in the files' names."""
        if row and (stated := row.cells.get("participant")):
            return self.roster.listed(stated) or stated
        found = (self.roster.participant_in(file.name) for file in (recording.media, recording.transcript) if file)
        return next(filter(None, found), None)

    def language_of(self, recording: Recording) -> str:
        """What the tables say is spoken in a recording."""
        person = self.roster.people.get(self.participant_of(recording, next(iter(recording.rows), None)) or "")
        return first_filled((*recording.rows, person), "language")

    def check_output(self, out: Path) -> None:
        """An output folder is never searched for recordings, so it must not hold any."""
        out = out.resolve()
        if out.is_file():
            raise UsageError("This is a file, not a folder.", "Name a folder for the output.", file=out)
        root = self.root.resolve()
        inside = out.relative_to(root).as_posix() if out.is_relative_to(root) else None
        if inside is not None and any(file.name.is_relative_to(inside) for file in self.inputs):
            raise UsageError("The output folder holds files of the study.", "Choose another with --out.", file=out)


def _with_entries(recording: Recording, cells: dict[str, str], roster: Roster) -> Recording:
    """What was entered in the workbench comes before the tables. It is of one person, so not for several targets."""
    if not cells or recording.rows[1:]:
        return recording
    roster.recordings.columns = list(dict.fromkeys([*roster.recordings.columns, *cells]))
    row = recording.rows[0] if recording.rows else Row(0, {})
    known = {column: cell for column, cell in row.cells.items() if column != "age_months" or "age" not in cells}
    return replace(recording, rows=[Row(row.line, known | cells)])


def _visits(bundles: list[Bundle], roster: Roster) -> list[list[Bundle]]:
    """Files from several microphones at one visit, together. Files with different things said in them stay apart."""
    visits = defaultdict(list)
    for bundle in bundles:
        participant = bundle.participant(roster)
        key = (participant, bundle.cell("visit"), bundle.cell("activity"), bundle.cell("text"))
        visits[key if participant and bundle.cell("visit") else bundle].append(bundle)
    together = []
    for visit in visits.values():
        transcripts = {bundle.best_transcript for bundle in visit} - {None}
        same_talk = len(transcripts) <= 1 or any(bundle.cell("offset_s") for bundle in visit)
        together += [visit] if same_talk else [[bundle] for bundle in visit]
    return together


def _join(visit: list[Bundle], passed_over: list[Problem], root: Path) -> Recording:
    """The first transcript and the best microphone, under the name of the first that has sound."""
    visit = sorted(visit, key=lambda bundle: (not bundle.transcripts, bundle.rows[0].line if bundle.rows else 0))
    first, microphones = visit[0], [bundle for bundle in visit if bundle.media] or visit[:1]
    heard = microphones[0]
    # A transcript's times fit another microphone only where it is known how far their clocks are apart.
    if microphones[1:] and (not first.transcripts or any(bundle.cell("offset_s") for bundle in visit)):
        paths = [bundle.best_media.path for bundle in microphones if bundle.best_media]
        heard = microphones[best_microphone(paths, Cache.of(root))]
    for bundle in visit:
        if bundle is not heard and (bundle.media or bundle is not first):
            cause = "It is another microphone at a visit that is already counted."
            remedy = "If it holds other speech, give it its own visit or activity in recordings.csv."
            passed_over.append(Problem(str(bundle.main.name), None, cause, remedy))
    offset = _offset(first) - _offset(heard) if heard is not first and first.transcripts else 0.0
    return Recording(microphones[0].main.id, heard.best_media, first.best_transcript, first.rows, offset)


def _offset(bundle: Bundle) -> float:
    text = bundle.cell("offset_s") or "0"
    if not NUMBER.fullmatch(text):
        cause = "The offset_s is not a number of seconds."
        raise LoquelaError(cause, "Correct it.", file="recordings.csv", line=bundle.rows[0].line)
    return float(text)

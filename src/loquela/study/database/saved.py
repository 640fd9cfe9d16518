"""The database as the commands see it: what is current, as plain values."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from loquela.problems import Problem
from loquela.study.database.document import Choices, Document
from loquela.study.database.entries import DETAILS, SCHEME, SCORE, Details, Scheme
from loquela.study.database.revisions import Work
from loquela.study.database.store import DRAFTED_BY, FILE_NAME, Database, Stale
from loquela.transcript import Span, Transcript

Scores = dict[str, dict[str, dict[str, int | None]]]
"""By recording, scale and rater. `None` is the answer "cannot be rated"."""


@dataclass(frozen=True)
class Saved:
    root: Path
    works: dict[str, Work]
    details: dict[str, Details]
    scheme: Scheme
    scores: Scores

    def current(self, recording: str, source: str) -> Work | None:
        """The revision to use in place of the transcript file with this hash (empty for no file), if there is one.

        Where the file has changed under work on the sound alone, that work comes with no format and no words.
        """
        work = self.works.get(recording)
        if work is None or work.stands(source):
            return work
        return replace(work, format="") if work.edited else None

    def document(self, work: Work) -> Document:
        if not work.format:
            return Document(Transcript((), ()), (), work.choices)
        with Database(self.root) as database:
            return database.load(work.revision.id).document

    def masks(self, recording: str) -> tuple[Span, ...]:
        """The sound that no output may hold, on the media file's clock."""
        return self.works[recording].choices.masks if recording in self.works else ()

    def cells(self, recording: str) -> dict[str, str]:
        """What was entered about a recording, and its raters' combined scores, as cells of `recordings.csv`."""
        details, scores = self.details.get(recording, Details()), self.scores.get(recording, {})
        cells = {name: value for name in details.__struct_fields__ if (value := getattr(details, name))}
        combined = {scale.name: scale.combined(scores.get(scale.name, {}).values()) for scale in self.scheme.scales}
        return cells | {name: str(score) for name, score in combined.items() if score is not None}

    def orphans(self, recordings: Collection[str]) -> list[str]:
        """The ids of recordings that people worked on and that are not among these."""
        worked_on = (
            id for id, work in self.works.items() if work.edited and (work.format or work.choices != Choices())
        )
        return [id for id in worked_on if id not in recordings]

    def problems(self, sources: dict[str, str]) -> Iterable[Problem]:
        """Work that needs a decision. `sources` has each recording's id, with the hash of its transcript file."""
        for recording in self.orphans(sources):
            cause = f"Corrections are stored for {recording}, which is no longer in the study."
            yield Problem(FILE_NAME, None, cause, "If it was renamed, give them to it in `loquela review`.")
        for recording, work in self.works.items():
            if work.outdated(sources.get(recording, "")):
                cause = "The transcript file has changed since it was corrected. The corrected one was used."
                yield Problem(recording, None, cause, "Choose between the two in `loquela review`.")


def read_saved(root: Path) -> Saved:
    """Quick, and empty for a study with no database. It reads no utterances and creates nothing."""
    with Database(root) as database:
        scores: Scores = defaultdict(lambda: defaultdict(dict))
        for (recording, scale, rater), score in database.entries(SCORE, tuple[int | None]).items():
            scores[recording][scale][rater] = score[0]
        return Saved(
            root,
            database.works(),
            {key[0]: details for key, details in database.entries(DETAILS, Details).items()},
            database.entries(SCHEME, Scheme).get((), Scheme()),
            {recording: dict(scales) for recording, scales in scores.items()},
        )


def add_draft(root: Path, recording: str, transcript: Transcript, *, model: str) -> bool:
    """Store a recogniser's transcript, unless a person has worked on the words. Says whether it was stored."""
    with Database(root) as database, suppress(Stale):
        work = database.works(recording).get(recording)
        after = database.load(work.revision.id) if work else None
        if not work or work.draftable:
            first_key = 1 + max((line.key for line in after.document.lines), default=0) if after else 1
            document = Document.of(transcript, after.document.choices if after else Choices(), first_key=first_key)
            database.commit(recording, document, after=after, author="", summary=f"{DRAFTED_BY} {model}")
            return True
    return False

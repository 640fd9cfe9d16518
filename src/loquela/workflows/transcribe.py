"""Drafts for the recordings that have no transcript."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loquela.problems import LoquelaError, Problem, choose, counted
from loquela.study.drafting import draft_study
from loquela.study.settings import load_settings
from loquela.study.study import Study
from loquela.study.workers import Progress, unheard
from loquela.transcript import Transcript

if TYPE_CHECKING:
    import pandas as pd

_NOTHING = "Nothing needs a draft."
_CHECK = "Check and correct them with `loquela review`, or write them out with `loquela export`."
_ONLY_CACHED = "The study is read-only, so they are kept only in the cache, where `loquela analyze` finds them."


@dataclass(frozen=True, repr=False)
class Transcription:
    """What `transcribe` returns."""

    drafts: dict[str, Transcript]
    """Those made now, by recording."""
    kept: list[str]
    """The recordings that had a draft already."""
    problems: list[Problem]
    """Recordings that could not be drafted, and then what to check in the others."""
    stored: bool
    """Whether the drafts are in `loquela.db`. Those of a read-only study are only in the cache."""

    @property
    def speakers(self) -> "pd.DataFrame":
        """A row for each speaker of each new draft."""
        import pandas as pd

        rows = []
        for recording, draft in self.drafts.items():
            for speaker in draft.speakers:
                said = draft.said_by(speaker.id)
                words, seconds = sum(len(u.words) for u in said), sum(u.span.duration for u in said if u.span)
                role = speaker.role and speaker.role.value
                rows.append((recording, draft.language, speaker.id, role, len(said), words, seconds, speaker.doubt))
        columns = ["recording", "language", "speaker", "role", "utterances", "words", "speech_s", "doubt"]
        return pd.DataFrame(rows, columns=columns).round({"speech_s": 2})

    @property
    def summary(self) -> str:
        kept = f"; {len(self.kept):,} had a draft already" * bool(self.kept)
        return f"Drafted {counted(len(self.drafts), 'recording')}{kept}." if self.drafts or kept else _NOTHING

    @property
    def cautions(self) -> list[str]:
        return [_CHECK if self.stored else _ONLY_CACHED] * bool(self.drafts)

    def __repr__(self) -> str:
        return f"Transcription(drafts={len(self.drafts)}, kept={len(self.kept)}, problems={len(self.problems)})"

    def _repr_html_(self) -> str:
        from loquela.workflows.result import in_a_notebook

        told = {"summary": self.summary, "cautions": self.cautions, "problems": self.problems}
        return in_a_notebook(self.speakers, **told, figure=None, names=["speakers", "drafts"], report=None)


def transcribe(
    study: str | PathLike[str],
    *,
    speakers: int | None = None,
    model: str | PathLike[str] | None = None,
    language: str | None = None,
    recordings: str | Sequence[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Transcription:
    """Draft a transcript for each recording that has none, and store it as a revision in `loquela.db`.

    An option left at `None` is taken from the study's `loquela.toml`, or has its default. A draft that nobody has
    touched is made again if an option asks for something else than it was made with.

    Args:
        study: The folder of recordings.
        speakers: How many people speak in each recording; by default that is found out.
        model: A size of Whisper such as `base`, a repository on the Hugging Face hub, or a folder.
        language: The language spoken, where the tables do not say; by default it is detected.
        recordings: The ids of the recordings to draft; by default all.
        jobs: How many cores to use; by default all.
        scheduler: The address of a dask scheduler, to use its workers instead.
        progress: Called with the name of the current stage and the share of it that is done.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: No recording could be drafted.
    """
    root, model = Path(study).expanduser(), None if model is None else str(model)
    settings = load_settings(root, speakers=speakers, model=model, language=language, jobs=jobs, scheduler=scheduler)
    opened = Study.open(root)
    files = {recording.id: str(recording.file.name) for recording in opened.recordings}
    ids = {name: id for id, file in files.items() for name in (file, id)}
    wanted = [recordings] if isinstance(recordings, str) else recordings
    only = {ids.get(name) or choose(name, files, what="recording") for name in wanted} if wanted else None
    drafted = draft_study(opened, settings, progress or unheard, only=only)
    failed = list(drafted.failed.values())
    if failed and not drafted.made and not drafted.kept:
        reasons = {(problem.cause, problem.remedy): problem for problem in reversed(failed)}
        raise LoquelaError("\n  ".join(["Nothing could be drafted.", *map(str, reversed(reasons.values()))]))
    drafts = dict(sorted(drafted.made.items()))
    to_check = [replace(problem, file=files[id]) for id, draft in drafts.items() for problem in draft.problems]
    return Transcription(drafts, drafted.kept, failed + to_check, drafted.stored)

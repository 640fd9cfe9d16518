"""What a run yields, from one recording up to the whole study."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from loquela.audio.tracks import Channel
from loquela.formats.tables import Row
from loquela.formats.tidy import Cell
from loquela.measures.declaration import Part
from loquela.problems import Problem
from loquela.study.pooling import Measured
from loquela.study.settings import Settings
from loquela.study.study import Recording
from loquela.transcript import Speaker

if TYPE_CHECKING:
    from loquela.study.tasks import SampleRef

Variables = dict[str, Cell]
Columns = dict[str, list[Cell]]
_NAMED_MEASURES = 6


class Target(Struct):
    speaker: Speaker | None
    """`None` where it is not known whom to measure."""
    asked: str
    """The speaker as the user named them, if they did."""
    measured: Measured
    language: str = ""
    channel: int | None = None


class RecordingResult(Struct):
    targets: list[Target] = []
    """Empty where no file of the recording could be read."""
    status: str = ""
    date: str = ""
    """As the transcript's header writes it."""
    task: str = ""
    """The activity in CHAT's @Types."""
    channel: Channel | None = None
    utterances: Columns = {}
    words: Columns = {}
    phones: Columns = {}
    problems: list[Problem] = []
    provisional: bool = False
    """Something failed for a reason that may pass, such as lack of memory or of a model: the next run tries again."""


@dataclass(frozen=True)
class SampleResult:
    """One target speaker in one recording."""

    recording: Recording
    row: Row | None
    """In `recordings.csv`."""
    result: RecordingResult
    target: Target
    participant: str
    identified: bool
    """False where nothing says who this is, and the recording's own id stands in."""
    variables: Variables


@dataclass(frozen=True)
class Participant:
    id: str
    samples: list[SampleResult]
    variables: Variables
    measured: Measured
    references: list["SampleRef"]
    """Where the evidence of each sample is."""

    @property
    def status(self) -> str:
        """How their transcripts were made."""
        return ", ".join(sorted({sample.result.status for sample in self.samples} - {""}))

    @property
    def group(self) -> str:
        return str(self.variables["group"] or "")


@dataclass(frozen=True)
class Results:
    title: str
    convention: str
    morphology: str
    settings: Settings
    parts: list[Part[Any]]
    reference: str
    """The group that fitted measures compare with; empty for everyone."""
    variables: list[str]
    samples: list[SampleResult]
    participants: list[Participant]
    problems: list[Problem]
    """Files, rows and lines that could not be read as they stand."""
    passed_over: list[Problem]
    unidentified: list[Problem]
    """Recordings whose participant is not known."""
    computed: int
    """How many recordings were not in the cache."""
    provisional: bool
    """Whether some of the work is worth another try."""
    figures: dict[str, Any]
    """What the fitted models give the study's report to draw."""

    @cached_property
    def missing(self) -> list[Problem]:
        """Why values are missing."""
        return [problem for sample in self.samples for problem in _explain_gaps(sample)]

    @property
    def skipped(self) -> list[Problem]:
        return self.problems + self.passed_over + self.unidentified

    @property
    def recordings(self) -> list[SampleResult]:
        """One sample of each recording, which has several where it has several targets."""
        return list({sample.recording.id: sample for sample in self.samples}.values())

    @property
    def withheld(self) -> list[SampleResult]:
        """The samples with no value at all."""
        return [sample for sample in self.samples if not sample.target.measured.values]


def _explain_gaps(sample: SampleResult) -> list[Problem]:
    reasons = defaultdict(list)
    for gap in sample.target.measured.gaps:
        shown = ", ".join(gap.measures[:_NAMED_MEASURES])
        more = f" and {len(gap.measures) - _NAMED_MEASURES} more" * (len(gap.measures) > _NAMED_MEASURES)
        reasons[gap.why].append(shown + more if gap.measures else f"all {gap.family} measures")
    file = str(sample.recording.file.name)
    return [
        Problem(file, None, f"{why.cause} Missing: {', '.join(what)}.", why.remedy) for why, what in reasons.items()
    ] + [Problem(file, None, caution.cause, caution.remedy) for caution in sample.target.measured.cautions.values()]

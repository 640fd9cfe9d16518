"""What a measure is, what it is computed from, and what each part of a family provides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from msgspec import Struct

from loquela.audio.recorded import Recorded
from loquela.audio.tracks import Tracks
from loquela.language import Language
from loquela.language.parsing import parse
from loquela.memory import Memory
from loquela.pretrained.store import ModelUnavailable
from loquela.transcript import Transcript, Utterance


@dataclass(frozen=True)
class Measure:
    """Declared once: the dictionary, the docs and the report's labels all come from here."""

    name: str
    label: str
    """In plain words."""
    unit: str
    definition: str
    reference: str = ""
    needs: str = "a transcript"
    per_sample: bool = True
    """Whether recordings and participants have it."""
    per_utterance: bool = False
    headline: str = ""
    """For the few that lead the report: what it tells, in one plain sentence."""
    base: tuple[str, str] | None = None
    """The per-utterance measure that this one summarises over utterances, and by which statistic."""
    languages: tuple[str, ...] = ()
    """The codes of the languages that have it; empty where all do."""
    minimum: str = ""
    """The least sample that gives a value, in words."""
    grows: bool = False
    """It depends on the length of the sample, so only samples of equal length can be compared."""
    fitted: bool = False
    """Its part's `Fitter` computes it."""
    about_recording: bool = False
    """It describes the recording or our work on it rather than the speaker, so it is never tested or modelled."""


class Missing(Struct, frozen=True, array_like=True):
    """Why there is no value."""

    cause: str
    remedy: str


class Caution(Struct, frozen=True, array_like=True):
    """The value of a measure that warns about the others of its family. Its label is the table's cell."""

    label: str
    cause: str
    remedy: str


Value = int | float | Missing | Caution
Column = list[int | float | str | None]


@dataclass(frozen=True)
class Sample:
    """One speaker's part in one recording."""

    transcript: Transcript
    speaker: str
    language: Language
    convention: str
    tracks: Tracks | Missing
    offset_s: float = 0.0
    """What to add to the transcript's times to get the media's."""
    exclude: tuple[str, ...] = ()
    sound: Recorded | None = None
    """The samples of the channel that the tracks are of. It is there wherever the tracks are."""
    prompt: str = ""
    """What the speaker was asked to say."""
    given: Mapping[str, str] = field(default_factory=dict)
    """The recording's cells in `recordings.csv`; where one names a text file of the study, that file's text."""
    memory: Memory = field(default_factory=Memory)
    """For costly steps that several parts, or later runs, share."""
    morphology: str = "mor"
    """The study's one source of morphemes: `mor`, `slashes` or `parser`."""
    lacking: list[ModelUnavailable] = field(default_factory=list)
    """The models that were asked for in vain. What is measured without them is measured again in the next run."""

    @cached_property
    def parsed(self) -> Transcript:
        """The transcript with our parse of this speaker's utterances, but for those that a person corrected."""
        try:
            return parse(self.transcript, self.language, memory=self.memory, speakers=[self.speaker])
        except ModelUnavailable as error:
            self.lacking.append(error)
            raise

    @cached_property
    def utterances(self) -> list[Utterance]:
        return self.transcript.said_by(self.speaker)

    @property
    def alone_throughout(self) -> bool:
        """One speaker and no times: the transcript is taken to be of the whole recording."""
        return len(self.transcript.speakers) == 1 and not any(utterance.span for utterance in self.utterances)


Evidence = TypeVar("Evidence")
Model = TypeVar("Model")


@dataclass(frozen=True)
class Person(Generic[Evidence]):
    """What a part observed in one or more samples of one participant."""

    id: str
    group: str
    samples: Sequence[Evidence]
    reference: bool = True
    """Whether they are of the group that others are compared with: the typical one, else everyone."""


@dataclass(frozen=True)
class Applied:
    """What a fitted model makes of one person's samples."""

    values: dict[str, Value]
    """Of the samples as if they were one."""
    columns: Sequence[dict[str, Column]] = ()
    """For each sample, the per-utterance measures for every utterance of its transcript."""
    figures: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Fitter(Generic[Evidence, Model]):
    """Measures that need other people. A model is plain data, so that it can be refitted in each fold and stored."""

    model: type[Model]
    fit: Callable[[Sequence[Person[Evidence]]], Model | Missing]
    apply: Callable[[Model, Person[Evidence]], Applied]
    """Where a measure is a distance from a reference, it leaves out what that person gave to the model."""
    illustrate: Callable[[Model], dict[str, Any]] = lambda _: {}
    """Plain data for the study's figures."""


@dataclass(frozen=True)
class Part(Generic[Evidence]):
    """Measures of one family that are computed together, in two steps so that a person's recordings can be pooled."""

    family: str
    name: str
    measures: tuple[Measure, ...]
    evidence: type[Evidence]
    observe: Callable[[Sample], tuple[Evidence | Missing, dict[str, Column]]]
    """What one sample shows, and the per-utterance measures for every utterance of its transcript."""
    pool: Callable[[Sequence[Evidence]], dict[str, Value]]
    """The measures of one or more samples, as if they were one. The fitted ones are not among them."""
    illustrate: Callable[[Sequence[Evidence]], dict[str, Any]] = lambda _: {}
    """Plain data for the report's figures."""
    fitter: Fitter[Evidence, Any] | None = None
    needs_audio: bool = False
    needs_alignment: bool = False
    """Its sample's words and phones have times. Where the aligner cannot run, the part is missing for that reason."""
    needs_prompt: bool = False
    """It is only for recordings whose text was given to the speaker."""
    optional: bool = False
    """It needs what few transcripts have, so where it finds nothing, its measures are absent rather than missing."""
    word_based: bool = False
    """It rests on the words being right, so an unchecked draft's values stay out of tests, models and norms."""
    reads: tuple[str, ...] = ()
    """The columns of `recordings.csv` that it finds in `Sample.given`."""
    applies: Callable[[Mapping[str, str]], bool] = lambda _: True
    """Whether it is for a recording with these cells. Where it is not, its measures are absent rather than missing."""

    def suits(self, prompt: str, given: Mapping[str, str]) -> bool:
        return (bool(prompt) or not self.needs_prompt) and self.applies(given)


def ratio(part: float, whole: float, missing: Missing, *, per: float = 1) -> Value:
    return per * part / whole if whole else missing

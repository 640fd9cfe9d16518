"""What one revision holds. These structs are stored by field name, so a field added later needs a default."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.sound import Floats
from loquela.transcript import Label, Mark, Span, Transcript, Utterance

_MODEL_LABELS = frozenset(map(str, Label))


class Tag(Struct, frozen=True, order=True):
    """A label on the tokens from `start` up to `stop`, or on the whole utterance where both are 0."""

    label: str
    start: int = 0
    stop: int = 0


class Reading(Struct, frozen=True):
    """One annotator's labels on one utterance. One with no tags says that none applies."""

    annotator: str
    offered: int
    """The number of the newest label at the time. It says nothing about labels defined later."""
    tags: tuple[Tag, ...] = ()


class Line(Struct, frozen=True):
    """An utterance, with a key that stays the same through edits."""

    key: int
    utterance: Utterance
    readings: tuple[Reading, ...] = ()
    assigned: bool = False
    """A person chose its speaker, so separating the voices again leaves it alone."""

    @property
    def labelled(self) -> Utterance:
        """The utterance, marked with the labels that the measures know and that most of its annotators gave."""
        if not self.readings:
            return self.utterance
        votes = Counter(tag for reading in self.readings for tag in reading.tags if tag.label in _MODEL_LABELS)
        known = {(mark.label, mark.start, mark.stop) for mark in self.utterance.marks}
        agreed = [(Label(tag.label), tag.start, tag.stop) for tag, n in votes.items() if 2 * n > len(self.readings)]
        added = (Mark(*mark) for mark in agreed if mark not in known)
        return replace(self.utterance, marks=(*self.utterance.marks, *added))


class PitchEdit(Struct, frozen=True):
    """The values that a person accepted, not the factor: a later tracker that errs less must not be doubled too."""

    frame: int
    hz: tuple[float, ...]
    """From that frame on; 0 where unvoiced."""


class Choices(Struct, frozen=True):
    """What was decided about a recording, apart from its words. Times are on the media file's clock."""

    source: str = ""
    """The hash of the transcript file that the work began from, or was last kept in spite of; empty for none."""
    target: str = ""
    """The id of the speaker to measure, if a person chose one."""
    pitch_edits: tuple[PitchEdit, ...] = ()
    masks: tuple[Span, ...] = ()
    """Sound that no output may hold."""
    names: tuple[str, ...] = ()
    """The words that are masked throughout, kept so that a new draft or a changed file is masked too."""


class Document(Struct, frozen=True):
    header: Transcript
    """With no utterances."""
    lines: tuple[Line, ...]
    choices: Choices = Choices()

    @classmethod
    def of(cls, transcript: Transcript, choices: Choices, *, first_key: int = 1) -> Self:
        lines = tuple(Line(key, utterance) for key, utterance in enumerate(transcript.utterances, first_key))
        # A problem's path is of the computer that read the file.
        problems = tuple(replace(problem, file="") for problem in transcript.problems)
        return cls(replace(transcript, utterances=(), problems=problems), lines, choices)

    @property
    def transcript(self) -> Transcript:
        return replace(self.header, utterances=tuple(line.labelled for line in self.lines))


def status_of(format: str, utterances: int, drafted: int) -> str:
    """`typed`, `prompt`, `drafted`, `partly checked` or `checked`."""
    if format != "draft" and not drafted:
        return "prompt" if format == "prompt" else "typed"
    return "drafted" if drafted == utterances else "partly checked" if drafted else "checked"


def edited_pitch(pitch: Floats, edits: Sequence[PitchEdit]) -> Floats:
    """A whole recording's track in Hz, NaN where unvoiced, with a person's corrections."""
    if edits:
        pitch = pitch.copy()
    for edit in edits:
        stretch = pitch[edit.frame : edit.frame + len(edit.hz)]
        values = np.array(edit.hz[: len(stretch)], np.float32)
        stretch[:] = np.where(values > 0, values, np.nan)
    return pitch

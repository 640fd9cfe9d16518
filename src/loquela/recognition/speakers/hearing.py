"""What two networks make of a recording, every 40 ms: is anyone speaking, are two, and in what voice."""

import math
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Floats, Sound
from loquela.memory import FORGETFUL, Memory
from loquela.pretrained.segmentation import SEGMENTATION
from loquela.recognition.runtime import session_of
from loquela.recognition.speakers.voiceprint import STEP_S, voiceprints
from loquela.threads import in_threads
from loquela.transcript import Span

WINDOW = 250
"""The segmentation model hears this many steps at once. Its windows lie in two rows, half a window apart."""

_PIECE_S = 120
_STEP = round(STEP_S * RATE)
_MODEL_HOP, _MODEL_CENTRE = 270, 495
_WHO = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
"""The model's classes: nobody, one of three voices, or two of them."""
_SILENT = 1e-5
_SPEECH = 0.25
_SHORTEST_PAUSE, _SHORTEST_SPEECH = 4, 3


class Heard(Struct, frozen=True):
    """Row `i` stands for the time from `i * STEP_S` on."""

    speech: Floats
    """The probability that anyone speaks."""
    overlap: Floats
    """The probability that two do."""
    local: Floats
    """For each row of windows, the probabilities of three voices, whose order holds only within a window."""
    voices: Floats
    """As `voiceprints` gives them."""
    power: Floats
    """A column for each channel."""

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__struct_fields__))

    @property
    def speaking(self) -> NDArray[np.bool_]:
        """Whether there is speech, without the shortest pauses and noises."""
        flags = self.speech > _SPEECH
        for start, stop in runs(~flags):
            flags[start:stop] = stop - start < _SHORTEST_PAUSE and start > 0 and stop < len(flags)
        for start, stop in runs(flags):
            flags[start:stop] = stop - start >= _SHORTEST_SPEECH
        return flags

    def steps(self, span: Span) -> slice:
        """At least one row, where the span is within the recording."""
        first = max(0, round(span.start / STEP_S))
        return slice(first, max(first + 1, round(span.end / STEP_S)))


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Where each run of true values starts and stops, a row for each."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def spans(flags: NDArray[np.bool_]) -> list[Span]:
    return [Span(round(start * STEP_S, 3), round(stop * STEP_S, 3)) for start, stop in runs(flags).tolist()]


def hear(sound: Recorded, memory: Memory | None = None, advance: Callable[[float], None] = lambda _: None) -> Heard:
    """Two minutes at a time, each of which is remembered."""
    starts, parts = range(0, max(1, math.ceil(sound.duration_s)), _PIECE_S), []

    def recall(start: int) -> Heard:
        return (memory or FORGETFUL).recall("heard", (start, SEGMENTATION.key), Heard, partial(_piece, sound, start))

    for part in in_threads(recall, starts):
        parts.append(part)
        advance(len(parts) / len(starts))
    return Heard.join(parts)


def _piece(sound: Recorded, start_s: int) -> Heard:
    first = round(start_s / STEP_S)
    count = max(1, math.ceil(min(sound.duration_s - start_s, _PIECE_S) / STEP_S - 1e-6))
    classes, weights = np.zeros((2, count, len(_WHO)), np.float32), np.zeros((2, count, 1), np.float32)
    alone = sound.duration_s <= WINDOW * STEP_S
    for row, offset in enumerate((0,) if alone else (0, -WINDOW // 2)):
        for start in range(offset, count, WINDOW):
            steps = np.arange(max(0, start), min(count, start + WINDOW))
            # At either end of the recording the window slides inwards, so that it is never mostly padding.
            from_s = max(0, min((first + start) * STEP_S, sound.duration_s - WINDOW * STEP_S))
            times = (first + steps + 0.5) * STEP_S - from_s
            classes[row, steps] = _segment(sound.read(from_s, from_s + WINDOW * STEP_S).samples, times)
            weights[row, steps, 0] = 0.2 + np.sin(np.pi * (steps + 0.5 - start) / WINDOW)
    mean = (classes * weights).sum(axis=0) / weights.sum(axis=0)
    lead = min(first, WINDOW // 10)
    around = sound.read((first - lead + 0.5) * STEP_S, start_s + _PIECE_S + 1)
    voices = voiceprints(Sound(_padded(around.samples, max(len(around.samples), (lead + count) * _STEP)), RATE))
    channels = [sound.through(c).read(start_s, start_s + _PIECE_S).samples for c in range(sound.channels)]
    power = np.transpose([np.square(_padded(one, count * _STEP)).reshape(count, -1).mean(axis=1) for one in channels])
    local = (classes @ _WHO).transpose(1, 0, 2)
    return Heard(1 - mean[:, 0], mean[:, 4:].sum(axis=1), local, voices[lead : lead + count], power)


def _padded(samples: Floats, length: int) -> Floats:
    return np.pad(samples[:length], (0, max(0, length - len(samples))))


def _segment(samples: Floats, times_s: NDArray[np.float64]) -> Floats:
    """The probabilities of the model's classes at some times in one window."""
    peak = np.abs(samples).max(initial=0)
    if peak < _SILENT:
        return np.tile(np.eye(1, len(_WHO), dtype=np.float32), (len(times_s), 1))
    padded = _padded(samples / peak, max(len(samples), RATE))
    logits = session_of(SEGMENTATION.get() / "model.onnx").run(None, {"input_values": padded[None, None]})[0][0]
    nearest = np.clip(np.rint((times_s * RATE - _MODEL_CENTRE) / _MODEL_HOP).astype(int), 0, len(logits) - 1)
    odds = np.exp(logits[nearest])
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))

"""Speech without its long pauses, in pieces that Whisper can hear at once. Silence never reaches it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from msgspec import Struct

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Floats
from loquela.recognition.speakers.hearing import Heard
from loquela.recognition.speakers.voiceprint import STEP_S
from loquela.transcript import Span, merge

LONGEST_S = 22.0

_MARGIN_S = 0.3
_LEVEL = 0.08
_MOST_GAIN = 10.0
"""Between the stretches of one passage."""


class Passage(Struct, frozen=True):
    """Stretches of the recording, played one after the other."""

    stretches: tuple[Span, ...]

    @property
    def duration_s(self) -> float:
        return sum(stretch.duration for stretch in self.stretches)

    def samples(self, sound: Recorded) -> Floats:
        """Each stretch at much the same level, or Whisper passes over a quiet child as background."""
        parts = [sound.read(stretch.start, stretch.end).samples for stretch in self.stretches]
        levels = np.array([part.std() for part in parts]) + 1e-7
        gains = _LEVEL / np.maximum(levels, levels.max() / _MOST_GAIN)
        joined = np.concatenate([part * gain for part, gain in zip(parts, gains, strict=True)])
        return np.asarray(joined[: round(self.duration_s * RATE)], np.float32)

    def on_clock(self, time: float) -> float:
        """The recording's time for a time within the passage."""
        starts = [0.0, *accumulate(stretch.duration for stretch in self.stretches[:-1])]
        index = max(0, bisect_right(starts, time) - 1)
        return min(self.stretches[index].start + time - starts[index], self.stretches[index].end)


def passages(heard: Heard, speech: Sequence[Span], duration_s: float) -> list[Passage]:
    padded = merge(Span(max(0, s.start - _MARGIN_S), min(duration_s, s.end + _MARGIN_S)) for s in speech)
    groups: list[list[Span]] = []
    for stretch in (part for whole in padded for part in _cut(whole, heard)):
        if not groups or Passage((*groups[-1], stretch)).duration_s > LONGEST_S:
            groups.append([])
        groups[-1].append(Span(round(stretch.start, 3), round(stretch.end, 3)))
    return [Passage(tuple(group)) for group in groups]


def _cut(stretch: Span, heard: Heard) -> Iterator[Span]:
    """Talk that never pauses is cut at its quietest moments."""
    start = stretch.start
    while stretch.end - start > LONGEST_S:
        steps = heard.steps(Span(start + LONGEST_S / 2, min(start + LONGEST_S, stretch.end - 3)))
        power = np.log(heard.power[steps].sum(axis=1) + 1e-12) + 4 * heard.speech[steps]
        cut = (steps.start + 2 + int(np.convolve(power, np.ones(4), "valid").argmin())) * STEP_S
        yield Span(start, cut)
        start = cut
    yield Span(start, stretch.end)

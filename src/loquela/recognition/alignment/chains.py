"""Words as a plain row of states, for the quick searches: the usual pronunciations, at 20 ms, without the mixtures."""

from collections.abc import Sequence

import numpy as np

from loquela.audio.sound import Floats
from loquela.recognition.alignment.hearing import Evidence
from loquela.recognition.alignment.lexicon import Variants
from loquela.recognition.alignment.search import IMPOSSIBLE, Indices

_PAUSE, _UNKNOWN = 0, 1
_PHONE_FRAMES, _UNKNOWN_FRAMES = 2, 6
_UNKNOWN_GAIN, _UNKNOWN_FLOOR = 0.2, -1.0
_PAUSE_COST, _TALK_IN_PAUSE_COST = 0.08, 1.5


class Chains:
    """One chain for each row of words. They share a matrix of scores, with a column for each kind of state."""

    def __init__(self, rows: Sequence[Sequence[Variants]]) -> None:
        self._sounds: dict[tuple[int, ...], int] = {}
        self.each = [self._chain(words) for words in rows]
        """The column of each state, and the score of reaching it by leaping over a pause."""
        self.width = 2 + len(self._sounds)

    def _chain(self, words: Sequence[Variants]) -> tuple[Indices, Floats]:
        states: list[int] = []
        for word in words:
            states += [_PAUSE] * bool(states) + [_UNKNOWN] * _UNKNOWN_FRAMES * (not word)
            for phones in (phones for segment in (word[0] if word else ()) for phones in segment.stand_ins):
                states += [self._sounds.setdefault(phones, 2 + len(self._sounds))] * _PHONE_FRAMES
        columns = np.array(states, np.int32)
        return columns, np.where(np.roll(columns, 1) == _PAUSE, 0, IMPOSSIBLE).astype(np.float32)

    def scores(self, evidence: Evidence, *, phone_cost: float) -> Floats:
        pause = np.maximum(evidence.silence, evidence.speech - _TALK_IN_PAUSE_COST) - _PAUSE_COST
        unknown = np.maximum(evidence.speech, _UNKNOWN_FLOOR) + _UNKNOWN_GAIN
        phones = (evidence.phones[:, sound].max(axis=1) - phone_cost for sound in self._sounds)
        return np.stack([pause, unknown, *phones], axis=1)

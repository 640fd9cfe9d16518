"""Where a voice is louder in one channel than in another, that tells voices apart."""

import numpy as np

from loquela.audio.sound import Floats
from loquela.recognition.speakers.hearing import Heard

_APART_DB = 5.0
_LEAST_SHARE = 0.03
_WEIGHT = 1.0
_SMOOTHING = np.ones(5) / 5


def balance(heard: Heard) -> Floats | None:
    """For each step, coordinates that say which channel leads; `None` unless the lead clearly changes hands.

    One channel that is always louder, two that are the same and a spaced pair in a room all give `None`.
    """
    speaking = heard.speaking
    if heard.power.shape[1] < 2 or not speaking.any():
        return None
    power = np.transpose([np.convolve(column, _SMOOTHING)[2 : 2 + len(column)] for column in heard.power.T])
    total = power.sum(axis=1)
    loud = speaking & (total >= np.quantile(total[speaking], 0.3))
    levels = 10 * np.log10(power + 1e-3 * total[:, None] + 1e-14)
    levels -= levels.mean(axis=1, keepdims=True)
    low, high = np.quantile(levels[loud], [_LEAST_SHARE, 1 - _LEAST_SHARE], axis=0)
    places = np.clip((levels - (low + high) / 2) / np.maximum((high - low) / 2, _APART_DB / 2), -1, 1)
    between = (np.abs(places[loud]) < 0.3).mean(axis=0)
    apart = (high - low >= _APART_DB) & (between < 0.15)
    return np.asarray(_WEIGHT * places[:, apart] / np.sqrt(apart.sum()), np.float32) if apart.any() else None

"""A room's reverberation, from how fast the level in each band can fall and rise.

A small network reads these statistics. `training/reverberation.py` fits it to speech in simulated rooms.
"""

from functools import cache
from pathlib import Path

import numpy as np

from loquela.audio.frames import DIGITAL_SILENCE_DB, near
from loquela.audio.mel import mel_filters
from loquela.audio.sound import Floats
from loquela.audio.spectra import decibels

WEIGHTS = Path(__file__).with_suffix(".npz")
DRIEST_S, CLEAREST_DB = 0.1, 30.0

_GROUPS, _BANDS = 4, 16
_TOP_HZ = 4000
_LAGS = (2, 4, 8, 16, 28)
_CHANGES = np.array([0.002, 0.015, 0.08, 0.3, 0.92, 0.99])
_LEVELS = np.array([0.03, 0.2, 0.5, 0.95])
_RANGE_DB = 60
_LEAST_FALL_DB = 15
_FALL_FRAMES = 50


def decay_statistics(power: Floats) -> Floats | None:
    """From the power spectra of some seconds in a row. `None` where the sound never stops, so no decay can be seen."""
    total = decibels(power.sum(axis=1))
    # An edit into digital silence is no decay.
    heard = ~near(total < DIGITAL_SILENCE_DB, 3, ends=True)
    if len(power) < _FALL_FRAMES + 10 or not heard.any():
        return None
    loud, quiet = (heard & test for test in (total > total.max() - 10, total < total.max() - 5 - _LEAST_FALL_DB))
    if not (quiet & (np.convolve(loud, np.ones(_FALL_FRAMES))[: len(loud)] > 0)).any():
        return None
    levels = decibels(power @ mel_filters(_BANDS, _TOP_HZ))
    levels = np.maximum(levels, levels.max(axis=0) - _RANGE_DB)
    found = []
    for lag in _LAGS:
        both = heard[lag:] & heard[:-lag]
        if not both.any():
            return None
        found.append(_quantiles((levels[lag:] - levels[:-lag])[both], _CHANGES))
    spread = _quantiles(levels[heard], _LEVELS)
    return np.concatenate([*found, spread[:, :-1] - spread[:, -1:]], axis=1).ravel() / np.float32(20)


def _quantiles(columns: Floats, shares: Floats) -> Floats:
    """A row for each group of neighbouring bands."""
    ordered = np.sort(columns.T.reshape(_GROUPS, -1))
    return ordered[:, (shares * ordered.shape[1]).astype(int)]


def reverberation(statistics: Floats) -> tuple[float, float]:
    """The reverberation time in seconds and the clarity C50 in dB: the medians over rows of `decay_statistics`."""
    weights = _weights()
    hidden = np.maximum(0, statistics @ weights["first"] + weights["first_bias"])
    log_time, clarity = np.median(hidden @ weights["second"] + weights["second_bias"], axis=0).tolist()
    return max(DRIEST_S, float(np.exp(log_time))), min(CLEAREST_DB, 10 * clarity)


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)

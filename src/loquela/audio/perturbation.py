"""How each cycle differs from its neighbours: the terms that jitter and shimmer average (Praat's manual, Voice 2-3).

Every array has one value for each pulse, and NaN where that pulse gives none.
"""

import numpy as np

from loquela.audio.frames import Mask
from loquela.audio.sound import Doubles

SHORTEST_PERIOD_S, LONGEST_PERIOD_S = 0.0001, 0.02
PERIOD_FACTOR, AMPLITUDE_FACTOR = 1.3, 1.6


def perturbations(times: Doubles, amplitudes: Doubles) -> dict[str, Doubles]:
    """Periods and amplitudes, each one's step from the last, and its distance from the mean of 3, 5 or 11."""
    with np.errstate(invalid="ignore", divide="ignore"):
        gaps = np.diff(times, append=np.nan)
        periods = np.where((gaps >= SHORTEST_PERIOD_S) & (gaps <= LONGEST_PERIOD_S), gaps, np.nan)
        steady = _factors(periods) <= PERIOD_FACTOR
        jumps = _factors(gaps) > PERIOD_FACTOR
        amplitudes = np.where(steady & (amplitudes > 0), amplitudes, np.nan)
        factors = _factors(amplitudes)
        even = factors <= AMPLITUDE_FACTOR
        return {
            "period": np.where(jumps & np.roll(jumps, -1), np.nan, periods),
            "period_step": np.where(steady, np.abs(np.diff(periods, prepend=np.nan)), np.nan),
            **{f"period_of_{points}": _from_mean(periods, steady, points) for points in (3, 5)},
            "amplitude": amplitudes,
            "amplitude_step": np.where(even, np.abs(np.diff(amplitudes, prepend=np.nan)), np.nan),
            "amplitude_step_db": np.where(even, 20 * np.log10(factors), np.nan),
            **{f"amplitude_of_{points}": _from_mean(amplitudes, even, points) for points in (3, 5, 11)},
        }


def _factors(values: Doubles) -> Doubles:
    """The larger of each value and the one before it, over the smaller."""
    before = np.append(np.nan, values)[:-1]
    return np.asarray(np.maximum(values, before) / np.minimum(values, before))


def _from_mean(values: Doubles, follows: Mask, points: int) -> Doubles:
    """Each value's distance from the mean of those around it, where each of those follows well from the last."""
    found, half = np.full(len(values), np.nan), points // 2
    if len(values) >= points:
        unbroken = np.convolve(follows[1:], np.ones(points - 1), "valid") == points - 1
        means = np.convolve(values, np.full(points, 1 / points), "valid")
        found[half:-half] = np.where(unbroken, np.abs(values[half:-half] - means), np.nan)
    return found

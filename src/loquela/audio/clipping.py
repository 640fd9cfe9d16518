"""Where a waveform's peaks are cut flat."""

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import FRAMES_PER_SECOND, Floats

_ALIKE = 1.5 / 2**15
_SHOULDER = 0.003
_LOWEST_LEVEL = 0.02


def clipped_frames(samples: Floats, rate: int, *, start: int = 0, lossy: bool = False) -> NDArray[np.intp]:
    """The frames in which a few seconds of one channel run into a limit. `start` samples came before these.

    The limit shows as three samples in a row at the highest or lowest value, with a step up to them that a round peak
    lacks. It may be below full scale, in a file that was turned down afterwards. A `lossy` codec ripples the flat
    tops, so there the peaks that pass full scale count too.
    """
    samples, found = np.ascontiguousarray(samples), [np.zeros(0, np.intp)]
    for limit in (samples.max(initial=0), samples.min(initial=0)):
        if abs(limit) >= _LOWEST_LEVEL:
            at = np.flatnonzero(samples >= limit - _ALIKE if limit > 0 else samples <= limit + _ALIKE)
            starts = at[:-2][at[2:] - at[:-2] == 2]
            if (np.abs(samples[np.maximum(starts - 2, 0)] - limit) > _SHOULDER * abs(limit)).any():
                found.append(at)
        if lossy and abs(limit) > 1:
            found.append(np.flatnonzero(samples * np.sign(limit) > 1))
    return np.unique(((np.concatenate(found) + start) * FRAMES_PER_SECOND + rate // 2) // rate)

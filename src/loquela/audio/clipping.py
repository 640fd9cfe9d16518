"""Where a waveform's peaks are cut flat."""

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import Floats

_ALIKE = 1.5 / 2**15
_SHOULDER = 0.003
_LOWEST_LEVEL = 0.02


def clipped_samples(samples: Floats) -> NDArray[np.intp]:
    """Where a few seconds of one channel run into a limit: three samples in a row at their highest or lowest value.

    The limit may be below full scale, as in a file that was turned down afterwards. A round peak is told from a flat
    one by the step that leads up to it. Resampling rounds the corners, so look at the file's own rate.
    """
    found = [np.zeros(0, np.intp)]
    for limit in (samples.max(initial=0), samples.min(initial=0)):
        if abs(limit) >= _LOWEST_LEVEL:
            at = np.flatnonzero(samples >= limit - _ALIKE if limit > 0 else samples <= limit + _ALIKE)
            starts = at[:-2][at[2:] - at[:-2] == 2]
            found.append(starts[np.abs(samples[np.maximum(starts - 2, 0)] - limit) > _SHOULDER * abs(limit)])
    return np.concatenate(found)

"""Where a recording's spectrum is cut off."""

import numpy as np
from numpy.typing import NDArray

_CLIFF_DB = 25
_BELOW_PEAK_DB = 55
_LOWEST_HZ = 1500
_CLIFF_WIDTH = 0.15


def bandwidth_of(spectrum: NDArray[np.floating], rate: int) -> float:
    """In Hz, from an average power spectrum: half the rate, unless it falls off a cliff and does not come back.

    A cliff is a fall of 25 dB within 15% of the frequency, to 55 dB under the peak. A soft voice fades more slowly.
    """
    hertz = np.linspace(0, rate / 2, len(spectrum))
    above = 10 * np.log10(np.maximum.accumulate(spectrum[::-1])[::-1] + 1e-30)
    before = np.interp(hertz * (1 - _CLIFF_WIDTH), hertz, above)
    feet = np.flatnonzero((above < before - _CLIFF_DB) & (above < above[0] - _BELOW_PEAK_DB) & (hertz > _LOWEST_HZ))
    return float(hertz[np.argmax(above < before[feet[0]] - _CLIFF_DB / 2)]) if len(feet) else rate / 2

"""Where a recording's spectrum is cut off."""

import numpy as np
from numpy.typing import NDArray

_CLIFF_DB = 25
_BELOW_PEAK_DB = 55
_LOWEST_HZ = 1500
_SHEER, _STEEP = 0.07, 0.15


def bandwidth_of(spectrum: NDArray[np.floating], rate: int) -> float:
    """In Hz, from an average power spectrum: half the rate, unless it falls off a cliff and does not come back.

    A cliff is a fall of 25 dB within 7% of the frequency, to 55 dB under the peak; no voice fades so fast. The cut is
    put halfway down the first fall that is half as steep, since a poor resampler leaves a ledge above it.
    """
    hertz = np.linspace(0, rate / 2, len(spectrum))
    above = 10 * np.log10(np.maximum.accumulate(spectrum[::-1])[::-1] + 1e-30)
    low = (above < above[0] - _BELOW_PEAK_DB) & (hertz > _LOWEST_HZ)
    sheer, steep = (np.interp(hertz * (1 - width), hertz, above) for width in (_SHEER, _STEEP))
    if not (low & (above < sheer - _CLIFF_DB)).any():
        return rate / 2
    top = steep[np.argmax(low & (above < steep - _CLIFF_DB))]
    return float(hertz[np.argmax(above < top - _CLIFF_DB / 2)])

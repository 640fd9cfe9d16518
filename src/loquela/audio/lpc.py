"""All-pole models (Makhoul 1975)."""

import numpy as np

from loquela.audio.sound import Doubles
from loquela.compiling import strict_kernel


def predictors(correlation: Doubles) -> Doubles:
    """Each row holds one frame's autocorrelation, and comes back as 1, a1, a2 and so on."""
    found = np.zeros(correlation.shape)
    _levinson(correlation, found)
    return found


@strict_kernel
def _levinson(correlation: Doubles, found: Doubles) -> None:
    for frame in range(len(found)):
        lags, a = correlation[frame], found[frame]
        a[0], error = 1, lags[0] * (1 + 1e-9) + 1e-30
        for order in range(1, len(a)):
            reflection = 0.0
            for k in range(order):
                reflection -= a[k] * lags[order - k]
            reflection = min(0.999999, max(-0.999999, reflection / error))
            for k in range(order // 2 + 1):
                a[k], a[order - k] = a[k] + reflection * a[order - k], a[order - k] + reflection * a[k]
            error *= 1 - reflection * reflection

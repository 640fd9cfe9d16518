"""All-pole models of many frames at once (Makhoul 1975)."""

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


def predictors(correlation: Doubles) -> Doubles:
    """Levinson's recursion. Each column holds one frame's autocorrelation, and comes back as 1, a1, a2 and so on."""
    found = np.zeros_like(correlation)
    found[0] = 1
    error = correlation[0] * (1 + 1e-9) + 1e-30
    for order in range(1, len(correlation)):
        reflection = -np.einsum("ij,ij->j", found[:order], correlation[order:0:-1]) / error
        reflection = np.clip(reflection, -0.999999, 0.999999)
        found[1 : order + 1] += reflection * found[order - 1 :: -1]
        error = error * (1 - reflection**2)
    return found

"""Goodness of pronunciation."""

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import Floats

Indices = NDArray[np.intp]


def goodness(posteriors: Floats, phones: Indices, firsts: Indices, words: Indices) -> NDArray[np.float64]:
    """The mean log posterior of each phone, whose frames begin at `firsts`."""
    own = posteriors[np.arange(len(phones)), phones].astype(float)
    return np.asarray(np.add.reduceat(own, firsts) / np.diff(firsts, append=len(phones)))

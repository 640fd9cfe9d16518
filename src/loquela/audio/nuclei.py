"""Syllable nuclei as voiced peaks of loudness (after de Jong and Wempe 2009)."""

import numpy as np

from loquela.audio.frames import Frames, Mask
from loquela.audio.sound import Floats
from loquela.audio.spectra import HERTZ, QUIETEST

_EDGES_HZ = np.array([250, 500, 875, 1500, 2440, 3500])
_TO_BANDS = np.asarray((HERTZ[:, None] >= _EDGES_HZ[:-1]) & (HERTZ[:, None] < _EDGES_HZ[1:]), np.float32)
_COMPRESSION = 0.3
_FIRST_WIDTH, _FIRST_DIP_DB = 1.5, 2.0
_SYLLABLES, _DIPS_DB = (20, 60), (1.2, 5.0)
_WIDTHS_PER_SYLLABLE, _WIDTHS = 14, (0.8, 4.0)
"""Widths and syllables are in frames."""


def sonority(power: Floats) -> Floats:
    """The loudness of the vowel bands in dB. Each band is compressed before they are added, so nasals make dips."""
    return np.asarray(10 / _COMPRESSION * np.log10(((power @ _TO_BANDS + QUIETEST) ** _COMPRESSION).mean(axis=1)))


def find_nuclei(levels: Floats, voiced: Mask) -> Frames:
    """A first count gives the tempo. The slower it is, the more the second smooths, and the deeper a dip must be."""
    first = _peaks(_smoothed(levels, _FIRST_WIDTH), _FIRST_DIP_DB)
    syllable = voiced.sum() / max(1, voiced[first].sum())
    width, dip_db = np.clip(syllable / _WIDTHS_PER_SYLLABLE, *_WIDTHS), np.interp(syllable, _SYLLABLES, _DIPS_DB)
    peaks = _peaks(_smoothed(levels, width), dip_db)
    return peaks[voiced[peaks]]


def _smoothed(levels: Floats, width: float) -> Floats:
    reach = round(4 * width)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return np.convolve(np.pad(levels, reach, "edge"), bell / bell.sum(), "valid")


def _peaks(levels: Floats, dip_db: float) -> Frames:
    """Those with a dip of at least that much on the way to any higher one. Silence stands beyond both ends."""
    padded = np.pad(levels, 1, constant_values=-1000)
    turns = np.append(1 + np.flatnonzero(np.diff(np.diff(padded) > 0)), len(padded) - 1)
    found, rising, extreme, place = [], True, -np.inf, 0
    for turn, level in zip(turns.tolist(), padded[turns].tolist(), strict=True):
        if (level > extreme) == rising:
            extreme, place = level, turn
        elif abs(level - extreme) >= dip_db:
            found += [place - 1] * rising
            rising, extreme, place = not rising, level, turn
    return np.array(found, np.intp)

"""The headphone check of Woods et al. (2017).

Of three tones, one is 6 dB softer, and one has opposite phases left and right. From loudspeakers that one cancels in
the air and seems the softest.
"""

from functools import cache
from itertools import permutations

import numpy as np

from loquela.panels.flac import encode

TRIALS, NEEDED = 6, 5
SECONDS = 4.0
_RATE = 8000
_SOFT = 2
_GAINS = ((1, 1), (1, -1), (0.5, 0.5))
_ORDERS = tuple(permutations(range(3)))


def softest(variant: int) -> int:
    return _ORDERS[variant].index(_SOFT)


@cache
def tones(variant: int) -> bytes:
    """Three 200 Hz tones of a second each, half a second apart."""
    times = np.arange(_RATE) / _RATE
    ramp = np.sin(np.pi / 2 * np.minimum(1, np.minimum(times, 1 - times) / 0.1)) ** 2
    tone = np.append(0.15 * ramp * np.sin(2 * np.pi * 200 * times), np.zeros(_RATE // 2))
    samples = np.concatenate([np.outer(tone, _GAINS[kind]) for kind in _ORDERS[variant]])
    return encode(samples[: round(SECONDS * _RATE)].astype(np.float32), _RATE)

"""Lexical diversity of a sequence of words."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MATTR_WINDOW = 50
MTLD_RATIO = 0.72
HDD_SIZE = 42
VOCD_SIZES = range(35, 51)


def mattr(words: Sequence[str]) -> float:
    """The mean type-token ratio of every run of 50 words (Covington and McFall 2010). Needs at least 50."""
    runs = len(words) - MATTR_WINDOW + 1
    seen: dict[str, int] = {}
    total = 0
    for index, word in enumerate(words):
        # The runs in which this is the word's first occurrence.
        earliest = max(seen.get(word, -1) + 1, index - MATTR_WINDOW + 1)
        total += max(0, min(index, runs - 1) - earliest + 1)
        seen[word] = index
    return total / (runs * MATTR_WINDOW)


def vocd_d(words: Sequence[str]) -> float | None:
    """The D whose curve best fits the type-token ratios of samples of 35 to 50 words (Malvern et al. 2004).

    CLAN averages random samples. This takes their exact expectation, so the value is the same in every run.
    Needs at least 50 words, and is `None` if none of them is repeated.
    """
    if len(set(words)) == len(words):
        return None
    sizes = np.array(VOCD_SIZES)
    ratios = _expected_ratios(words, sizes)
    exact = sizes * ratios**2 / (2 * (1 - ratios))
    grid = np.linspace(exact.min(), exact.max(), 1001)[:, None]
    errors = (grid / sizes * (np.sqrt(1 + 2 * sizes / grid) - 1) - ratios) ** 2
    return float(grid[errors.sum(axis=1).argmin(), 0])


def brunet_w(words: Sequence[str]) -> float:
    """N ^ (V ^ -0.165), for N words of V types (Brunet 1978)."""
    return float(len(words) ** len(set(words)) ** -0.165)


def honore_r(words: Sequence[str]) -> float | None:
    """100 ln N / (1 - V1 / V), where V1 types occur once (Honoré 1979); `None` if all do."""
    counts = Counter(words)
    once = sum(count == 1 for count in counts.values())
    return 100 * math.log(len(words)) / (1 - once / len(counts)) if once < len(counts) else None


def mtld(words: Sequence[str]) -> float | None:
    """The mean length of the runs that keep a type-token ratio above 0.72, forwards and backwards.

    McCarthy and Jarvis 2010. `None` if no word is repeated.
    """
    factors = [_factors(words), _factors(words[::-1])]
    return sum(len(words) / count for count in factors) / 2 if all(factors) else None


def _factors(words: Sequence[str]) -> float:
    whole, length, seen = 0, 0, set[str]()
    for word in words:
        length += 1
        seen.add(word)
        if len(seen) / length <= MTLD_RATIO:
            whole, length, seen = whole + 1, 0, set()
    return whole + ((1 - len(seen) / length) / (1 - MTLD_RATIO) if length else 0)


def hdd(words: Sequence[str]) -> float:
    """The expected type-token ratio of 42 words drawn at random (McCarthy and Jarvis 2007). Needs at least 42."""
    return float(_expected_ratios(words, np.array([HDD_SIZE]))[0])


def _expected_ratios(words: Sequence[str], sizes: NDArray[np.int_]) -> NDArray[np.float64]:
    frequencies, types = np.unique(list(Counter(words).values()), return_counts=True)
    left = len(words) - np.arange(sizes[-1])
    never_drawn = np.cumprod(np.maximum(left - frequencies[:, None], 0) / left, axis=1)
    return np.asarray(types @ (1 - never_drawn[:, sizes - 1]) / sizes)

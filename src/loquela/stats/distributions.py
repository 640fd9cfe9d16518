"""Two distributions that SciPy lacks, or computes too slowly for a table of tests."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from loquela.stats.arrays import Array

AD_VARIANCE = 2 * (np.pi**2 / 3 - 3)
"""Of the Anderson-Darling limit law, for each degree of freedom. Its mean is 1 for each."""
_SMALLEST_INVERTED = 1e-8


@cache
def _anderson_darling_table(df: int) -> tuple[Array, Array]:
    """Values and their log p, by inverting the law's characteristic function (Davies 1973)."""
    count, reach = 2**16, 64 + 4 * df
    halves = np.arange(count // 8) + 0.5
    t = 2 * np.pi / reach * halves
    # The product over j of 1 - 2it / (j (j + 1)) has this closed form.
    product = np.cos(np.pi / 2 * np.sqrt(1 + 8j * t)) / (-2j * np.pi * t)
    function = np.exp(-df / 2 * (np.log(np.abs(product)) + 1j * np.unwrap(np.angle(product))))
    places = np.arange(count) / count
    p = 0.5 + (np.fft.fft(function / halves, count) * np.exp(-1j * np.pi * places)).imag / np.pi
    end = int(np.argmax(p < _SMALLEST_INVERTED))
    return reach * places[:end], np.log(np.minimum.accumulate(np.minimum(p[:end], 1)))


def anderson_darling_sf(value: ArrayLike, df: int) -> Array:
    """The chance that the sum over j of chi-square(df) / (j (j + 1)) exceeds a value, for df + 1 groups."""
    values, log_p = _anderson_darling_table(df)
    value = np.asarray(value, np.float64)
    beyond = np.maximum(value, values[-1])  # where the first term, a gamma variable, rules the tail
    tail = values[-1] - beyond + (df / 2 - 1) * np.log(beyond / values[-1])
    return np.asarray(np.exp(np.interp(value, values, log_p) + tail))


def harmonic_sums(largest: int) -> Array:
    """For each n up to the largest, the sums h and g of Scholz and Stephens (1987)."""
    n = np.arange(largest + 1)
    inverse = np.concatenate([[0], 1 / n[1:]])
    h, squares = (np.cumsum(terms)[np.maximum(n - 1, 0)] for terms in (inverse, inverse**2))
    return np.stack([h, squares - 2 * h * inverse], axis=1)


def anderson_darling_variance(n: int, k: int, inverses: float, h: float, g: float) -> float:
    """Of the statistic for n values in k samples, whose inverse sizes sum to `inverses`. The search compiles this."""
    cubic = (4 * g - 6) * (k - 1) + (10 - 6 * g) * inverses
    square = (2 * g - 4) * k * k + 8 * h * k + (2 * g - 14 * h - 4) * inverses - 8 * h + 4 * g - 6
    linear = (6 * h + 2 * g - 2) * k * k + (4 * h - 4 * g + 6) * k + (2 * h - 6) * inverses + 4 * h
    return (((cubic * n + square) * n + linear) * n + (2 * h + 6) * k * k - 4 * h * k) / (n - 1) / (n - 2) / (n - 3)


@cache
def _range_table(means: int) -> tuple[Array, Array]:
    """Ranges of so many standard normal values, and the log of the chance that each is exceeded."""
    widths, z = np.linspace(0, 52, 5201)[:, None], np.arange(-9, 9, 0.2)
    top = widths / 2 + z
    below = special.ndtr(top)
    with np.errstate(divide="ignore"):
        outside = -np.expm1((means - 1) * np.log1p(-special.ndtr(top - widths) / below))
    p = 0.2 * means * (np.exp(-top * top / 2) / np.sqrt(2 * np.pi) * below ** (means - 1) * outside).sum(axis=1)
    return widths[:, 0], np.log(np.minimum(p, 1))


def tukey_sf(t: ArrayLike, means: int, df: ArrayLike) -> Array:
    """The p-value, by the studentised range, of the t of one pair among so many means."""
    t, df = np.broadcast_arrays(np.abs(np.asarray(t, np.float64)), np.asarray(df, np.float64))
    if means <= 2:
        return np.asarray(2 * special.stdtr(df, -t))
    widths, log_p = _range_table(means)
    # Integrate over the log of the estimated SD, around where it matters for a t of this size.
    half, steps = df[..., None] / 2, np.linspace(-1, 1, 301)
    reach = 7 / np.sqrt(2 * half) + 6 / half
    log_sd = reach * steps - np.log1p(t[..., None] ** 2 / (2 * half)) / 2
    density = np.log(2) + half * np.log(half) - special.gammaln(half) + half * (2 * log_sd - np.exp(2 * log_sd))
    exceeded = np.interp(np.sqrt(2) * t[..., None] * np.exp(log_sd), widths, log_p)
    return np.asarray(np.minimum(np.exp(density + exceeded).sum(axis=-1) * reach[..., 0] * (steps[1] - steps[0]), 1))


def tukey_critical(means: int, df: ArrayLike, *, level: float = 0.95) -> Array:
    """The t at which `tukey_sf` is 1 - level. It lies between the plain one and Bonferroni's."""
    low = -special.stdtrit(df, (1 - level) / 2)
    high = -special.stdtrit(df, (1 - level) / max(2, means * (means - 1)))
    for _ in range(20 * (means > 2)):
        middle = (low + high) / 2
        inside = tukey_sf(middle, means, df) > 1 - level
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    return np.asarray((low + high) / 2)

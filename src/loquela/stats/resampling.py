"""Seeded permutations and bootstrap samples. A row is a participant, so pool repeated rows first."""

import numpy as np
from numpy.typing import ArrayLike

from loquela.stats.arrays import Array, Indices, Mask

_TIE = 1e-9


def permutations(size: int, count: int, *, seed: int = 0) -> Indices:
    """`count` rows, each an order of `range(size)`."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(size), (count, 1)), axis=1)


def at_least(observed: ArrayLike, simulated: ArrayLike) -> Mask:
    """Which simulated statistics are as large as the observed one. Rounding breaks no tie."""
    observed = np.asarray(observed)
    return np.asarray(np.asarray(simulated) >= observed * (1 - _TIE * np.sign(observed)))


def monte_carlo_p(observed: ArrayLike, simulated: ArrayLike) -> Array:
    """The share of the simulations, along the first axis, that reach the observed statistic, itself counted in."""
    p = (1 + at_least(observed, simulated).sum(axis=0)) / (1 + len(np.asarray(simulated)))
    return np.where(np.isnan(observed), np.nan, p)


def bootstrap_weights(size: int, count: int, *, seed: int = 0) -> Array:
    """`count` rows of how often each of `size` participants is drawn, so that sums are matrix products."""
    return np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), count).astype(np.float64)


def percentile_interval(replicates: ArrayLike, *, level: float | Array = 0.95) -> tuple[Array, Array]:
    """The middle share of the replicates along the first axis. NaN is passed over."""
    ordered = np.sort(np.asarray(replicates, np.float64), axis=0)
    last = np.maximum((~np.isnan(ordered)).sum(axis=0, keepdims=True) - 1, 0)
    low, high = (np.rint(share * last).astype(np.intp) for share in ((1 - level) / 2, (1 + level) / 2))
    return np.take_along_axis(ordered, low, 0)[0], np.take_along_axis(ordered, high, 0)[0]

"""Shapiro and Wilk's test by Royston's (1995) approximations, for many measures in one matrix product."""

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.special import ndtr, ndtri

from loquela.stats.arrays import Array

_OUTERMOST = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def _weights(n: int) -> Array:
    expected = ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights, ends = expected / np.linalg.norm(expected), 0 if n == 3 else 1 if n < 6 else 2
    for place, terms in enumerate(_OUTERMOST[:ends]):
        weights[[place, -1 - place]] += polyval(n**-0.5, terms) * np.array([-1, 1])
    inner = slice(ends, n - ends)
    weights[inner] *= np.sqrt(1 - 2 * (weights[:ends] ** 2).sum()) / np.linalg.norm(weights[inner])
    return np.asarray(weights)


def shapiro_p(values: Array) -> Array:
    """For each column. There are three rows or more, no value is missing, and no column is constant."""
    n, centred = len(values), np.sort(values - values.mean(axis=0), axis=0)
    w = np.minimum((_weights(n) @ centred) ** 2 / (centred**2).sum(axis=0), 1 - 1e-16)
    if n == 3:
        return np.asarray(np.maximum(6 / np.pi * (np.arcsin(np.sqrt(w)) - np.pi / 3), 0))
    if n < 12:
        y = -np.log(np.maximum(0.459 * n - 2.273 - np.log1p(-w), 1e-300))
        mean = polyval(n, (0.544, -0.39978, 0.025054, -0.0006714))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        y, mean = np.log1p(-w), polyval(np.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(np.log(n), (-0.4803, -0.082676, 0.0030302))
    return np.asarray(ndtr((mean - y) / np.exp(log_sd)))

"""Ranks. SciPy's `rankdata` is in `scipy.stats`, whose import takes longer than most of our jobs."""

import numpy as np

from loquela.stats.arrays import Array


def ranks(values: Array) -> Array:
    """Down each column from 1, with ties at their mean. A missing value has no rank."""
    order = np.argsort(values, axis=0)
    ordered, found = np.take_along_axis(values, order, 0), np.empty(values.shape)
    places = np.arange(1, len(values) + 1).reshape(-1, *[1] * (values.ndim - 1))
    begins = ordered != np.roll(ordered, 1, axis=0)
    begins[:1] = True
    first = np.maximum.accumulate(begins * places, axis=0)
    last = np.minimum.accumulate(np.where(np.roll(begins, -1, axis=0), places, len(values))[::-1], axis=0)[::-1]
    np.put_along_axis(found, order, (first + last) / 2, 0)
    return np.where(np.isnan(values), np.nan, found)

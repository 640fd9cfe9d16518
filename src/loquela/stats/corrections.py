"""Corrections for making many tests."""

import numpy as np
from numpy.typing import ArrayLike

from loquela.stats.arrays import Array

CORRECTIONS = {
    "fdr": "Benjamini and Hochberg's false discovery rate",
    "by": "Benjamini and Yekutieli's false discovery rate",
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
    "none": "no correction",
}


def adjust(p: ArrayLike, method: str = "fdr") -> Array:
    """Adjusted p-values, as R's `p.adjust` gives them. NaN stays, and does not count as a test.

    SciPy has only the first two methods, and importing statsmodels for the others would take longer than a comparison.
    """
    adjusted = np.array(p, np.float64)
    flat = adjusted.reshape(-1)
    order = np.argsort(flat, kind="stable")[: np.count_nonzero(~np.isnan(flat))]
    ordered, count = flat[order], len(order)
    ranks = np.arange(1, count + 1)
    if method in ("fdr", "by"):
        factor = count * (np.sum(1 / ranks) if method == "by" else 1)
        ordered = np.minimum.accumulate((ordered * factor / ranks)[::-1])[::-1]
    elif method == "holm":
        ordered = np.maximum.accumulate(ordered * ranks[::-1])
    else:
        ordered = ordered * {"bonferroni": count, "none": 1}[method]
    flat[order] = np.minimum(ordered, 1)
    return adjusted

"""Langsrud's (2002) 50-50 MANOVA, which copes with collinear measures and with more measures than participants."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from loquela.stats.arrays import Array
from loquela.stats.groups.sample import basis

_SPARE_DF = 3


@dataclass(frozen=True)
class Manova:
    p: float
    components: int
    buffers: int


def fifty_fifty(values: Array, tested: Array, adjusted_for: Array, *, standardise: bool = True) -> Manova | None:
    """Test the columns of `tested`, given those of `adjusted_for`; None if too few rows are left for that.

    The first principal components of what `adjusted_for` leaves are tested by the Hotelling-Lawley trace: one if it
    holds 90% of the variance, else as many as hold 50%. The next ones, half of the spare dimensions, are set aside.
    """
    nuisance = basis(adjusted_for)
    hypothesis = basis(tested - nuisance @ (nuisance.T @ tested))
    left = values - nuisance @ (nuisance.T @ values)
    lengths = np.linalg.norm(left, axis=0)
    varying = lengths > 1e-11 * np.linalg.norm(values, axis=0)
    left = left[:, varying] / (lengths[varying] if standardise else 1)
    df, dimensions = hypothesis.shape[1], len(values) - nuisance.shape[1]
    spare, available = dimensions - df - _SPARE_DF, min(dimensions, left.shape[1])
    if not df or spare < 1 or not available:
        return None
    directions, sizes, _ = np.linalg.svd(left, full_matrices=False)
    held, count = np.cumsum(sizes**2) / (sizes**2).sum(), 1
    # With few measures the rest of the variance is counted up, as though every dimension had its falling share.
    shares = 1 / np.arange(1, dimensions + 1)
    while count < min(spare, available):
        rest = (1 - held[count - 1]) * shares[count:].sum() / shares[count:available].sum()
        if held[count - 1] / (held[count - 1] + rest) >= (0.9 if count == 1 else 0.5):
            break
        count += 1
    rank = int((sizes > sizes[0] * max(left.shape) * 1e-12).sum())
    buffers = max(0, min(min(available, rank) - count, (spare - count) // 2))
    aside = directions[:, count : count + buffers]
    cosines = np.linalg.svd(directions[:, :count].T @ basis(hypothesis - aside @ (aside.T @ hypothesis)))[1]
    trace = float((cosines**2 / np.maximum(1 - cosines**2, 1e-16)).sum())
    roots = min(count, df)
    df_error = roots * (dimensions - buffers - df - count - 1) + 2
    p = special.fdtrc(count * df, df_error, trace * df_error / (roots * count * df))
    return Manova(float(p), count, buffers)

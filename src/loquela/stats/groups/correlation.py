"""Spearman's correlation of every measure with a clinical score."""

import numpy as np
from scipy import special

from loquela.stats.arrays import Array
from loquela.stats.groups.sample import basis, patterns
from loquela.stats.ranks import ranks


def spearman(values: Array, score: Array, given: Array | None = None) -> tuple[Array, Array, Array]:
    """n, rho and p for each column, over the rows that have both. With `given`, the partial correlation."""
    n, rho, df = (np.full(values.shape[1], filler) for filler in (0.0, np.nan, np.nan))
    for rows, columns in patterns(np.where(np.isnan(score)[:, None], np.nan, values)):
        ranked = ranks(np.column_stack([score[rows], values[np.ix_(rows, columns)]]))
        others = np.zeros((len(ranked), 0)) if given is None else ranks(given[rows]) / len(ranked)
        nuisance = basis(np.column_stack([np.ones(len(ranked)), others]))
        ranked -= nuisance @ (nuisance.T @ ranked)
        lengths = np.linalg.norm(ranked, axis=0)
        ranked /= np.where(lengths > 1e-6, lengths, np.nan)
        n[columns] = len(ranked)
        if len(ranked) - nuisance.shape[1] >= 3:
            rho[columns], df[columns] = (ranked[:, 0] @ ranked[:, 1:]).clip(-1, 1), len(ranked) - nuisance.shape[1] - 1
    return n, rho, np.asarray(special.betainc(df / 2, 0.5, 1 - rho**2))

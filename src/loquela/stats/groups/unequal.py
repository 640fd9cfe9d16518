"""Tests that give each group a variance of its own (Welch 1951; Johansen 1980), and when they are needed."""

from dataclasses import replace

import numpy as np
from scipy import special

from loquela.stats.arrays import Array, Mask
from loquela.stats.groups.oneway import Fit, Tested, least_squares, pair_indices
from loquela.stats.groups.sample import Sample

OVERALL, OF_A_PAIR = 1.1, 1.25
"""How far the pooled variance may understate that of the differences. Within this, the usual tests keep their level."""


def welch_f(n: Array, means: Array, variances: Array) -> tuple[Array, Array, Array]:
    """F and its two degrees of freedom. Groups lie along the first axis, and one of under two members is left out."""
    used = n > 1
    df, weights, means = used.sum(axis=0) - 1.0, np.where(used, n / variances, 0), np.where(used, means, 0)
    shares = weights / weights.sum(axis=0)
    spread = (weights * (means - (shares * means).sum(axis=0)) ** 2).sum(axis=0)
    return _corrected(spread, df, ((1 - shares) ** 2 * (used / np.maximum(n - 1, 1))).sum(axis=0))


def _corrected(spread: Array, df: Array, unevenness: Array) -> tuple[Array, Array, Array]:
    unevenness = unevenness / (df * (df + 2))
    return spread / df / (1 + 2 * (df - 1) * unevenness), df, 1 / (3 * unevenness)


def variances(sample: Sample, model: Fit) -> Array:
    """Of the residuals, by group and measure. It is exactly 0 where a group does not vary."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = sample.members.T @ np.nan_to_num(model.residuals) ** 2 / model.group_df
    return np.where(found <= 1e-20 * (sample.centred**2).mean(axis=0), 0, found)


def welch(sample: Sample, model: Fit) -> Tested:
    """With covariates, Johansen's form of it. Of more than two groups, each must vary."""
    (a, b), n, own = pair_indices(sample.groups), sample.counts, variances(sample, model)
    with np.errstate(divide="ignore", invalid="ignore"):
        f, _, df_error = welch_f(n, model.means, own)
        both, doubt = (part[a] + part[b] for part in (own / n, (own / n) ** 2 / model.group_df))
        for rows, columns, _, _ in sample.parts if sample.adjusted else ():
            there, weights = n[:, columns[0]] > 0, least_squares(sample, rows)[1][: sample.groups]
            each, df = np.nan_to_num(own[:, columns]), np.where(there[:, None], model.group_df[:, columns], 1)
            by_group = (weights[a] - weights[b]) ** 2 @ sample.members[rows]
            both[:, columns], doubt[:, columns] = by_group @ each, by_group**2 @ (each**2 / df)
            if there.sum() > 2:
                f[columns], _, df_error[columns] = _johansen(
                    weights[there], sample.members[rows], model.means[np.ix_(there, columns)], each, df
                )
        both[~(both > 0) | np.isnan(model.df)] = np.nan
        t, pair_df = (model.means[a] - model.means[b]) / np.sqrt(both), both**2 / doubt
    only = np.isnan(t).argmin(axis=0), np.arange(t.shape[1])
    f = np.where(model.df == 1, t[only] ** 2, np.where((own == 0).any(axis=0), np.nan, f))
    df_error = np.where(model.df == 1, pair_df[only], df_error)
    return Tested(f, model.df, df_error, special.fdtrc(model.df, df_error, f), t, pair_df, both)


def _johansen(weights: Array, members: Array, means: Array, own: Array, df: Array) -> tuple[Array, Array, Array]:
    """`weights` turn the rows into the groups' adjusted `means`."""
    contrasts, differences = weights[1:] - weights[0], (means[1:] - means[0]).T
    by_group = np.array([contrasts * member @ contrasts.T for member in members.T])
    inverse = np.linalg.pinv(np.tensordot(own.T, by_group, 1), hermitian=True)
    unevenness = np.zeros(len(differences))
    for part, variance, freedom in zip(by_group, own, df, strict=True):
        share = inverse @ part * variance[:, None, None]
        unevenness += (np.einsum("mab,mba->m", share, share) + np.einsum("maa->m", share) ** 2) / freedom / 2
    spread = np.einsum("ma,mab,mb->m", differences, inverse, differences)
    return _corrected(spread, np.full(len(spread), len(contrasts)), unevenness)


def understated(sample: Sample, pooled: Tested, own: Tested) -> Mask:
    """Where pooling makes differences seem surer than they are, as when a small group varies more than a large one.

    Levene's test alone misses that too often, for it has little power in a small group.
    """
    a, b = pair_indices(sample.groups)
    weights = np.where(np.isnan(own.pair_variance), 0, sample.counts[a] * sample.counts[b])
    first, second = ((weights * np.nan_to_num(one.pair_variance, posinf=0)).sum(axis=0) for one in (own, pooled))
    return np.asarray((first > OVERALL * second) | (own.pair_variance > OF_A_PAIR * pooled.pair_variance).any(axis=0))


def evened(sample: Sample, model: Fit, among: Mask) -> Fit:
    """In these measures, with each group's residuals on its own scale. A mixture of scales is not normal."""
    own = variances(sample, model)
    scales = np.where(among & ~(own == 0).any(axis=0), np.sqrt(own), 1)
    return replace(model, residuals=model.residuals / scales[sample.group])


def row_weights(sample: Sample, model: Fit) -> Array | None:
    """For a joint test: what to multiply each row by, if over all measures the smaller groups vary more."""
    n, own = sample.counts[:, 0], variances(sample, model)
    with np.errstate(divide="ignore", invalid="ignore"):
        relative = (own / (model.within / model.df_error))[:, model.within > 0]
        relative = relative.sum(axis=1) / relative.shape[1]
    if not np.nansum((1 - n / n.sum()) * relative) > OVERALL * ((n > 0).sum() - 1):
        return None
    # The variance of a small group is uncertain, so it is taken to be a little larger.
    return np.asarray((np.fmax(relative, 0.01) * n / np.maximum(n - 1, 1))[sample.group] ** -0.5)

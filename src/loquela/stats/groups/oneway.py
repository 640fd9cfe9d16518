"""Tests of one factor for every measure: ANOVA with or without covariates, and Kruskal-Wallis with Dunn's."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from loquela.stats.arrays import Array, Indices, Mask
from loquela.stats.groups.sample import Sample, patterns


@dataclass(frozen=True)
class Tested:
    """The overall test of each measure, and a row for each pair of groups. NaN where a test cannot be made."""

    statistic: Array
    df: Array
    df_error: Array
    p: Array
    pair_statistic: Array
    """t or z, of the first group minus the second."""
    pair_df: Array
    pair_variance: Array
    """Of each difference of means."""

    @property
    def pair_p(self) -> Array:
        return np.asarray(2 * special.stdtr(self.pair_df, -np.abs(self.pair_statistic)))


@dataclass(frozen=True)
class Fit:
    means: Array
    """By group; with covariates, at their mean."""
    residuals: Array
    between: Array
    within: Array
    df: Array
    df_error: Array
    group_df: Array
    """Each group's share of `df_error`."""
    pair_variance: Array
    """Of each difference of means, in units of the error variance."""


def pair_indices(groups: int) -> tuple[Indices, Indices]:
    first, second = np.array(list(combinations(range(groups), 2))).T
    return first, second


def least_squares(sample: Sample, rows: Mask) -> tuple[Array, Array]:
    """The design of these rows, and the matrix that turns their values into the groups' means and then the slopes."""
    design = np.column_stack([sample.members[rows], sample.covariates[rows] - sample.covariates[rows].mean(axis=0)])
    return design, np.linalg.pinv(design, 1e-9)


def fit(sample: Sample) -> Fit:
    a, b = pair_indices(sample.groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = sample.members.T @ sample.centred / sample.counts
        variance = 1 / sample.counts[a] + 1 / sample.counts[b]
    residuals = np.where(sample.present, sample.centred - means[sample.group], np.nan)
    between = np.nansum(sample.counts * means**2, axis=0)
    df = (sample.counts > 0).sum(axis=0) - 1.0
    df_error, group_df = sample.counts.sum(axis=0) - df - 1, np.maximum(sample.counts - 1, 0)
    for rows, columns, nuisance, added in sample.parts if sample.adjusted else ():
        values = sample.centred[np.ix_(rows, columns)]
        design, solver = least_squares(sample, rows)
        group_df[:, columns] = ((1 - (design * solver.T).sum(axis=1)) @ sample.members[rows]).round(9)[:, None]
        residuals[np.ix_(rows, columns)] = values - design @ (solver @ values)
        means[:, columns] = np.where(sample.counts[:, columns], solver[: sample.groups] @ values, np.nan)
        variance[:, columns] = ((solver[a] - solver[b]) ** 2).sum(axis=1, keepdims=True)
        between[columns] = ((added.T @ values) ** 2).sum(axis=0)
        df_error[columns] = rows.sum() - nuisance.shape[1] - added.shape[1]
        df[columns] = np.where(df[columns] == added.shape[1], df[columns], 0)  # else the covariates give the group away
    within = np.nansum(residuals**2, axis=0)
    within[within <= 1e-20 * (sample.centred**2).sum(axis=0)] = 0
    df[(df < 1) | (df_error < 1)] = np.nan
    return Fit(means, residuals, between, within, df, df_error, group_df, variance)


def anova(model: Fit) -> Tested:
    """Pairs are tested against the error variance of all groups."""
    a, b = pair_indices(len(model.means))
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.where((model.within > 0) & (model.df > 0), model.within / model.df_error, np.nan)
        f = model.between / model.df / error
        t = (model.means[a] - model.means[b]) / np.sqrt(error * model.pair_variance)
    p = special.fdtrc(model.df, model.df_error, f)
    return Tested(
        f, model.df, model.df_error, p, t, np.broadcast_to(model.df_error, t.shape), error * model.pair_variance
    )


def kruskal(model: Fit) -> Tested:
    """From the fit of the ranks. H and Dunn's z are its sums over their total variance, which corrects for ties."""
    a, b = pair_indices(len(model.means))
    with np.errstate(divide="ignore", invalid="ignore"):
        total = (model.between + model.within) / (model.df + model.df_error)
        h, z = model.between / total, (model.means[a] - model.means[b]) / np.sqrt(total * model.pair_variance)
    p, unlimited = special.chdtrc(model.df, h), np.full_like(z, np.inf)
    return Tested(h, model.df, np.full_like(h, np.nan), p, z, unlimited, total * model.pair_variance)


def normality(model: Fit) -> Array:
    """The p of Shapiro and Wilk's test of the residuals."""
    from scipy.stats import shapiro

    p = np.full(len(model.within), np.nan)
    for rows, columns in patterns(model.residuals):
        if rows.sum() >= 3 and len(columns := columns[model.within[columns] > 0]):
            scaled = model.residuals[np.ix_(rows, columns)] / np.sqrt(model.within[columns])
            with warnings.catch_warnings(action="ignore"):  # of over 5,000 participants
                p[columns] = shapiro(scaled, axis=0).pvalue
    return p


def equal_variance(sample: Sample, model: Fit) -> Array:
    """The p of Levene's test about the groups' medians."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of measures with no value in a group
        medians = np.array([np.nanmedian(model.residuals[sample.group == g], axis=0) for g in range(sample.groups)])
    return anova(fit(Sample.of(np.abs(model.residuals - medians[sample.group]), sample.group, sample.groups))).p

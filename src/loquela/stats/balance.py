"""Whether groups are alike in a variable: the tests that matching uses, and sizes of difference."""

import warnings
from collections.abc import Sequence
from enum import IntEnum
from itertools import combinations

import numpy as np
from scipy import special

from loquela.stats.arrays import Array
from loquela.stats.distributions import AD_VARIANCE, anderson_darling_sf

EXACT_KS_UP_TO = 10_000
"""The product of the two sizes below which Kolmogorov-Smirnov's p is exact, as in R."""


class Kind(IntEnum):
    """The tests, from the cheapest to the dearest."""

    welch_t = 0
    chi_square = 1
    fisher = 2
    anderson_darling = 3
    mann_whitney = 4
    levene = 5
    kolmogorov_smirnov = 6


NAMES = {
    Kind.welch_t: "Welch's t",
    Kind.chi_square: "chi-square",
    Kind.fisher: "Fisher's exact test",
    Kind.anderson_darling: "Anderson-Darling",
    Kind.mann_whitney: "Mann-Whitney",
    Kind.levene: "Levene",
    Kind.kolmogorov_smirnov: "Kolmogorov-Smirnov",
}
PAIRWISE = (Kind.welch_t, Kind.fisher, Kind.mann_whitney, Kind.kolmogorov_smirnov)
CATEGORICAL = (Kind.chi_square, Kind.fisher)


def level_counts(samples: Sequence[Array]) -> Array:
    """A row for each sample and a column for each value that occurs."""
    levels = np.unique(np.concatenate(samples))
    return np.array([np.bincount(np.searchsorted(levels, one), minlength=len(levels)) for one in samples], np.float64)


def p_value(kind: Kind, samples: Sequence[Array]) -> float:
    """Samples that hold one and the same value are alike (1). Constant ones that differ, or ones with no category in
    common, are not (0), however small they are."""
    counts = level_counts(samples)
    if counts.shape[1] == 1:
        return 1.0
    constant = (counts > 0).sum(axis=1).max() == 1
    if constant or (kind in CATEGORICAL and (counts > 0).sum(axis=0).max() == 1):
        return 0.0
    if kind is Kind.welch_t:
        shares = np.array([one.var(ddof=1) / len(one) for one in samples])
        df = shares.sum() ** 2 / (shares**2 / (counts.sum(axis=1) - 1)).sum()
        return float(2 * special.stdtr(df, -abs(samples[0].mean() - samples[1].mean()) / np.sqrt(shares.sum())))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of Anderson-Darling's capped p, which is not used
        return _from_scipy(kind, samples, counts)


def _from_scipy(kind: Kind, samples: Sequence[Array], counts: Array) -> float:
    from scipy import stats

    if kind is Kind.anderson_darling:
        df = len(samples) - 1
        standardised = stats.anderson_ksamp(samples, variant="right").statistic
        return float(anderson_darling_sf(df + standardised * np.sqrt(df * AD_VARIANCE), df))
    if kind is Kind.chi_square:
        return float(stats.chi2_contingency(counts, correction=False).pvalue)
    if kind is Kind.fisher:
        return float(stats.fisher_exact(counts.astype(int)).pvalue)
    if kind is Kind.mann_whitney:
        return float(stats.mannwhitneyu(*samples, method="asymptotic").pvalue)
    if kind is Kind.levene:
        spreads = np.concatenate([np.abs(one - np.median(one)) for one in samples])
        return 1.0 if np.ptp(spreads) <= 1e-9 * spreads.max() else float(stats.levene(*samples).pvalue)
    first, second = map(len, samples)
    if first * second < EXACT_KS_UP_TO:
        return float(stats.ks_2samp(*samples, method="exact").pvalue)
    distance = stats.ks_2samp(*samples, method="asymp").statistic
    return float(special.kolmogorov(distance * np.sqrt(first * second / (first + second))))


def standardised_difference(a: Array, b: Array, *, categorical: bool = False) -> float:
    """The difference in means, a minus b, over the root of the mean variance. Of categories, the largest in size."""
    if categorical:
        counts = level_counts([a, b])
        shares = counts / counts.sum(axis=1, keepdims=True)
        differences, variances = shares[0] - shares[1], (shares * (1 - shares)).mean(axis=0)
    else:
        differences, variances = np.array([a.mean() - b.mean()]), np.array([(_variance(a) + _variance(b)) / 2])
        differences = differences * (np.ptp(np.concatenate([a, b])) > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = np.where(differences == 0, 0, differences / np.sqrt(variances))
    return float(np.abs(sizes).max() if categorical else sizes[0])


def _variance(values: Array) -> float:
    return float(values.var(ddof=1)) if np.ptp(values) else 0.0


def variance_ratio(a: Array, b: Array) -> float:
    return _variance(a) / _variance(b) if _variance(b) else np.nan


def apart(a: Array, b: Array, *, categorical: bool = False) -> bool:
    """Whether the variable alone tells the two samples apart without a mistake."""
    return not np.intersect1d(a, b).size if categorical else bool(a.max() < b.min() or b.max() < a.min())


def pairs(groups: Sequence[int]) -> list[tuple[int, int]]:
    return list(combinations(groups, 2))

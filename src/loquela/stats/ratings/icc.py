"""The six intraclass correlations of Shrout and Fleiss (1979), for complete and incomplete tables."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import fdtrc, fdtri

from loquela.stats.ratings.table import Table

_REML_SIDE, _REML_RATINGS = 400, 100_000


@dataclass(frozen=True)
class Icc:
    form: str
    """`ICC1`, `ICC2` or `ICC3` for one rater, and with a `k` for the mean of `raters`."""
    value: float
    low: float
    high: float
    p: float
    raters: float


def icc(table: Table) -> list[Icc]:
    """With 95% intervals; none where the table is too small.

    A complete table is analysed by its mean squares. One that is at least half full is treated as R's psych treats it:
    variance components stand in for the mean squares of a complete table. In a sparser one no item has all the raters,
    so k is the number that an item really has, and the degrees of freedom are those of the ratings that exist.
    """
    table = _without_gaps(table)
    n, k, total = table.items, table.raters, len(table)
    if min(n, k) < 2 or total < n + 2 or np.ptp(table.value) == 0:
        return []
    least = 1e-12 * table.value.var()
    if total == n * k:
        between = k * table.item_means(table.value).var(ddof=1)
        raters = n * table.rater_means(table.value).var(ddof=1)
        error = (total * table.value.var() - (n - 1) * between - (k - 1) * raters) / ((n - 1) * (k - 1))
        return _complete(n, k, max(between, least), raters, max(error, least))
    of_items, of_raters, error = variance_components(table)
    error = max(error, least)
    if 2 * total >= n * k:
        return _complete(n, k, k * of_items + error, n * of_raters + error, error)
    each, within, freedom = n / np.sum(1 / table.per_item), of_raters + error, max(1, total - n - k + 1)
    mixed_freedom = min(total - n, within**2 / (of_raters**2 / (k - 1) + error**2 / freedom))
    forms = (("ICC1", within, total - n), ("ICC2", within, mixed_freedom), ("ICC3", error, freedom))
    return _with_means([_from_f(form, 1 + each * of_items / noise, n - 1, df, each) for form, noise, df in forms], each)


def _without_gaps(table: Table) -> Table:
    item, rater = np.cumsum(table.per_item > 0), np.cumsum(table.per_rater > 0)
    return Table(item[table.item] - 1, rater[table.rater] - 1, table.value, int(item[-1]), int(rater[-1]))


def _from_f(form: str, f: float, above: float, below: float, k: float) -> Icc:
    limits = (f, f / fdtri(above, below, 0.975), f * fdtri(below, above, 0.975))
    value, low, high = ((limit - 1) / (limit + k - 1) for limit in limits)
    return Icc(form, value, low, high, fdtrc(above, below, f), 1)


def _complete(n: int, k: int, between: float, raters: float, error: float) -> list[Icc]:
    within = (raters + (n - 1) * error) / n
    consistency = _from_f("ICC3", between / error, n - 1, (n - 1) * (k - 1), k)
    value = (between - error) / (between + (k - 1) * error + k * (raters - error) / n)
    first, second = k * value * raters / error, n * (1 + (k - 1) * value) - k * value
    freedom = (k - 1) * (n - 1) * (first + second) ** 2 / ((n - 1) * first**2 + second**2)
    upper, lower = fdtri(n - 1, freedom, 0.975), fdtri(freedom, n - 1, 0.975)
    rest = k * raters + (k * n - k - n) * error
    low = n * (between - upper * error) / (upper * rest + n * between)
    high = n * (lower * between - error) / (rest + n * lower * between)
    agreement = Icc("ICC2", value, low, high, consistency.p, 1)
    return _with_means([_from_f("ICC1", between / within, n - 1, n * (k - 1), k), agreement, consistency], k)


def spearman_brown(single: float, raters: float) -> float:
    """The reliability of the mean of several raters, from that of one."""
    below = 1 + (raters - 1) * single
    return raters * single / below if below > 0 else np.nan


def _with_means(singles: list[Icc], k: float) -> list[Icc]:
    mean = partial(spearman_brown, raters=k)
    means = [Icc(f"{one.form}k", mean(one.value), mean(one.low), mean(one.high), one.p, k) for one in singles]
    return singles + means


def variance_components(table: Table) -> tuple[float, float, float]:
    """The variances of items, raters and error: by REML, or in a large table by moments (Gao and Owen 2017)."""
    total, values = len(table), table.value - table.value.mean()
    by_item, by_rater = table.per_item.astype(float), table.per_rater.astype(float)
    squares = [
        np.sum((values - table.item_means(values)[table.item]) ** 2),
        np.sum((values - table.rater_means(values)[table.rater]) ** 2),
        total * np.sum(values**2),
    ]
    weights = [
        [0, total - table.items, total - table.items],
        [total - table.raters, 0, total - table.raters],
        [total**2 - by_item @ by_item, total**2 - by_rater @ by_rater, total**2 - total],
    ]
    scale = np.array([1, 1, total])
    moments = np.maximum(np.linalg.lstsq(np.array(weights) / scale[:, None], np.array(squares) / scale)[0], 0)
    if min(table.items, table.raters) > _REML_SIDE or total > _REML_RATINGS:
        return moments[0], moments[1], moments[2]
    if table.items >= table.raters:
        return _reml(table)
    of_raters, of_items, error = _reml(Table.of(table.rater, table.item, table.value))
    return of_items, of_raters, error


def _reml(table: Table) -> tuple[float, float, float]:
    """The items' effects are solved out, which leaves a dense system with one row for each rater and the mean."""
    from scipy import sparse
    from scipy.optimize import minimize

    values, counts = table.value - table.value.mean(), table.per_rater
    design = sparse.hstack([table.matrix(np.ones(len(table))), table.per_item[:, None]], format="csr")
    full = np.block([[np.diag(counts), counts[:, None]], [counts, len(table)]])
    item_sums, sums = table.item_sums(values), np.append(table.rater_sums(values), 0)

    def fit(log_ratios: np.ndarray) -> tuple[float, float]:
        of_items, of_raters = np.exp(log_ratios)
        shrink = 1 / (table.per_item + 1 / of_items)
        system = full - (design.T @ design.multiply(shrink[:, None])).toarray()
        system += np.diag(np.append(np.full(table.raters, 1 / of_raters), 0))
        side = sums - design.T @ (shrink * item_sums)
        rest = max(values @ values - shrink @ item_sums**2 - side @ np.linalg.solve(system, side), 1e-300)
        determinant = np.linalg.slogdet(system)[1] - np.log(shrink / of_items).sum() + table.raters * log_ratios[1]
        return determinant + (len(table) - 1) * np.log(rest), rest / (len(table) - 1)

    best = minimize(
        lambda x: fit(x)[0] / len(table), [0, -1], method="SLSQP", bounds=[(-14, 14)] * 2, options={"ftol": 1e-13}
    )
    error = fit(best.x)[1]
    return error * np.exp(best.x[0]), error * np.exp(best.x[1]), error

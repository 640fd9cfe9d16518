"""Agreement between raters: Krippendorff's alpha, split halves, and the bootstrap over panels of each size."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from loquela.stats import ranks as ranking
from loquela.stats.arrays import Array
from loquela.stats.ratings.table import Table, correlation, ratio

PANEL_SIZES = (1, 2, 3, 4, 5, 7, 9, 12, 15, 20, 30)
_WORK = 10_000_000
"""Resampling is repeated less often where it would touch more ratings than this."""
_MOST_LEVELS = 1000
_CURVE_ITEMS = 2000


def ranks(values: Array) -> Array:
    """Rounding breaks no tie."""
    return ranking.ranks(values.round(10))


def spearman(a: Array, b: Array) -> float:
    both = ~np.isnan(a) & ~np.isnan(b)
    return correlation(ranks(a[both]), ranks(b[both]))


def krippendorff(table: Table) -> dict[str, float]:
    """Alpha at each level of measurement. The ratio level is missing where a value is negative."""
    table = table.where(table.per_item[table.item] > 1)
    if not len(table) or np.ptp(table.value) == 0:
        return dict.fromkeys(("nominal", "ordinal", "interval", "ratio"), np.nan)
    total, others = len(table), np.maximum(table.per_item - 1, 1)

    def by_squares(values: Array) -> float:
        within = table.item_sums((values - table.item_means(values)[table.item]) ** 2)
        return float(1 - (within * table.per_item / others).sum() / total / values.var(ddof=1))

    counts = _counts(table, table.value)[1]
    unlike = (table.per_item**2 - counts.multiply(counts).sum(axis=1)) / others
    return {
        "nominal": float(1 - (total - 1) * unlike.sum() / (total**2 - (counts.sum(axis=0) ** 2).sum())),
        # Krippendorff's ordinal distance is the difference between mean ranks.
        "ordinal": by_squares(ranks(table.value)),
        "interval": by_squares(table.value),
        "ratio": _ratio_alpha(table) if table.value.min() >= 0 else np.nan,
    }


def _counts(table: Table, values: Array) -> tuple[Array, sparse.csr_array]:
    """The distinct values, and how often each item got each."""
    levels, level = np.unique(values, return_inverse=True)
    return levels, sparse.csr_array((np.ones(len(table)), (table.item, level)), shape=(table.items, len(levels)))


def _ratio_alpha(table: Table) -> float:
    values = table.value
    if len(np.unique(values)) > _MOST_LEVELS:
        values = (np.sqrt(values / values.max()) * _MOST_LEVELS).round() ** 2
    levels, counts = _counts(table, values)
    pairs = (counts.T @ counts.multiply(1 / np.maximum(table.per_item - 1, 1)[:, None])).toarray()
    distance = np.nan_to_num(ratio(levels[:, None] - levels, levels[:, None] + levels)) ** 2
    totals = counts.sum(axis=0)
    return float(1 - (len(table) - 1) * (pairs * distance).sum() / (totals @ distance @ totals))


def split_half(table: Table, bias: Array, *, seed: int = 0) -> float:
    """The mean correlation between the bias-corrected means of two halves of the raters (Kiss 2017 §7.3.1).

    Raters are taken in random order, and each joins the half that has fewer ratings so far.
    """
    splits = int(np.clip(_WORK // len(table), 10, 100))
    rng, columns = np.random.default_rng(seed), np.arange(splits)
    first, lead = np.zeros((splits, table.raters)), rng.uniform(-0.5, 0.5, splits)
    for raters in rng.permuted(np.tile(np.arange(table.raters), (splits, 1)), axis=1).T:
        first[columns, raters] = joins = lead < 0
        lead += np.where(joins, 1, -1) * table.per_rater[raters]
    given, values = table.matrix(np.ones(len(table))), table.matrix(table.value - bias[table.rater])
    found = [correlation(*(ratio(values @ half, given @ half) for half in (one, 1 - one))) for one in first]
    return float(np.nanmean(found)) if np.isfinite(found).any() else np.nan


def panel_means(table: Table, size: int, count: int, rng: np.random.Generator) -> Array:
    """Item means of `count` panels drawn with replacement: of raters in a complete table, else of an item's ratings."""
    rated = table.per_item > 0
    each, starts = table.per_item[rated], (np.cumsum(table.per_item) - table.per_item)[rated]
    complete = each.min() == (table.per_rater > 0).sum()
    sums = np.zeros((count, len(each)))
    for _ in range(size):
        sums += table.value[starts + (rng.random((count, 1 if complete else len(each))) * each).astype(np.intp)]
    means = np.full((count, table.items), np.nan)
    means[:, rated] = sums / size
    return means


@dataclass(frozen=True)
class Panel:
    listeners: int
    rho: float
    """The mean Spearman correlation of such a panel's ranking with that of all raters."""
    low: float
    high: float


def panel_curve(table: Table, *, seed: int = 0) -> list[Panel]:
    """McAllister Byun et al.'s bootstrap, for each panel size up to the usual number of ratings of an item."""
    rng = np.random.default_rng(seed)
    usual = np.quantile(table.per_item[table.per_item > 0], 0.75)
    # An item with one rating would agree with itself.
    chosen = np.flatnonzero(table.per_item >= max(2, usual / 2))
    if len(chosen) < 3:
        return []
    chosen = np.sort(rng.permutation(chosen)[:_CURVE_ITEMS])
    table = table.where(np.isin(table.item, chosen))
    table = Table(np.searchsorted(chosen, table.item), table.rater, table.value, len(chosen), table.raters)
    middle, count = (table.items + 1) / 2, int(np.clip(100_000 // table.items, 50, 1000))
    everyone, curve = ranks(table.item_means(table.value)) - middle, []
    for size in (size for size in PANEL_SIZES if size <= usual):
        # A panel that gives every item the same mean has no ranking, and so no agreement.
        panels = ranks(panel_means(table, size, count, rng).T) - middle
        found = np.nan_to_num(ratio(everyone @ panels, np.linalg.norm(panels, axis=0) * np.linalg.norm(everyone)))
        curve.append(Panel(size, float(found.mean()), *np.quantile(found, (0.025, 0.975))))
    return curve

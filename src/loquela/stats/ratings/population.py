"""What the two hierarchical models assume about raters as a group."""

import numpy as np

from loquela.stats.arrays import Array, Indices, Mask
from loquela.stats.ratings.table import Table

_SCALE_SPREAD = 0.15
"""The SD of raters' scales, relative to their mean, that is expected before any are seen."""
_PRIOR_RATERS = 2
_TAIL_FREEDOM = 3


class Population:
    """Offsets are normal. Scales follow a t distribution: most raters are alike, and a few do not listen at all."""

    def __init__(self, active: Mask, *, offset_variance: float, scale: float) -> None:
        self._active, self._expected_variance = active, offset_variance
        self.offset, self.offset_precision = 0.0, 1 / offset_variance
        self.scale, self._scale_variance = scale, (2 * _SCALE_SPREAD * scale) ** 2
        self.scale_precision = np.full(len(active), 1 / self._scale_variance)

    def learn(self, offset: Array, offset_variance: Array, scale: Array, scale_variance: Array) -> None:
        """One step of empirical Bayes, from each rater's posterior."""
        active, count = self._active, self._active.sum() + _PRIOR_RATERS
        self.offset = float(offset[active].mean())
        squares = ((offset - self.offset) ** 2 + offset_variance)[active].sum()
        self.offset_precision = count / (squares + _PRIOR_RATERS * self._expected_variance)
        distance = (scale - self.scale) ** 2 + scale_variance
        usualness = (_TAIL_FREEDOM + 1) / (_TAIL_FREEDOM + distance / self._scale_variance)
        self.scale = float(np.average(scale[active], weights=usualness[active]))
        expected = (_SCALE_SPREAD * max(self.scale, 0.1)) ** 2
        self._scale_variance = ((usualness * distance)[active].sum() + _PRIOR_RATERS * expected) / count
        self.scale_precision = usualness / self._scale_variance


def panel_shares(information: Array, ratings: Indices) -> Array:
    """Each rater's share in the panel that sets the scale: equal, but less for one who tells next to nothing."""
    active = ratings > 0
    share = active * np.minimum(1, (information + 1e-12) / (np.quantile(information[active], 0.75) / 5 + 1e-12))
    return np.asarray(share / share.sum())


def typical(values: Array, weights: Array) -> float:
    """The weighted median, from which a lenient rater's offset is measured whole."""
    values, weights = values[weights > 0], weights[weights > 0]
    order = np.argsort(values)
    return float(np.interp(weights.sum() / 2, np.cumsum(weights[order]) - weights[order] / 2, values[order]))


def unshrunk(level: Array, variance: Array, expected: Array, rated: Mask) -> tuple[Array, float]:
    """Posterior means with their average shrinkage undone, and the factor that undoes it.

    Left shrunk, they would understate every difference between groups of items.
    """
    stretch = 1 / max(0.1, 1 - float(variance[rated].mean()))
    return expected + stretch * (level - expected), stretch


def caseload_levels(table: Table) -> Array:
    """How far from the mean each item is expected to lie, given only who rated it.

    Where items are dealt out at random this is 0. Where each clinic rates its own patients it is not, and a model that
    assumed so would take the difference between the clinics for a difference between their raters, and remove it.
    """
    means = np.nan_to_num(table.item_means(table.value))
    company, rated, active = table.per_item[table.item], table.per_item > 0, table.per_rater > 0
    shared = table.where(company > 1)
    others = shared.per_item[shared.item]
    leniency = shared.rater_means((shared.value - means[shared.item]) * np.sqrt(others / (others - 1)))
    caseload = np.nan_to_num(table.rater_means(means[table.item]) - means[rated].mean())
    within = np.mean((means[table.item] - means[rated].mean() - caseload[table.rater]) ** 2)
    chance = within / np.maximum(table.per_rater - 1, 1) + np.nanmean(leniency**2) * table.rater_means(1 / company)
    # Twice what chance gives, because few raters can exceed it by luck.
    excess = max(0.0, float(np.mean((caseload**2 - 2 * chance)[active])))
    share = excess / (excess + chance) if excess else 0.0
    share = share**2 * (3 - 2 * share)  # a clear difference is kept whole, and a doubtful one is not
    return np.nan_to_num(table.item_means((share * caseload)[table.rater]))

"""The default scores: a model in which each rater has an offset, a scale and a noise of their own.

    rating = offset[rater] + scale[rater] * level[item] + noise

Raters are drawn from a population whose spread is estimated too, so one with few ratings is taken to be typical. The
fit is variational Bayes, which needs a few sparse products for each step and no random numbers.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, log_ndtr, ndtr

from loquela.stats.arrays import Array
from loquela.stats.ratings import classical
from loquela.stats.ratings.logistic import binary_model
from loquela.stats.ratings.population import Population, caseload_levels, panel_shares, typical, unshrunk
from loquela.stats.ratings.table import Scores, Table, ratio

_STEPS = 200
_TOLERANCE = 1e-3
_LEAST_NOISE = 1e-4
"""A variance, as a share of that of all ratings."""
_LEAST_NOISE_SHAPE = 10.0
"""Worth 20 ratings. With less, a rater who always gives the top mark passes for a precise one."""


def hierarchical(table: Table) -> Scores:
    """The mean that each item would have if all attentive raters had rated it, with its standard error.

    A rating at an end of the scale may mean just that value, or "at least that". The model is fitted under both
    readings, and the scores are averaged.
    """
    values = table.value
    if table.per_item.max() < 2 or np.count_nonzero(table.per_item) < 3 or np.ptp(values) == 0:
        return classical.mean(table)
    low, high = values.min(), values.max()
    if np.isin(values, (low, high)).all() or table.binary:
        return binary_model(table)
    centre, unit = values.mean(), values.std()
    standard = Table(table.item, table.rater, (values - centre) / unit, table.items, table.raters)
    ends_are_used = np.isin(values, (low, high)).sum() > 2 + len(values) / 100
    fits = [_Fit(standard, censored=False), *([_Fit(standard, censored=True)] if ends_are_used else [])]
    outcomes = [fit.run() for fit in fits]
    score = np.mean([outcome.score for outcome in outcomes], axis=0)
    variance = np.mean([outcome.variance for outcome in outcomes], axis=0) * fits[0].dispersion()
    last, rated = outcomes[-1], np.where(table.per_item > 0, 1, np.nan)
    raters = {"offset": unit * last.offset, "scale": last.scale, "noise": unit * last.noise, "weight": last.weight}
    return Scores(
        rated * np.clip(centre + unit * score, low, high),
        rated * unit * np.sqrt(variance),
        raters={name: np.where(table.per_rater > 0, column, np.nan) for name, column in raters.items()},
    )


@dataclass(frozen=True)
class _Outcome:
    score: Array
    variance: Array
    offset: Array
    scale: Array
    noise: Array
    weight: Array


class _Fit:
    """Levels are normal with a variance of 1, and the table's values are standardised."""

    def __init__(self, table: Table, *, censored: bool) -> None:
        self.table, self.censored = table, censored
        self.rated, self.active = table.per_item > 0, table.per_rater > 0
        self.given, self.answers = table.matrix(np.ones(len(table))), table.matrix(table.value.copy())
        self.sums, self.squares = table.rater_sums(table.value), table.rater_sums(table.value**2)
        at_an_end = np.isin(table.value, (table.value.min(), table.value.max())) & censored
        self.ends, self.at_ends = np.flatnonzero(at_an_end), table.where(at_an_end)
        self.beyond = np.zeros((2, table.raters))
        self.reach = self._reach()
        self.caseload = caseload_levels(table)
        self.level = np.nan_to_num(table.item_means(table.value))
        self.level /= max(self.level[self.rated].std(), 0.1)
        self.level_variance = np.full(table.items, 0.2)
        self.precision, self.usual_precision, self.shape = 2 / self.reach**2, 2.0, _LEAST_NOISE_SHAPE
        self.population = Population(self.active, offset_variance=0.1, scale=0.7)

    def _reach(self) -> Array:
        """Who uses more of the scale is expected to have more of both scale and noise: the root of their SD."""
        freedom = np.maximum(self.table.per_rater - 1, 0)
        spread = np.maximum(self.squares - self.sums**2 / np.maximum(self.table.per_rater, 1), 0)
        pooled = (spread.sum() + 1) / (freedom.sum() + 1)
        return np.asarray(((spread / pooled + 3) / (freedom + 3)) ** 0.25)

    def run(self) -> _Outcome:
        for _ in range(_STEPS):
            before = self.level, self.usual_precision
            self._update_raters()
            if self.censored:
                self._look_past_the_ends()
            self._update_items()
            moved = np.sqrt(np.mean((self.level - before[0])[self.rated] ** 2))
            if moved < _TOLERANCE / 2 and abs(1 / self.usual_precision - 1 / before[1]) < _TOLERANCE / 10:
                break
        self._update_raters()
        return self._outcome()

    def _update_raters(self) -> None:
        count, prior = self.table.per_rater, self.population
        levels, level_squares = self.given.T @ self.level, self.given.T @ (self.level**2 + self.level_variance)
        sums, squares, products = self.sums + self.beyond[0], self.squares + self.beyond[1], self.answers.T @ self.level
        scale_precision = prior.scale_precision / self.reach**2
        first, mixed = self.precision * count + prior.offset_precision, self.precision * levels
        second = self.precision * level_squares + scale_precision
        self.covariance = np.array([second, -mixed, first]) / (first * second - mixed**2)
        of_offset, shared, of_scale = self.covariance
        pull = self.precision * sums + prior.offset * prior.offset_precision
        turn = self.precision * products + prior.scale * self.reach * scale_precision
        offset, scale = self.offset, self.scale = of_offset * pull + shared * turn, shared * pull + of_scale * turn
        prior.learn(offset, of_offset, scale / self.reach, of_scale / self.reach**2)
        errors = squares - 2 * (offset * sums + scale * products) + count * (offset**2 + of_offset)
        errors += 2 * (offset * scale + shared) * levels + (scale**2 + of_scale) * level_squares
        self._update_noise(np.maximum(errors / self.reach**2, count * _LEAST_NOISE))

    def _update_noise(self, errors: Array) -> None:
        """Precisions are gamma distributed, with the shape that Minka's (2002) approximation estimates."""
        shape, rate = self.shape + self.table.per_rater / 2, self.shape / self.usual_precision + errors / 2
        self.precision = shape / rate / self.reach**2
        self.usual_precision = float(np.mean((shape / rate)[self.active]))
        gap = max(1e-3, np.log(self.usual_precision) - np.mean((digamma(shape) - np.log(rate))[self.active]))
        self.shape = max(_LEAST_NOISE_SHAPE, (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap))

    def _look_past_the_ends(self) -> None:
        """Replace each rating at an end by what it would have been on a scale without ends."""
        ends = self.at_ends
        side, noise = np.sign(ends.value), (self.precision**-0.5)[ends.rater]
        expected = self.offset[ends.rater] + self.scale[ends.rater] * self.level[ends.item]
        past = side * (expected - ends.value) / noise
        hazard = np.exp(-(past**2) / 2 - log_ndtr(past)) / np.sqrt(2 * np.pi)
        free = self.answers.data[self.ends] = expected + side * noise * hazard
        squares = free**2 + noise**2 * (1 - hazard * (hazard + past)) - ends.value**2
        self.beyond = np.array([ends.rater_sums(free - ends.value), ends.rater_sums(squares)])

    def _update_items(self) -> None:
        _, shared, of_scale = self.covariance
        expected = self.caseload / max(self.population.scale, 0.1)
        variance = 1 / (1 + self.given @ (self.precision * (self.scale**2 + of_scale)))
        pull = self.answers @ (self.precision * self.scale)
        level = variance * (expected + pull - self.given @ (self.precision * (self.scale * self.offset + shared)))
        # Restoring the levels' mean and variance at once saves the many steps in which the prior would do it.
        level -= np.mean((level - expected)[self.rated])
        spread = np.mean(((level - expected) ** 2 + variance)[self.rated])
        self.level, self.level_variance = expected + (level - expected) / np.sqrt(spread), variance / spread

    def dispersion(self) -> Array:
        """How much more the raters disagree on each item than their noise explains, shrunk towards 1."""
        table = self.table
        errors = table.value - self.offset[table.rater] - self.scale[table.rater] * self.level[table.item]
        freedom = np.maximum(table.per_item - 1 + self.level_variance, 0)
        squares = table.item_sums(self.precision[table.rater] * errors**2)
        if squares.sum() < 0.1 * freedom.sum():
            return np.ones(table.items)
        squares *= freedom.sum() / squares.sum()
        excess = ((squares - freedom) ** 2 - 2 * freedom).sum() / (freedom * (freedom + 2)).sum()
        strength = 2 / np.clip(excess, 0.01, 0.5)
        return np.asarray((strength + squares) / (strength + freedom))

    def _outcome(self) -> _Outcome:
        information, noise = self.precision * self.scale**2, self.precision**-0.5
        share = panel_shares(information * (self.scale > 0), self.table.per_rater)
        # What is not known about a rater's offset and scale is more noise in their ratings.
        variance = 1 / (1 + self.given @ (self.scale**2 / (noise**2 + self.covariance[0] + self.covariance[2])))
        usual = self.caseload / max(self.population.scale, 0.1)
        level, stretch = unshrunk(self.level, self.level_variance, usual, self.rated)
        grid = np.linspace(level.min() - 0.1, level.max() + 0.1, 81)
        expected = self.offset + np.outer(grid, self.scale)
        if self.censored:
            low, high = self.table.value.min(), self.table.value.max()
            width = np.sqrt(noise**2 + self.scale**2 * variance[self.rated].mean())
            expected = low + width * (_ramp((expected - low) / width) - _ramp((expected - high) / width))
        curve = expected @ share
        score, slope = (np.interp(level, grid, values) for values in (curve, np.gradient(curve, grid)))
        middling = np.clip(self.offset, self.table.value.min(), self.table.value.max())
        offset, scale, weight = (typical(values, share) for values in (middling, self.scale, information))
        return _Outcome(
            score,
            stretch * variance * slope**2,
            middling - offset,
            ratio(self.scale, scale),
            noise,
            ratio(information, weight),
        )


def _ramp(z: Array) -> Array:
    """The mean of max(0, x), where x is normal around `z` with a variance of 1."""
    return np.asarray(z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))

"""Two models of yes-or-no answers. Both are two-parameter logistic, with the roles of items and raters exchanged."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from loquela.stats.arrays import Array
from loquela.stats.ratings.population import Population, caseload_levels, panel_shares, typical, unshrunk
from loquela.stats.ratings.table import Scores, Table, ratio

_ENOUGH_RATERS, _ENOUGH_OF_EACH = 100, 3
"""What an item needs before it is estimated without a prior."""
_SLOPES = (0.2, 8.0)
_EXACT_ERRORS_UP_TO = 2e7


@dataclass(frozen=True)
class _Prior:
    intercept: float
    intercept_precision: Array | float
    slope: float
    slope_precision: Array | float


class _Logistic:
    """P(yes) = logistic(intercept[column] + slope[column] * trait[row]), by Bock and Aitkin's (1981) EM on a grid."""

    def __init__(self, table: Table, nodes: Array, *, by_rater: bool, expected: Array | None = None) -> None:
        given, answers = table.matrix(np.ones(len(table))), table.matrix(table.value)
        self.given, self.answers = (given.T.tocsr(), answers.T.tocsr()) if by_rater else (given, answers)
        self.nodes, self.expected = nodes, 0 if expected is None else expected
        self.yes, self.count = self.answers.sum(axis=0), self.given.sum(axis=0)
        self.intercept = np.log((self.yes + 0.5) / (self.count - self.yes + 0.5))
        self.slope, self.trait = np.ones(len(self.yes)), np.full(self.given.shape[0], np.inf)

    def chances(self, traits: Array) -> Array:
        return np.asarray(expit(self.intercept[:, None] + self.slope[:, None] * traits))

    def step(self, prior: _Prior) -> float:
        """The rows' posteriors, then one Newton step for each column. Returns the largest change."""
        nodes, chances = self.nodes, self.chances(self.nodes)
        weights = self.given @ np.log(np.maximum(1 - chances, 1e-300))
        weights += np.outer(self.answers @ self.slope + self.expected, nodes) - nodes**2 / 2
        weights -= weights.max(axis=1, keepdims=True)
        self.posterior = np.exp(weights, out=weights)
        self.posterior /= self.posterior.sum(axis=1, keepdims=True)
        self.trait = self.posterior @ nodes
        foreseen = (self.given.T @ self.posterior) * chances
        curvature = foreseen * (1 - chances)
        first, mixed = curvature.sum(axis=1) + prior.intercept_precision, curvature @ nodes
        second = curvature @ nodes**2 + prior.slope_precision
        self.information = np.array([first, mixed, second])
        self.covariance = np.array([second, -mixed, first]) / np.maximum(first * second - mixed**2, 1e-12)
        lift = self.yes - foreseen.sum(axis=1) - prior.intercept_precision * (self.intercept - prior.intercept)
        turn = self.answers.T @ self.trait - foreseen @ nodes - prior.slope_precision * (self.slope - prior.slope)
        moves = np.clip(self.covariance[:2] * lift + self.covariance[1:] * turn, -1, 1)
        self.intercept, self.slope = self.intercept + moves[0], self.slope + moves[1]
        return float(np.abs(moves).max())

    def marginal_covariance(self) -> Array:
        """The columns' covariance, allowing for the traits being unknown (Louis 1982)."""
        given, answers, chances = self.given.toarray(), self.answers.toarray(), self.chances(self.nodes)
        first, mixed, second = map(np.diag, self.information)
        information, mean = np.block([[first, mixed], [mixed, second]]), np.zeros((len(given), 2 * len(chances)))
        for node, chance, weights in zip(self.nodes, chances.T, self.posterior.T, strict=True):
            gradient = np.kron([1, node], answers - given * chance)
            mean += weights[:, None] * gradient
            information -= gradient.T @ (weights[:, None] * gradient)
        information += mean.T @ mean
        if np.linalg.eigvalsh(information)[0] <= 0:
            return np.asarray(self.covariance)
        inverse, size = np.linalg.inv(information), len(chances)
        return np.array([inverse.diagonal()[:size], inverse.diagonal(size), inverse.diagonal()[size:]])


def irt(table: Table) -> Scores:
    """Two-parameter item response theory as McAllister Byun et al. use it: the score is minus the difficulty.

    Items with enough answers get the marginal maximum likelihood estimate. The others, and any whose slope would
    vanish or grow without bound, get a normal prior (slope 1 ± 0.5, intercept 0 ± 3), so that every score is finite.
    """
    fit = _Logistic(table, np.linspace(-6, 6, 61), by_rater=True)
    held = (fit.count < _ENOUGH_RATERS) | (np.minimum(fit.yes, fit.count - fit.yes) < _ENOUGH_OF_EACH)
    for number in range(3000):
        change = fit.step(_Prior(0, held / 9, 1, held * 4.0))
        unbounded = ~held & ((fit.slope < _SLOPES[0]) | (fit.slope > _SLOPES[1])) & (number > 10)
        held |= unbounded
        if change < (2e-3 if held.all() else 1e-6) and not unbounded.any() and number > 10:
            break
    exact = table.raters * table.items**2 <= _EXACT_ERRORS_UP_TO and table.items <= 500
    of_intercept, shared, of_slope = fit.marginal_covariance() if exact else fit.covariance
    rated = np.where(table.per_item > 0, 1, np.nan)
    slope = np.maximum(fit.slope, _SLOPES[0])
    score = rated * fit.intercept / slope
    items = {"difficulty": -score, "discrimination": fit.slope, "intercept": fit.intercept}
    items |= {"discrimination_se": np.sqrt(of_slope), "intercept_se": np.sqrt(of_intercept), "with_prior": held * 1.0}
    return Scores(
        score,
        np.sqrt(of_intercept - 2 * score * shared + score**2 * of_slope) / slope,
        {name: rated * column for name, column in items.items()},
        {"leniency": np.where(table.per_rater > 0, fit.trait, np.nan)},
    )


def binary_model(table: Table) -> Scores:
    """The hierarchical model for two-valued answers: the share of all attentive raters that would give the higher."""
    low, high = (0.0, 1.0) if table.binary else (table.value.min(), table.value.max())
    table = Table(table.item, table.rater, (table.value - low) / (high - low), table.items, table.raters)
    rated, active = table.per_item > 0, table.per_rater > 0
    # The grid must be finer than the posteriors, which narrow as ratings are added.
    size = int(np.clip(12 * np.sqrt(np.quantile(table.per_item[rated], 0.9)), 25, 301))
    caseload = caseload_levels(table)
    spread = float(np.std((table.item_means(table.value) - caseload)[rated]))
    expected = caseload / max(spread, 0.2)
    fit = _Logistic(table, np.linspace(-5, 5, size), by_rater=False, expected=expected)
    population = Population(active, offset_variance=0.5, scale=1.5)
    fit.slope *= population.scale
    for _ in range(200):
        before = fit.trait
        fit.step(_Prior(population.offset, population.offset_precision, population.scale, population.scale_precision))
        # Unanimous raters would drive the slopes up without end.
        fit.slope = np.minimum(fit.slope, _SLOPES[1])
        population.learn(fit.intercept, fit.covariance[0], fit.slope, fit.covariance[2])
        if np.sqrt(np.mean((fit.trait - before)[rated] ** 2)) < 1e-3:
            break
    share = panel_shares(np.maximum(fit.slope, 0) ** 2, table.per_rater)
    offset, scale, chance = typical(fit.intercept, share), typical(fit.slope, share), share @ fit.chances(fit.nodes)
    level, stretch = unshrunk(fit.trait, fit.posterior @ fit.nodes**2 - fit.trait**2, expected, rated)
    grid = np.linspace(level.min() - 0.1, level.max() + 0.1, 81)
    score = np.where(rated, np.interp(level, grid, share @ fit.chances(grid)), np.nan)
    variance = np.maximum(fit.posterior @ chance**2 - (fit.posterior @ chance) ** 2, 0)
    se = np.where(rated, np.sqrt(stretch * variance), np.nan)
    relative = ratio(fit.slope, scale)
    raters = {"offset": fit.intercept - offset, "scale": relative, "weight": relative**2}
    return Scores(
        low + (high - low) * score,
        (high - low) * se,
        raters={name: np.where(active, column, np.nan) for name, column in raters.items()},
    )

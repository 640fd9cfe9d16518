"""Scores that are a weighted mean or a vote."""

import numpy as np

from loquela.stats.arrays import Array
from loquela.stats.ratings.table import Scores, Table, ratio

_LEAST_COMPETENCE = 0.01


def _weighted(table: Table, values: Array, weights: Array) -> tuple[Array, Array]:
    """Each item's weighted mean, and its standard error from the item's own spread."""
    total = table.item_sums(weights)
    score = ratio(table.item_sums(weights * values), total)
    spread = table.item_sums((weights * (values - score[table.item])) ** 2)
    return score, ratio(np.sqrt(spread * ratio(table.per_item.astype(float), table.per_item - 1)), total)


def mean(table: Table) -> Scores:
    """The plain mean. Of binary answers, that is the proportion correct (McAllister Byun et al.)."""
    return Scores(*_weighted(table, table.value, np.ones(len(table))))


def z_scores(table: Table) -> Scores:
    """The mean of ratings that are standardised within each rater. A rater who never varies is left out."""
    centred = table.value - table.rater_means(table.value)[table.rater]
    sd = np.sqrt(ratio(table.rater_sums(centred**2), table.per_rater - 1))[table.rater]
    varies = sd > 1e-9 * np.abs(table.value).max()
    kept = table.where(varies)
    return Scores(*_weighted(kept, centred[varies] / sd[varies], np.ones(len(kept))))


def kiss(table: Table, *, iterations: int = 100) -> Scores:
    """A mean of unbiased ratings, weighted by each rater's correlation with it (Kiss 2017, fig. 7.13).

    A correlation that is negative or undefined counts as 0.01, so that every item keeps a score.
    """
    centred, count = table.value - table.value.mean(), np.maximum(table.per_rater, 1)
    given, answers = table.matrix(np.ones(len(table))), table.matrix(centred)
    means = table.rater_sums(centred) / count
    spreads, least = table.rater_sums((centred - means[table.rater]) ** 2), 1e-12 * centred.var()
    unit = centred.std() or 1
    bias, competence = np.zeros(table.raters), np.ones(table.raters)
    for _ in range(iterations):
        before = bias, competence
        score = np.nan_to_num(ratio(answers @ competence - given @ (bias * competence), given @ competence))
        theirs = given.T @ score / count
        bias = means - theirs
        # A shift of all biases is undone by the scores, and would drift without end.
        bias -= np.average(bias, weights=table.per_rater)
        variation = given.T @ score**2 - count * theirs**2
        both = np.sqrt(np.where(np.minimum(spreads, variation) > least, spreads * variation, 0))
        competence = np.fmax(ratio(answers.T @ score - count * means * theirs, both), _LEAST_COMPETENCE)
        if max(np.abs(bias - before[0]).max() / unit, np.abs(competence - before[1]).max()) < 1e-4:
            break
    score, se = _weighted(table, table.value - bias[table.rater], competence[table.rater])
    return Scores(score, se, raters={"bias": bias, "competence": competence})


def vote(table: Table) -> Scores:
    """The answer of more than half of an item's raters, as 2 of 3; missing where there is none (Lee et al.)."""
    levels, level = np.unique(table.value, return_inverse=True)
    cells, votes = np.unique(table.item * len(levels) + level, return_counts=True)
    item = cells // len(levels)
    won = 2 * votes > table.per_item[item]
    score, most = np.full(table.items, np.nan), np.zeros(table.items)
    score[item[won]] = levels[cells[won] % len(levels)]
    np.maximum.at(most, item, votes)
    return Scores(score, np.full(table.items, np.nan), items={"vote_share": ratio(most, table.per_item)})


def rounded_mean(table: Table) -> Scores:
    """The mean to the nearest whole number, halves upwards (Lee et al.)."""
    plain = mean(table)
    return Scores(np.floor(plain.score + 0.5 + 1e-9), plain.se)

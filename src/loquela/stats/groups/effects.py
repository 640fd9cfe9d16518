"""Cohen's d for each pair of groups, with a bootstrap interval that resamples participants within their groups."""

from dataclasses import replace

import numpy as np
from scipy import special

from loquela.stats.arrays import Array
from loquela.stats.groups.oneway import pair_indices
from loquela.stats.groups.sample import Sample, patterns
from loquela.stats.resampling import bootstrap_weights, percentile_interval

_EFFECTS_AT_ONCE, _REPLICATES_AT_ONCE = 128, 250
"""Small enough for the processor's cache."""


def cohens_d(sample: Sample, weights: Array) -> Array:
    """By row of weights, pair and measure: the difference in means over the pair's pooled SD.

    With covariates the means are adjusted and the SD is not, so that the scale stays the same.
    """
    a, b = pair_indices(sample.groups)
    sums = []
    for group in range(sample.groups):
        rows = sample.group == group
        sums.append(
            weights[:, rows] @ np.hstack([sample.present[rows], sample.centred[rows], sample.centred[rows] ** 2])
        )
    n, totals, squares = np.split(np.stack(sums, axis=1), 3, axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = totals / n
        squares = np.where(squares - totals * means > 1e-12 * squares, squares - totals * means, 0)
        for rows, columns in patterns(sample.values) if sample.adjusted else ():
            design, drawn = np.column_stack([sample.members[rows], sample.covariates[rows]]), weights[:, rows]
            width = design.shape[1]
            (upper, lower), gram = np.triu_indices(width), np.empty((len(drawn), width, width))
            gram[:, upper, lower] = gram[:, lower, upper] = drawn @ (design[:, upper] * design[:, lower])
            products = design[:, :, None] * sample.centred[np.ix_(rows, columns)][:, None]
            moments = (drawn @ products.reshape(len(design), -1)).reshape(len(drawn), width, -1)
            solved = np.linalg.solve(gram + 1e-9 * np.eye(width), moments)[:, : sample.groups]
            means[:, :, columns] = np.where(n[:, :, columns] > 0, solved, np.nan)
        d = (means[:, a] - means[:, b]) / np.sqrt((squares[:, a] + squares[:, b]) / (n[:, a] + n[:, b] - 2))
    return np.where(np.isfinite(d), d, np.nan)


def _expanded_level(sample: Sample) -> Array:
    """Percentile intervals are too narrow in small samples. Hesterberg (2015) widens them as t widens the normal."""
    m, n = (sample.counts[groups].clip(2) for groups in pair_indices(sample.groups))
    narrowness = (1 / m + 1 / n) / ((m - 1) / m**2 + (n - 1) / n**2)
    df = (1 / m + 1 / n) ** 2 / (1 / (m**2 * (m - 1)) + 1 / (n**2 * (n - 1)))
    return np.asarray(1 - 2 * special.ndtr(np.sqrt(narrowness) * special.stdtrit(df, 0.025)))


def effect_sizes(sample: Sample, *, replicates: int, seed: int = 0) -> tuple[Array, Array, Array]:
    """By pair and measure: d, and the ends of its 95% interval."""
    people, measures = sample.values.shape
    d = cohens_d(sample, np.ones((1, people)))[0]
    low, high = np.full_like(d, np.nan), np.full_like(d, np.nan)
    weights = np.zeros((replicates, people), np.uint8)
    for group in np.unique(sample.group):
        rows = np.flatnonzero(sample.group == group)
        for first in range(0, replicates, _REPLICATES_AT_ONCE):
            count, stream = (
                min(_REPLICATES_AT_ONCE, replicates - first),
                (seed * 2**32 + first) * sample.groups + int(group),
            )
            weights[first : first + count, rows] = bootstrap_weights(len(rows), count, seed=stream)
    width = max(1, _EFFECTS_AT_ONCE // len(d))
    for start in range(0, measures if replicates else 0, width):
        part = replace(sample, values=sample.values[:, start : start + width])
        batches = np.array_split(weights, -(-replicates // _REPLICATES_AT_ONCE))
        drawn = np.concatenate([cohens_d(part, batch.astype(np.float64)) for batch in batches])
        low[:, start : start + width], high[:, start : start + width] = percentile_interval(
            drawn, level=_expanded_level(part)
        )
    return d, low, high

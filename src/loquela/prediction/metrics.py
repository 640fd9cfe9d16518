"""How good predictions are, with intervals that draw whole participants."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from loquela.audio.sound import Floats
from loquela.stats.arrays import Array, Indices
from loquela.stats.resampling import bootstrap_weights, percentile_interval

_DRAWS, _ROWS_IN_A_BATCH = 1000, 2000

Metric = Callable[[Floats, Floats, Array], Array]
"""From the truth, the predictions and rows of weights to a value for each row of weights."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def recall(truth: Floats, chances: Floats, weights: Array) -> Array:
    """Unweighted average recall. A tie shares the credit, so a model that knows nothing scores chance."""
    best = chances >= chances.max(axis=1, keepdims=True) - 1e-6
    credit = best[np.arange(len(truth)), truth.astype(int)] / best.sum(axis=1)
    members = truth[:, None] == np.unique(truth)
    return np.asarray(np.mean(weights @ (members * credit[:, None]) / (weights @ members), axis=1))


def auc(truth: Floats, chances: Floats, weights: Array) -> Array:
    """The mean over classes of the area under the ROC curve of each against the rest."""
    areas = []
    for label in np.unique(truth).astype(int)[int(chances.shape[1] == 2) :]:
        order = np.argsort(chances[:, label], kind="stable")
        starts = np.flatnonzero(np.diff(chances[order, label], prepend=-1))
        own, other = (
            np.add.reduceat((weights * mask)[:, order], starts, axis=1) for mask in (truth == label, truth != label)
        )
        areas.append((own * (other.cumsum(axis=1) - other / 2)).sum(axis=1) / (own.sum(axis=1) * other.sum(axis=1)))
    return np.asarray(np.mean(areas, axis=0)) if areas else np.full(len(weights), np.nan)


def correlation(truth: Floats, predicted: Floats, weights: Array) -> Array:
    shares = weights / weights.sum(axis=1, keepdims=True)
    x, y = (values.astype(np.float64) - values.mean() for values in (truth, predicted[:, 0]))
    mean_x, mean_y = shares @ x, shares @ y
    spread = (shares @ x**2 - mean_x**2) * (shares @ y**2 - mean_y**2)
    return np.asarray((shares @ (x * y) - mean_x * mean_y) / np.sqrt(np.where(spread > 1e-18, spread, np.nan)))


def absolute_error(truth: Floats, predicted: Floats, weights: Array) -> Array:
    return np.asarray(weights @ np.abs(truth - predicted[:, 0]) / weights.sum(axis=1))


def effect_size(in_first: Floats, values: Floats, weights: Array) -> Array:
    """Cohen's d of the rows that are in the first group against the others."""
    sides = [weights * (in_first == side) for side in (1, 0)]
    sizes = [side.sum(axis=1) for side in sides]
    means = [side @ values[:, 0] / size for side, size in zip(sides, sizes, strict=True)]
    squares = weights @ values[:, 0].astype(np.float64) ** 2 - sum(
        n * mean**2 for n, mean in zip(sizes, means, strict=True)
    )
    return np.asarray((means[0] - means[1]) / np.sqrt(squares / (sizes[0] + sizes[1] - 2)))


def estimate(metric: Metric, truth: Floats, predicted: Floats, people: Indices) -> Estimate:
    """With its 95% interval. NaN where it is undefined."""
    person = np.unique(people, return_inverse=True)[1]
    draws = np.vstack([np.ones(person.max() + 1), bootstrap_weights(person.max() + 1, _DRAWS)])
    batches = np.array_split(draws, 1 + len(person) // _ROWS_IN_A_BATCH)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.concatenate([metric(truth, predicted, batch[:, person]) for batch in batches])
    low, high = map(float, percentile_interval(values[1:]))
    if metric in (recall, auc) and high == 1:  # draws cannot show mistakes that a small sample happened not to make
        sizes = np.array([len(set(people[truth == label])) for label in np.unique(truth)])
        low = min(low, _wilson_low(float(values[0]), len(sizes) ** 2 / (1 / sizes).sum()))
    return Estimate(float(values[0]), low, high)


def _wilson_low(share: float, count: float) -> float:
    slack = 1.96**2 / count
    return float((share + slack / 2 - np.sqrt(max(0, slack * share * (1 - share)) + slack**2 / 4)) / (1 + slack))

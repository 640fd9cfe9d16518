"""Fitted models as plain arrays, so that a stored one needs no library's internals and runs no code when it loads.

These structs are stored by tag and field name. Each maps standardised features to one score for each output.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from loquela.audio.sound import Floats

_SOFT_LIMIT = 3


def floats(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(values, np.float32)


class Scaler(Struct, frozen=True):
    """Robust z-scores, bent so that a wild value stays within three deviations. What is missing becomes typical."""

    middle: Floats
    spread: Floats
    mean: Floats
    deviation: Floats

    @classmethod
    def fit(cls, values: Floats) -> "Scaler":
        ordered, last = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
        low, middle, high = (
            (ordered[np.floor(share * last).astype(int), columns] + ordered[np.ceil(share * last).astype(int), columns])
            / 2
            for share in (0.1, 0.5, 0.9)
            for columns in [np.arange(values.shape[1])]
        )
        middle = np.nan_to_num(middle)
        spread = np.where(
            high > low, (high - low) / 2.563, np.sqrt(np.mean(np.nan_to_num(values - middle) ** 2, axis=0))
        )
        bent = cls(middle, floats(np.where(spread > 0, spread, 1)), middle * 0, middle * 0 + 1)(values)
        deviation = bent.std(axis=0)
        return cls(
            middle,
            floats(np.where(spread > 0, spread, 1)),
            bent.mean(axis=0),
            floats(np.where(deviation > 1e-6, deviation, 1)),
        )

    def __call__(self, values: Floats) -> Floats:
        bent = _SOFT_LIMIT * np.tanh(np.nan_to_num((values - self.middle) / self.spread) / _SOFT_LIMIT)
        return floats((bent - self.mean) / self.deviation)


def squared_distances(rows: Floats, others: Floats) -> Floats:
    return floats(np.maximum((rows**2).sum(axis=1)[:, None] - 2 * rows @ others.T + (others**2).sum(axis=1), 0))


class Linear(Struct, frozen=True, tag=True):
    weights: Floats
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        return floats(features @ self.weights + self.bias)


class Kernel(Struct, frozen=True, tag=True):
    """A sum of radial basis functions."""

    relevance: Floats
    """What each feature is multiplied by."""
    centres: Floats
    """Of the features whose relevance is not zero."""
    linear: Linear

    def __call__(self, features: Floats) -> Floats:
        return self.linear(np.exp(-squared_distances(weighted(features, self.relevance), self.centres)))


def weighted(features: Floats, relevance: Floats) -> Floats:
    return floats(features[:, relevance > 0] * relevance[relevance > 0])


class Neighbours(Struct, frozen=True, tag=True):
    relevance: Floats
    rows: Floats
    targets: Floats
    weights: Floats
    count: int

    def __call__(self, features: Floats) -> Floats:
        distances = squared_distances(weighted(features, self.relevance), self.rows)
        nearest = np.argpartition(distances, self.count - 1, axis=1)[:, : self.count]
        weights = self.weights[nearest][..., None]
        return floats((self.targets[nearest] * weights).sum(axis=1) / weights.sum(axis=1))


class Bayes(Struct, frozen=True, tag=True):
    """One row for each class."""

    means: Floats
    variances: Floats

    def __call__(self, features: Floats) -> Floats:
        constant = (self.means**2 / self.variances + np.log(self.variances)).sum(axis=1)
        logs = features @ (self.means / self.variances).T - (features**2 @ (1 / self.variances).T + constant) / 2
        return floats(
            (logs - logs.mean(axis=1, keepdims=True))[:, int(len(self.means) == 2) :] / np.sqrt(features.shape[1])
        )


class Network(Struct, frozen=True, tag=True):
    layers: list[Linear]

    def __call__(self, features: Floats) -> Floats:
        for layer in self.layers[:-1]:
            features = np.maximum(layer(features), 0)
        return self.layers[-1](features)


class Mixture(Struct, frozen=True, tag=True):
    members: list["Predictor"]
    shares: list[float]

    def __call__(self, features: Floats) -> Floats:
        return floats(sum(share * member(features) for member, share in zip(self.members, self.shares, strict=True)))


class Hierarchy(Struct, frozen=True, tag=True):
    """Step `i` tells class `order[i]` from all that come after it."""

    order: list[int]
    steps: list["Predictor"]

    def __call__(self, features: Floats) -> Floats:
        logs, rest = np.zeros((len(features), len(self.order))), np.zeros(len(features))
        for place, step in zip(self.order, self.steps, strict=False):
            odds = 2 * step(features)[:, 0]
            logs[:, place] = rest - np.logaddexp(0, -odds)
            rest = rest - np.logaddexp(0, odds)
        logs[:, self.order[-1]] = rest
        return floats((logs - logs.mean(axis=1, keepdims=True))[:, int(len(self.order) == 2) :])


Predictor = Linear | Kernel | Neighbours | Bayes | Network | Mixture | Hierarchy

"""The default model: ridge regressions that each see the features in another way, to be averaged."""

from collections.abc import Sequence

import numpy as np

from loquela.audio.sound import Floats
from loquela.prediction.lesson import Lesson
from loquela.prediction.predictors import Kernel, Linear, Predictor, floats, squared_distances, weighted

PENALTIES = (0.2, 1, 5, 25)
"""Over the number of participants, for features whose total variance is 1."""
_LANDMARKS, _MOST_FEATURES = 400, 300


def correlations(lesson: Lesson) -> Floats:
    """How strongly each feature goes with the targets, from 0 to 1."""
    weights = lesson.weights[:, None] / lesson.weights.sum()
    features, targets = (values - (weights * values).sum(axis=0) for values in (lesson.features, lesson.targets))
    together = features.T @ (weights * targets)
    sizes = np.outer((weights * features**2).sum(axis=0), (weights * targets**2).sum(axis=0))
    return floats(np.abs(together / np.sqrt(sizes + 1e-12)).max(axis=1))


def _solve(features: Floats, lesson: Lesson, penalties: Sequence[float]) -> list[Linear]:
    shares = lesson.weights / lesson.weights.sum()
    middle, level = shares @ features, shares @ lesson.targets
    rows, targets = (np.sqrt(shares)[:, None] * part for part in (features - middle, lesson.targets - level))
    wide = rows.shape[1] > len(rows)
    gram, right = (rows @ rows.T, targets) if wide else (rows.T @ rows, rows.T @ targets)
    found = []
    for penalty in penalties:
        solved = np.linalg.solve(gram + np.float32(penalty) * np.eye(len(gram), dtype=np.float32), right)
        weights = floats(rows.T @ solved if wide else solved)
        found.append(Linear(weights, floats(level - middle @ weights)))
    return found


def _unit(relevance: Floats) -> Floats:
    """The most relevant features alone, scaled to a total variance of 1."""
    kept = np.where(relevance >= np.sort(relevance)[-_MOST_FEATURES:][0], relevance + 1e-9, 0)
    return floats(kept / np.linalg.norm(kept))


def linear(lesson: Lesson, relevance: Floats, penalties: Sequence[float]) -> list[Predictor]:
    found: list[Predictor] = []
    for fit in _solve(weighted(lesson.features, relevance), lesson, penalties):
        weights = np.zeros((len(relevance), fit.weights.shape[1]), np.float32)
        weights[relevance > 0] = fit.weights * relevance[relevance > 0, None]
        found.append(Linear(weights, fit.bias))
    return found


def radial(lesson: Lesson, relevance: Floats, penalties: Sequence[float]) -> list[Predictor]:
    """Kernel ridge regression on at most 400 landmarks (Nyström), so that time grows in step with the rows."""
    rows = weighted(lesson.features, relevance)
    centres = rows[np.sort(np.random.default_rng(0).permutation(len(rows))[:_LANDMARKS])]
    values, vectors = np.linalg.eigh(np.exp(-squared_distances(centres, centres)))
    whiten = floats(vectors[:, values > 1e-3] / np.sqrt(values[values > 1e-3]))
    fits = _solve(np.exp(-squared_distances(rows, centres)) @ whiten, lesson, penalties)
    return [Kernel(relevance, centres, Linear(whiten @ fit.weights, fit.bias)) for fit in fits]


def _relevance(lesson: Lesson, power: float) -> Floats:
    """A feature of a large block counts for less, since its neighbours say the same."""
    return _unit(floats(correlations(lesson) ** power / np.bincount(lesson.blocks)[lesson.blocks] ** 0.25))


def _penalties(lesson: Lesson) -> list[float]:
    return [penalty / len(np.unique(lesson.people)) for penalty in PENALTIES]


def plain_ridge(lesson: Lesson) -> list[Predictor]:
    return linear(lesson, _relevance(lesson, 1), _penalties(lesson))


def ridge_views(lesson: Lesson) -> list[Predictor]:
    """For an effect that is spread over many features, one that lies in a few, and one that is not straight."""
    penalties = _penalties(lesson)
    return [
        *linear(lesson, _relevance(lesson, 0.5), penalties),
        *linear(lesson, _relevance(lesson, 2), penalties),
        *radial(lesson, floats(_relevance(lesson, 1) / 2), [penalty / 4 for penalty in penalties]),
    ]

"""The models of Bone et al., Lee et al. and Kiss 2017, fitted by scikit-learn and kept as plain arrays.

Each function gives one predictor for each setting that the inner folds choose among.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from loquela.audio.sound import Floats
from loquela.prediction.lesson import Lesson
from loquela.prediction.predictors import (
    Bayes,
    Hierarchy,
    Kernel,
    Linear,
    Mixture,
    Neighbours,
    Network,
    Predictor,
    floats,
    squared_distances,
    weighted,
)
from loquela.prediction.ridge import correlations
from loquela.stats.arrays import Indices

_NEIGHBOURS, _CANDIDATES, _MOST_SELECTED, _ROWS_TO_SELECT_ON = 7, 40, 8, 500


def _oversampled(lesson: Lesson) -> Lesson:
    """With synthetic rows between neighbours of each smaller class (SMOTE). Each counts as a person of its own."""
    sizes = np.bincount(lesson.labels)[np.unique(lesson.labels)] if lesson.classes else np.zeros(1, int)
    if len(sizes) < 2 or sizes.min() < 2:
        return lesson
    smote = SMOTE(k_neighbors=min(5, int(sizes.min()) - 1), random_state=0)
    features, labels = smote.fit_resample(lesson.features, lesson.labels)
    return Lesson(floats(features), floats(labels), lesson.classes, np.arange(len(labels)), lesson.blocks)


def _each_output(lesson: Lesson, fit: Callable[[Floats], tuple[Floats, float]], width: int) -> Linear:
    """A class that the rows lack, or the only one that they have, gets a constant."""
    fitted = [
        fit(column) if np.ptp(column) else (np.zeros(width, np.float32), column[0]) for column in lesson.targets.T
    ]
    return Linear(floats([weights for weights, _ in fitted]).T, floats([bias for _, bias in fitted]))


def _linear_svm(lesson: Lesson, cost: float) -> Linear:
    def fit(column: Floats) -> tuple[Floats, float]:
        machine = LinearSVC if lesson.classes else LinearSVR
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = machine(C=cost / lesson.features.shape[1], random_state=0).fit(
                lesson.features, column, lesson.weights
            )
        return found.coef_.ravel(), found.intercept_[0]

    return _each_output(lesson, fit, lesson.features.shape[1])


def linear_svm(lesson: Lesson) -> list[Predictor]:
    balanced = _oversampled(lesson)
    return [_linear_svm(balanced, cost) for cost in (0.03, 0.3, 3)]


def rbf_svm(lesson: Lesson) -> list[Predictor]:
    count, width = lesson.features.shape
    distances, found = squared_distances(lesson.features, lesson.features), []
    for gamma in (0.25 / width, 1 / width):
        kernel, relevance = np.exp(-gamma * distances, dtype=np.float64), floats(np.full(width, gamma**0.5))
        for cost in (1, 8):

            def fit(column: Floats, cost: float = cost, kernel: Floats = kernel) -> tuple[Floats, float]:
                machine = (SVC if lesson.classes else SVR)(C=cost, kernel="precomputed").fit(
                    kernel, column, lesson.weights
                )
                return floats(np.bincount(machine.support_, machine.dual_coef_[0], count)), machine.intercept_[0]

            found.append(Kernel(relevance, weighted(lesson.features, relevance), _each_output(lesson, fit, count)))
    return list(found)


def nearest_neighbours(lesson: Lesson) -> list[Predictor]:
    """Features are added one at a time while that helps; a row's own participant is never its neighbour."""
    tried = np.zeros(len(lesson.people), bool)
    tried[np.random.default_rng(0).permutation(len(tried))[:_ROWS_TO_SELECT_ON]] = True
    some = lesson.rows(tried)
    distances = np.where(some.people[:, None] == some.people, np.float32(1e9), np.float32(0))
    count = max(1, min(_NEIGHBOURS, len(some.people) // 3))

    def with_feature(feature: int) -> Floats:
        return floats(distances + (some.features[:, feature, None] - some.features[:, feature]) ** 2)

    def fit(feature: int) -> float:
        nearest = np.argpartition(with_feature(feature), count - 1, axis=1)[:, :count]
        weights = some.weights[nearest][..., None]
        return some.fit_of((some.targets[nearest] * weights).sum(axis=1) / weights.sum(axis=1))

    candidates, relevance, best = np.argsort(-correlations(lesson))[:_CANDIDATES], np.zeros(len(lesson.blocks)), -np.inf
    for _ in range(min(_MOST_SELECTED, len(candidates))):
        score, feature = max((fit(feature), feature) for feature in candidates if not relevance[feature])
        if score <= best:
            break
        distances, relevance[feature], best = with_feature(feature), 1, score
    rows = weighted(lesson.features, floats(relevance))
    return [Neighbours(floats(relevance), rows, lesson.targets, lesson.weights, count)]


def naive_bayes(lesson: Lesson) -> list[Predictor]:
    fitted = GaussianNB(var_smoothing=0.05).fit(lesson.features, lesson.labels, lesson.weights)
    means, variances = np.full((2, lesson.classes, len(lesson.blocks)), [[[0.0]], [[1.0]]])
    means[fitted.classes_], variances[fitted.classes_] = fitted.theta_, np.maximum(fitted.var_, 0.05)
    return [Bayes(floats(means), floats(variances))]


def _network(lesson: Lesson, sizes: tuple[int, ...], penalty: float) -> Network:
    network = MLPRegressor(hidden_layer_sizes=sizes, solver="lbfgs", alpha=penalty, max_iter=60, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(lesson.features, lesson.targets.squeeze(axis=1) if lesson.targets.shape[1] == 1 else lesson.targets)
    return Network([Linear(floats(w), floats(b)) for w, b in zip(network.coefs_, network.intercepts_, strict=True)])


def small_network(lesson: Lesson) -> list[Predictor]:
    balanced = _oversampled(lesson)
    return [_network(balanced, (16,), penalty) for penalty in (3, 30)]


def hierarchical_ensemble(lesson: Lesson) -> list[Predictor]:
    """Two SVMs, two networks and nearest neighbours, which set one class after another apart, the largest first."""
    order: Indices = np.argsort(-np.bincount(lesson.labels, minlength=lesson.classes), kind="stable")
    steps: list[Predictor] = []
    for place, label in enumerate(order[:-1]):
        left = lesson.rows(np.isin(lesson.labels, order[place:]))
        if len(np.unique(left.labels)) < 2:
            steps.append(Linear(floats(np.zeros((len(lesson.blocks), 1))), floats([3])))
            continue
        step = replace(left, outcome=floats(left.labels == label), classes=2)
        balanced = _oversampled(step)
        members = [
            _linear_svm(balanced, 0.1),
            _linear_svm(balanced, 1),
            _network(balanced, (16,), 10),
            _network(balanced, (32, 8), 10),
            *nearest_neighbours(step),
        ]
        steps.append(Mixture(members, [1 / len(members)] * len(members)))
    return [Hierarchy(order.tolist(), steps)]

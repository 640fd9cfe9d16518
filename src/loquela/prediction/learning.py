"""From rows to a model that gives numbers or probabilities. All that is chosen is chosen in inner folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
from msgspec import Struct

from loquela.audio.sound import Floats
from loquela.prediction.ageing import AgeTrend, fit_trend
from loquela.prediction.folds import splits
from loquela.prediction.lesson import Lesson
from loquela.prediction.predictors import Linear, Mixture, Predictor, Scaler, floats
from loquela.stats.arrays import Indices, Mask

_MOST_MISSING, _MOST_MISSING_IN_A_CLASS = 0.3, 0.5
_AVERAGED_WITHIN = 0.02


@dataclass(frozen=True)
class Learner:
    title: str
    home: str
    """The module and function that fit it, one predictor for each setting."""
    numbers: bool = True
    """Whether it can predict a number as well as a class."""
    most_rows: int = 200_000
    averages: bool = False
    """Whether the settings that do nearly as well as the best are averaged with it."""

    @property
    def candidates(self) -> Callable[[Lesson], list[Predictor]]:
        module, name = self.home.split(".")
        found: Callable[[Lesson], list[Predictor]] = getattr(import_module(f"loquela.prediction.{module}"), name)
        return found


LEARNERS = {
    "default": Learner("an average of linear and kernel ridge regressions", "ridge.ridge_views", averages=True),
    "ridge": Learner("ridge regression", "ridge.plain_ridge"),
    "svm": Learner("a linear support vector machine, with SMOTE for classes", "published.linear_svm"),
    "svr": Learner("a support vector machine with a radial kernel", "published.rbf_svm", most_rows=10_000),
    "knn": Learner("nearest neighbours with forward selection", "published.nearest_neighbours", most_rows=30_000),
    "bayes": Learner("naive Bayes", "published.naive_bayes", numbers=False),
    "network": Learner("a small neural network", "published.small_network"),
    "ensemble": Learner(
        "Bone et al.'s hierarchical ensemble", "published.hierarchical_ensemble", numbers=False, most_rows=30_000
    ),
}


class Learned(Struct, frozen=True):
    columns: list[int]
    """The features that it uses."""
    scaler: Scaler
    predictor: Predictor
    calibration: Linear
    classes: int
    trend: AgeTrend | None = None

    def standardised(self, features: Floats, ages_months: Floats | None = None) -> Floats:
        scaled = self.scaler(features[:, self.columns])
        return scaled if self.trend is None or ages_months is None else self.trend.removed(scaled, ages_months)

    def __call__(self, features: Floats, ages_months: Floats | None = None) -> Floats:
        """One column with the number, or each class's probability where all classes are equally common."""
        scores = self.calibration(self.predictor(self.standardised(features, ages_months)))
        return _softmax(scores) if self.classes else scores


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return floats(odds / odds.sum(axis=1, keepdims=True))


def usable(features: Floats, outcome: Floats, classes: int) -> Mask:
    """Features that vary and are mostly known. One that a class lacks would give that class away once filled in."""
    missing = np.isnan(features)
    kept = (missing.mean(axis=0) <= _MOST_MISSING) & (
        np.fmax.reduce(features, axis=0) > np.fmin.reduce(features, axis=0)
    )
    for label in np.unique(outcome) if classes else ():
        kept &= missing[outcome == label].mean(axis=0) <= _MOST_MISSING_IN_A_CLASS
    return np.asarray(kept)


def learn(
    learner: Learner,
    features: Floats,
    outcome: Floats,
    classes: int,
    people: Indices,
    blocks: Indices,
    ages_months: Floats | None = None,
) -> Learned:
    columns = np.flatnonzero(usable(features, outcome, classes))
    scaler = Scaler.fit(features[:, columns])
    level, size = (0.0, 1.0) if classes else (float(outcome.mean()), float(outcome.std()) or 1.0)
    lesson = Lesson(scaler(features[:, columns]), floats((outcome - level) / size), classes, people, blocks[columns])
    trend = None if ages_months is None or not len(columns) else fit_trend(lesson, ages_months)
    if trend and ages_months is not None:
        lesson = replace(lesson, features=trend.removed(lesson.features, ages_months))
    predictor: Predictor = Linear(floats(np.zeros((len(columns), lesson.targets.shape[1]))), lesson.targets[0] * 0)
    scores = lesson.targets * 0
    if len(columns) and len(np.unique(people)) > 2:
        predictor, scores = _choose(learner, lesson)
    calibration = _to_logits(scores, lesson) if classes else _to_numbers(scores, lesson, level, size)
    return Learned(columns.tolist(), scaler, predictor, calibration, classes, trend)


def _choose(learner: Learner, lesson: Lesson) -> tuple[Predictor, Floats]:
    """The predictor, and the scores that its like gave to participants whom it had not seen."""
    final = learner.candidates(lesson)
    scores = np.zeros((len(final), *lesson.targets.shape), np.float32)
    for taught, tried in splits(lesson.folds):
        scores[:, tried] = [candidate(lesson.features[tried]) for candidate in learner.candidates(lesson.rows(taught))]
    fits = np.array([lesson.fit_of(own) for own in scores])
    if not learner.averages:
        return final[fits.argmax()], scores[fits.argmax()]
    chosen = np.flatnonzero(fits >= fits.max() - _AVERAGED_WITHIN)
    shares = 1 / (scores[chosen].std(axis=(1, 2)) + 1e-6)
    shares *= scores[chosen].std(axis=(1, 2)).mean() / len(chosen)
    return Mixture([final[index] for index in chosen], shares.tolist()), np.tensordot(shares, scores[chosen], 1)


def _to_numbers(scores: Floats, lesson: Lesson, level: float, size: float) -> Linear:
    """The slope never falls to zero: each fold would then predict its own mean, which goes against what it left out."""
    slope = np.clip(lesson.fit_of(scores) / (scores.std() + 1e-6), 0.3, 3)
    return Linear(floats([[slope * size]]), floats([level - slope * size * scores.mean()]))


def _to_logits(scores: Floats, lesson: Lesson) -> Linear:
    """One temperature, and an offset for each class, by penalised likelihood."""
    from scipy.optimize import minimize

    spread = floats([[-0.5, 0.5]] if lesson.classes == 2 else np.eye(lesson.classes)) / (scores.std() + 1e-6)
    shares = lesson.weights / lesson.weights.sum()
    middle = shares @ scores @ spread
    logits, truth = scores.astype(np.float64) @ spread - middle, np.eye(lesson.classes)[lesson.labels]
    prior = np.r_[0.05, np.ones(lesson.classes)] / len(np.unique(lesson.people))

    def loss(values: Floats) -> tuple[float, Floats]:
        chances = _softmax(values[0] * logits + values[1:]).astype(np.float64)
        errors = shares[:, None] * (chances - truth)
        surprise = -shares @ np.log((chances * truth).sum(axis=1) + 1e-30)
        return surprise + prior @ values**2 / 2, np.r_[(errors * logits).sum(), errors.sum(axis=0)] + prior * values

    bounds = [(0.1, 30), *[(None, None)] * lesson.classes]
    found = minimize(loss, np.r_[1.0, np.zeros(lesson.classes)], jac=True, bounds=bounds, method="L-BFGS-B").x
    return Linear(floats(found[0] * spread), floats(found[1:] - found[0] * middle))

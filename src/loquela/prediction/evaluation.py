"""Nested cross-validation by participant. Everything that learns does so inside the fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from loquela.audio.sound import Floats
from loquela.prediction import metrics
from loquela.prediction.features import Feature, Rows
from loquela.prediction.folds import splits
from loquela.prediction.learning import Learned, Learner, learn
from loquela.prediction.metrics import Estimate
from loquela.prediction.targets import Outcome
from loquela.stats.arrays import Indices, Mask


@dataclass(frozen=True)
class Trial:
    """One model to evaluate: on some of the study's features, or on a matrix of its own."""

    learner: Learner
    columns: Mask | None = None
    own: Floats | None = None


@dataclass(frozen=True)
class Scored:
    predicted: Floats
    """Out of fold: a column of numbers, or one of probabilities for each class."""
    score: Estimate
    """Unweighted average recall, or Pearson's r."""
    second: Estimate
    """The area under the ROC curve, or the mean absolute error."""


@dataclass(frozen=True)
class Task:
    rows: Rows
    kept: Indices
    """The rows that have a target."""
    outcome: Outcome
    folds: Indices
    by_age: bool = True

    @property
    def ages_months(self) -> Floats:
        return self.rows.ages_months[self.kept]

    @property
    def people(self) -> Indices:
        return self.rows.persons[self.kept]

    def score(self, predicted: Floats, among: Mask | slice = slice(None)) -> Scored:
        pair = (metrics.recall, metrics.auc) if self.outcome.classes else (metrics.correlation, metrics.absolute_error)
        truth, people = self.outcome.values[among], self.people[among]
        return Scored(predicted[among], *(metrics.estimate(metric, truth, predicted[among], people) for metric in pair))

    def features(self, taught: Mask) -> tuple[dict[str, Any], Floats]:
        """The models of the fitted measures as these rows' participants give them, and then every row's features."""
        people = set(self.people[taught].tolist())
        models = self.rows.fit(people)
        return models, self.rows.matrix(models, people)[self.kept]

    def fit(self, trial: Trial, matrix: Floats, taught: Mask) -> tuple[Learned, Floats]:
        """The model, and the features of all rows in the form that it takes them."""
        if trial.own is None:
            values, blocks = matrix[:, trial.columns], _blocks(self.rows.all_features)[trial.columns]
        else:
            values, blocks = trial.own, np.zeros(trial.own.shape[1], np.intp)
        outcome, people = self.outcome.values[taught], self.people[taught]
        aged = self.by_age and trial.own is None and self.outcome.kind != "number"
        ages = self.ages_months[taught] if aged else None
        return learn(trial.learner, values[taught], outcome, len(self.outcome.classes), people, blocks, ages), values

    def evaluate(self, trials: dict[str, Trial], advance: Callable[[float], None]) -> dict[str, Scored]:
        found = {name: np.zeros((len(self.kept), len(self.outcome.classes) or 1), np.float32) for name in trials}
        rounds = list(splits(self.folds))
        for number, (taught, tried) in enumerate(rounds):
            _, matrix = self.features(taught)
            for place, (name, trial) in enumerate(trials.items()):
                advance((number + place / len(trials)) / len(rounds))
                model, values = self.fit(trial, matrix, taught)
                # With nothing to go on, each fold would predict its own mean, which goes against what it left out.
                blank = not model.columns and not self.outcome.classes
                found[name][tried] = (
                    self.outcome.values.mean() if blank else model(values[tried], self.ages_months[tried])
                )
        return {name: self.score(predicted) for name, predicted in found.items()}


def _blocks(features: Sequence[Feature]) -> Indices:
    return np.unique([feature.block for feature in features], return_inverse=True)[1].astype(np.intp)

"""What a learner is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loquela.audio.sound import Floats
from loquela.prediction.folds import balanced_weights, stratified
from loquela.prediction.predictors import floats
from loquela.stats.arrays import Indices, Mask

_INNER_FOLDS = 5


@dataclass(frozen=True)
class Lesson:
    features: Floats
    """Standardised."""
    outcome: Floats
    """Each row's number, or the index of its class."""
    classes: int
    """0 where the outcome is a number."""
    people: Indices
    blocks: Indices
    """For each feature, the set of like features that it is in."""

    def rows(self, kept: Mask) -> "Lesson":
        return Lesson(self.features[kept], self.outcome[kept], self.classes, self.people[kept], self.blocks)

    @cached_property
    def labels(self) -> Indices:
        return self.outcome.astype(np.intp)

    @cached_property
    def weights(self) -> Floats:
        return balanced_weights(self.people, self.labels if self.classes else None)

    @cached_property
    def targets(self) -> Floats:
        """A column for the number, for the second of two classes, or for each of more. Classes are -1 and 1."""
        if not self.classes:
            return floats(self.outcome[:, None])
        return floats(2 * np.eye(self.classes)[self.labels] - 1)[:, int(self.classes == 2) :]

    @cached_property
    def folds(self) -> Indices:
        return stratified(self.people, self.outcome, _INNER_FOLDS)

    def fit_of(self, scores: Floats) -> float:
        """How well scores follow the targets: their weighted correlation."""
        weights = self.weights[:, None] / self.weights.sum()
        a, b = (values - (weights * values).sum(axis=0) for values in (scores, self.targets))
        return float((weights * a * b).sum() / np.sqrt((weights * a * a).sum() * (weights * b * b).sum() + 1e-20))

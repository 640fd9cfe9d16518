"""Measures relative to age. A typical four-year-old speaks like a seven-year-old with a disorder.

Age itself is no feature: the trend with age is taken out only where age says nothing of the outcome.
"""

import numpy as np
from msgspec import Struct

from loquela.audio.sound import Floats
from loquela.prediction.lesson import Lesson
from loquela.prediction.predictors import floats

_KNOWN, _FEWEST_PEOPLE = 0.9, 20
_MOST_RELATED = 0.25
"""The correlation of age with an outcome, or with any class: a gap of about half a deviation."""


class AgeTrend(Struct, frozen=True):
    """Of standardised features, along the logarithm of age in months."""

    low: float
    middle: float
    high: float
    slopes: Floats
    deviations: Floats

    def removed(self, features: Floats, ages_months: Floats) -> Floats:
        """An unknown age is taken as the middle one, and one outside the range as its end."""
        offsets = np.nan_to_num(np.log1p(ages_months).clip(self.low, self.high) - self.middle)
        return floats((features - offsets[:, None] * self.slopes) / self.deviations)


def fit_trend(lesson: Lesson, ages_months: Floats) -> AgeTrend | None:
    clock = np.log1p(ages_months.astype(np.float64))
    known = ~np.isnan(clock)
    if known.mean() < _KNOWN or len(np.unique(lesson.people)) < _FEWEST_PEOPLE or not np.ptp(clock[known]):
        return None
    offsets, weights = np.nan_to_num(clock - clock[known].mean()), lesson.weights / lesson.weights.sum()
    for target in lesson.targets.T:
        (age, both), (_, own) = np.cov(offsets, target, aweights=weights)
        if both**2 > _MOST_RELATED**2 * age * own:
            return None
    design = np.column_stack([offsets, lesson.targets, np.ones(len(offsets))])
    slopes = floats(np.linalg.lstsq(design, lesson.features, rcond=None)[0][0])
    deviations = floats(np.maximum((lesson.features - offsets[:, None] * slopes).std(axis=0), 0.2))
    return AgeTrend(
        float(clock[known].min()), float(clock[known].mean()), float(clock[known].max()), slopes, deviations
    )

"""One measure's distribution as a smooth function of age, after Cole and Green (1992).

A power takes out the skew, a polynomial in log age gives the middle and another the spread. The shape that is left is
taken from the residuals of people who were left out of the fit, so the percentiles hold for new people.
"""

import numpy as np
from msgspec import Struct
from numpy.polynomial.polynomial import polyval, polyvander
from numpy.typing import ArrayLike

from loquela.prediction.folds import balanced_weights
from loquela.stats.arrays import Array, Indices

FEWEST = 20
_MOST_ALIKE = 0.5
_KNOTS = 99
_PEOPLE_FOR_A_TERM = 15
_PEOPLE_FOR_A_SPREAD = 50


class Curve(Struct, frozen=True):
    people: int
    power: float
    shift: float
    middle: list[float]
    log_spread: list[float]
    """Coefficients, of the logarithm of age in years."""
    percents: list[float]
    residuals: list[float]
    """The standardised residual at each of `percents`."""

    def __post_init__(self) -> None:
        """A file of norms may have been edited, and knots that are out of order would give a plausible percentile."""
        whole = self.middle and self.log_spread and len(self.percents) == len(self.residuals) > 0
        if not whole or sorted(self.residuals) != self.residuals or sorted(self.percents) != self.percents:
            raise ValueError("not a curve")

    def _at(self, age_months: ArrayLike) -> tuple[Array, Array]:
        return np.asarray(polyval(_clock(age_months), self.middle)), np.exp(
            polyval(_clock(age_months), self.log_spread)
        )

    def percentile(self, value: float, age_months: float) -> float:
        """Equal values share their ranks. Beyond everyone in the reference it is half the last step from 0 or 100."""
        middle, spread = self._at(age_months)
        residual, edge = (_transformed(value, self.power, self.shift) - middle) / spread, self.percents[0] / 2
        sides = np.interp(residual + np.array([-1e-5, 1e-5]), self.residuals, self.percents, edge, 100 - edge)
        return float(sides.mean())

    def value_at(self, percent: float, ages_months: ArrayLike) -> Array:
        middle, spread = self._at(ages_months)
        found = middle + spread * np.interp(percent, self.percents, self.residuals)
        if self.power == 1:
            return np.asarray(found)
        return np.maximum((np.maximum(found, 0) ** (1 / self.power) if self.power else np.exp(found)) - self.shift, 0)


def _clock(age_months: ArrayLike) -> Array:
    return np.log((np.asarray(age_months, np.float64) + 1) / 12)


def _transformed(values: ArrayLike, power: float, shift: float) -> Array:
    found = np.asarray(values, np.float64)
    if power == 1:
        return found
    found = np.maximum(found + shift, 1e-12)
    return np.asarray(found**power if power else np.log(found))


def fit_curve(values: Array, ages_months: Array, people: Indices) -> Curve | None:
    """`None` with under 20 people, or where most have the same value."""
    count = len(np.unique(people))
    if count < FEWEST or np.unique(values, return_counts=True)[1].max() > _MOST_ALIKE * len(values):
        return None
    clock, weights = _clock(ages_months), balanced_weights(people, None).astype(np.float64)
    shift = 0.0 if values.min() > 0 else float(values.std()) / 4
    degrees = range(min(3, count // _PEOPLE_FOR_A_TERM, len(np.unique(ages_months.round())) // 2) + 1)
    fits = []
    for power in (1.0, 0.5, 0.0) if values.min() >= 0 else (1.0,):
        scaled = _transformed(values, power, shift)
        stretch = (
            0.0 if power == 1 else np.average(np.log((power or 1) * (values + shift) ** (power - 1)), weights=weights)
        )
        for degree in degrees:
            middle, left_out = _fit(clock, scaled, weights, people, degree)
            size = np.average(np.abs(left_out), weights=weights)
            # The log-likelihood of each person, on the measure's own scale, less a little for each term.
            fits.append((stretch - np.log(size + 1e-300) - (degree + (power != 1)) / count, power, middle, left_out))
    _, power, middle, left_out = max(fits, key=lambda fit: fit[0])
    sizes = np.abs(left_out)
    sloped = count >= _PEOPLE_FOR_A_SPREAD and len(degrees) > 1
    log_spread, _ = _fit(clock, np.log(sizes + sizes.mean() / 2), weights, people, int(sloped))
    standard = left_out / np.exp(polyval(clock, log_spread))
    order = np.argsort(standard)
    ranks = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum() * count + 0.5
    knots = min(count, _KNOTS)
    percents = np.arange(1, knots + 1) / (knots + 1) * 100
    residuals = np.interp(percents, 100 * ranks / (count + 1), standard[order])
    return Curve(
        count,
        power,
        shift,
        middle.tolist(),
        log_spread.tolist(),
        percents.round(3).tolist(),
        residuals.round(6).tolist(),
    )


def _fit(clock: Array, values: Array, weights: Array, people: Indices, degree: int) -> tuple[Array, Array]:
    """The polynomial, and each row's residual from the one that was fitted without its person."""
    design, person = polyvander(clock, degree), np.unique(people, return_inverse=True)[1]
    grams, rights = np.zeros((person.max() + 1, degree + 1, degree + 1)), np.zeros((person.max() + 1, degree + 1))
    np.add.at(grams, person, weights[:, None, None] * design[:, :, None] * design[:, None, :])
    np.add.at(rights, person, (weights * values)[:, None] * design)
    gram, right = grams.sum(axis=0) + 1e-10 * np.eye(degree + 1), rights.sum(axis=0)
    whole = np.linalg.solve(gram, right)
    if not degree:  # so that equal values stay equal
        return whole, values - whole[0]
    without = np.linalg.solve(gram - grams, (right - rights)[..., None])[..., 0]
    return whole, values - (design * without[person]).sum(axis=1)

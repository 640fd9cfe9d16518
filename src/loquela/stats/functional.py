"""Curves as cubic B-splines, and their principal components (Ramsay et al. 2009; Kiss 2017 §3.3)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline, PchipInterpolator

from loquela.stats.arrays import Array, Mask

_DEGREE = 3
_VARIMAX_POINTS = 501


@dataclass(frozen=True)
class Basis:
    """`size` cubic B-splines on evenly spaced knots. A curve is a row of coefficients."""

    size: int
    start: float = 0.0
    end: float = 1.0

    def grid(self, points: int) -> Array:
        return np.linspace(self.start, self.end, points)

    def at(self, times: ArrayLike, derivative: int = 0) -> Array:
        """One row for each time, and one column for each spline."""
        return np.asarray(self._splines(times, derivative))

    def smooth(self, times: ArrayLike, values: ArrayLike, *, roughness: float, weights: ArrayLike = 1.0) -> Array:
        """The curve with the least weighted squared error plus `roughness` times its integrated squared bend.

        `values` may hold several rows, which share the times and weights.
        """
        design = self.at(times)
        weighted = design.T * np.asarray(weights, float)
        return np.linalg.solve(weighted @ design + roughness * self._bends, weighted @ np.asarray(values, float).T).T

    @cached_property
    def gram(self) -> Array:
        """The integral of the product of each two splines."""
        return self._products(0)

    @cached_property
    def _bends(self) -> Array:
        return self._products(2)

    @cached_property
    def _splines(self) -> BSpline:
        return BSpline(np.pad(self.grid(self.size - _DEGREE + 1), _DEGREE, "edge"), np.eye(self.size), _DEGREE)

    def _products(self, derivative: int) -> Array:
        """Exact, as four Gauss points integrate a product of cubics between two knots."""
        knots, (nodes, weights) = self.grid(self.size - _DEGREE + 1), np.polynomial.legendre.leggauss(_DEGREE + 1)
        half = (knots[1] - knots[0]) / 2
        values = self.at((knots[:-1, None] + half * (1 + nodes)).ravel(), derivative)
        return np.asarray(values.T * np.tile(half * weights, len(knots) - 1) @ values)


@dataclass(frozen=True)
class Components:
    basis: Basis
    mean: Array
    shapes: Array
    """One row for each component. They are orthonormal as functions."""
    variances: Array
    """Of each component's scores."""
    total_variance: float

    def scores(self, curves: Array) -> Array:
        return (curves - self.mean) @ self.basis.gram @ self.shapes.T

    def rotated(self) -> Self:
        """The varimax rotation, in which each component moves one stretch of the curve: the earliest first, upwards."""
        sampled = self.basis.at(self.basis.grid(_VARIMAX_POINTS)) @ self.shapes.T
        rotation = _varimax(sampled)
        sampled = sampled @ rotation
        peaks = np.abs(sampled).argmax(axis=0)
        rotation = (rotation * np.sign(sampled[peaks, np.arange(len(peaks))]))[:, np.argsort(peaks)]
        return replace(self, shapes=rotation.T @ self.shapes, variances=self.variances @ rotation**2)


def principal_components(basis: Basis, curves: Array, count: int, *, weights: Array | None = None) -> Components:
    """The covariance divides by the total weight. Each sign is such that a high score raises the curve's late part."""
    mean = np.average(curves, axis=0, weights=weights)
    root = np.linalg.cholesky(basis.gram)
    variances, vectors = np.linalg.eigh(np.cov((curves @ root).T, aweights=weights, ddof=0))
    shapes = np.linalg.solve(root.T, vectors[:, ::-1][:, :count]).T
    late = np.exp(np.linspace(0, 8, 101)) @ basis.at(basis.grid(101)) @ shapes.T
    shapes *= np.where(late < 0, -1, 1)[:, None]
    return Components(basis, mean, shapes, np.maximum(0, variances[::-1][:count]), float(variances.sum()))


def without_outliers(
    basis: Basis, curves: Array, count: int, *, weights: Array, groups: ArrayLike, limit_sd: float
) -> tuple[Components, Mask]:
    """Components of the curves with no score beyond the limit, with every group weighing the same; and those curves."""
    first = principal_components(basis, curves, count, weights=balanced(weights, groups))
    kept = within(first.scores(curves), first.variances, limit_sd)
    kept = kept if kept.sum() > count else np.ones_like(kept)
    weights = balanced(weights[kept], np.asarray(groups)[kept])
    return principal_components(basis, curves[kept], count, weights=weights), kept


def within(scores: Array, variances: ArrayLike, limit_sd: float) -> Mask:
    """Whether none of a curve's scores lies further out than the limit."""
    variances = np.asarray(variances, float)
    return np.asarray((np.abs(scores) <= limit_sd * np.sqrt(variances + 1e-12 * variances.max() + 1e-24)).all(axis=1))


def balanced(weights: Array, groups: ArrayLike) -> Array:
    """Weights with the same total in each group. Curves of the group "" weigh as those of the largest group do."""
    names, members = np.unique(np.asarray(groups, str), return_inverse=True)
    totals = np.bincount(members, weights)
    return np.asarray(weights / np.where(names == "", totals.max(), totals)[members])


def register(times: ArrayLike, landmarks: ArrayLike, targets: ArrayLike) -> Array:
    """Times warped smoothly and in order, so that each landmark lands on its target. Both include the two ends."""
    return np.asarray(PchipInterpolator(landmarks, targets)(times))


def _varimax(loadings: Array) -> Array:
    """The rotation that maximises the variance of squared loadings, by Kaiser's sweeps over pairs, unnormalised."""
    count = loadings.shape[1]
    both = np.vstack([loadings, np.eye(count)])
    for _ in range(200):
        largest = 0.0
        for pair in zip(*np.triu_indices(count, 1), strict=True):
            columns = both[:, pair] @ [1, 1j]
            squares = columns[:-count] ** 2
            angle = float(np.angle(np.mean(squares**2) - squares.mean() ** 2)) / 4
            columns *= np.exp(-1j * angle)
            both[:, pair], largest = np.stack([columns.real, columns.imag], axis=1), max(largest, abs(angle))
        if largest < 1e-10:
            break
    return both[-count:]

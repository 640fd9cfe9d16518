"""Newton's method on the deviance. The sign of each column of a factor is free, so there are no bounds to stick at."""

from dataclasses import dataclass

import numpy as np

from loquela.stats.arrays import Array
from loquela.stats.mixed.likelihood import Likelihood, State

_MOST_STEPS, _HALVINGS = 200, 30
_DIFFERENCE = 1e-4
_LARGEST = 1e5
"""A random effect this many times the residual SD means that the model fits exactly."""


@dataclass(frozen=True)
class Optimum:
    theta: Array
    state: State
    converged: bool


def _scales(theta: Array) -> Array:
    return np.asarray(np.maximum(np.abs(theta), 0.1))


def derivatives(likelihood: Likelihood, theta: Array) -> tuple[Array, Array]:
    """The deviance's Hessian, and for each parameter the derivative of the covariance of the fixed effects."""
    hessian, slopes = [], []
    for size, step in zip(_DIFFERENCE * _scales(theta), np.eye(len(theta)), strict=True):
        up, down = likelihood(theta + size * step), likelihood(theta - size * step)
        hessian.append((up.gradient - down.gradient) / (2 * size))
        slopes.append((up.squares * up.unscaled - down.squares * down.unscaled) / (2 * size * likelihood.df))
    return (np.array(hessian) + np.array(hessian).T) / 2, np.array(slopes)


def _step(likelihood: Likelihood, theta: Array, state: State) -> tuple[Array, float]:
    """A step downhill, also off a saddle, and the gain that it promises."""
    scales = _scales(theta)
    moved = [likelihood(theta + change).gradient - state.gradient for change in np.diag(_DIFFERENCE / 10 * scales)]
    hessian = np.array(moved) * scales / (_DIFFERENCE / 10)
    curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
    slopes = directions.T @ (state.gradient * scales)
    lengths = -slopes / np.maximum(np.abs(curvatures), 1e-7)
    lengths = np.where(curvatures < -1e-3, np.copysign(np.maximum(np.abs(lengths), 0.3), lengths), lengths)
    lengths = lengths.clip(-0.9, 0.9)
    return directions @ lengths * scales, float(-slopes @ lengths - np.minimum(curvatures, 0) @ lengths**2)


def minimise(likelihood: Likelihood, start: Array | None = None) -> Optimum:
    """Raises `LinAlgError` if nothing is left of the response."""
    theta = likelihood.start() if start is None else start
    state = likelihood(theta)
    for _ in range(_MOST_STEPS):
        step, gain = _step(likelihood, theta, state)
        noise = 1e-12 * (abs(state.deviance) + likelihood.df)
        for _ in range(_HALVINGS):
            if (trial := likelihood(theta + step)).deviance <= state.deviance + noise:
                break
            step /= 2
        else:
            return Optimum(theta, state, gain < 1e-4)
        theta, state, fallen = theta + step, trial, state.deviance - trial.deviance
        if np.abs(theta).max() > _LARGEST:
            raise np.linalg.LinAlgError
        if gain < 1e-9 or (fallen <= noise and gain < 1e-4):
            return Optimum(theta, state, True)
    return Optimum(theta, state, False)

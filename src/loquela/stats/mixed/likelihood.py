"""The profiled deviance of Bates et al. (2015) and its gradient, from sums of products that are made once.

The grouping factor with most random effects is eliminated level by level. The effects of the others are solved together
with the fixed ones, so the work does not depend on the number of rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from loquela.problems import LoquelaError
from loquela.stats.arrays import Array, Indices

MOST_CROSSED, _MOST_CELLS, _DENSE_CELLS = 3000, 10**8, 50_000


@dataclass(frozen=True)
class Block:
    """One random term."""

    factor: str
    codes: Indices
    levels: int
    columns: Array


@dataclass(frozen=True)
class State:
    deviance: float
    squares: float
    """The penalised residual sum of squares."""
    gradient: Array
    beta: Array
    unscaled: Array
    """The covariance of `beta` over the residual variance."""
    effects: list[Array]
    """For each block, by level and column."""


def _indicator(codes: Indices, levels: int, columns: Array) -> Any:
    rows, width = columns.shape
    places = (codes[:, None] * width + np.arange(width)).ravel()
    return sparse.csr_array((columns.ravel(), places, np.arange(rows + 1) * width), (rows, levels * width))


class Likelihood:
    def __init__(self, blocks: Sequence[Block], x: Array, y: Array, *, reml: bool) -> None:
        self.blocks, self.reml, self.fixed = blocks, reml, x.shape[1]
        self.df = len(y) - reml * self.fixed
        self.widths = [block.columns.shape[1] for block in blocks]
        sizes = {b.factor: sum(o.levels * o.columns.shape[1] for o in blocks if o.factor == b.factor) for b in blocks}
        largest = max(sizes, key=sizes.__getitem__)
        self._main = [place for place, block in enumerate(blocks) if block.factor == largest]
        self._others = [place for place in range(len(blocks)) if place not in self._main]
        self._crossed = sum(sizes.values()) - sizes[largest]
        if self._crossed > MOST_CROSSED or sizes[largest] * (self._crossed + self.fixed) > _MOST_CELLS:
            cause = f"The model has {sizes[largest]:,} random effects for {largest} and {self._crossed:,} for others."
            limits = f"The limits are {MOST_CROSSED:,} for the others, and {_MOST_CELLS:,} for the product of the two."
            raise LoquelaError(f"{cause} {limits}", "Leave out a random term.")
        first = blocks[self._main[0]]
        columns = np.hstack([blocks[place].columns for place in self._main])
        main, dense = _indicator(first.codes, first.levels, columns).T, np.column_stack([x, y])
        self._own = (main @ columns).reshape(first.levels, columns.shape[1], -1)
        self._cross, self._gram = main @ dense, dense.T @ dense
        if self._others:
            rest = sparse.hstack(
                [_indicator(blocks[i].codes, blocks[i].levels, blocks[i].columns) for i in self._others]
            )
            mixed = rest.T @ dense
            self._gram = np.block([[(rest.T @ rest).toarray(), mixed], [mixed.T, self._gram]])
            cross = sparse.hstack([main @ rest, sparse.csr_array(self._cross)], format="csr")
            self._cross = cross if cross.nnz * 10 < np.prod(cross.shape) > _DENSE_CELLS else cross.toarray()

    def start(self) -> Array:
        return np.concatenate([0.7 * np.eye(width)[np.tril_indices(width)] for width in self.widths])

    def factors(self, theta: Array) -> list[Array]:
        """Each block's lower triangle, whose square is its covariance over the residual variance."""
        found, place = [], 0
        for width in self.widths:
            found.append(np.zeros((width, width)))
            count = width * (width + 1) // 2
            found[-1][np.tri(width, dtype=bool)] = theta[place : place + count]
            place += count
        return found

    def _stretches(self, places: Sequence[int], *, by_level: bool) -> list[tuple[int, slice]]:
        ends = np.cumsum([0, *(self.widths[i] * (self.blocks[i].levels if by_level else 1) for i in places)])
        return [(place, slice(start, end)) for place, start, end in zip(places, ends, ends[1:], strict=False)]

    def _times(self, factors: Sequence[Array], matrix: Array) -> Array:
        """The matrix with the rows of the other factors' effects multiplied, level by level."""
        result = matrix.copy()
        for place, rows in self._stretches(self._others, by_level=True):
            result[rows] = (factors[place] @ matrix[rows].reshape(-1, self.widths[place], matrix.shape[1])).reshape(
                -1, matrix.shape[1]
            )
        return result

    def __call__(self, theta: Array) -> State:
        factors, own, cross, crossed = self.factors(theta), self._own, self._cross, self._crossed
        levels, width, _ = own.shape
        root = linalg.block_diag(*(factors[place] for place in self._main))
        inner = root.T @ own @ root + np.eye(width)
        if width == 1:
            weights, log_size = root**2 / inner, np.log(inner).sum()
        else:
            weights, log_size = root @ np.linalg.inv(inner) @ root.T, np.linalg.slogdet(inner)[1].sum()
        if is_sparse := sparse.issparse(cross):
            weighted = sparse.bsr_array((weights, np.arange(levels), np.arange(levels + 1))).tocsr() @ cross
            left = self._gram - (cross.T @ weighted).toarray()
        else:
            weighted = (weights @ cross.reshape(levels, width, -1)).reshape(cross.shape)
            left = self._gram - cross.T @ weighted
        turned = [factor.T for factor in factors]
        half = self._times(turned, left).T
        system = self._times(turned, half)
        system[np.arange(crossed), np.arange(crossed)] += 1
        triangle = np.linalg.cholesky(system)
        inverse = linalg.lapack.dtrtri(triangle, lower=True)[0]
        squares, counted = float(triangle[-1, -1] ** 2), crossed + self.reml * self.fixed
        log_size += 2 * np.log(np.diag(triangle)[:counted]).sum()
        deviance = log_size + self.df * (1 + np.log(2 * np.pi * squares / self.df))

        # The deviance changes by the trace of `sensitivity` times the change in `system`.
        rows = np.vstack([inverse[:counted], np.sqrt(self.df) * inverse[-1]])
        sensitivity = rows.T @ rows
        outer = self._times(factors, self._times(factors, sensitivity).T)
        spread = (cross @ outer).reshape(levels, width, -1)
        if is_sparse:
            pairs = [[cross[a::width].multiply(spread[:, b]).sum(axis=1) for b in range(width)] for a in range(width)]
            felt = np.array(pairs).transpose(2, 0, 1)
        else:
            felt = spread @ cross.reshape(spread.shape).transpose(0, 2, 1)
        shrunk = np.eye(width) - own @ weights
        slopes = 2 * (shrunk @ (own - felt @ shrunk.transpose(0, 2, 1))).sum(axis=0) @ root
        solution = -inverse[-1] * triangle[-1, -1]
        coefficients = self._times(factors, solution[:, None])[:, 0]
        main_effects = -(weighted @ coefficients).reshape(levels, width)
        gradients, effects = {}, {}
        for place, span in self._stretches(self._main, by_level=False):
            gradients[place], effects[place] = slopes[span, span], main_effects[:, span]
        for place, span in self._stretches(self._others, by_level=True):
            shape = (self.blocks[place].levels, self.widths[place], -1)
            gradients[place] = 2 * np.einsum("lar,lbr->ab", half[span].reshape(shape), sensitivity[span].reshape(shape))
            effects[place] = coefficients[span].reshape(shape[:2])
        gradient = np.concatenate(
            [gradients[place][np.tri(size, dtype=bool)] for place, size in enumerate(self.widths)]
        )
        fixed = inverse[crossed:-1, crossed:-1]
        return State(
            float(deviance),
            squares,
            gradient,
            solution[crossed:-1],
            fixed.T @ fixed,
            [effects[i] for i in sorted(effects)],
        )

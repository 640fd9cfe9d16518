"""Answers to one question, as a sparse table of items by raters."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from loquela.stats.arrays import Array, Indices, Mask


def ratio(above: Array, below: ArrayLike) -> Array:
    """Missing where `below` is not positive."""
    return np.asarray(above / np.where(np.greater(below, 0), below, np.nan))


def correlation(a: Array, b: Array) -> float:
    """Pearson's r over the pairs that are whole; missing for under three, or for a constant."""
    whole = np.isfinite(a) & np.isfinite(b)
    a, b = a[whole], b[whole]
    if len(a) < 3 or np.ptp(a) <= 1e-9 * np.abs(a).max() or np.ptp(b) <= 1e-9 * np.abs(b).max():
        return np.nan
    a, b = a - a.mean(), b - b.mean()
    return float(np.clip(a @ b / np.sqrt((a @ a) * (b @ b)), -1, 1))


@dataclass(frozen=True)
class Table:
    """At most one value for each item and rater, sorted by item. Some items and raters may have none."""

    item: Indices
    rater: Indices
    value: Array
    items: int
    raters: int
    binary: bool = False
    """The answers were 0 and 1. A rater who gave both to one item has their mean."""

    @classmethod
    def of(cls, item: ArrayLike, rater: ArrayLike, value: ArrayLike, shape: tuple[int, int] | None = None) -> Self:
        """Missing values are dropped, and a rater's repeated answers to an item are averaged."""
        rows, columns, values = np.asarray(item, np.intp), np.asarray(rater, np.intp), np.asarray(value, float)
        items, raters = shape or (int(rows.max()) + 1, int(columns.max()) + 1)
        given = ~np.isnan(values)
        values = values[given]
        cells, cell = np.unique(rows[given] * raters + columns[given], return_inverse=True)
        means = np.bincount(cell, values) / np.bincount(cell)
        return cls(cells // raters, cells % raters, means, items, raters, bool(((values == 0) | (values == 1)).all()))

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Self:
        """Rows are items, and columns raters."""
        values = np.asarray(matrix, float)
        item, rater = np.indices(values.shape)
        return cls.of(item.ravel(), rater.ravel(), values.ravel())

    def __len__(self) -> int:
        return len(self.value)

    def where(self, keep: Mask) -> Self:
        return type(self)(self.item[keep], self.rater[keep], self.value[keep], self.items, self.raters, self.binary)

    @cached_property
    def per_item(self) -> Indices:
        return np.bincount(self.item, minlength=self.items)

    @cached_property
    def per_rater(self) -> Indices:
        return np.bincount(self.rater, minlength=self.raters)

    def item_sums(self, values: Array) -> Array:
        return np.asarray(np.bincount(self.item, values, self.items), float)

    def rater_sums(self, values: Array) -> Array:
        return np.asarray(np.bincount(self.rater, values, self.raters), float)

    def item_means(self, values: Array) -> Array:
        return ratio(self.item_sums(values), self.per_item)

    def rater_means(self, values: Array) -> Array:
        return ratio(self.rater_sums(values), self.per_rater)

    def matrix(self, values: Array) -> sparse.csr_array:
        starts = np.concatenate([[0], np.cumsum(self.per_item)]).astype(np.int32)
        return sparse.csr_array((values, self.rater.astype(np.int32), starts), shape=(self.items, self.raters))


@dataclass(frozen=True)
class Scores:
    """A method's score and standard error for each item, and what else it found out about items and raters."""

    score: Array
    se: Array
    items: dict[str, Array] = field(default_factory=dict)
    raters: dict[str, Array] = field(default_factory=dict)

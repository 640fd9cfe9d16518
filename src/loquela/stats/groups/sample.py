"""The measures of participants in groups, in the forms that the tests need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from loquela.stats.arrays import Array, Indices, Mask


def patterns(values: Array) -> Iterator[tuple[Mask, Indices]]:
    """Each set of rows that some columns have values in, with those columns."""
    alike: dict[bytes, list[int]] = {}
    present = ~np.isnan(values.T)
    for column, rows in enumerate(present):
        alike.setdefault(rows.tobytes(), []).append(column)
    yield from ((present[columns[0]], np.array(columns)) for columns in alike.values() if present[columns[0]].any())


def basis(columns: Array) -> Array:
    """Orthonormal columns with the same span. Columns are taken to be of about unit scale."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(vectors[:, sizes > 1e-8])


@dataclass(frozen=True)
class Sample:
    values: Array
    group: Indices
    """Counted from 0."""
    groups: int
    covariates: Array
    """Standardised, with no value missing; it may have no columns."""

    @classmethod
    def of(cls, values: Array, group: Indices, groups: int, covariates: Array | None = None) -> Self:
        """Rows with a negative group are left out, and so is a value that is the only one in its group."""
        rows = group >= 0
        values, group = values[rows], group[rows]
        counts = np.eye(groups)[group].T @ ~np.isnan(values)
        others = np.zeros((len(group), 0)) if covariates is None else covariates[rows]
        others = (others - others.mean(axis=0)) / np.where(np.ptp(others, axis=0) > 0, others.std(axis=0), np.inf)
        return cls(np.where(counts[group] < 2, np.nan, values), group, groups, others)

    @property
    def adjusted(self) -> bool:
        return bool(self.covariates.shape[1])

    @cached_property
    def members(self) -> Array:
        """A column of 0 and 1 for each group."""
        return np.eye(self.groups)[self.group]

    @cached_property
    def present(self) -> Array:
        return (~np.isnan(self.values)).astype(np.float64)

    @cached_property
    def counts(self) -> Array:
        return self.members.T @ self.present

    @cached_property
    def centred(self) -> Array:
        """With 0 for what is missing, and exactly 0 throughout a constant measure."""
        shifted = np.nan_to_num(self.values - np.fmin.reduce(self.values, axis=0))
        return np.asarray((shifted - shifted.sum(axis=0) / self.present.sum(axis=0).clip(1)) * self.present)

    @cached_property
    def parts(self) -> list[tuple[Mask, Indices, Array, Array]]:
        """Each of the `patterns` with its `spaces`."""
        return [(rows, columns, *self.spaces(rows)) for rows, columns in patterns(self.values)]

    def spaces(self, rows: Mask) -> tuple[Array, Array]:
        """Bases of what the mean and the covariates can explain in these rows, and of what the groups add."""
        nuisance = basis(np.column_stack([np.ones(rows.sum()), self.covariates[rows]]))
        members = self.members[rows]
        return nuisance, basis(members - nuisance @ (nuisance.T @ members))

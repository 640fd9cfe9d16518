"""What a match must meet, and what makes one match better than another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from loquela.stats.arrays import Array, Mask
from loquela.stats.balance import Kind, p_value

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Test:
    kind: Kind
    variable: int
    groups: tuple[int, ...]
    alpha: float

    @property
    def needed(self) -> float:
        """With a margin for the error of our tables, and of the one from which R takes its Anderson-Darling p."""
        rough = self.kind is Kind.anderson_darling
        return self.alpha + (0.00002 if not rough else 0.0004 if self.alpha <= 0.5 else 0.0012)


@dataclass(frozen=True)
class Matching:
    group: Counts
    """Each participant's group, counted from 0."""
    values: Array
    """A row for each variable, with categories as numbers. NaN only where no test reads it."""
    tests: tuple[Test, ...]
    most: Counts
    """How many each group may lose."""
    most_in_all: int
    prefer: tuple[int, ...]
    """Groups to protect, the most protected first."""
    shares: Array
    """The proportions to stay near."""

    @property
    def sizes(self) -> Counts:
        return np.bincount(self.group, minlength=len(self.most))

    def losses(self, keep: Mask) -> Counts:
        return np.bincount(self.group[~keep], minlength=len(self.most))

    def rank(self, losses: Counts) -> tuple[float, ...]:
        """Lower is better: the number dropped, the protected groups' losses, the divergence from the proportions."""
        kept = self.sizes - losses
        divergence = round(float(rel_entr(kept / kept.sum(), self.shares).sum()), 12)
        return int(losses.sum()), *(int(losses[group]) for group in self.prefer), divergence

    def samples(self, keep: Mask, variable: int, groups: tuple[int, ...]) -> list[Array]:
        return [self.values[variable, keep & (self.group == group)] for group in groups]

    def p_values(self, keep: Mask) -> Array:
        """Each test's, computed from scratch and apart from the search's own arithmetic."""
        return np.array([p_value(test.kind, self.samples(keep, test.variable, test.groups)) for test in self.tests])

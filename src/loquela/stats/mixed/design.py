"""Model matrices, with the coding and the column names that R gives them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from loquela.problems import LoquelaError
from loquela.stats.arrays import Array, Indices, Mask
from loquela.stats.mixed.formula import Term, term_name
from loquela.stats.mixed.syntax import Node
from loquela.stats.mixed.variables import Factor, Variable

MOST_COLUMNS, MOST_CELLS = 1000, 10**8
_COLLINEAR = 1e-7


@dataclass(frozen=True)
class Design:
    terms: tuple[Term, ...]
    variables: Mapping[Node, Variable]
    rows: int

    @cached_property
    def _first_level(self) -> dict[tuple[Term, Node], int]:
        """A factor leaves out its first level where the rest of the term is in the model. Without an intercept, the
        first factor keeps it."""
        first, spare = {}, () not in self.terms
        for place, term in enumerate(self.terms):
            for node in term:
                if isinstance(self.variables[node], Factor):
                    rest = set(term) - {node}
                    covered = not rest or any(rest <= set(earlier) for earlier in self.terms[:place])
                    first[term, node], spare = int(covered and not spare), False
        return first

    @cached_property
    def columns(self) -> list[tuple[Term, str]]:
        """Each column's term and name, before collinear ones are dropped."""
        parts = {term: [self._suffixes(term, node) for node in term] for term in self.terms}
        count = sum(math.prod(map(len, suffixes)) for suffixes in parts.values())
        if count > MOST_COLUMNS or count * self.rows > MOST_CELLS:
            widest = max(parts, key=lambda term: math.prod(map(len, parts[term])))
            cause = f"The model would have {count:,} coefficients, most of them for {term_name(widest)}."
            limits = f"The limits are {MOST_COLUMNS:,}, and {MOST_CELLS:,} divided by the rows."
            raise LoquelaError(f"{cause} {limits}", "A column of ids belongs in a random term: (1 | id).")
        return [
            (
                term,
                ":".join(f"{node}{suffix}" for node, suffix in zip(term, chosen[::-1], strict=True)) or term_name(()),
            )
            for term, suffixes in parts.items()
            for chosen in product(*suffixes[::-1])
        ]

    def _suffixes(self, term: Term, node: Node) -> list[str]:
        variable = self.variables[node]
        return variable.levels[self._first_level[term, node] :] if isinstance(variable, Factor) else variable.suffixes

    def _built(self, rows: int, values: Callable[[Node, int], Array]) -> Array:
        """`values` gives a variable's columns, from a factor's first level in use on."""
        built, place = np.empty((len(self.columns), rows)), 0
        for term in self.terms:
            block = np.ones((1, rows))
            for node in term:
                block = (values(node, self._first_level.get((term, node), 0)).T[:, None] * block).reshape(-1, rows)
            built[place : place + len(block)] = block
            place += len(block)
        return built.T

    def matrix(self, *, centred: bool = False) -> Array:
        """`centred` shifts the contrasts of each factor to sum to 0, so that other terms are averages over it."""

        def values(node: Node, first: int) -> Array:
            variable = self.variables[node]
            if not isinstance(variable, Factor):
                return variable.values
            count = len(variable.levels)
            return np.asarray((np.arange(first, count)[:, None] == variable.codes).T - centred * first / count)

        return self._built(self.rows, values)

    def grid(self, cells: Mapping[Node, Indices]) -> Array:
        """A row for each cell of these factors' levels, with other factors averaged and numbers at their mean."""
        rows = len(next(iter(cells.values())))

        def values(node: Node, first: int) -> Array:
            variable = self.variables[node]
            if not isinstance(variable, Factor):
                return np.tile(variable.typical, (rows, 1))
            count = len(variable.levels)
            return (np.eye(count)[cells[node]] if node in cells else np.full((rows, count), 1 / count))[:, first:]

        return self._built(rows, values)


def independent(triangle: Array) -> Mask:
    """Which columns of a matrix, given as the R of its QR decomposition, do not follow from those before them."""
    kept, found = np.zeros(triangle.shape[1], bool), np.zeros((len(triangle), 0))
    for place, column in enumerate(triangle.T):
        rest = column - found @ (found.T @ column)
        rest -= found @ (found.T @ rest)
        if (length := np.linalg.norm(rest)) > _COLLINEAR * np.linalg.norm(column):
            kept[place], found = True, np.column_stack([found, rest / length])
    return kept

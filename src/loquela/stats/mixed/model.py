"""A formula fitted to data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg

from loquela.problems import LoquelaError
from loquela.stats.arrays import Array
from loquela.stats.mixed.design import Design, independent
from loquela.stats.mixed.formula import Formula, Random, term_name
from loquela.stats.mixed.likelihood import Block, Likelihood
from loquela.stats.mixed.newton import derivatives, minimise
from loquela.stats.mixed.syntax import Node
from loquela.stats.mixed.variables import Factor, Numeric, Variable, evaluate, factor

MOST_SLOPES = 12
_SINGULAR = 1e-4


@dataclass
class Data:
    """The values that a formula, or any smaller one, needs."""

    y: Array
    variables: dict[Node, Variable]
    groupings: dict[Node, Factor]
    _terms: dict[Random, "RandomTerm"] = field(default_factory=dict)

    @classmethod
    def of(cls, formula: Formula, table: pd.DataFrame, references: Mapping[str, str]) -> Self:
        response = evaluate(formula.response, table, {})
        if not isinstance(response, Numeric) or len(response.suffixes) > 1:
            raise LoquelaError(f"The response {formula.response} is not a column of numbers.")
        variables = {node: evaluate(node, table, references) for node in formula.predictors()}
        groupings = {node: factor(table[node.text]) for node in formula.groupings()}
        for node, variable in [(formula.response, response), *variables.items(), *groupings.items()]:
            if len(variable.levels) < 2 if isinstance(variable, Factor) else not np.ptp(variable.values):
                raise LoquelaError(f"{node} is the same in every row that can be used.", "Take it out of the formula.")
        return cls(response.values[:, 0], variables, groupings)

    def term(self, random: Random) -> "RandomTerm":
        if random not in self._terms:
            self._terms[random] = RandomTerm(random, self)
        return self._terms[random]


def _triangle(matrix: Array) -> Array:
    return np.asarray(linalg.qr(matrix, mode="raw", check_finite=False)[1])


class RandomTerm:
    """Its columns are made orthonormal for the fit, which is then the same whatever their units and origins."""

    def __init__(self, random: Random, data: Data) -> None:
        self.random, rows = random, len(data.y)
        design, codes = Design(random.terms, data.variables, rows), np.zeros(rows, np.intp)
        self.names = [name for _, name in design.columns]
        for node in random.by:
            codes = pd.factorize(codes * len(data.groupings[node].levels) + data.groupings[node].codes, sort=True)[0]
        levels = int(codes.max()) + 1
        if len(self.names) > MOST_SLOPES:
            cause = f"The term {random} has {len(self.names):,} correlated effects, and the limit is {MOST_SLOPES}."
            raise LoquelaError(
                cause, f"For a factor, an intercept for each level may do: (1 | {term_name(random.by)}:FACTOR)."
            )
        if levels * len(self.names) >= rows:
            cause = f"The term {random} has {levels * len(self.names):,} random effects for {rows:,} rows"
            raise LoquelaError(
                f"{cause}, so they cannot be told from the residuals.", "It needs repeated rows; simplify it."
            )
        self.columns = design.matrix()
        triangle = _triangle(self.columns)
        if not (kept := independent(triangle)).all():
            cause = f"In the term {random}, {self.names[int(kept.argmin())]} is collinear with the effects before it."
            raise LoquelaError(cause, "Simplify the term.")
        self.rotation = np.linalg.inv(triangle) * np.sqrt(rows)
        self.block = Block(term_name(random.by), codes, levels, self.columns @ self.rotation)

    def unvarying(self) -> list[str]:
        """The slopes of what does not change within any level."""
        reference = np.zeros((self.block.levels, len(self.names)))
        reference[self.block.codes] = self.columns
        changes = (reference[self.block.codes] != self.columns).any(axis=0)
        return [
            name for name, changing in zip(self.names, changes, strict=True) if not changing and name != term_name(())
        ]


class Model:
    def __init__(
        self, formula: Formula, data: Data, *, reml: bool, y: Array | None = None, start: Array | None = None
    ) -> None:
        self.formula, self.data, self.reml = formula, data, reml
        self.y = data.y if y is None else y
        self.design = Design(formula.fixed, data.variables, len(self.y))
        x = self.design.matrix()
        self.triangle = _triangle(x)
        self.kept = independent(self.triangle)
        """The design's columns that are not collinear with those before them."""
        self.x = x if self.kept.all() else x[:, self.kept]
        self.random = [data.term(random) for random in formula.random]
        triangle = _triangle(self.triangle[:, self.kept])
        self.rotation = np.linalg.inv(triangle)
        orthonormal = self.x @ self.rotation
        plain = orthonormal.T @ self.y
        rest = self.y - orthonormal @ plain
        self._likelihood = Likelihood([term.block for term in self.random], orthonormal, rest, reml=reml)
        try:
            if self._likelihood.df < 1 or np.linalg.norm(rest) <= 1e-11 * np.linalg.norm(self.y):
                raise np.linalg.LinAlgError
            optimum = minimise(self._likelihood, start)
        except np.linalg.LinAlgError:
            cause = f"The model explains {formula.response} exactly, so there is no residual variance."
            remedy = "If it has one value for each participant, use loquela compare; else simplify the model."
            raise LoquelaError(cause, remedy) from None
        self.theta, self._state, self.converged = optimum.theta, optimum.state, optimum.converged
        self.variance = self._state.squares / self._likelihood.df
        self.beta = self.rotation @ (plain + self._state.beta)
        self.covariance = self.variance * self.rotation @ self._state.unscaled @ self.rotation.T
        self.deviance = self._state.deviance + reml * 2 * float(np.log(np.abs(np.diag(triangle))).sum())
        self.parameters = len(self.beta) + len(self.theta) + 1
        self.aic = self.deviance + 2 * self.parameters

    @cached_property
    def _roots(self) -> list[Array]:
        """Each random term's relative covariance factor, with the directions that have no variance made exactly so."""
        parts = [np.linalg.svd(root)[:2] for root in self._likelihood.factors(self.theta)]
        return [directions * np.where(sizes < _SINGULAR, 0, sizes) for directions, sizes in parts]

    @property
    def singular(self) -> list[Random]:
        return [term.random for term, root in zip(self.random, self._roots, strict=True) if not root.any(axis=0).all()]

    def random_covariances(self) -> list[Array]:
        roots = [term.rotation @ root for term, root in zip(self.random, self._roots, strict=True)]
        return [self.variance * root @ root.T for root in roots]

    def random_effects(self) -> list[Array]:
        """For each random term, the predicted effects by level and column."""
        return [effects @ term.rotation.T for term, effects in zip(self.random, self._state.effects, strict=True)]

    @cached_property
    def fitted(self) -> Array:
        own = zip(self.random, self.random_effects(), strict=True)
        return np.asarray(self.x @ self.beta + sum((term.columns * b[term.block.codes]).sum(axis=1) for term, b in own))

    def r_squared(self) -> tuple[float, float]:
        """Marginal and conditional (Nakagawa and Schielzeth 2013, with Johnson's 2014 slopes)."""
        fixed = float(np.var(self.x @ self.beta, ddof=1)) if len(self.beta) > 1 or self.formula.fixed[0] else 0.0
        random = self.variance * sum(float((root**2).sum()) for root in self._roots)
        return fixed / (fixed + random + self.variance), (fixed + random) / (fixed + random + self.variance)

    @cached_property
    def _uncertainty(self) -> Array:
        """How the covariance of the fixed effects changes along each independent error in the variance parameters."""
        hessian, slopes = derivatives(self._likelihood, self.theta)
        scales = np.maximum(np.abs(self.theta), 0.1)
        curvatures, directions = np.linalg.eigh(hessian * np.outer(scales, scales))
        known = curvatures > 1e-6
        errors = scales[:, None] * directions[:, known] * np.sqrt(2 / curvatures[known])
        return np.asarray(self.rotation @ np.tensordot(errors.T, slopes, 1) @ self.rotation.T)

    def estimate(self, contrasts: Array) -> tuple[Array, Array, Array]:
        """For each row, the estimate, its standard error and Satterthwaite's degrees of freedom."""
        variance = (contrasts @ self.covariance * contrasts).sum(axis=1)
        spread = ((contrasts @ self._uncertainty * contrasts).sum(axis=2) ** 2).sum(axis=0)
        with np.errstate(invalid="ignore"):
            df = 1 / (1 / self._likelihood.df + spread / (2 * variance**2))
        return contrasts @ self.beta, np.sqrt(variance), df

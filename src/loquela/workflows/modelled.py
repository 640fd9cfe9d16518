"""What `mixed` returns and writes."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from loquela.problems import Problem, counted
from loquela.report import mixed as page
from loquela.report.plot import Plot
from loquela.stats.mixed import tables
from loquela.stats.mixed.formula import Formula
from loquela.stats.mixed.model import Model
from loquela.stats.mixed.variables import Factor
from loquela.workflows.arguments import some
from loquela.workflows.result import Result, for_a_paper

_FEW_LEVELS, _FEW_CODES = 5, 8


@dataclass(kw_only=True, repr=False)
class MixedModel(Result):
    formula: str
    """As fitted, with its terms written out; after a search, the one chosen."""
    fixed: pd.DataFrame
    random: pd.DataFrame
    """The variances and covariances."""
    anova: pd.DataFrame
    """Type III tests."""
    means: pd.DataFrame
    contrasts: pd.DataFrame
    selection: pd.DataFrame
    residuals: pd.DataFrame
    """`fitted` and `residual`, indexed by the line in the file or the position in the DataFrame."""
    ml: bool
    n: int
    log_likelihood: float
    aic: float
    bic: float
    r2_marginal: float
    r2_conditional: float
    singular: bool
    converged: bool
    power: float | None
    """Of the Yeo-Johnson transform."""
    methods: str
    """A paragraph that states what was done."""

    def __repr__(self) -> str:
        return f"MixedModel({self.formula!r}, n={self.n}, singular={self.singular})"

    def _shown(self) -> tuple[pd.DataFrame, Plot | None]:
        return self.fixed, page.coefficients(self.fixed, self.formula.partition(" ~ ")[0])


_FIT = "formula ml n log_likelihood aic bic r2_marginal r2_conditional singular converged power".split()


def conclude(
    model: Model,
    *,
    full: Formula,
    rows: pd.DataFrame,
    power: float | None,
    select: str | None,
    steps: pd.DataFrame,
    cautions: list[str],
    problems: list[Problem],
    title: str,
    matched: bool,
    out: Path | None,
) -> MixedModel:
    means, contrasts, skipped = tables.marginal_means(model)
    marginal, conditional = model.r_squared()
    anova = tables.type_three(model)
    if skipped:
        problems.append(Problem("", None, f"There are too many levels to compare the means of {some(skipped)}.", ""))
    if dropped := [name for (_, name), kept in zip(model.design.columns, model.kept, strict=True) if not kept]:
        cause = f"Collinear with the terms before, or of a cell with no rows, and so left out: {some(dropped, 20)}."
        untested = anova["term"][anova["p"].isna()]
        cause += f" There is no type III test of {some(untested)}." * bool(len(untested))
        problems.append(Problem("", None, cause, "The other coefficients take up their effect."))
    result = MixedModel(
        summary=f"Fitted {model.formula} to {counted(len(rows), 'row')}.\n"
        f"R-squared: {marginal:.3f} marginal, {conditional:.3f} conditional.",
        formula=str(model.formula),
        fixed=tables.fixed_effects(model),
        random=tables.variances(model),
        anova=anova,
        means=means,
        contrasts=contrasts,
        selection=steps,
        residuals=pd.DataFrame({"fitted": model.fitted, "residual": model.y - model.fitted}, rows.index),
        ml=not model.reml,
        n=len(rows),
        log_likelihood=-model.deviance / 2,
        aic=model.aic,
        bic=model.deviance + math.log(len(rows)) * model.parameters,
        r2_marginal=marginal,
        r2_conditional=conditional,
        singular=bool(model.singular),
        converged=model.converged,
        power=power,
        cautions=cautions + _cautions(model, rows, selected=bool(select)),
        problems=problems,
        methods=page.methods(model, full, power=power, select=select, matched=matched),
    )
    if out:
        names = ("fixed", "random", "anova", "means", "contrasts", "selection")
        files = {name: None if (table := getattr(result, name)).empty else table for name in names}
        files["fit"] = pd.DataFrame([{name: getattr(result, name) for name in _FIT}])
        figures = page.figures(model, result.fixed)
        result._write(
            out, page.page(model, vars(result), figures, title=title), files, for_a_paper(result.methods, figures)
        )
    return result


def _cautions(model: Model, rows: pd.DataFrame, *, selected: bool) -> list[str]:
    cautions = ["The fit did not converge, so its numbers may be wrong. Simplify the random terms."] * (
        not model.converged
    )
    for random in model.singular:
        cause = f"The fit is singular: in {random} a variance is 0, or effects are perfectly correlated."
        cautions.append(f"{cause} The data cannot support the whole term, and the tests may be too lenient.")
    for term in model.random:
        if () in term.random.terms and (fixed := term.unvarying()):
            cause = f"In {term.random}, {some(fixed)} does not change within any {term.block.factor}"
            cautions.append(f"{cause}, so its slope cannot be told from the intercept. Take it out of the term.")
    few = {term.block.factor: term.block.levels for term in model.random if term.block.levels < _FEW_LEVELS}
    cautions += [f"{name} has only {count} levels, too few to estimate a variance well." for name, count in few.items()]
    for node in model.formula.predictors():
        if node.kind == "name" and not isinstance(model.data.variables[node], Factor):
            values = rows[node.text].unique()
            if 2 < len(values) <= _FEW_CODES and set(values) <= set(np.arange(len(values) + 1)):
                cautions.append(
                    f"{node} is used as a quantity. If its {len(values)} values are codes, write factor({node})."
                )
    if len(np.unique(model.y)) == 2:
        cautions.append(f"{model.formula.response} has two values only, which a linear model describes poorly.")
    return cautions + ["The model was chosen on these data, so its p-values are too small."] * selected

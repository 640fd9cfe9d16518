"""The page and the figures of a mixed model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from loquela.problems import counted
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.intervals import forest
from loquela.report.plot import COLOURS, SOFT, Plot
from loquela.report.prose import joined, paragraph
from loquela.stats.arrays import Array
from loquela.stats.mixed.formula import Formula, term_name
from loquela.stats.mixed.model import Model
from loquela.stats.mixed.selection import KEEP_FIXED, KEEP_RANDOM
from loquela.stats.mixed.variables import Factor
from loquela.version import __version__

_MOST_COEFFICIENTS, _MOST_DOTS, _EXTREMES, _BINS = 80, 1500, 50, 15
_SMALL: dict[str, Any] = {"width": 340, "height": 200}


def _kinds(model: Model) -> list[str]:
    variables = {node: model.data.variables[node] for node in model.formula.predictors()}
    return [
        f"{node} (categorical, against {one.levels[0]})" if isinstance(one, Factor) else f"{node} (continuous)"
        for node, one in variables.items()
    ]


def methods(model: Model, full: Formula, *, power: float | None, select: str | None, matched: bool) -> str:
    levels = dict.fromkeys(f"{counted(term.block.levels, 'level')} of {term.block.factor}" for term in model.random)
    has_factors = any(isinstance(model.data.variables[node], Factor) for term in model.formula.fixed for node in term)
    return paragraph(
        f"We fitted the linear mixed model {model.formula} by {'REML' if model.reml else 'maximum likelihood'} to"
        f" {counted(len(model.y), 'observation')} in {joined(levels)}{' of a matched cohort' * matched},"
        f" with Loquela {__version__}.",
        _kinds(model) and f"The predictors were {joined(_kinds(model))}.",
        power is not None and f"The response had a Yeo-Johnson transform with the most likely power, {power:g}.",
        select == "aic" and f"The model has the lowest AIC, by maximum likelihood, of the submodels of {full}.",
        select == "backward"
        and f"It was reached from {full} by backward elimination with likelihood ratio tests, keeping random slopes"
        f" at p < {KEEP_RANDOM} and then fixed terms at p < {KEEP_FIXED}.",
        model.singular and "The fit was singular.",
        "The t tests and the type III F tests use Satterthwaite's degrees of freedom, and adjusted p-values control"
        " the false discovery rate over the coefficients.",
        has_factors
        and "Marginal means weight the levels of other factors equally and hold continuous predictors at their mean;"
        " their contrasts have Tukey's adjustment.",
        "R² is that of Nakagawa and Schielzeth (2013), with Johnson's (2014) extension to random slopes.",
    )


def _thinned(ordered: int) -> np.ndarray:
    """Places in a sorted array, evenly spread, with all at both ends."""
    evenly = np.linspace(0, ordered - 1, min(ordered, _MOST_DOTS)).astype(int)
    return np.unique(np.r_[evenly, np.arange(ordered)[:_EXTREMES], np.arange(ordered)[-_EXTREMES:]])


def _quantiles(values: Array, label: str) -> Plot:
    shown = _thinned(len(values))
    expected, found = ndtri((shown + 0.5) / len(values)), np.sort(values)[shown]
    plot = Plot(
        Axis.linear(expected, "Normal quantile"),
        Axis.linear(found, label),
        f"{label} against normal quantiles",
        **_SMALL,
    )
    ends = np.array([plot.x.low, plot.x.high])
    return plot.line(ends, values.mean() + ends * values.std(), colour=SOFT, width=1, dashes="4 3").dots(
        expected, found, size=4
    )


def _against_fitted(fitted: Array, residuals: Array) -> Plot:
    shown = np.argsort(residuals, kind="stable")[_thinned(len(residuals))]
    plot = Plot(
        Axis.linear(fitted, "Fitted"), Axis.linear(residuals, "Residual"), "Residuals against fitted values", **_SMALL
    )
    plot.dots(fitted[shown], residuals[shown], size=3 if len(shown) > 300 else 5, opacity=0.4).rule(y=0)
    bins = np.array_split(np.argsort(fitted, kind="stable"), int(np.clip(len(fitted) // 30, 1, _BINS)))
    x, mean, sd = np.array([(fitted[one].mean(), residuals[one].mean(), residuals[one].std()) for one in bins]).T
    for sign in (-1, 0, 1):
        plot.line(x, mean + sign * sd, colour=COLOURS[1], width=1.2 if sign else 2)
    return plot


def coefficients(fixed: pd.DataFrame, response: str) -> Plot | None:
    """`None` where there is only an intercept."""
    if not len(shown := fixed[fixed["term"] != term_name(())][:_MOST_COEFFICIENTS]):
        return None
    return forest(
        shown["term"].tolist(),
        *(shown[column] for column in ("estimate", "low", "high")),
        label=f"Change in {response}"[:80],
        title="The fixed effects with their 95% intervals",
        marked=shown["p_adjusted"] < 0.05,
        legend=("adjusted p < 0.05", "adjusted p ≥ 0.05"),
    )


def figures(model: Model, fixed: pd.DataFrame) -> dict[str, Plot]:
    residuals, effects_plot = model.y - model.fitted, coefficients(fixed, str(model.formula.response))
    plots = {"coefficients": effects_plot} if effects_plot else {}
    plots |= {
        "residuals": _against_fitted(model.fitted, residuals),
        "residual_quantiles": _quantiles(residuals, "Residual"),
    }
    for place, (term, effects) in enumerate(zip(model.random, model.random_effects(), strict=True), 1):
        if term.random not in model.singular or len(term.names) > 1:
            plots[f"random_quantiles_{place}"] = _quantiles(
                effects[:, 0], f"{term.names[0]} of {term.block.factor}"[:32]
            )
    return plots


def page(model: Model, result: Mapping[str, Any], figures: Mapping[str, Plot], *, title: str) -> str:
    """`result` holds the fields of a `MixedModel`."""
    names = ("fixed", "random", "anova", "means", "contrasts", "selection")
    standard = (model.y - model.fitted) / np.std(model.y - model.fitted)
    shape = {"skew": float(np.mean(standard**3)), "far": int((np.abs(standard) > 4).sum())}
    context = {**result, **{name: result[name].to_dict("records") for name in names}, **shape}
    return render("mixed.html", **context, figures=figures, title=title)

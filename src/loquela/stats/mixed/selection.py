"""Choosing a model: the power of the response, and the terms to keep."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from loquela.problems import LoquelaError
from loquela.stats.arrays import Array
from loquela.stats.mixed.formula import Formula, Term, term_name
from loquela.stats.mixed.model import Data, Model

MOST_MODELS = 1024
KEEP_RANDOM, KEEP_FIXED = 0.1, 0.05
"""A term stays if its p is below this."""
POWERS = (-2.0, 3.0)


def yeo_johnson(formula: Formula, data: Data) -> tuple[float, Array]:
    """The power, to two decimals, under which the model makes the data most likely, and the response under it."""
    from scipy.optimize import minimize_scalar
    from scipy.stats import yeojohnson

    stretch, start = float((np.sign(data.y) * np.log1p(np.abs(data.y))).sum()), Model(formula, data, reml=False).theta

    def deviance(power: float) -> float:
        try:
            model = Model(formula, data, reml=False, y=yeojohnson(data.y, power), start=start)
        except LoquelaError:  # the power leaves nothing of large values but rounding
            return 1e12 * (1 + abs(power - 1))
        return model.deviance - 2 * (power - 1) * stretch

    power = round(float(minimize_scalar(deviance, bounds=POWERS, options={"xatol": 0.002}).x), 2)
    return power, yeojohnson(data.y, power)


def _outermost(terms: tuple[Term, ...]) -> list[Term]:
    """The terms that are part of no other. The intercept is part of all."""
    return [term for term in terms if not any(set(term) < set(other) for other in terms)]


def _without(terms: tuple[Term, ...], term: Term) -> tuple[Term, ...]:
    return tuple(other for other in terms if other != term)


def _fewer_random(formula: Formula) -> Iterator[tuple[str, Formula]]:
    """Slopes may go, but no grouping factor: its rows would then count as independent."""
    for place, random in enumerate(formula.random):
        for term in filter(None, _outermost(random.terms)):
            rest = _without(random.terms, term)
            simpler = [random._replace(terms=rest)] if rest else []
            if not rest and sum(other.by == random.by for other in formula.random) == 1:
                simpler = [random._replace(terms=((),))]
            terms = tuple(dict.fromkeys([*formula.random[:place], *simpler, *formula.random[place + 1 :]]))
            yield f"{term_name(term)} in {random}", replace(formula, random=terms)


def _fewer_fixed(formula: Formula) -> Iterator[tuple[str, Formula]]:
    """A term stays while it has a random slope, whose mean would otherwise be forced to 0."""
    slopes = [set(term) for random in formula.random for term in random.terms]
    for term in filter(None, _outermost(formula.fixed)):
        if set(term) not in slopes and len(formula.fixed) > 1:
            yield term_name(term), replace(formula, fixed=_without(formula.fixed, term))


def backward(formula: Formula, data: Data) -> tuple[Formula, pd.DataFrame]:
    """Drop the weakest term while its likelihood ratio test allows: random slopes by REML, then fixed terms by ML."""
    steps = []
    for fewer, reml, keep in ((_fewer_random, True, KEEP_RANDOM), (_fewer_fixed, False, KEEP_FIXED)):
        current = Model(formula, data, reml=reml)
        while options := list(fewer(formula)):
            tried = []
            for name, smaller in options:
                model = Model(smaller, data, reml=reml, start=None if reml else current.theta)
                df, ratio = current.parameters - model.parameters, max(model.deviance - current.deviance, 0)
                tried.append(
                    (float(special.chdtrc(df, ratio)) if df > 0 else float(ratio < 1e-6), name, ratio, df, model)
                )
            p, name, ratio, df, model = max(tried, key=lambda option: option[0])
            if p < keep:
                steps += [[name, "kept", ratio, df, p] for p, name, ratio, df, _ in tried]
                break
            steps.append([name, "dropped", ratio, df, p])
            formula, current = model.formula, model
    return formula, pd.DataFrame(steps, columns=["term", "outcome", "chi_square", "df", "p"])


def lowest_aic(formula: Formula, data: Data) -> tuple[Formula, pd.DataFrame]:
    """Fit by ML every choice of fixed terms that keeps each interaction's parts."""
    formulas = [formula]
    for one in formulas:
        formulas += [smaller for _, smaller in _fewer_fixed(one) if smaller not in formulas]
        if len(formulas) > MOST_MODELS:
            raise LoquelaError(f"The formula has over {MOST_MODELS:,} submodels to try.", "Use --select backward.")
    start, rows = Model(formula, data, reml=False).theta, []
    for one in formulas:
        model = Model(one, data, reml=False, start=start)
        rows.append([str(one), model.parameters, -model.deviance / 2, round(model.aic, 6)])
    table = pd.DataFrame(rows, columns=["formula", "parameters", "log_likelihood", "aic"]).sort_values(
        ["aic", "parameters"]
    )
    table["delta"] = table["aic"] - table["aic"].min()
    table["weight"] = np.exp(-table["delta"] / 2) / np.exp(-table["delta"] / 2).sum()
    return formulas[table.index[0]], table.reset_index(drop=True)

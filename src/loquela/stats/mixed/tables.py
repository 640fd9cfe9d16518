"""The tables of a fitted model: coefficients, variances, type III tests, marginal means and their contrasts."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from loquela.stats.arrays import Array
from loquela.stats.corrections import adjust
from loquela.stats.distributions import tukey_critical, tukey_sf
from loquela.stats.mixed.formula import Term, term_name
from loquela.stats.mixed.model import Model
from loquela.stats.mixed.variables import Factor

MOST_CONTRASTS = 1000
"""For one factor."""


def _estimates(model: Model, contrasts: Array, means: int = 2) -> dict[str, Array]:
    """With t tests and 95% intervals, which allow for all the pairs among so many means."""
    estimate, se, df = model.estimate(contrasts)
    with np.errstate(divide="ignore", invalid="ignore"):
        t, reach = estimate / se, se * tukey_critical(means, df)
        p = tukey_sf(t, means, df)
    return {"estimate": estimate, "se": se, "df": df, "p": p, "t": t, "low": estimate - reach, "high": estimate + reach}


def fixed_effects(model: Model) -> pd.DataFrame:
    names = [name for (_, name), kept in zip(model.design.columns, model.kept, strict=True) if kept]
    table = pd.DataFrame({"term": names} | _estimates(model, np.eye(len(names))))
    return table.assign(p_adjusted=adjust(table["p"].mask(table["term"] == term_name(()))))


def variances(model: Model) -> pd.DataFrame:
    """A row for each variance, and for each covariance, which also has an `other`."""
    rows = []
    for term, covariance in zip(model.random, model.random_covariances(), strict=True):
        about, sd = [term.block.factor, term.block.levels], np.sqrt(np.diag(covariance))
        rows += [[*about, name, None, size**2, size, np.nan] for name, size in zip(term.names, sd, strict=True)]
        for a, b in combinations(range(len(sd)), 2):
            correlation = covariance[a, b] / (sd[a] * sd[b]) if sd[a] * sd[b] else np.nan
            rows.append([*about, term.names[a], term.names[b], covariance[a, b], np.nan, correlation])
    rows.append(["Residual", len(model.y), None, None, model.variance, np.sqrt(model.variance), np.nan])
    return pd.DataFrame(rows, columns=["group", "levels", "term", "other", "variance", "sd", "correlation"])


def _f_test(model: Model, contrasts: Array) -> list[float]:
    """The degrees of freedom are pooled over independent t tests, as Fai and Cornelius (1996) do."""
    covariance = contrasts @ model.covariance @ contrasts.T
    estimate, se, df = model.estimate(np.linalg.eigh(covariance)[1].T @ contrasts)
    f, count = float(np.mean((estimate / se) ** 2)), len(df)
    if np.ptp(df) < 1e-8 or df.min() <= 2:
        pooled = float(df.mean()) if np.ptp(df) < 1e-8 else 2.0
    else:
        expected = float((df / (df - 2)).sum())
        pooled = 2 * expected / (expected - count)
    return [count, pooled, f, float(special.fdtrc(count, pooled, f))]


def type_three(model: Model) -> pd.DataFrame:
    """Each term, averaged over the levels of the factors that it interacts with. Where such an interaction has an empty
    cell there is no such average, and no test."""
    terms = [term for term, _ in model.design.columns]
    holed = {term for term, kept in zip(terms, model.kept, strict=True) if not kept}
    terms = [term for term, kept in zip(terms, model.kept, strict=True) if kept]
    hypotheses: Array = np.eye(len(terms))
    if any(len(term) > 1 for term in terms):
        centred = model.design.matrix(centred=True)[:, model.kept]
        orthonormal = model.x @ model.rotation
        hypotheses = np.asarray(np.linalg.solve(orthonormal.T @ centred, orthonormal.T @ model.x))
    rows = []
    for term in filter(None, model.formula.fixed):
        own = np.array([one == term for one in terms])
        testable = own.any() and not any(set(term) < set(other) for other in holed)
        rows.append([term_name(term), *(_f_test(model, hypotheses[own]) if testable else [np.nan] * 4)])
    return pd.DataFrame(rows, columns=["term", "num_df", "den_df", "f", "p"])


def _estimable(model: Model, rows: Array) -> Array:
    """The rows without the dropped columns, and NaN where the answer would depend on which were dropped."""
    if model.kept.all():
        return rows
    aliases = np.linalg.lstsq(model.triangle[:, model.kept], model.triangle[:, ~model.kept])[0]
    implied, size = rows[:, model.kept] @ aliases, np.abs(rows[:, model.kept]) @ np.abs(aliases)
    possible = (np.abs(implied - rows[:, ~model.kept]) <= 1e-6 * (1 + size)).all(axis=1)
    return np.where(possible[:, None], rows[:, model.kept], np.nan)


def marginal_means(model: Model) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The means of each factor's levels and their Tukey contrasts; for two factors that interact, also of each within
    the levels of the other. Last come the factors that have too many levels for this."""
    factors = {node: one for node, one in model.data.variables.items() if isinstance(one, Factor)}
    used = [tuple(node for node in term if node in factors) for term in model.formula.fixed]
    wanted: list[Term] = [(node,) for term in used for node in term]
    wanted += [order for term in used if len(term) == 2 for order in (term, term[::-1])]
    means, contrasts, skipped = [], [], []
    for nodes in dict.fromkeys(wanted):
        levels = factors[nodes[0]].levels
        within = [f"{node} = {level}" for node in nodes[1:] for level in factors[node].levels] or [""]
        if math.comb(len(levels), 2) * len(within) > MOST_CONTRASTS:
            skipped.append(" within ".join(map(str, nodes)))
            continue
        outer, inner = np.divmod(np.arange(len(levels) * len(within)), len(levels))
        grid = model.design.grid(dict(zip(nodes, (inner, outer), strict=False)))
        a, b = np.nonzero((outer[:, None] == outer) & (inner[:, None] < inner))
        named, place = np.array(levels, object)[inner], np.array(within, object)[outer]
        found = _estimates(model, _estimable(model, grid))
        cells = {"mean": found["estimate"]} | {key: found[key] for key in ("se", "df", "low", "high")}
        means.append(pd.DataFrame({"factor": str(nodes[0]), "within": place, "level": named} | cells))
        pairs = {"factor": str(nodes[0]), "within": place[a], "level_a": named[a], "level_b": named[b]}
        contrasts.append(pd.DataFrame(pairs | _estimates(model, _estimable(model, grid[a] - grid[b]), len(levels))))
    first, second = (pd.concat(parts, ignore_index=True) if parts else pd.DataFrame() for parts in (means, contrasts))
    return first, second, skipped

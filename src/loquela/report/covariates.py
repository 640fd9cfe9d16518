"""The balance of covariates, which stands before any comparison of groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from loquela.report.html import number
from loquela.report.plot import Plot
from loquela.report.strips import strips
from loquela.stats.groups.protocol import ALPHA

_LARGE = 0.5
_MOST_CAUTIONS = 6
_LABELS = {"age_months": "Age (months)", "age": "Age", "sex": "Sex"}


class Covariate(NamedTuple):
    label: str
    summaries: list[str]
    """One for each group."""
    worst: dict[object, object]
    """The row of the balance table with the largest difference."""
    flagged: bool


@dataclass
class Balance:
    covariates: list[Covariate] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    plots: dict[str, Plot] = field(default_factory=dict)
    """Of the numeric covariates that the cautions name."""


def _summary(values: pd.Series) -> str:
    if not len(known := values.dropna()):
        return "–"
    if known.dtype == float:
        text = f"{number(known.mean())} ({number(known.min())} to {number(known.max())})"
    else:
        counts = known.value_counts()
        text = ", ".join(f"{count} {level}" for level, count in counts[:4].sort_index().items()) + ", …" * (len(counts) > 4)
    return text + f"; {len(values) - len(known)} unknown" * (len(known) < len(values))


def describe_balance(
    table: pd.DataFrame, people: pd.DataFrame, group: pd.Series, colours: Mapping[str, str], adjusted: Sequence[str] = ()
) -> Balance:
    """`table` is from `covariate_balance`, and `colours` has the groups in order."""
    balance, cautions = Balance(), []
    for column, rows in table.groupby("covariate", sort=False):
        name, sizes = str(column), rows["standardised_difference"].abs().fillna(0)
        unlike = rows["apart"] | (sizes > _LARGE) | (rows["p"] < ALPHA)
        worst = rows.loc[[(sizes + 1e3 * unlike + 1e6 * rows["apart"]).idxmax()]].to_dict("records")[0]
        label, samples = _LABELS.get(name, name), [people[name][group == own] for own in colours]
        balance.covariates.append(Covariate(label, list(map(_summary, samples)), dict(worst.items()), bool(unlike.any())))
        if not unlike.any():
            continue
        pair, word = f"{worst['group_a']} and {worst['group_b']}", label.removesuffix(" (months)")
        size = abs(worst["standardised_difference"])
        if worst["apart"]:
            remedy = "Neither matching nor adjusting can repair that: the groups must overlap."
            text = f"{word} alone separates {pair}: their values do not overlap. Any difference between them may be due to it. {remedy}"
        else:
            remedy = "The tests adjust for it." if name in adjusted else "A difference between them may be due to that. Match the groups, or adjust for it."
            text = f"{pair} differ in {word.lower() if name in _LABELS else word}, by {size:.1f} SD. {remedy}"
        cautions.append((not worst["apart"], name not in _LABELS, -size, text))
        if people[name].dtype == float:
            balance.plots[label] = strips(f"{label} by group", list(zip(colours, colours.values(), samples, strict=True)), label=label)
    balance.cautions = [caution[-1] for caution in sorted(cautions)[:_MOST_CAUTIONS]]
    if len(cautions) > _MOST_CAUTIONS:
        balance.cautions.append(f"The groups differ in {len(cautions) - _MOST_CAUTIONS} more of their covariates.")
    return balance

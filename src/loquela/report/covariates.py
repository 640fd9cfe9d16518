"""The balance of covariates, which stands before any comparison of groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from loquela.report.html import number
from loquela.report.plot import Plot
from loquela.report.prose import joined
from loquela.report.strips import strips
from loquela.stats.groups.protocol import ALPHA

_LARGE = 0.5
_SEPARATES = 0.8
_MOST_CAUTIONS = 3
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
        text = ", ".join(f"{count} {level}" for level, count in counts[:4].sort_index().items()) + ", …" * (
            len(counts) > 4
        )
    return text + f"; {len(values) - len(known)} unknown" * (len(known) < len(values))


def _sorted_right(a: pd.Series, b: pd.Series) -> str:
    """`18 of 20`, if one threshold puts most of each sample on its own side."""
    if a.dtype != float or not len(a) or not len(b):
        return ""
    low, high = sorted((np.sort(a), np.sort(b)), key=np.mean)
    below, above = np.searchsorted(low, high), len(high) - np.searchsorted(high, high)
    best = np.argmax(below / len(low) + above / len(high))
    separates = min(below[best] / len(low), above[best] / len(high)) >= _SEPARATES
    return f"{below[best] + above[best]:,} of {len(a) + len(b):,}" if separates else ""


def describe_balance(
    table: pd.DataFrame,
    people: pd.DataFrame,
    group: pd.Series,
    colours: Mapping[str, str],
    adjusted: Sequence[str] = (),
) -> Balance:
    """`table` is from `covariate_balance`, and `colours` has the groups in order."""
    balance, cautions, repairable = Balance(), [], False
    for column, rows in table.groupby("covariate", sort=False):
        name, sizes = str(column), rows["standardised_difference"].abs().fillna(0)
        unlike = rows["apart"] | (sizes > _LARGE) | (rows["p"] < ALPHA)
        worst = rows.loc[[(sizes + 1e3 * unlike + 1e6 * rows["apart"]).idxmax()]].to_dict("records")[0]
        label, samples = _LABELS.get(name, name), [people[name][group == own] for own in colours]
        balance.covariates.append(
            Covariate(label, list(map(_summary, samples)), dict(worst.items()), bool(unlike.any()))
        )
        if not unlike.any():
            continue
        size, word = abs(worst["standardised_difference"]), label.removesuffix(" (months)")
        a, b = worst["group_a"], worst["group_b"]
        sorted_right = _sorted_right(people[name][group == a].dropna(), people[name][group == b].dropna())
        if worst["apart"]:
            text = f"{word} alone separates {a} and {b}: their values do not overlap, so any difference between them"
            text += " may be due to it. Neither matching nor adjusting can repair that."
        else:
            text = f"Groups {a} and {b} differ in {word.lower() if name in _LABELS else word} by {size:.1f} SD"
            text += f", and that alone separates the groups for {sorted_right} participants" * bool(sorted_right)
            text += "." + " The tests adjust for it." * (name in adjusted)
        cautions.append((not worst["apart"], name not in _LABELS, -size, text, word))
        repairable |= not worst["apart"] and name not in adjusted
        if people[name].dtype == float and people[name].nunique() > 2:
            balance.plots[label] = strips(
                f"{label} by group", list(zip(colours, colours.values(), samples, strict=True)), label=label
            )
    cautions.sort()
    balance.cautions = [caution[3] for caution in cautions[:_MOST_CAUTIONS]]
    if others := [caution[4] for caution in cautions[_MOST_CAUTIONS:]]:
        balance.cautions.append(f"They also differ in {joined(others)}.")
    if repairable:
        balance.cautions.append("A difference in a measure may be due to that: match the groups, or adjust for it.")
    return balance

"""The balance report of a match."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from loquela.problems import counted
from loquela.report.html import render
from loquela.report.intervals import rows_plot
from loquela.report.plot import COLOURS, GRID, Plot
from loquela.report.prose import joined, paragraph
from loquela.stats.balance import NAMES, Kind
from loquela.version import __version__

_SEARCHES = {
    "anneal": "simulated annealing",
    "random": "random search (Kiss 2017)",
    "lda": "dropping the extremes of a linear discriminant (Kiss 2017)",
    "greedy": "greedy search (Kiss 2017)",
    "lookahead": "search with look-ahead (Kiss 2017, heuristic3)",
    "lookahead-votes": "search with look-ahead (Kiss 2017, heuristic4)",
    "exhaustive": "exhaustive search",
}
_MOST_ROWS = 60


def figure(differences: pd.DataFrame) -> Plot:
    """The standardised differences before and after; of very many, the largest."""
    shown = differences.loc[differences["difference_before"].abs().nlargest(_MOST_ROWS).index.sort_values()]
    names = [f"{row['variable']}: {row['group_a']} − {row['group_b']}" for row in shown.to_dict("records")]
    before, after, rows = shown["difference_before"], shown["difference_after"], np.arange(len(shown))
    plot = rows_plot(
        names, [*before, *after, -0.3, 0.3], "Standardised difference", "Balance before and after matching"
    )
    plot.boxes(-0.25, -0.5, 0.25, len(names) - 0.5, colour=GRID, opacity=0.7, label="within 0.25 SD").rule(x=0)
    plot.segments(before, rows, after, rows, colour="#9aa5b1", width=1)
    plot.dots(before, rows, colour=COLOURS[1], size=8, opacity=1, hollow=True, label="before")
    return plot.dots(after, rows, colour=COLOURS[0], size=8, opacity=1, label="after")


def methods(tests: pd.DataFrame, sizes: pd.DataFrame, prefer: Sequence[str], *, method: str, proven: bool) -> str:
    criteria: dict[tuple[str, str, float], list[str]] = {}
    for (variable, alpha), rows in tests.groupby(["variable", "alpha"], sort=False):
        sets = [set(groups.split(", ")) for groups in rows["groups"]]
        for groups in dict.fromkeys(
            g for g, own in zip(rows["groups"], sets, strict=True) if not any(own < s for s in sets)
        ):
            kinds = dict.fromkeys(
                t for t, own in zip(rows["test"], sets, strict=True) if own <= set(groups.split(", "))
            )
            key = joined(groups.split(", ")), joined(NAMES[Kind[kind]] for kind in kinds), float(str(alpha))
            criteria.setdefault(key, []).append(str(variable))
    told = [
        f"{groups} on {joined(names)} ({kinds}, p ≥ {alpha:g})" for (groups, kinds, alpha), names in criteria.items()
    ]
    missing, dropped = int(sizes["missing"].sum()), int(sizes["dropped"].sum())
    kept = joined(f"{row['kept']} of {row['before']} in {row['group']}" for row in sizes.to_dict("records"))
    return paragraph(
        f"Groups were matched jointly with Loquela {__version__}: {'; '.join(told)}.",
        missing and f"{counted(missing, 'participant')} lacked a value and had to be left out first.",
        f"The largest subset that met every criterion was sought by {_SEARCHES[method]}." if dropped else "",
        dropped and prefer and f"Among subsets of one size, {joined(prefer)} were spared in that order.",
        f"Matching dropped {counted(dropped, 'participant')}, which left {kept}.",
        dropped
        and ("Trying every larger subset showed that none is matched." if proven else "A larger match may exist."),
    )


def page(result: Mapping[str, Any], *, values: pd.DataFrame, figure: Plot, name: str) -> str:
    """`result` holds the fields of a `Match`, and `values` the variables of those who could be matched."""
    tables = {key: result[key].to_dict("records") for key in ("sizes", "balance", "differences", "dropped")}
    names = {kind.name: text for kind, text in NAMES.items()}
    people = values.astype(object).where(values.notna(), None).to_dict("index")
    context = {"figure": figure, "name": name, "tests": names, "people": people, "variables": list(values)}
    return render("match.html", **{**result, **tables, **context})

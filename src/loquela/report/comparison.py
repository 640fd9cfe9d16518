"""A comparison of groups as a page of its own, and as a section of a study's report."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import combinations, cycle
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from loquela.problems import Problem
from loquela.report.axes import Axis
from loquela.report.comparison_methods import methods
from loquela.report.covariates import describe_balance
from loquela.report.html import render
from loquela.report.intervals import forest
from loquela.report.plot import COLOURS, Plot
from loquela.report.strips import strips
from loquela.stats.groups.covariates import covariate_balance
from loquela.stats.groups.findings import Findings, compare_groups
from loquela.stats.groups.protocol import ALPHA, Protocol, in_order
from loquela.stats.groups.subgroups import STABLE

_MOST_DRAWN, _MOST_FORESTS, _MOST_GROUPS = 30, 10, 16
_WIDEST_D = 6
"""Intervals run off the figure beyond this; in tiny groups they can reach hundreds."""


def _colours(groups: Sequence[str]) -> dict[str, str]:
    """The same as the study's report gives them."""
    colours = dict(zip(sorted(groups), cycle(COLOURS)))
    return {group: colours[group] for group in groups}


class Audited(NamedTuple):
    """What the audit of the recordings has to say."""

    section: Markup
    caution: str
    tainted: frozenset[str]
    """The measures that may differ because of the recording conditions."""


class View:
    """The findings, arranged for the templates."""

    def __init__(
        self,
        findings: Findings,
        *,
        labels: Mapping[str, str],
        headlines: Sequence[str] = (),
        tainted: Collection[str] = (),
    ) -> None:
        self.findings, self.protocol, self.labels = findings, findings.protocol, labels
        self.colours, self.tainted = _colours(findings.groups), tainted
        self.sizes = {name: int((findings.group == name).sum()) for name in findings.groups}
        self.balance = describe_balance(
            findings.balance, findings.people, findings.group, self.colours, self.protocol.adjust
        )
        smallest = findings.comparisons.groupby("measure", sort=False)[["p_adjusted", "p"]].min()
        self.tested: list[str] = smallest.index.tolist()
        ordered = smallest.sort_values("p", kind="stable")
        self.differing: list[str] = ordered.index[ordered["p_adjusted"] < ALPHA].tolist()
        self.primary = [name for name in self.protocol.primary if name in smallest.index]
        self.headlines = (self.primary or [name for name in headlines if name in smallest.index])[: _MOST_DRAWN - 5]
        strongest = [
            name for name in (self.differing if self.headlines else ordered.index) if name not in self.headlines
        ]
        self.drawn = self.tested if len(self.tested) <= _MOST_DRAWN else (self.headlines + strongest)[:_MOST_DRAWN]

    def label(self, name: str) -> str:
        return self.labels.get(name, name) + " †" * (name in self.tainted)

    def forest(self, a: str, b: str, measures: list[str]) -> Plot:
        """The figures of all pairs share a scale."""
        table = self.findings.comparisons
        table = table[table["measure"].isin(measures)]
        reach = table[["effect", "effect_low", "effect_high"]].to_numpy(float).clip(-_WIDEST_D, _WIDEST_D)
        shown = table[(table["group_a"] == a) & (table["group_b"] == b)].set_index("measure").reindex(measures)
        shown, adjusted = shown.dropna(subset="p"), "p" if self.protocol.correction == "none" else "adjusted p"
        return forest(
            [self.label(name) for name in shown.index],
            *(shown[column] for column in ("effect", "effect_low", "effect_high")),
            label=f"← higher in {b}   ·   Cohen's d   ·   higher in {a} →",
            title=f"Effect sizes of {a} against {b}",
            reach=reach.ravel().tolist() + shown["effect"].tolist(),
            marked=shown["p_adjusted"] < ALPHA,
            legend=(f"{adjusted} < {ALPHA}", f"{adjusted} ≥ {ALPHA}"),
        )

    @cached_property
    def forests(self) -> dict[str, Plot]:
        pairs = self.findings.comparisons[["group_a", "group_b"]].drop_duplicates()[:_MOST_FORESTS]
        return {f"{a} vs {b}": self.forest(a, b, self.drawn) for a, b in pairs.to_numpy()}

    @cached_property
    def spreads(self) -> dict[str, Plot]:
        people, group = self.findings.people, self.findings.group
        return {
            name: strips(
                f"{self.label(name)} by group",
                [(own, colour, people[name][group == own]) for own, colour in self.colours.items()],
                label=self.label(name)[:48],
            )
            for name in self.drawn
        }

    @cached_property
    def rows(self) -> dict[str, dict[str, Any]]:
        """By measure, all that its line in the table needs."""
        findings = self.findings
        rows: dict[str, dict[str, Any]] = {
            name: {"test": None, "groups": {}, "pairs": [], "scores": {}} for name in self.tested
        }
        for kind, table in (
            ("test", findings.tests),
            ("groups", findings.descriptives),
            ("pairs", findings.comparisons),
            ("scores", findings.correlations),
        ):
            for record in table[table["measure"].isin(rows)].to_dict("records"):
                row = rows[record["measure"]]
                if kind == "test":
                    row[kind] = record
                elif kind == "pairs":
                    row[kind].append(record)
                else:
                    row[kind][record[kind[:-1]]] = record
        for row in rows.values():
            row["order"] = self._order(row)
        return rows

    def _order(self, row: Mapping[str, Any]) -> str:
        """`TD < ALN, ALI`: the post hoc tests of a measure whose overall test holds, or the planned pairs that do."""
        planned = bool(self.protocol.pairs)
        above: dict[str, list[str]] = {}
        for pair in row["pairs"] if planned or (row["test"] and row["test"]["p_adjusted"] < ALPHA) else ():
            if pair["p_adjusted" if planned else "p_posthoc"] < ALPHA:
                low, high = (pair["group_a"], pair["group_b"])[:: 1 if pair["statistic"] < 0 else -1]
                above.setdefault(low, []).append(high)
        return "; ".join(f"{low} < {', '.join(high)}" for low, high in above.items())

    @cached_property
    def subgroups(self) -> dict[str, Any] | None:
        if not (found := self.findings.clustering):
            return None
        x, y = found.place.T
        axes = Axis.linear(x, "First principal component"), Axis.linear(y, "Second")
        plot, clusters = Plot(*axes, f"Subgroups of {self.protocol.subgroups}", width=520, height=280), []
        for cluster, (profile, stability) in enumerate(zip(found.profiles, found.stability, strict=True)):
            own = found.cluster == cluster
            plot.dots(x[own], y[own], colour=COLOURS[cluster], size=8, label=f"Subgroup {cluster + 1}")
            marks = [(self.label(self.findings.clustered[at]), profile[at]) for at in abs(profile).argsort()[::-1][:4]]
            clusters.append({"size": int(own.sum()), "stability": stability, "marks": marks})
        real = found.p < ALPHA and found.stability.min() >= STABLE
        unplaced = int(self.findings.subgroups["subgroup"].isna().sum())
        return {"plot": plot, "clusters": clusters, "real": real, "found": found, "unplaced": unplaced}

    def figures(self) -> dict[str, Plot]:
        """By a name that is safe for a file, and distinct in any letter case."""
        kinds = {"forest": self.forests, "spread": self.spreads, "balance": self.balance.plots}
        figures = {"subgroups": self.subgroups["plot"]} if self.subgroups else {}
        for kind, plots in kinds.items():
            for place, (name, plot) in enumerate(plots.items(), 1):
                stem = kind + "_" + re.sub(r"\W+", "_", name.casefold())[:60].strip("_")
                figures[f"{stem}_{place}" if stem in figures else stem] = plot
        return figures


def page(view: View, *, title: str, audit: Markup, methods: str, problems: Sequence[Problem]) -> str:
    """`audit` is a section on the recording conditions. It stands after the covariates, before any result."""
    families = view.findings.families.to_dict("records")
    return render(
        "compare.html", view=view, title=title, audit=audit, methods=methods, problems=problems, families=families
    )


def group_section(
    frame: pd.DataFrame,
    *,
    measures: Sequence[str],
    covariates: Sequence[str],
    labels: Mapping[str, str],
    headlines: Sequence[str] = (),
    tainted: Collection[str] = (),
    group: str = "group",
) -> Markup:
    """For a study's report, from its `by_participant` table: the balance of covariates, then the differences.

    Rows whose `identified` is false are not tested. If that leaves no two groups, only the balance is shown. The
    section is empty unless two groups have two members.
    """

    def comparable(rows: pd.DataFrame) -> pd.DataFrame:
        names = rows[group].map(str, na_action="ignore")
        rows = rows.assign(**{group: names})[names.map(names.value_counts()) >= 2]
        return rows if 2 <= rows[group].nunique() <= _MOST_GROUPS else rows[:0]

    known = comparable(frame[frame["identified"].astype(bool)] if "identified" in frame else frame)
    if (people := comparable(frame) if known.empty else known).empty:
        return Markup()
    people = people.astype({name: float if people[name].dtype.kind in "fiu" else object for name in covariates})
    shown = [
        name
        for name in covariates
        if 1 < people[name].nunique() <= (len(people) if people[name].dtype == float else min(30, len(people) // 2))
    ]
    if known.empty or not measures:
        names = in_order(people[group])
        masks = {(a, b): (people[group] == a, people[group] == b) for a, b in combinations(names, 2)}
        balance = describe_balance(covariate_balance(people[shown], masks), people, people[group], _colours(names))
        return render("groups.html", view=None, balance=balance, groups=names, unidentified=known.empty)
    findings = compare_groups(people, people[group], Protocol(measures, shown, primary=headlines, permutations=0))
    view = View(findings, labels=labels, headlines=headlines, tainted=tainted)
    context = {"methods": methods(findings, rows=len(people)), "left_out": len(frame) - len(people)}
    return render("groups.html", view=view, balance=view.balance, groups=findings.groups, **context)

"""The report on a set of ratings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from loquela.panels.scoring import Scoring
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, SOFT, Plot
from loquela.stats.ratings.icc import spearman_brown
from loquela.stats.ratings.summary import Summary

_WIDTH = 340
_MOST_MARKS = 120
_METHODS = {
    "model": "a model of each rater’s offset, scale and noise",
    "mean": "the plain mean",
    "z": "the mean of each rater’s z-scores",
    "kiss": "Kiss’s mean, weighted by competence and corrected for bias",
    "proportion": "the proportion of yes answers",
    "irt": "two-parameter item response theory",
    "vote": "the answer of more than half of the raters",
    "rounded": "the mean, rounded to a whole number",
}


@dataclass(frozen=True)
class _Question:
    name: str
    summary: Summary
    figures: list[tuple[Plot, str]]

    @property
    def items(self) -> int:
        return int(np.count_nonzero(self.summary.table.per_item))

    @property
    def usual_se(self) -> float:
        return float(pd.Series(self.summary.scores.se).median())


def ratings_page(scoring: Scoring, title: str) -> Markup:
    screened = scoring.answers.screened
    questions = [
        _Question(name, summary, [figure for draw in (_scores, _raters, _curve) if (figure := draw(summary))])
        for name, summary in scoring.summaries.items()
    ]
    people = scoring.by_participant
    return render(
        "ratings.html",
        title=title,
        scoring=scoring,
        method=_METHODS[scoring.method],
        questions=questions,
        screened=screened,
        excluded=screened[screened["excluded"]],
        components=_components(people) if people is not None and "pc2" in people else None,
        correlations=[_by_group(people, str(name)) for name in scoring.correlations] if people is not None else [],
    )


def _scores(summary: Summary) -> tuple[Plot, str] | None:
    score, se = summary.scores.score, summary.scores.se
    order = np.argsort(score, kind="stable")[: np.isfinite(score).sum()]
    if not len(order):
        return None
    places = np.unique(np.linspace(0, len(order) - 1, _MOST_MARKS).round().astype(int))
    shown, reach = score[order[places]], 1.96 * se[order[places]]
    low, high = shown - reach, shown + reach
    if summary.method not in ("z", "irt"):
        low, high = (np.clip(end, summary.table.value.min(), summary.table.value.max()) for end in (low, high))
    x = Axis.linear([0, len(order) + 1], "Items, by rank", tight=True, ticks=4)
    plot = Plot(x, Axis.linear([*low, *high, *shown], "Score"), "Scores in rising order", width=_WIDTH, grid="y")
    plot.segments(places + 1, low, places + 1, high, colour=COLOURS[0], width=1.2, opacity=0.35)
    some = f", for {len(places)} evenly spaced items" * (len(places) < len(order))
    return plot.dots(places + 1, shown, size=4), f"Scores with 95% intervals{some}."


def _raters(summary: Summary) -> tuple[Plot, str] | None:
    found = summary.methods["model"].raters
    if not found:
        return None
    offset, weight = found["offset"][:3000], found["weight"][:3000]
    unit = " (log odds)" * ("noise" not in found)
    x, y = Axis.linear(offset, f"Offset from the typical rater{unit}"), Axis.linear([0, 1.2, *weight], "Weight")
    plot = Plot(x, y, "Each rater’s offset and weight", width=_WIDTH).rule(x=0).rule(y=1)
    plot.dots(offset, weight, size=7 if len(offset) < 100 else 4, opacity=0.7)
    return plot, "Each dot is a rater. One near a weight of 0 says little about the items."


def _curve(summary: Summary) -> tuple[Plot, str] | None:
    if not summary.icc:
        return None
    sizes = [panel.listeners for panel in summary.curve]
    reach = np.arange(1, min(30, max(10, *sizes, summary.listeners_for(0.9) or 0)) + 1)
    x = Axis.linear(reach, "Ratings of each item", tight=True)
    plot = Plot(x, Axis.linear([0, 1]), "Agreement by the size of the panel", width=_WIDTH, height=193)
    plot.band(sizes, [panel.low for panel in summary.curve], [panel.high for panel in summary.curve])
    plot.line(sizes, [panel.rho for panel in summary.curve], label="ρ with all raters")
    projected = [spearman_brown(max(0, summary.icc[1].value), int(size)) for size in reach]
    plot.line(reach, projected, colour=COLOURS[1], dashes="7 3", label="Reliability")
    return plot, "How well resampled panels rank the items as all raters did, and the expected reliability of a mean."


def _groups(people: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    known = "group" in people and people["group"].notna().any()
    return [(str(name), own) for name, own in people.groupby("group")] if known else [("", people)]


def _components(people: pd.DataFrame) -> Plot:
    axes = (Axis.linear(people[f"pc{number}"], f"Component {number}") for number in (1, 2))
    plot = Plot(next(axes), next(axes), "Each participant’s mean components", width=_WIDTH)
    for number, (name, own) in enumerate(_groups(people)):
        plot.dots(own["pc1"], own["pc2"], colour=COLOURS[number % len(COLOURS)], hollow=number % 2 == 1, label=name)
    return plot


def _by_group(people: pd.DataFrame, column: str) -> tuple[Plot, str]:
    groups = _groups(people)
    y = Axis.categories([name or "All" for name, _ in groups]).reversed()
    plot = Plot(Axis.linear([-1, 1], "Pearson’s r"), y, column, width=_WIDTH, height=44 * len(groups), grid="x")
    for row, (_, own) in enumerate(groups):
        plot.dots(own[column], row + np.linspace(-0.2, 0.2, len(own)), colour=COLOURS[row % len(COLOURS)])
        plot.segments(own[column].mean(), row - 0.35, own[column].mean(), row + 0.35, colour=SOFT, width=2)
    return plot, column

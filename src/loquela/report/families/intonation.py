"""Mean contours, the intonation model, and the components of contours."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from markupsafe import Markup

from loquela.measures.intonation.shapes import COMPONENTS, FIGURE_POINTS, QUANTITIES
from loquela.measures.intonation.slam import PARAMETERS
from loquela.report.axes import Axis
from loquela.report.contours import component_figures
from loquela.report.html import render
from loquela.report.plot import COLOURS, DASHES, Plot
from loquela.report.summary import Group
from loquela.study.results import Participant, Results

_People = Sequence[tuple[str, str, Sequence[Participant]]]
"""A label, a colour and the members."""

_ALONG = Axis.linear([0, 100], "% of the utterance", tight=True)


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    people = [(group.label if len(groups) > 1 else "", group.colour, group.members) for group in groups]
    found = results.figures.get("components", {})
    return _section(people, "the average speaker", [_quantity(prefix, shapes) for prefix, shapes in found.items()])


def participant_section(participant: Participant) -> Markup:
    return _section([("", COLOURS[0], [participant])], "this speaker", [])


def _section(people: _People, whom: str, quantities: list[dict[str, Any]]) -> Markup:
    means, model = [plot for prefix in QUANTITIES if (plot := _means(people, prefix))], _model(people)
    if not (means or model or quantities):
        return Markup()
    return render("intonation.html", means=means, model=model, whom=whom, quantities=quantities)


def _unit(prefix: str) -> str:
    return f"{QUANTITIES[prefix].title()} (SD)"


def _quantity(prefix: str, shapes: dict[str, Any]) -> dict[str, Any]:
    figures = {
        kind: component_figures(
            _ALONG, shapes["mean"], shapes["components"][part], shapes["shares"][part], _unit(prefix)
        )
        for kind, part in (("principal", slice(COMPONENTS)), ("rotated", slice(COMPONENTS, None)))
    }
    return shapes | figures | {"prefix": prefix, "name": QUANTITIES[prefix]}


def _averaged(people: _People, rows: Sequence[Sequence[Sequence[float]]]) -> list[tuple[Any, dict[str, Any]]]:
    """For each group that has rows, their mean and how to draw it."""
    return [
        (np.mean(found, axis=0), {"colour": colour, "dashes": dashes, "label": label and f"{label} ({len(found)})"})
        for (label, colour, _), found, dashes in zip(people, rows, cycle(DASHES))
        if found
    ]


def _means(people: _People, prefix: str) -> Plot | None:
    rows = [
        [found[prefix] for person in members if (found := person.measured.figures.get("mean_contours"))]
        for _, _, members in people
    ]
    if not (lines := _averaged(people, rows)):
        return None
    y = Axis.linear([-1, 1, *(value for line, _ in lines for value in line)], _unit(prefix), ticks=4)
    plot = Plot(_ALONG, y, f"Mean {QUANTITIES[prefix]} contour", width=340, height=150)
    for line, style in lines:
        plot.line(np.linspace(0, 100, FIGURE_POINTS), line, **style)
    return plot


def _model(people: _People) -> Plot | None:
    rows = [
        [
            [values[name] for name in PARAMETERS]
            for p in members
            if PARAMETERS.keys() <= (values := p.measured.values).keys()
        ]
        for _, _, members in people
    ]
    if not (lines := _averaged(people, rows)):
        return None
    feet = np.linspace(0, 3, 90, endpoint=False)
    accent = np.sin(np.pi * np.interp(feet % 1, [0, 0.4, 1], [0, 0.5, 1])) ** 2
    phrases = [np.interp(feet, [0, 2, 3], heights[:3]) for heights, _ in lines]
    whole = [
        phrase + accent * heights[3 + feet.astype(int)] for phrase, (heights, _) in zip(phrases, lines, strict=True)
    ]
    x = Axis(0, 3, [(0.4, "initial accent"), (1.4, "medial accent"), (2.4, "final accent")])
    plot = Plot(x, Axis.linear([phrases, whole], "Pitch (Hz)"), "The intonation model", height=160, grid="y")
    for phrase, contour, (_, style) in zip(phrases, whole, lines, strict=True):
        plot.line(feet, phrase, colour=style["colour"], width=1, opacity=0.6).line(feet, contour, **style)
    return plot

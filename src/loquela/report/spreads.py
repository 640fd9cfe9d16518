"""The small figures that show how a measure is spread over participants."""

from collections.abc import Sequence

import numpy as np

from loquela.report.axes import Axis
from loquela.report.html import number
from loquela.report.plot import COLOURS, INK, SOFT, Plot
from loquela.report.summary import Group, Spread

_GOLDEN = (5**0.5 - 1) / 2
_WIDTH = 320


def by_group(name: str, label: str, groups: Sequence[Group]) -> Plot:
    """One row of dots for each group, a dot for each participant."""
    shown = [(group, group.spreads[name]) for group in groups if name in group.spreads]
    x = Axis.linear([(spread.low, spread.high) for _, spread in shown], ticks=4)
    plot = Plot(x, Axis(len(shown), 0.15, []), f"{label} by group", width=_WIDTH, height=46 * len(shown) - 7, grid="")
    for row, (group, spread) in enumerate(shown):
        middle = row + 0.66
        plot.text(x.low, row + 0.2, f"{group.label[:25]}{'…' * (len(group.label) > 25)} ({spread.n})", anchor="start")
        plot.text(x.high, row + 0.2, f"median {number(spread.median)}", anchor="end", colour=SOFT)
        plot.boxes(spread.q1, middle - 0.26, spread.q3, middle + 0.26, colour=group.colour, opacity=0.16)
        heights = middle + 0.4 * ((0.5 + np.arange(spread.n) * _GOLDEN) % 1 - 0.5)
        size = 6 if spread.n < 30 else 4 if spread.n < 150 else 2.5
        plot.dots(sorted(group.values(name)), heights, colour=group.colour, size=size, opacity=0.7)
        plot.segments(spread.median, middle - 0.26, spread.median, middle + 0.26, colour=INK, width=2)
    return plot


def among(spread: Spread, value: float) -> Plot:
    """One participant as a dot on the range of all."""
    title = f"The study's middle half lies between {number(spread.q1)} and {number(spread.q3)}"
    plot = Plot(
        Axis.linear([spread.low, spread.high], ticks=4), Axis(-1, 1, []), title, width=_WIDTH, height=16, grid=""
    )
    plot.boxes(spread.q1, -1, spread.q3, 1, colour=SOFT, opacity=0.16)
    plot.segments([spread.low, spread.median], [0, -1], [spread.high, spread.median], [0, 1], colour="#9aa5b1", width=1)
    return plot.dots(value, 0, colour=COLOURS[0], size=11, opacity=1)

"""A measure in each group: a dot for each participant, the median, and the middle half."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from loquela.report.axes import Axis
from loquela.report.html import number
from loquela.report.plot import INK, SOFT, Plot

_GOLDEN = (5**0.5 - 1) / 2


def strips(title: str, groups: Sequence[tuple[str, str, ArrayLike]], *, label: str = "") -> Plot:
    """A row for each group's name, colour and values. A group with no value is left out."""
    found = [(name, colour, np.sort(np.asarray(values, float))) for name, colour, values in groups]
    shown = [(name, colour, known) for name, colour, values in found if len(known := values[~np.isnan(values)])]
    x = Axis.linear([(values[0], values[-1]) for _, _, values in shown], label, ticks=4)
    plot = Plot(x, Axis(max(len(shown), 1), 0.15, []), title, width=320, height=46 * max(len(shown), 1) - 7, grid="")
    for row, (name, colour, values) in enumerate(shown):
        middle, n, (q1, median, q3) = row + 0.66, len(values), np.quantile(values, [0.25, 0.5, 0.75])
        plot.text(x.low, row + 0.2, f"{name[:25]}{'…' * (len(name) > 25)} ({n})", anchor="start")
        plot.text(x.high, row + 0.2, f"median {number(median)}", anchor="end", colour=SOFT)
        plot.boxes(q1, middle - 0.26, q3, middle + 0.26, colour=colour, opacity=0.16)
        heights = middle + 0.4 * ((0.5 + np.arange(n) * _GOLDEN) % 1 - 0.5)
        plot.dots(values, heights, colour=colour, size=6 if n < 30 else 4 if n < 150 else 2.5, opacity=0.7)
        plot.segments(median, middle - 0.26, median, middle + 0.26, colour=INK, width=2)
    return plot

"""Figures of estimates in rows: forest plots, coefficient plots, and balance before and after."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from loquela.report.axes import Axis
from loquela.report.plot import COLOURS, SOFT, Plot


def rows_plot(names: Sequence[str], values: ArrayLike, label: str, title: str) -> Plot:
    """Empty axes with a named row at 0, 1 and so on down, wide enough for the values."""
    y = Axis.categories(names).reversed()
    return Plot(Axis.linear(values, label), y, title, height=20 * len(names) + 4, grid="xy")


def forest(
    names: Sequence[str],
    estimate: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    *,
    label: str,
    title: str,
    reach: Sequence[float] = (),
    marked: ArrayLike | None = None,
    legend: tuple[str, str] = ("", ""),
) -> Plot:
    """Estimates with their intervals. If some are `marked`, the others are grey, and a line stands at 0.

    `reach` holds the values that the axis must cover, where several figures share a scale.
    """
    middle, left, right = (np.asarray(values, float) for values in (estimate, low, high))
    plot = rows_plot(names, [*(reach or [*middle, *left, *right]), *([] if marked is None else [0])], label, title)
    rows, strong = np.arange(len(names)), np.ones(len(names), bool) if marked is None else np.asarray(marked, bool)
    if marked is not None:
        plot.rule(x=0)
    for shown, colour, text in ((strong, COLOURS[0], legend[0]), (~strong, SOFT, legend[1])):
        if shown.any():
            plot.segments(left[shown], rows[shown], right[shown], rows[shown], colour=colour)
            plot.dots(middle[shown], rows[shown], colour=colour, size=8, opacity=1, hollow=colour == SOFT, label=text)
    return plot

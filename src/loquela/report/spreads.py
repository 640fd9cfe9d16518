"""One participant among the others of the study."""

from loquela.report.axes import Axis
from loquela.report.html import number
from loquela.report.plot import COLOURS, SOFT, Plot
from loquela.report.summary import Spread

_WIDTH = 320


def among(spread: Spread, value: float) -> Plot:
    """One participant as a dot on the range of all."""
    title = f"The study's middle half lies between {number(spread.q1)} and {number(spread.q3)}"
    plot = Plot(
        Axis.linear([spread.low, spread.high], ticks=4), Axis(-1, 1, []), title, width=_WIDTH, height=16, grid=""
    )
    plot.boxes(spread.q1, -1, spread.q3, 1, colour=SOFT, opacity=0.16)
    plot.segments([spread.low, spread.median], [0, -1], [spread.high, spread.median], [0, 1], colour="#9aa5b1", width=1)
    return plot.dots(value, 0, colour=COLOURS[0], size=11, opacity=1)

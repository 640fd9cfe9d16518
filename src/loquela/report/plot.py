"""Figures as SVG that stands in a page or in a file of its own. Marks are placed by their values on the axes."""

from typing import Literal, Self
from unicodedata import east_asian_width

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from loquela.report.axes import Axis

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#6b4c9a", "#555555")
"""Okabe and Ito's, which stay apart for colour-blind readers; the yellow is darkened for print."""
DASHES = ("none", "7 3", "2 3", "9 3 2 3")
INK, SOFT, GRID = "#1d2733", "#566372", "#e6eaee"

_LETTER = 6.6
"""About the width of one letter."""
_LONGEST_LABEL = 44
_LEGEND_ROW = 17


def _width(text: str) -> float:
    return _LETTER * sum(2 if east_asian_width(letter) in "WF" else 1 + letter.isupper() / 4 for letter in text)


def _shortened(text: str, letters: int = _LONGEST_LABEL) -> str:
    return text if len(text) <= letters else f"{text[: max(1, letters - 1)]}…"


class Plot:
    """One pair of axes. Each method adds marks and returns the plot; one with a `label` joins the legend.

    `height` is that of the area between the axes, and `title` is what a screen reader says. A template shows the plot
    with `{{ plot }}`. Values that are not finite are left out, and break a line.
    """

    def __init__(self, x: Axis, y: Axis, title: str, *, width: int = 720, height: int = 210, grid: str = "xy") -> None:
        self.x, self.y, self.title, self._grid = x, y, title, grid
        widest = max((_width(_shortened(text)) for _, text in y.ticks), default=0)
        self._left = round(10 + widest + 18 * bool(y.label)) + 4 * (not y.ticks)
        self._width, self._across, self._height = width, width - self._left - 16, height
        self._marks: list[str] = []
        self._texts: list[str] = []
        self._legend: dict[str, str] = {}

    def _places(self, *coordinates: ArrayLike) -> list[list[float]]:
        """Rows of x, y, x, y ... in the figure, from columns of values."""
        columns = [
            self._height * (1 - self.y.share(values)) if index % 2 else self._across * self.x.share(values)
            for index, values in enumerate(coordinates)
        ]
        stacked = np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns))
        rows: list[list[float]] = np.where(np.isfinite(stacked), stacked.clip(-1e5, 1e5).round(1), np.nan).tolist()
        return rows

    def _finite(self, *coordinates: ArrayLike) -> list[list[float]]:
        return [row for row in self._places(*coordinates) if (total := sum(row)) == total]

    def _add(self, path: str, style: str, label: str, sample: str) -> Self:
        self._marks.append(f'<path d="{path}" {style}/>')
        if label:
            self._legend[label] = f'<path d="{sample}" {style}/>'
        return self

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        colour: str = COLOURS[0],
        width: float = 2,
        dashes: str = "none",
        opacity: float = 1,
        label: str = "",
    ) -> Self:
        steps, pen = [], "M"
        for across, down in self._places(x, y):
            if across == across and down == down:
                steps.append(f"{pen}{across:g} {down:g}")
            pen = "L" if across == across and down == down else "M"
        return self._add("".join(steps), _stroke(colour, width, dashes, opacity), label, "M0 0h22")

    def segments(
        self,
        x1: ArrayLike,
        y1: ArrayLike,
        x2: ArrayLike,
        y2: ArrayLike,
        *,
        colour: str = INK,
        width: float = 1.5,
        dashes: str = "none",
        opacity: float = 1,
        label: str = "",
    ) -> Self:
        path = "".join("M{:g} {:g}L{:g} {:g}".format(*row) for row in self._finite(x1, y1, x2, y2))
        return self._add(path, _stroke(colour, width, dashes, opacity), label, "M0 0h22")

    def rule(self, *, x: float | None = None, y: float | None = None, colour: str = SOFT, label: str = "") -> Self:
        """A dashed line of reference right across the figure."""
        x1, x2 = (self.x.low, self.x.high) if x is None else (x, x)
        y1, y2 = (self.y.low, self.y.high) if y is None else (y, y)
        return self.segments(x1, y1, x2, y2, colour=colour, width=1, dashes="4 3", label=label)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        colour: str = COLOURS[0],
        size: float = 6,
        opacity: float = 0.8,
        hollow: bool = False,
        label: str = "",
    ) -> Self:
        """`size` is the diameter."""
        dot = f"m{-size / 2:g} 0a1 1 0 0 0 {size:g} 0a1 1 0 0 0 {-size:g} 0" if hollow else "h0"
        path = "".join(dict.fromkeys(f"M{across:g} {down:g}{dot}" for across, down in self._finite(x, y)))
        style = f'{_stroke(colour, 1.4 if hollow else size, "none", opacity)} stroke-linecap="round"'
        return self._add(path, style, label, f"M14 0{dot}")

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        *,
        colour: str = COLOURS[0],
        opacity: float = 0.16,
        label: str = "",
    ) -> Self:
        rows = self._finite(x, low, x, high)
        corners = [row[:2] for row in rows] + [row[2:] for row in reversed(rows)]
        path = "M" * bool(rows) + "L".join(f"{across:g} {down:g}" for across, down in corners)
        return self._add(path, _fill(colour, opacity), label, "M0 -5h22v10H0")

    def boxes(
        self,
        x1: ArrayLike,
        y1: ArrayLike,
        x2: ArrayLike,
        y2: ArrayLike,
        *,
        colour: str = COLOURS[0],
        opacity: float = 0.8,
        label: str = "",
    ) -> Self:
        """Rectangles between opposite corners: bars, or the cells of a grid."""
        path = "".join("M{0:g} {1:g}H{2:g}V{3:g}H{0:g}z".format(*row) for row in self._finite(x1, y1, x2, y2))
        return self._add(path, _fill(colour, opacity), label, "M0 -5h22v10H0")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        colour: str = INK,
        anchor: Literal["start", "middle", "end"] = "middle",
        shift: tuple[float, float] = (0, 0),
        size: float = 11.5,
    ) -> Self:
        """`shift` moves it right and down, in the figure's own units."""
        for across, down in self._finite(x, y):
            style = f'fill="{escape(colour)}" font-size="{size:g}"'
            self._texts.append(_text(across + shift[0], down + shift[1] + size / 3, text, anchor, style))
        return self

    def _axes(self) -> tuple[list[str], float]:
        """The grid with its labels, and how far they reach below the area."""
        parts, lines, across, height = [], [], self._across, self._height
        room = across / max(1, len(self.x.ticks))
        slanted = any(_width(text) > room + 12 for _, text in self.x.ticks)
        depth = 8 + 0.6 * max(_width(_shortened(text, 18)) for _, text in self.x.ticks) if slanted else 0
        for value, text in self.x.ticks:
            x = round(across * float(self.x.share(value)), 1)
            lines.append(f"M{x:g} {0 if 'x' in self._grid else height}V{height + 4}")
            turn = f'transform="rotate(-35 {x:g} {height + 14})"' * slanted
            parts.append(
                _text(x, height + 17, _shortened(text, 18 if slanted else 99), "end" if slanted else "middle", turn)
            )
        for value, text in self.y.ticks:
            y = round(height * (1 - float(self.y.share(value))), 1)
            lines.append(f"M-4 {y:g}H{across if 'y' in self._grid else 0}")
            parts.append(_text(-7, y + 4, _shortened(text), "end"))
        depth = max(22, depth + 14) + 17 * bool(self.x.label)
        if self.x.label:
            parts.append(_text(across / 2, height + depth - 5, self.x.label, "middle", f'fill="{INK}"'))
        if self.y.label:
            style = f'fill="{INK}" transform="rotate(-90)"'
            parts.append(_text(-height / 2, 12 - self._left, self.y.label, "middle", style))
        return [f'<path d="{"".join(lines)}M0 {height}H{across}" stroke="{GRID}"/>', *parts], depth

    def _key(self) -> tuple[list[str], float]:
        """The legend, and its height."""
        parts, x, y = [], 0.0, 9
        for label, sample in self._legend.items():
            needed = 42 + _width(_shortened(label))
            if x and x + needed > self._width:
                x, y = 0, y + _LEGEND_ROW
            text = _text(27, 4, _shortened(label), "start", f'fill="{INK}"')
            parts.append(f'<g transform="translate({x + 2:g} {y})">{sample}{text}</g>')
            x += needed
        return parts, y + 8 if parts else 0

    def svg(self) -> Markup:
        """With `.encode()`, the content of an .svg file."""
        (axes, depth), (key, top) = self._axes(), self._key()
        area = f'x="-6" y="-6" width="{self._across + 12}" height="{self._height + 12}"'
        return Markup(
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self._width} {top + 10 + self._height + depth:g}"'
            f' role="img" aria-label="{escape(self.title)}" style="max-width:{self._width * 1.1:.0f}px"'
            f' font-family="system-ui,sans-serif" font-size="11.5" fill="{SOFT}">{"".join(key)}'
            f'<g transform="translate({self._left} {top + 10:g})">{"".join(axes)}'
            f'<svg {area}><g transform="translate(6 6)">{"".join(self._marks)}</g></svg>'
            f"{''.join(self._texts)}</g></svg>"
        )

    __html__ = _repr_svg_ = svg


def _stroke(colour: str, width: float, dashes: str, opacity: float) -> str:
    return (
        f'fill="none" stroke="{escape(colour)}" stroke-width="{width:g}" stroke-linejoin="round"'
        + f' stroke-dasharray="{escape(dashes)}"' * (dashes != "none")
        + f' stroke-opacity="{opacity:g}"' * (opacity != 1)
    )


def _fill(colour: str, opacity: float) -> str:
    return f'fill="{escape(colour)}" fill-opacity="{opacity:g}"'


def _text(x: float, y: float, text: str, anchor: str, style: str = "") -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(printable)}</text>'

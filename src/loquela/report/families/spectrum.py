"""The vowel space and the long-term average spectrum."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from loquela.measures.spectrum.shape import FIGURE_HZ
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, DASHES, Plot
from loquela.report.summary import Group
from loquela.study.results import Participant, Results

Series = tuple[str, str, Sequence[Participant]]
"""A label, a colour, and whose figures are averaged."""

_WIDTH, _HEIGHT = 350, 240
_RANGE_DB = 60
_ANGLES = np.linspace(0, 2 * np.pi, 49)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    series = [(group.label if groups[1:] else "", group.colour, group.members) for group in groups]
    return _section(series, several=len(results.participants) > 1)


def participant_section(participant: Participant) -> Markup:
    return _section([("", COLOURS[0], [participant])], several=False)


def _section(series: Sequence[Series], *, several: bool) -> Markup:
    space, spectrum = _vowel_space(series), _spectra(series)
    return render("spectrum.html", space=space, spectrum=spectrum, several=several) if spectrum else Markup()


def _spectra(series: Sequence[Series]) -> Plot | None:
    lines = [
        (label, colour, np.quantile(found, [0.25, 0.5, 0.75], axis=0))
        for label, colour, people in series
        if (found := [levels for person in people if (levels := person.measured.figures.get("long_term_spectrum"))])
    ]
    if not lines:
        return None
    levels = np.array([quartiles for _, _, quartiles in lines])
    y = Axis.linear([max(levels.min(), levels.max() - _RANGE_DB), levels.max()], "Share of energy per 100 Hz (dB)")
    plot = Plot(Axis.log(FIGURE_HZ, "Frequency (Hz)"), y, "Long-term average spectrum", width=_WIDTH, height=_HEIGHT)
    for (label, colour, (lower, median, upper)), dashes in zip(lines, cycle(DASHES)):
        plot.band(FIGURE_HZ, lower, upper, colour=colour).line(
            FIGURE_HZ, median, colour=colour, dashes=dashes, label=label
        )
    return plot


def _vowel_space(series: Sequence[Series]) -> Plot | None:
    found = [(label, colour, _outline(people), _vowels(people)) for label, colour, people in series]
    points = [point for _, _, outline, vowels in found for point in (*outline, *vowels.values())]
    if not points:
        return None
    f1, f2 = np.outer([0.95, 1.05], points).reshape(-1, 2).T
    x, y = Axis.log(f2, "F2 (Hz): front to back").reversed(), Axis.log(f1, "F1 (Hz): open to close").reversed()
    plot = Plot(x, y, "Vowel space", width=_WIDTH, height=_HEIGHT)
    for (label, colour, outline, vowels), dashes in zip(found, cycle(DASHES)):
        plot.line(outline[:, 1], outline[:, 0], colour=colour, dashes=dashes, label=label)
        for symbol, (first, second) in vowels.items():
            plot.text(second, first, symbol, colour=colour, size=15)
    return plot


def _outline(people: Sequence[Participant]) -> NDArray[np.float64]:
    """The mean of convex shapes is that of their farthest corners in each direction."""
    spaces = [np.log2(space) for person in people if (space := person.measured.figures.get("vowel_space"))]
    corners = [space[(space @ _DIRECTIONS).argmax(axis=0)] for space in spaces]
    return np.asarray(2 ** np.mean(corners, axis=0)) if corners else np.zeros((0, 2))


def _vowels(people: Sequence[Participant]) -> dict[str, NDArray[np.float64]]:
    """Those that at least half of the people with aligned words have."""
    known = [vowels for person in people if (vowels := person.measured.figures.get("vowels"))]
    each = {symbol: [vowels[symbol] for vowels in known if symbol in vowels] for vowels in known for symbol in vowels}
    return {symbol: np.median(found, axis=0) for symbol, found in each.items() if 2 * len(found) >= len(known)}

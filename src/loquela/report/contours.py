"""Figures of pitch tracks, and of functional components."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.audio.tracks import JUMP_OCTAVES
from loquela.problems import Problem
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, DASHES, INK, Plot

SPREAD_SD = 1.0
"""How much of a component is added to the mean and taken from it."""

_TRACKS_SHOWN, _SECONDS_SHOWN = 4, 20


def track_plot(hertz: NDArray[np.floating], *, start_s: float = 0.0) -> Plot:
    """The axis spans at least an octave, so that a level voice looks level."""
    times, voiced = start_s + np.arange(len(hertz)) / FRAMES_PER_SECOND, hertz[~np.isnan(hertz)]
    middle = np.sqrt(voiced.min() * voiced.max()) if len(voiced) else 200
    y = Axis.log([*voiced, middle / 2**0.5, middle * 2**0.5], "Pitch (Hz)")
    x = Axis.linear([start_s, start_s + len(hertz) / FRAMES_PER_SECOND], "Time (s)", ticks=10, tight=True)
    jumps = 1 + np.flatnonzero(np.abs(np.diff(np.log2(hertz))) > JUMP_OCTAVES)
    return Plot(x, y, "Pitch track", height=150).line(np.insert(times, jumps, np.nan), np.insert(hertz, jumps, np.nan))


def track_figures(tracks: Mapping[str, Floats], problems: Sequence[Problem]) -> Markup:
    """For a notebook: the beginnings of the first tracks."""
    shown = islice(tracks.items(), _TRACKS_SHOWN)
    plots = {name: track_plot(track[: _SECONDS_SHOWN * FRAMES_PER_SECOND]) for name, track in shown}
    return render("pitch_tracks.html", plots=plots, count=len(tracks), problems=problems, seconds=_SECONDS_SHOWN)


def component_figures(x: Axis, mean: ArrayLike, components: ArrayLike, shares: Sequence[float], unit: str) -> Markup:
    """The mean plus and minus each component. Curves are sampled evenly along `x`, and scaled to one SD of scores."""
    mean, components = np.asarray(mean), SPREAD_SD * np.asarray(components)
    y, times = Axis.linear([mean + components, mean - components], unit, ticks=4), np.linspace(x.low, x.high, len(mean))
    plots = [
        Plot(x, y, f"The mean plus and minus component {number}", width=340, height=120)
        .line(times, mean, colour=INK, width=1.2, label="mean")
        .line(times, mean + component, colour=COLOURS[1], label="high score")
        .line(times, mean - component, colour=COLOURS[0], dashes=DASHES[1], label="low score")
        for number, component in enumerate(components, 1)
    ]
    return render("components.html", plots=list(zip(plots, shares, strict=True)))

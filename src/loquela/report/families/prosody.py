"""Histograms of pitch, and an excerpt of a participant's track."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup

from loquela.measures.prosody import HISTOGRAM_EDGES_HZ
from loquela.report.axes import Axis
from loquela.report.contours import track_plot
from loquela.report.html import render
from loquela.report.plot import COLOURS, DASHES, Plot
from loquela.report.summary import Group
from loquela.study.results import Participant, Results


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    voiced = [(f"{g.label} ({len(found)})", g.colour, found) for g in groups if (found := _voiced(g.members))]
    if not voiced:
        return Markup()
    return render("prosody.html", plot=_histograms(voiced), several=len(results.participants) > 1, voiced_s=None)


def participant_section(participant: Participant) -> Markup:
    if not _voiced([participant]):
        return Markup()
    plot = _histograms([("", COLOURS[0], [participant])])
    excerpt = participant.measured.figures["pitch_excerpt"]
    return render(
        "prosody.html",
        plot=plot,
        several=False,
        voiced_s=participant.measured.values["voiced_s"],
        track=track_plot(np.array(excerpt["hertz"], float), start_s=excerpt["start_s"]),
    )


def _voiced(people: Sequence[Participant]) -> list[Participant]:
    return [person for person in people if person.measured.figures.get("pitch_histogram")]


def _histograms(groups: Sequence[tuple[str, str, Sequence[Participant]]]) -> Plot:
    """Each group's histograms, centred on each person's mean, averaged, and moved to the mean of those means."""
    centres = (HISTOGRAM_EDGES_HZ[1:] + HISTOGRAM_EDGES_HZ[:-1]) / 2
    lines = [
        (
            centres + np.mean([person.measured.values["f0_mean_hz"] for person in people]),
            100 * np.mean([person.measured.figures["pitch_histogram"] for person in people], axis=0),
        )
        for _, _, people in groups
    ]
    tallest = max(float(shares.max()) for _, shares in lines)
    seen = np.concatenate([hertz[shares >= tallest / 50] for hertz, shares in lines])
    x = Axis.linear([max(0.0, seen.min() - 10), seen.max() + 10], "Pitch (Hz)", ticks=8)
    plot = Plot(x, Axis.linear([0, tallest], "% of voiced speech per 10 Hz", ticks=4), "Histogram of pitch")
    for (label, colour, _), (hertz, shares), dashes in zip(groups, lines, cycle(DASHES)):
        plot.line(hertz, shares, colour=colour, dashes=dashes, label=label if len(groups) > 1 else "")
    return plot

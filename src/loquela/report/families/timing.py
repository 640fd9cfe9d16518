"""How much could be aligned, and how long the syllables are."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup

from loquela.measures.timing.phones import HISTOGRAM_EDGES_MS
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, DASHES, Plot
from loquela.report.summary import Group
from loquela.study.results import Participant, Results

_UNEVEN_POINTS = 10
_LOW_PCT = 80


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    return _section([(group.label, group.colour, group.members) for group in groups], alone=False)


def participant_section(participant: Participant) -> Markup:
    return _section([("", COLOURS[0], [participant])], alone=True)


def _section(groups: Sequence[tuple[str, str, Sequence[Participant]]], *, alone: bool) -> Markup:
    rows = []
    for label, _, members in groups:
        if people := [person.measured for person in members if "alignment" in person.measured.figures]:
            aligned, tried = np.sum([person.figures["alignment"] for person in people], axis=0).tolist()
            rows.append(
                {
                    "label": label,
                    "people": len(people),
                    "tried": tried,
                    "aligned": aligned,
                    "share": 100 * aligned / tried,
                    "lowest": min(person.values["aligned_pct"] for person in people),
                    "timed": sum(person.values["timing_utterances"] for person in people),
                }
            )
    if not rows:
        return Markup()
    shares = [row["share"] for row in rows]
    uneven, low = max(shares) - min(shares) >= _UNEVEN_POINTS, min(shares) < _LOW_PCT
    return render("timing.html", rows=rows, alone=alone, uneven=uneven, low=low, plot=_histograms(groups))


def _histograms(groups: Sequence[tuple[str, str, Sequence[Participant]]]) -> Plot | None:
    lines = [
        (label, colour, 100 * np.mean(found, axis=0))
        for label, colour, members in groups
        if (found := [shares for person in members if (shares := person.measured.figures.get("syllable_histogram"))])
    ]
    if not lines:
        return None
    y = Axis.linear([0, max(shares.max() for *_, shares in lines)], "% of syllables per 40 ms", ticks=4)
    plot = Plot(
        Axis.linear([0, 800], "Duration (ms)", ticks=8), y, "Histogram of the durations of syllables", height=170
    )
    centres = (HISTOGRAM_EDGES_MS[1:] + HISTOGRAM_EDGES_MS[:-1]) / 2
    for (label, colour, shares), dashes in zip(lines, cycle(DASHES)):
        plot.line(centres, shares, colour=colour, dashes=dashes, label=label if len(lines) > 1 else "")
    return plot

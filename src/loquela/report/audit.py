"""The audit as a page of its own, and as a section of other reports."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup

from loquela.audio.ambience import FINE_HZ
from loquela.auditing.gaussian import LOW
from loquela.auditing.probes import averaged, mean_of
from loquela.auditing.reach import STEADY, reached, reached_by_gain
from loquela.auditing.survey import Unit
from loquela.auditing.verdict import ALPHA, Verdict, group_of, is_numeric
from loquela.measures.families import PARTS
from loquela.problems import Problem
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, DASHES, Plot
from loquela.stats.arrays import Array


def reached_measures(verdict: Verdict) -> list[str]:
    return [
        measure.name
        for part in PARTS.values()
        for measure in part.measures
        if (verdict.confounded and reached(part, measure)) or (verdict.gain_differs and reached_by_gain(measure))
    ]


def audit_section(verdict: Verdict, units: Sequence[Unit] = (), *, covariates: bool = True) -> Markup:
    """With `units` it has the figures. A report that shows the covariates' balance itself leaves them out."""
    heard = [unit for unit in units if unit.heard and not is_numeric(units)]
    figures = {}
    if heard and verdict.recording:
        sounds = [unit.heard for unit in heard]
        pauses = averaged(sounds, "pauses") - averaged(sounds, "speech_db")[:, None]
        shown = (FINE_HZ >= 30) & (FINE_HZ <= 7900)
        figures["pauses"] = _spectra(
            heard, pauses, shown, Axis.log(FINE_HZ[shown], "Frequency (Hz)"), "dB re the speech"
        )
        figures["low"] = _spectra(
            heard, averaged(sounds, "whole"), LOW, Axis.linear([0, 400], "Frequency (Hz)", ticks=8), "dB re the whole"
        )
    families = {part.family for part in PARTS.values() if any(reached(part, measure) for measure in part.measures)}
    return render(
        "audit_section.html",
        verdict=verdict,
        alpha=ALPHA,
        figures=figures,
        covariates=covariates,
        families=[name for name in dict.fromkeys(part.family for part in PARTS.values()) if name in families],
        steady=[
            measure
            for part in PARTS.values()
            for measure in part.measures
            if measure.name in STEADY and measure.per_sample
        ],
    )


def audit_page(verdict: Verdict, units: Sequence[Unit], title: str, problems: Sequence[Problem]) -> Markup:
    return render("audit.html", title=title, verdict=verdict, section=audit_section(verdict, units), problems=problems)


def _spectra(units: Sequence[Unit], spectra: Array, shown: Array, x: Axis, label: str) -> Plot | None:
    groups = np.array([group_of(unit) for unit in units])
    lines = {name: mean_of(list(spectra[groups == name][:, shown])) for name in sorted(set(groups))}
    if np.isnan(list(lines.values())).all():
        return None
    plot = Plot(
        x, Axis.linear(list(lines.values()), label, ticks=4), f"Spectra by group, in {label}", width=520, height=190
    )
    for (name, line), colour, dashes in zip(lines.items(), cycle(COLOURS), cycle(DASHES)):
        plot.line(FINE_HZ[shown], line, colour=colour, dashes=dashes, width=1.4, label=name)
    return plot

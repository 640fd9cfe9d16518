"""A participant on the norms, and over time."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from markupsafe import Markup

from loquela.measures.families import PARTS
from loquela.prediction.noise import T_ALONE, Course
from loquela.prediction.norms import Norms
from loquela.prediction.percentiles import Place, Placed
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, SOFT, Plot
from loquela.study.occasions import Occasion
from loquela.transcript import format_age

_CARD = {"width": 320, "height": 110}


def when(occasion: Occasion) -> str:
    return occasion.date or f"age {format_age(occasion.age_months or 0)}"


def norms_section(norms: Norms, placed: Sequence[Placed]) -> Markup:
    """The latest occasion that has a place, with the earlier ones of its kind behind it."""
    if not placed:
        return Markup()
    last = next((one for one in reversed(placed) if one.places), placed[-1])
    alike = [one for one in placed if one.stratum is last.stratum]
    cards = [(place, _on_curves(place, last, alike)) for place in last.places if place.measure.headline]
    labels = {m.name: m.label for part in PARTS.values() for m in part.measures if m.headline}
    refused = [
        (why, shown)
        for why, names in last.refused.items()
        if (shown := [labels[name] for name in names if name in labels]) or not names
    ]
    return render(
        "norms.html",
        norms=norms,
        last=last,
        cards=cards,
        refused=refused,
        counted=_counted(last.occasion),
        when=when(last.occasion) if placed[1:] else "",
    )


def _counted(occasion: Occasion) -> float | None:
    """How many of that day's utterances count for length, where the words are the speaker's own."""
    counts = [sample.target.measured.values.get("mlu_utterances") for sample in occasion.samples]
    return None if occasion.status == "prompt" or None in counts else sum(filter(None, counts))


def _on_curves(place: Place, last: Placed, placed: Sequence[Placed]) -> Plot:
    assert last.stratum is not None
    ages = np.linspace(last.stratum.ages_months[0], last.stratum.ages_months[-1], 24)
    low, q1, middle, q3, high = (place.curve.value_at(percent, ages) for percent in (10, 25, 50, 75, 90))
    own = [((o.occasion.age_months or 0) / 12, p.value) for o in placed for p in o.places if p.measure is place.measure]
    years, values = zip(*own, strict=True)
    y = Axis.linear([*low, *high, *values], ticks=3)
    plot = Plot(
        Axis.linear(ages / 12, "Age in years", tight=True), y, f"{place.measure.label} on the norms", grid="y", **_CARD
    )
    plot.band(ages / 12, low, high, colour=SOFT, opacity=0.12).band(ages / 12, q1, q3, colour=SOFT, opacity=0.14)
    plot.line(ages / 12, middle, colour=SOFT, width=1).line(years, values, width=1.5)
    return plot.dots(years, values, size=9, opacity=1)


def change_section(courses: Sequence[Course]) -> Markup:
    if not courses:
        return Markup()
    tasks = {course.points[0].occasion.task for course in courses}
    return render("change.html", cards=[(course, _over_time(course)) for course in courses], when=when, tasks=tasks)


def _over_time(course: Course) -> Plot:
    occasions = [point.occasion for point in course.points]
    if all(occasion.date for occasion in occasions):
        times = np.array([date.fromisoformat(occasion.date).toordinal() for occasion in occasions], float)
        ticks = [(times[0], occasions[0].date), (times[-1], occasions[-1].date)]
    else:
        times = np.array([occasion.age_months or 0 for occasion in occasions], float)
        ticks = [(time, format_age(time)) for time in (times[0], times[-1])]
    values = np.array([point.value for point in course.points])
    margins = T_ALONE * np.array([point.error or 0 for point in course.points])
    room = max(np.ptp(times), 1) * 0.14
    x, y = Axis(times[0] - room, times[-1] + room, ticks), Axis.linear([*values - margins, *values + margins], ticks=3)
    plot = Plot(x, y, f"{course.measure.label} over time", grid="y", **_CARD)
    plot.segments(times, values - margins, times, values + margins, colour=COLOURS[0], width=5, opacity=0.25)
    return plot.line(times, values, width=1.5).dots(times, values, size=7, opacity=1)

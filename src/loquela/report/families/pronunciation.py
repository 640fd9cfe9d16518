"""Which sounds score low, a speaker against the templates, and what was said for each consonant."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.polynomial import legendre

from loquela.measures.pronunciation.takes import FEATURES, SHAPES
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import COLOURS, SOFT, Plot
from loquela.report.summary import Group
from loquela.study.results import Participant, Results
from loquela.transcript.phone import is_vowel

_FEWEST_TOKENS = 3
_MOST_PHONES = 44
_SHOWN = {"pitch": "Pitch (semitones)", "intensity": "Level (dB)", "f2": "F2 (semitones)"}


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    plot = _by_phone([(group.label, group.colour, group.members) for group in groups])
    if not plot:
        return Markup()
    return render("pronunciation.html", by_phone=plot, unchecked=_unchecked(results.participants), alone=False)


def participant_section(participant: Participant) -> Markup:
    figures = participant.measured.figures
    context = {
        "by_phone": _by_phone([("", COLOURS[0], [participant])]),
        "prompts": [prompt | {"plots": _against_template(prompt)} for prompt in figures.get("imitation", ())],
        "consonants": _consonants(figures.get("consonants", {})),
    }
    if not any(context.values()):
        return Markup()
    more = figures.get("imitated_prompts", 0) - len(figures.get("imitation", ()))
    return render("pronunciation.html", **context, more=more, unchecked=_unchecked([participant]), alone=True)


def _unchecked(people: Sequence[Participant]) -> bool:
    return any(person.measured.cell("gop_caution") == "not validated" for person in people)


def _by_phone(groups: Sequence[tuple[str, str, Sequence[Participant]]]) -> Plot | None:
    """Each group's mean of its participants' means, for the sounds that it has a few of."""
    means = []
    for label, colour, members in groups:
        found = defaultdict(list)
        for person in members:
            for symbol, scored in person.measured.figures.get("gop_by_phone", {}).items():
                found[symbol].append(scored)
        own = {s: fmean(m for _, m in rows) for s, rows in found.items() if sum(n for n, _ in rows) >= _FEWEST_TOKENS}
        means += [(label, colour, own)] * bool(own)
    if not means:
        return None
    overall = {symbol: fmean(own[symbol] for *_, own in means if symbol in own) for *_, one in means for symbol in one}
    symbols = sorted(sorted(overall, key=overall.__getitem__)[:_MOST_PHONES], key=lambda s: (is_vowel(s), overall[s]))
    y = Axis.linear([0, -2, *(score for *_, own in means for score in own.values())], "Goodness", ticks=4)
    plot = Plot(Axis.categories(symbols), y, "Goodness of pronunciation of each sound", height=170)
    for label, colour, own in means:
        scores = [own.get(symbol, np.nan) for symbol in symbols]
        plot.dots(range(len(symbols)), scores, colour=colour, size=7, label=label if len(means) > 1 else "")
    return plot


def _against_template(prompt: dict[str, Any]) -> list[Plot]:
    """Each phone gets the same width, so that the two are compared sound by sound."""
    symbols = prompt["symbols"][:_MOST_PHONES]
    own, template = (np.array(prompt[side], float)[:_MOST_PHONES] for side in ("own", "template"))
    x, places = Axis.categories(symbols), np.arange(len(symbols))
    within = np.append(np.linspace(-1, 1, 7), np.nan)
    plots: list[Plot] = []
    for contour, title in _SHOWN.items():
        shapes = [FEATURES.index(f"{contour}_{shape}") for shape in SHAPES]
        ours, theirs = (legendre.legval(within, rows[:, shapes].T).ravel() for rows in (own, template))
        across = (places[:, None] + 0.47 * within).ravel()
        plot = Plot(
            x, Axis.linear([*ours, *theirs], title, ticks=3), f"{title}, and the template", height=105, grid="y"
        )
        plot.line(across, theirs, colour=SOFT, width=5, opacity=0.4, label="" if plots else "Reference speakers")
        plots.append(plot.line(across, ours, label="" if plots else "This speaker"))
    y = Axis.linear([0, *own[:, -1], *template[:, -1]], "Duration (ms)", ticks=3)
    bars = Plot(x, y, "Durations of the phones, and the template", height=105, grid="y")
    bars.boxes(places - 0.4, 0, places + 0.4, template[:, -1], colour=SOFT, opacity=0.3)
    return [*plots, bars.boxes(places - 0.15, 0, places + 0.15, own[:, -1])]


def _consonants(table: dict[str, dict[str, int]]) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [
        {
            "target": target,
            "count": sum(said.values()),
            "right": 100 * said.get(target, 0) / sum(said.values()),
            "errors": sorted(((s, n) for s, n in said.items() if s != target), key=lambda error: -error[1])[:4],
        }
        for target, said in table.items()
    ]
    return sorted(rows, key=lambda row: (row["right"], row["target"]))

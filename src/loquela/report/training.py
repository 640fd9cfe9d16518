"""The report on a trained model."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from markupsafe import Markup

from loquela.audio.sound import Floats
from loquela.prediction.card import summary
from loquela.prediction.folds import balanced_weights
from loquela.prediction.training import COVARIATES_ONLY, HEADLINE, SILENCE_ONLY, TAINTED, Training
from loquela.problems import Problem
from loquela.report.audit import audit_section
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.intervals import forest, rows_plot
from loquela.report.plot import COLOURS, INK, Plot

_NAMES = {
    HEADLINE: "This model",
    TAINTED: "With the tainted measures",
    COVARIATES_ONLY: "Age, sex, site and the like alone",
    SILENCE_ONLY: "Pauses and file formats alone",
}
_SIDE: dict[str, Any] = {"width": 340, "height": 250}
_MOST_DOTS = 3000


def scores_plot(about: dict[str, Any]) -> Plot:
    """The model beside its baselines, from the content of `metrics.json`."""
    found = {HEADLINE: about, TAINTED: about["tainted"], **about["baselines"]}
    shown = {text: [own["score"], *own["score_interval"]] for name, text in _NAMES.items() if (own := found.get(name))}
    value, low, high = np.array(list(shown.values()), float).T
    label = about["measure"][0].upper() + about["measure"][1:]
    reach = [np.fmin.reduce(low, initial=0), 1]
    plot = forest(list(shown), value, low, high, label=label, title="The model and its baselines", reach=reach)
    plot.rule(x=about["chance"], label="Chance")
    if about["ceiling"]:
        plot.rule(x=about["ceiling"], colour=COLOURS[2], label="The listeners' own agreement")
    return plot


def training_page(training: Training, about: dict[str, Any], title: str, problems: Sequence[Problem]) -> Markup:
    outcome, predicted = training.task.outcome, training.scores[HEADLINE].predicted
    if outcome.classes:
        weights = balanced_weights(training.task.people, outcome.values.astype(np.intp))
        figures = {
            "Confusion: rows, and their share of each actual class": _confusion(
                outcome.classes, outcome.values, predicted
            ),
            "ROC curve of each class against the rest": _roc(outcome.classes, outcome.values, predicted),
            "Calibration, with the classes weighted equally": _calibration(outcome.values, predicted, weights),
        }
    else:
        figures = {
            "Each prediction, and the mean of each tenth of them": _scatter(
                outcome.name, outcome.values, predicted[:, 0]
            )
        }
    return render(
        "training.html",
        title=title,
        training=training,
        about=about,
        summary=summary(training, about),
        scores=scores_plot(about),
        figures=figures,
        leans_on=_leans_on(training),
        audit=audit_section(training.audit) if training.audit else "",
        problems=problems,
    )


def _confusion(classes: Sequence[str], truth: Floats, chances: Floats) -> Plot:
    plot = Plot(
        Axis.categories(classes, "Predicted"),
        Axis.categories(classes, "Actual").reversed(),
        "Confusion",
        grid="",
        **_SIDE,
    )
    for actual in range(len(classes)):
        counts = np.bincount(chances[truth == actual].argmax(axis=1), minlength=len(classes))
        for guess, count in enumerate(counts):
            share = count / counts.sum()
            plot.boxes(guess - 0.48, actual - 0.48, guess + 0.48, actual + 0.48, opacity=round(0.04 + 0.9 * share, 2))
            text = f"{count:,} ({share:.0%})" if len(classes) <= 3 else f"{count:,}"
            plot.text(guess, actual, text if len(classes) <= 12 else "", colour="#fff" if share > 0.55 else INK)
    return plot


def _square(x: str, y: str, title: str) -> Plot:
    return Plot(Axis.linear([0, 1], x), Axis.linear([0, 1], y), title, **_SIDE).line(
        [0, 1], [0, 1], colour="#9aa5b1", width=1, dashes="4 3"
    )


def _roc(classes: Sequence[str], truth: Floats, chances: Floats) -> Plot:
    plot = _square("Share of the others taken for it", "Share of the class found", "ROC curves")
    for label, colour in zip(range(len(classes)) if len(classes) > 2 else [int(truth.mean() <= 0.5)], cycle(COLOURS)):
        order = np.argsort(-chances[:, label], kind="stable")
        ends = np.flatnonzero(np.diff(chances[order, label], append=-1))
        found, mistaken = (
            np.r_[0, np.cumsum(own[order])[ends] / own.sum()] for own in (truth == label, truth != label)
        )
        plot.line(mistaken, found, colour=colour, label=classes[label])
    return plot


def _calibration(truth: Floats, chances: Floats, weights: Floats) -> Plot:
    right = truth[:, None] == np.arange(chances.shape[1])
    bins, each = np.minimum((chances * 5).astype(int), 4).ravel(), np.repeat(weights, chances.shape[1])
    sizes = np.bincount(bins, each, 5)
    said, seen = (
        np.bincount(bins, each * values.ravel(), 5)[sizes > 0] / sizes[sizes > 0] for values in (chances, right)
    )
    return (
        _square("Probability given", "Share that came true", "Calibration").line(said, seen).dots(said, seen, opacity=1)
    )


def _scatter(name: str, truth: Floats, predicted: Floats) -> Plot:
    both = np.r_[truth, predicted]
    plot = Plot(
        Axis.linear(both, "Predicted"),
        Axis.linear(both, f"Actual {name}"[:40]),
        "Predicted and actual",
        width=460,
        height=340,
    )
    plot.line([both.min(), both.max()], [both.min(), both.max()], colour="#9aa5b1", width=1, dashes="4 3")
    step = 1 + len(truth) // _MOST_DOTS
    plot.dots(
        predicted[::step], truth[::step], size=6 if len(truth) < 300 else 3.5, opacity=0.6 if len(truth) < 300 else 0.35
    )
    tenths = [part for part in np.array_split(np.argsort(predicted), 10) if len(part) > 2]
    return plot.line(
        [predicted[own].mean() for own in tenths], [truth[own].mean() for own in tenths], colour=COLOURS[1]
    )


def _leans_on(training: Training) -> Plot | None:
    if not training.leans_on:
        return None
    outcome, strengths = training.task.outcome, np.array([strength for _, strength in training.leans_on])
    ends = f"← {outcome.classes[0]}   ·   {{}}   ·   {outcome.classes[1]} →" if len(outcome.classes) == 2 else "{}"
    label = "correlation with the prediction".join(ends.rsplit("{}", 1)) if ends.count("{}") == 1 else ""
    plot = rows_plot(
        [feature.name for feature, _ in training.leans_on], [0, *strengths], label, "What the model leans on"
    )
    rows = np.arange(len(strengths))
    return plot.boxes(0, rows - 0.32, strengths, rows + 0.32)

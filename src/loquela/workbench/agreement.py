"""How far annotators agree on each label and scale."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from loquela.study.database import LabelType, Line, Saved, Scale
from loquela.study.study import Study
from loquela.transcript import Kind


class Agreement(Struct):
    title: str
    scope: str
    units: int
    """Utterances, words or recordings that two or more people judged."""
    given: int
    percent: float | None
    """The share of pairs of answers that are the same, as a mean over the units."""
    alpha: float | None


def _agreement(title: str, scope: str, units: Sequence[Sequence[int]], given: int, level: str) -> Agreement:
    from loquela.stats.ratings.reliability import krippendorff
    from loquela.stats.ratings.table import Table

    if not units:
        return Agreement(title, scope, 0, 0, None, None)
    same = sum(sum(n * (n - 1) for n in Counter(unit).values()) / (len(unit) * (len(unit) - 1)) for unit in units)
    answers = [(item, rater, value) for item, unit in enumerate(units) for rater, value in enumerate(unit)]
    items, raters, values = zip(*answers, strict=True)
    alpha = krippendorff(Table.of(items, raters, values))[level]
    return Agreement(title, scope, len(units), given, 100 * same / len(units), None if math.isnan(alpha) else alpha)


def _units(lines: Iterable[Line], label: LabelType) -> Iterator[list[int]]:
    """Each reader's yes or no: on each utterance or, for labels on words and spans, on each word."""
    for line in lines:
        tags = [[t for t in r.tags if t.label == label.name] for r in line.readings if r.offered >= label.number]
        if len(tags) > 1 and label.scope == "utterance":
            yield [int(bool(own)) for own in tags]
        elif len(tags) > 1:
            words = (i for i, token in enumerate(line.utterance.tokens) if token.vocal or token.kind is Kind.OMITTED)
            yield from ([int(any(tag.start <= index < tag.stop for tag in own)) for own in tags] for index in words)


def on_label(lines: Iterable[Line], label: LabelType) -> Agreement:
    units, scope = list(_units(lines, label)), "utterances" if label.scope == "utterance" else "words"
    return _agreement(label.title, scope, units, sum(map(any, units)), "nominal")


def on_scale(saved: Saved, scale: Scale) -> Agreement:
    scores = ([s for s in scales.get(scale.name, {}).values() if s is not None] for scales in saved.scores.values())
    units = [unit for unit in scores if len(unit) > 1]
    return _agreement(scale.title, "recordings", units, sum(map(len, units)), "ordinal")


def of_study(root: Path) -> dict[str, object]:
    study = Study.open(root, allow_empty=True)
    saved, works = study.saved, (study.saved.works.get(recording.id) for recording in study.recordings)
    lines = [line for work in works if work and work.edited for line in saved.document(work).lines if line.readings]
    read = Counter(reading.annotator for line in lines for reading in line.readings)
    scored = Counter(rater for scales in saved.scores.values() for scores in scales.values() for rater in scores)
    return {
        "annotators": [
            {"name": name, "utterances": read[name], "scores": scored[name]} for name in sorted(read | scored)
        ],
        "labels": [on_label(lines, label) for label in saved.scheme.labels],
        "scales": [on_scale(saved, scale) for scale in saved.scheme.scales],
    }

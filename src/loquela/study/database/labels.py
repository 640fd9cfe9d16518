"""Annotators' labels as measures. Only what someone has read counts, so unread speech is never "no errors"."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from loquela.measures.declaration import Measure, Missing, Value, ratio
from loquela.study.database.document import Line
from loquela.study.database.entries import LabelType

_UNREAD = Missing("No annotator has read this speaker's utterances for this label.", "Annotate in `loquela review`.")

Tally = dict[str, "Count"]


class Count(Struct):
    """Of one label: how often it was given, and among how many utterances or words."""

    given: float = 0.0
    among: int = 0


def measure_name(label: LabelType) -> str:
    return f"label_{label.name}_{'pct' if label.scope == 'utterance' else 'per_100_words'}"


def label_measures(labels: Iterable[LabelType]) -> tuple[Measure, ...]:
    return tuple(
        Measure(
            measure_name(label),
            label.title,
            "%" if label.scope == "utterance" else "per 100 words",
            f"How often annotators gave the label “{label.title}”, in the utterances that they read. Where several"
            " read an utterance, it counts with the mean of their answers. Words in mazes count as words.",
            needs="annotation in the workbench",
        )
        for label in labels
    )


def times_given(line: Line, label: LabelType) -> float | None:
    """The mean over those who read the utterance with this label on offer; `None` where nobody did."""
    readings = [reading for reading in line.readings if reading.offered >= label.number]
    return sum(tag.label == label.name for r in readings for tag in r.tags) / len(readings) if readings else None


def tally(lines: Iterable[Line], speaker: str, labels: Sequence[LabelType]) -> Tally:
    counts: Tally = defaultdict(Count)
    for line in lines:
        for label in labels if line.readings and line.utterance.speaker == speaker else ():
            if (given := times_given(line, label)) is not None:
                counts[label.name].given += given
                counts[label.name].among += 1 if label.scope == "utterance" else len(line.utterance.words)
    return dict(counts)


def label_values(tallies: Sequence[Tally], labels: Iterable[LabelType]) -> dict[str, Value]:
    """The measures of one or more samples, as if they were one."""
    values = {}
    for label in labels:
        counts = [one[label.name] for one in tallies if label.name in one]
        given, among = sum(count.given for count in counts), sum(count.among for count in counts)
        values[measure_name(label)] = ratio(given, among, _UNREAD, per=100)
    return values

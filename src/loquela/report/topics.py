"""A part of a participant's page that tells one thing in plain words, and quotes the utterances behind it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from string import Formatter
from typing import Any

from markupsafe import Markup

from loquela.report.html import environment, render
from loquela.study.results import Columns, Participant

SHOWN = 5


@dataclass(frozen=True, slots=True)
class Row:
    """One utterance. A column that its recording lacks reads as `None`."""

    table: Columns
    index: int
    own: bool

    def __getitem__(self, name: str) -> Any:
        return self.table[name][self.index] if name in self.table else None

    def back(self, distance: int) -> "Row":
        return Row(self.table, self.index - distance, False)

    def previous(self, wanted: Callable[["Row"], object]) -> "Row":
        """The nearest utterance before this one that is wanted, else this one."""
        return next((row for row in map(self.back, range(1, self.index + 1)) if wanted(row)), self)


@dataclass(frozen=True)
class Topic:
    title: str
    text: str
    header: Sequence[str] = ()
    quotes: Sequence[Sequence[object]] = ()
    folded: str = ""
    """Where a long table is folded away, the words on the fold."""


def rows_of(participant: Participant) -> list[Row]:
    """Every utterance of the participant's recordings in which something was said."""
    return [
        Row(table, index, speaker == sample.target.speaker.id)
        for sample in participant.samples
        if sample.target.speaker and (table := sample.result.utterances)
        for index, speaker in enumerate(table["speaker"])
        if table["text"][index]
    ]


def most(rows: Iterable[Row], key: Callable[[Row], Any], count: int = SHOWN) -> list[Row]:
    """Those that score highest, each text once."""
    distinct = {row["text"]: row for row in rows}
    return sorted(distinct.values(), key=key, reverse=True)[:count]


def say(participant: Participant, *sentences: str) -> str:
    """The sentences whose measures, named in braces, all have values."""
    values, number = participant.measured.values, environment().filters["number"]
    named = ((text, [name for _, name, _, _ in Formatter().parse(text) if name]) for text in sentences)
    return " ".join(
        text.format(
            **{name: f"{values[name]:.0f}" if name.endswith("_pct") else number(values[name]) for name in names}
        )
        for text, names in named
        if all(name in values for name in names)
    )


def section(title: str, topics: Iterable[Topic], note: str = "") -> Markup:
    told = [topic for topic in topics if topic.text]
    return render("topics.html", title=title, topics=told, note=note) if told else Markup()

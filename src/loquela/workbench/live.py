"""The headline measures of a transcript while it is being corrected, by the same code as `analyze`."""

from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loquela.formats.tidy import Cell
from loquela.measures.declaration import Measure
from loquela.measures.families import parts_of
from loquela.study.cache import Cache, pack, unpack
from loquela.study.database import Document, Line
from loquela.study.inputs import Inputs, Source
from loquela.study.measurement import Measurement
from loquela.study.recipe import Recipe
from loquela.study.results import Columns
from loquela.transcript import Kind
from loquela.workbench.editing.base import with_lines

T = TypeVar("T")

_NEEDS_WHOLE_SAMPLE = ("words_per_minute_elapsed",)
# For a measure with no column of its own: the column that says which utterances count, and the one to show.
_BEHIND = {
    "mlu_words": ("in_mlu", "words"),
    "mlu_morphemes": ("in_mlu", "morphemes"),
    "word_tokens": ("words", "words"),
    "word_types": ("words", "words"),
    "vocd_d": ("words", "words"),
    "maze_words_pct": ("mazes", "mazes"),
}


class Headline(Struct):
    name: str
    label: str
    unit: str
    headline: str
    definition: str
    value: float | None
    missing: str
    behind: list[tuple[int, Cell]]
    """The keys of the lines that it rests on, each with its own value."""


class Headlines(Struct):
    measures: list[Headline] = []
    withheld: str = ""
    speaker: str = ""
    convention: str = ""
    drafted: int = 0


class _Forgetful(Cache, frozen=True):
    """A revision is measured once, so keeping the steps would only fill the disk."""

    def get(self, name: str, type: type[T]) -> T | None:
        return None

    def put(self, name: str, value: object) -> None:
        pass


def headlines(packed: bytes, recipe: Recipe, speaker: str, language: str, checked_only: bool) -> bytes:
    """In the background."""
    document = unpack(packed, Document)
    if checked_only:
        document = with_lines(document, (line for line in document.lines if not line.utterance.drafted))
    return pack(_measure(document, recipe, speaker, language))


def _measure(document: Document, recipe: Recipe, speaker: str, language: str) -> Headlines:
    if not document.lines:
        return Headlines(withheld="There are no utterances to measure yet.")
    parts = [p for p in parts_of(["language"]) if not p.fitter and any(measure.headline for measure in p.measures)]
    recipe = replace(recipe, part_names=tuple(part.name for part in parts), by_activity=False, labels=())
    inputs = Inputs(None, Source("", Path(), "", 0), "", "", 0.0, (speaker,), language, {}, document=pack(document))
    result, _ = Measurement(inputs, recipe, _Forgetful(Path()), lambda _: None).finish()
    target = result.targets[0]
    if target.speaker is None:
        return Headlines(withheld="Choose whom to measure, above.")
    own = {place: n for place, n in enumerate(document.lines) if n.utterance.speaker == target.speaker.id}
    reasons = {name: gap.why.cause for gap in target.measured.gaps for name in gap.measures or [""]}
    shown = [m for part in parts for m in part.measures if m.headline and m.name not in _NEEDS_WHOLE_SAMPLE]
    shown = [measure for measure in shown if target.language in measure.languages or not measure.languages]
    measures = [
        Headline(
            measure.name,
            measure.label,
            measure.unit,
            measure.headline,
            measure.definition,
            target.measured.values.get(measure.name),
            reasons.get(measure.name, ""),
            _behind(measure, own, result.utterances),
        )
        for measure in shown
        if measure.name in target.measured.values or measure.name in reasons
    ]
    drafted = sum(line.utterance.drafted for line in own.values())
    return Headlines(measures, "" if measures else reasons.get("", ""), target.speaker.id, recipe.convention, drafted)


def _behind(measure: Measure, lines: dict[int, Line], columns: Columns) -> list[tuple[int, Cell]]:
    if measure.name == "intelligibility_pct":
        unclear = {n.key: n.utterance.has(Kind.UNINTELLIGIBLE) for n in lines.values() if n.utterance.vocal}
        return [(key, "unclear" if value else "") for key, value in unclear.items()]
    counting, shown = _BEHIND.get(measure.name, (measure.name, measure.name))
    if not {counting, shown} <= columns.keys() or all(columns[counting][place] is None for place in lines):
        return [(line.key, "") for line in lines.values() if line.utterance.words]
    return [(line.key, columns[shown][place]) for place, line in lines.items() if columns[counting][place]]

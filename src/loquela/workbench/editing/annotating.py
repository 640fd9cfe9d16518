"""An annotator's labels, and corrections of the parse and of the pitch track."""

import re
from typing import Annotated, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from loquela.language.parsing import correct
from loquela.problems import LoquelaError
from loquela.study.database import Document, Line, PitchEdit, Reading, Tag
from loquela.transcript import Morph
from loquela.workbench.editing.base import Context, Edit, Index, Name, OfLine, amended, changed, place_of, tidy_name

MAX_PITCH_EDIT_S = 60
PARTS_OF_SPEECH = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()


def _reading(line: Line, context: Context) -> Reading:
    own = (reading for reading in line.readings if reading.annotator == context.author)
    return replace(next(own, Reading(context.author, 0)), offered=context.scheme.newest)


def _with_reading(line: Line, author: str, reading: Reading | None) -> Line:
    readings = [other for other in line.readings if other.annotator != author] + ([reading] if reading else [])
    return replace(line, readings=tuple(sorted(readings, key=lambda reading: reading.annotator)))


class SetLabel(OfLine, frozen=True, tag="label"):
    summary: ClassVar[str] = "Labelled"
    tag: Tag
    given: bool = True

    def apply(self, document: Document, context: Context) -> Document:
        line, tag = document.lines[place_of(document, self.key)], self.tag
        scope = next((label.scope for label in context.scheme.labels if label.name == tag.label), None)
        if scope is None:
            raise LoquelaError("That label is no longer in the scheme.")
        if scope != "utterance" and not 0 <= tag.start < tag.stop <= len(line.utterance.tokens):
            raise LoquelaError("This label goes on words.", "Select them first.")
        each = {Tag(tag.label, index, index + 1) for index in range(tag.start, tag.stop)} if scope == "word" else {tag}
        tags, reading = {Tag(tag.label)} if scope == "utterance" else each, _reading(line, context)
        reading = replace(reading, tags=tuple(sorted({*reading.tags, *tags} if self.given else {*reading.tags} - tags)))
        return changed(document, [self.key], lambda line: _with_reading(line, context.author, reading))


class SetRead(OfLine, frozen=True, tag="read"):
    """The annotator has given every label that applies; or withdraws them all."""

    summary: ClassVar[str] = "Labelled"
    read: bool = True

    def apply(self, document: Document, context: Context) -> Document:
        return changed(
            document,
            [self.key],
            lambda n: _with_reading(n, context.author, _reading(n, context) if self.read else None),
        )


class CorrectParse(OfLine, frozen=True, tag="parse"):
    """`morphs` is the parse that was shown. A person vouches for all of it, so no parser changes it again."""

    summary: ClassVar[str] = "Corrected a parse"
    morphs: Annotated[list[Morph], Meta(max_length=6000)]
    index: Index
    lemma: Name
    pos: Name
    features: Annotated[str, Meta(max_length=400)]
    head: Index
    relation: Name

    def apply(self, document: Document, context: Context) -> Document:
        line, morphs = document.lines[place_of(document, self.key)], list(self.morphs)
        if self.index >= len(morphs) or any(m.token not in range(len(line.utterance.tokens)) for m in morphs):
            raise LoquelaError("Those words are no longer in the utterance.")
        features = sorted(filter(None, re.split(r"[|\s]+", self.features)), key=str.casefold)
        if not all(re.fullmatch(r"[\w\[\]]+=[\w,]+", feature) for feature in features):
            raise LoquelaError("The features cannot be read.", "Write them as Number=Plur|Tense=Past.")
        if self.pos not in PARTS_OF_SPEECH or not re.fullmatch(r"[a-z]+(:[a-z]+)?", self.relation):
            raise LoquelaError("That is no part of speech or relation of Universal Dependencies.")
        if self.head > len(morphs) or self.head == self.index + 1:
            raise LoquelaError("A word's head must be another word of its utterance.")
        old = morphs[self.index]
        # The tree stays a tree: a dependent that becomes the head takes the word's old place.
        if self.index + 1 in _above(morphs, self.head):
            morphs[self.head - 1] = replace(morphs[self.head - 1], head=old.head, relation=old.relation)
        elif not self.head:
            morphs = [replace(m, head=self.index + 1, relation="dep") if m.head == 0 else m for m in morphs]
        relation = "root" if not self.head else "dep" if self.relation == "root" else self.relation
        changes = {"lemma": tidy_name(self.lemma, "lemma"), "pos": self.pos, "features": "|".join(features)}
        morphs[self.index] = correct(old, context.language, **changes, head=self.head, relation=relation)
        return changed(document, [self.key], lambda line: amended(line, morphology=tuple(morphs)))


def _above(morphs: list[Morph], position: int | None) -> set[int]:
    """A position and those of its ancestors."""
    found: set[int] = set()
    while position and position not in found and 0 < position <= len(morphs):
        found.add(position)
        position = morphs[position - 1].head
    return found


class SetPitch(Edit, frozen=True, tag="pitch"):
    """Values for the frames from `frame` on, 0 for unvoiced; or, with `reset`, the tracker's again."""

    summary: ClassVar[str] = "Corrected the pitch track"
    frame: Index
    hz: Annotated[list[Annotated[float, Meta(ge=0, le=4000)]], Meta(min_length=1, max_length=100 * MAX_PITCH_EDIT_S)]
    reset: bool = False

    def apply(self, document: Document, context: Context) -> Document:
        start, stop = self.frame, self.frame + len(self.hz)
        parts = [] if self.reset else [PitchEdit(start, tuple(round(value, 2) for value in self.hz))]
        for edit in document.choices.pitch_edits:
            parts.append(PitchEdit(edit.frame, edit.hz[: max(0, start - edit.frame)]))
            parts.append(PitchEdit(max(stop, edit.frame), edit.hz[max(0, stop - edit.frame) :]))
        edits = tuple(sorted((part for part in parts if part.hz), key=lambda part: part.frame))
        return replace(document, choices=replace(document.choices, pitch_edits=edits))

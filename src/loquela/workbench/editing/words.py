"""Edits of the words in an utterance."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import ClassVar, Literal

from msgspec.structs import replace

from loquela.problems import LoquelaError
from loquela.study.database import Document, Line
from loquela.transcript import Kind, Label, Mark, Token, Utterance
from loquela.workbench.editing.base import Context, Edit, Index, Name, OfLine, Text, amended, changed, place_of, spliced
from loquela.workbench.editing.carrying import cut, joined, retyped, reworded, substituted, without_mazes
from loquela.workbench.editing.notation import named_maze, read_typed, style_for, write_typed


def typed_over(line: Line, text: str, document: Document, context: Context) -> list[Line]:
    """The line with this text: several lines, where it holds several sentences."""
    language, format = context.language, document.header.format
    reading = style_for(line.utterance, context.style, language, format), language, format
    typed = read_typed(text, *reading)
    if not typed:
        raise LoquelaError("The utterance is empty.", "Type its words, or delete it.")
    try:
        shown = read_typed(write_typed(line.utterance, *reading), *reading)
    except LoquelaError:
        shown = []
    whole = reduce(joined, (Line(0, utterance) for utterance in typed)).utterance
    line = retyped(line, whole, shown[0] if len(shown) == 1 else None)
    if len(typed) == 1:
        return [line]
    parts = cut(line, list(accumulate(len(utterance.tokens) for utterance in typed[:-1])), context.next_key)
    return [
        amended(part, ending=own.ending, terminator=own.terminator, marks=own.marks, morphology=own.morphology)
        for part, own in zip(parts, typed, strict=True)
    ]


class Retype(OfLine, frozen=True, tag="retype"):
    summary: ClassVar[str] = "Edited an utterance"
    text: Text
    check: bool = False

    def apply(self, document: Document, context: Context) -> Document:
        place = place_of(document, self.key)
        old = document.lines[place]
        lines = typed_over(amended(old, drafted=False) if self.check else old, self.text, document, context)
        return document if lines == [old] else spliced(document, place, place + 1, lines)


def _tokens(text: str, document: Document, context: Context) -> list[Token]:
    typed = read_typed(text, context.style, context.language, document.header.format)
    if any(utterance.marks for utterance in typed):
        raise LoquelaError("Only words can go here.", "To type codes, edit the whole utterance.")
    return [token for utterance in typed for token in utterance.tokens]


class MarkWords(OfLine, frozen=True, tag="words"):
    """Marking what is already marked takes the mark off."""

    summary: ClassVar[str] = "Marked or changed words"
    how: Literal["maze", "filler", "fragment", "unintelligible", "omitted", "target", "replace"]
    start: Index
    stop: Index
    text: Text = ""

    def apply(self, document: Document, context: Context) -> Document:
        line = document.lines[place_of(document, self.key)]
        if not self.start <= self.stop <= len(line.utterance.tokens):
            raise LoquelaError("Those words are no longer in the utterance.")
        new = self._marked(line, _tokens(self.text, document, context))
        return changed(document, [self.key], lambda _: _with_slashes(new, line))

    def _marked(self, line: Line, typed: list[Token]) -> Line:
        utterance, start, stop = line.utterance, self.start, self.stop
        chosen = utterance.tokens[start:stop]
        if self.how == "omitted":
            return substituted(line, start, start, [Token(token.text, Kind.OMITTED) for token in typed if token.vocal])
        if self.how == "replace":
            return substituted(line, start, stop, typed)
        if not any(token.vocal for token in chosen):
            raise LoquelaError("No spoken word is selected.")
        if self.how == "maze":
            return replace(line, utterance=_mazed(utterance, start, stop))
        if self.how == "target":
            return _with_target(line, start, stop, " ".join(token.text for token in typed if token.vocal))
        if self.how == "unintelligible":
            return substituted(line, start, stop, [Token("xxx", Kind.UNINTELLIGIBLE)])
        kind = Kind(self.how)
        spelt = (Kind.WORD, Kind.FILLER, Kind.FRAGMENT, Kind.NONWORD)
        kind = Kind.WORD if all(token.kind is kind for token in chosen if token.kind in spelt) else kind
        tokens = [replace(t, kind=kind, notation="", confidence=None) if t.kind in spelt else t for t in chosen]
        return substituted(line, start, stop, tokens)


def _mazed(utterance: Utterance, start: int, stop: int) -> Utterance:
    marks = without_mazes(utterance.marks, start, stop)
    if not utterance.mazed.issuperset(range(start, stop)):
        maze = Mark(Label.MAZE, start, stop)
        marks += (named_maze(utterance, maze) or maze,)
    return reworded(utterance, utterance.tokens, marks)


def _with_target(line: Line, start: int, stop: int, target: str) -> Line:
    if stop - start != 1:
        raise LoquelaError("A target form belongs to one word.", "Select one.")
    return substituted(line, start, stop, [replace(line.utterance.tokens[start], target=target, confidence=None)])


def _with_slashes(new: Line, old: Line) -> Line:
    """SALT's slashes were typed by a person, and stay with the words that are still there, outside mazes."""
    slashes = {
        id(old.utterance.tokens[m.token]): m for m in old.utterance.morphology if m.token is not None and not m.pos
    }
    counted = [
        (i, t) for i, t in enumerate(new.utterance.tokens) if t.kind is Kind.WORD and i not in new.utterance.set_apart
    ]
    if not slashes or any(id(token) not in slashes for _, token in counted):
        return new
    return amended(new, morphology=tuple(replace(slashes[id(token)], token=index) for index, token in counted))


class ReplaceAll(Edit, frozen=True, tag="replace"):
    """In any letter case."""

    summary: ClassVar[str] = "Replaced words"
    find: Name
    text: Name
    inside: bool = False
    """Parts of words rather than whole ones."""
    only: tuple[int, int] | None = None
    """The key of a line and the index of a token, for one place rather than all."""

    @property
    def named(self) -> Sequence[int]:
        return self.only[:1] if self.only else ()

    def apply(self, document: Document, context: Context) -> Document:
        wanted = self.find.casefold().split()
        part = re.compile(re.escape(self.find.strip()), re.IGNORECASE)

        def replaced(old: Line) -> Line:
            tokens, line = old.utterance.tokens, old
            said = [token.text.casefold() if token.vocal and not token.masked else "" for token in tokens]
            free = len(said)
            for start in self.only[1:] if self.only else reversed(range(len(said))):
                stop = start + len(wanted)
                if not 0 <= start < stop <= free:
                    continue
                if said[start:stop] == wanted or (self.inside and len(wanted) == 1 and wanted[0] in said[start]):
                    text = part.sub(lambda _: self.text, tokens[start].text) if self.inside else self.text
                    new = _tokens(text, document, context)
                    if len(new) == len(wanted) == 1 and not new[0].target:
                        new = [replace(new[0], target=tokens[start].target)]
                    line, free = substituted(line, start, stop, new), start
            return line

        return changed(document, self.named or None, replaced)

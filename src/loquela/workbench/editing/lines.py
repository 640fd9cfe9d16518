"""Edits of whole utterances."""

from collections.abc import Sequence
from dataclasses import replace as but
from functools import reduce
from typing import ClassVar

from msgspec.structs import replace

from loquela.problems import LoquelaError
from loquela.study.database import Document, Line
from loquela.transcript import Ending, Span, Speaker, Utterance
from loquela.workbench.editing.base import (
    Context,
    Edit,
    Index,
    Name,
    OfLine,
    OfLines,
    Seconds,
    Text,
    amended,
    changed,
    check_size,
    place_of,
    spliced,
    tidy_name,
    with_lines,
)
from loquela.workbench.editing.carrying import cut, joined
from loquela.workbench.editing.words import typed_over

_SHORTEST_S = 0.02


def span_of(start: float, end: float, offset_s: float = 0.0) -> Span:
    if end - start < _SHORTEST_S:
        raise LoquelaError("That stretch is too short.", "It must end after it starts.")
    return Span(round(start - offset_s, 3), round(end - offset_s, 3))


def with_speaker(document: Document, id: str) -> Document:
    header = document.header
    if any(speaker.id == id for speaker in header.speakers):
        return document
    return replace(document, header=replace(header, speakers=(*header.speakers, Speaker(tidy_name(id, "speaker")))))


class Insert(Edit, frozen=True, tag="insert"):
    summary: ClassVar[str] = "Inserted an utterance"
    after: int | None
    """The key of the line before; `None` at the top."""
    speaker: Name
    text: Text
    span: tuple[Seconds, Seconds] | None = None
    estimated: bool = False

    @property
    def named(self) -> Sequence[int]:
        return () if self.after is None else (self.after,)

    def apply(self, document: Document, context: Context) -> Document:
        place = 0 if self.after is None else place_of(document, self.after) + 1
        span = span_of(*self.span, context.offset_s) if self.span else None
        activity = document.lines[place - 1].utterance.activity if place else ""
        line = Line(
            context.next_key,
            Utterance(self.speaker, (), span=span, estimated=self.estimated and bool(span), activity=activity),
        )
        lines = typed_over(line, self.text, document, but(context, next_key=context.next_key + 1))
        if not document.header.format:
            document = replace(document, header=replace(document.header, format="txt"))
        return spliced(with_speaker(document, self.speaker), place, place, lines)


class Delete(OfLines, frozen=True, tag="delete"):
    summary: ClassVar[str] = "Deleted utterances"

    def apply(self, document: Document, context: Context) -> Document:
        gone = set(self.keys)
        return with_lines(document, (line for line in document.lines if line.key not in gone))


class Split(OfLine, frozen=True, tag="split"):
    summary: ClassVar[str] = "Split an utterance"
    before: Index

    def apply(self, document: Document, context: Context) -> Document:
        place = place_of(document, self.key)
        line, before = document.lines[place], self.before
        if not 0 < before < len(line.utterance.tokens):
            raise LoquelaError("There is nothing to split off.", "Select the word that begins the second part.")
        first, second = cut(line, [before], context.next_key)
        if first.utterance.tokens[-1].text == "," and not any(m.stop == before for m in first.utterance.marks):
            first = cut(first, [before - 1], 0)[0] if before > 1 else first
            first = amended(first, span=cut(line, [before], 0)[0].utterance.span, estimated=second.utterance.estimated)
        return spliced(document, place, place + 1, [amended(first, ending=Ending.STATEMENT, terminator=""), second])


class Merge(OfLines, frozen=True, tag="merge"):
    """The result is the first one's speaker's."""

    summary: ClassVar[str] = "Merged utterances"

    def apply(self, document: Document, context: Context) -> Document:
        start = place_of(document, self.keys[0]) if self.keys else 0
        lines = document.lines[start : start + len(self.keys)]
        if len(lines) < 2 or [line.key for line in lines] != self.keys:
            raise LoquelaError("Only utterances that follow one another can be merged.")
        check_size(line.utterance for line in lines)
        return spliced(document, start, start + len(lines), [reduce(joined, lines)])


class Check(OfLines, frozen=True, tag="check"):
    summary: ClassVar[str] = "Marked as checked or unchecked"
    checked: bool = True

    def apply(self, document: Document, context: Context) -> Document:
        return changed(document, self.keys, lambda line: amended(line, drafted=not self.checked))


class SetSpeaker(OfLines, frozen=True, tag="speaker"):
    summary: ClassVar[str] = "Changed who speaks"
    speaker: Name

    def apply(self, document: Document, context: Context) -> Document:
        def given(line: Line) -> Line:
            return replace(amended(line, speaker=self.speaker), assigned=True)

        return changed(with_speaker(document, self.speaker), self.keys, given)


class SetActivity(OfLines, frozen=True, tag="activity"):
    summary: ClassVar[str] = "Set the activity"
    activity: Name

    def apply(self, document: Document, context: Context) -> Document:
        return changed(document, self.keys, lambda line: amended(line, activity=" ".join(self.activity.split())))


class Retime(OfLine, frozen=True, tag="retime"):
    summary: ClassVar[str] = "Moved a boundary"
    span: tuple[Seconds, Seconds]

    def apply(self, document: Document, context: Context) -> Document:
        span = span_of(*self.span, context.offset_s)

        def retimed(line: Line) -> Line:
            tokens = tuple(
                token if not token.span or token.span & span == token.span else replace(token, span=None, phones=())
                for token in line.utterance.tokens
            )
            tiers = tuple(tier for tier in line.utterance.tiers if not tier[0].endswith("wor"))
            return amended(line, span=span, estimated=False, tokens=tokens, tiers=tiers, unaligned="")

        return changed(document, [self.key], retimed)

"""Masking names. Whatever is masked in the text is silenced in the sound, by the same revision."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Annotated, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from loquela.language.names import mask_header, mask_text, mask_utterance, naming_tokens
from loquela.problems import LoquelaError
from loquela.study.database import Document, Line
from loquela.transcript import MASK, Span, merge, subtract
from loquela.workbench.editing.base import Context, Edit, Index, Name, OfLine, Seconds, changed, place_of
from loquela.workbench.editing.lines import span_of
from loquela.workbench.editing.speakers import renamed

_ALIGNED_MARGIN_S = 0.08
_ROUGH_MARGIN_S = 0.3
"""Around a word that has a time but no phones, as a recogniser's has."""
_END_S = 10.0**6


def _words(names: Sequence[str]) -> list[str]:
    """A first name and a surname are masked apart as well as together."""
    words = (word.strip('.,;:!?"()') for name in names for word in name.split())
    return [word for word in words if word and word.casefold() != MASK.casefold()]


class MaskNames(Edit, frozen=True, tag="mask"):
    summary: ClassVar[str] = "Masked names"
    names: Annotated[list[Name], Meta(max_length=200)]
    capitalised: bool = False
    """Only where they begin with a capital: Will, but not will."""

    @property
    def words(self) -> list[str]:
        return [word.capitalize() if self.capitalised else word.lower() for word in _words(self.names)]

    def lines(self, document: Document) -> list[Line]:
        return [line for line in document.lines if naming_tokens(line.utterance, self.words)]

    def apply(self, document: Document, context: Context) -> Document:
        if not document.header.format:
            raise LoquelaError("There is no transcript yet in which to find the names.", "Mask them once there is.")
        names = tuple(dict.fromkeys([*document.choices.names, *self.words]))
        return replace(document, choices=replace(document.choices, names=names))


class MaskWords(OfLine, frozen=True, tag="mask_words"):
    """For a name that is also an ordinary word, or any other giveaway: here only."""

    summary: ClassVar[str] = "Masked words"
    start: Index
    stop: Index

    def lines(self, document: Document) -> list[Line]:
        return [document.lines[place_of(document, self.key)]]

    def apply(self, document: Document, context: Context) -> Document:
        utterance = self.lines(document)[0].utterance
        indices = [index for index, token in enumerate(utterance.tokens[: self.stop]) if token.vocal]
        indices = [index for index in indices if index >= self.start]
        if not indices:
            raise LoquelaError("No spoken word is selected.")
        masked = mask_utterance(
            utterance, _words([re.sub("'s$", "", utterance.tokens[index].text.lower()) for index in indices]), indices
        )
        return changed(document, [self.key], lambda line: replace(line, utterance=masked))


class Silence(Edit, frozen=True, tag="silence"):
    summary: ClassVar[str] = "Changed what is silenced"
    span: tuple[Seconds, Seconds]
    silent: bool = True

    def apply(self, document: Document, context: Context) -> Document:
        span, masks = span_of(*self.span), document.choices.masks
        new = merge([*masks, span]) if self.silent else [part for mask in masks for part in subtract(mask, [span])]
        return replace(document, choices=replace(document.choices, masks=tuple(new)))


def keep_masked(before: Document | None, document: Document, offset_s: float) -> Document:
    """After any edit: mask the masked names wherever they now stand, and silence each newly masked word."""
    names, old = document.choices.names, {line.key: line for line in before.lines} if before else {}
    fresh = [line.key for line in document.lines if old.get(line.key) is not line]
    if names:
        everywhere = not before or names != before.choices.names
        document = changed(
            document, None if everywhere else fresh, lambda n: replace(n, utterance=mask_utterance(n.utterance, names))
        )
        if (header := mask_header(document.header, names)) != document.header:
            document = replace(document, header=header)
        for speaker in document.header.speakers:
            if mask_text(speaker.id, names) != speaker.id:
                taken = {other.id for other in document.header.speakers}
                document = renamed(document, speaker.id, next(f"SP{n}" for n in count(1) if f"SP{n}" not in taken))
    touched = [(place, line) for place, line in enumerate(document.lines) if old.get(line.key) is not line]
    kept = {line.key for line in document.lines}
    lost = [line for line in old.values() if line.key not in kept] + [old[n.key] for _, n in touched if n.key in old]
    known = [token for line in lost for token in line.utterance.tokens if token.masked]
    now = [token for _, line in touched for token in line.utterance.tokens if token.masked]
    if len(now) <= len(known) and (not before or names == before.choices.names):
        return document
    spans = [span.shift(offset_s) for place, _ in touched for span in _silences(document, place)]
    masks = merge([*document.choices.masks, *(Span(max(0.0, s.start), max(0.0, s.end)) for s in spans)])
    return replace(document, choices=replace(document.choices, masks=tuple(masks)))


def _silences(document: Document, place: int) -> Iterator[Span]:
    """For each masked word, all the time in which it may have been said."""
    utterance = document.lines[place].utterance
    for index, token in enumerate(utterance.tokens):
        if not token.masked or not token.vocal:
            continue
        if token.span:
            aligned = any(other.phones for other in utterance.tokens)
            start, end, margin = token.span.start, token.span.end, _ALIGNED_MARGIN_S if aligned else _ROUGH_MARGIN_S
        else:
            own = [utterance.span] if utterance.span and not utterance.estimated else []
            earlier = [t.span.end for t in utterance.tokens[:index] if t.span][-1:] or [s.start for s in own]
            later = [t.span.start for t in utterance.tokens[index:] if t.span][:1] or [s.end for s in own]
            earlier = earlier or [s.start for n in document.lines[:place] if (s := n.utterance.span)][-1:]
            later = later or [s.end for n in document.lines[place + 1 :] if (s := n.utterance.span)][:1]
            start, end = sorted((earlier[0] if earlier else 0.0, later[0] if later else _END_S))
            margin = _ROUGH_MARGIN_S
        yield Span(math.floor((start - margin) * 100) / 100, math.ceil((end + margin) * 100) / 100)

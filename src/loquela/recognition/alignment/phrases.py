"""A transcript as the stretches that are aligned one at a time, and what it says about where they are."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from loquela.language import Language
from loquela.recognition.alignment.lexicon import Variants, pronounce
from loquela.transcript import Label, Span, Transcript, Utterance

LONGEST_S = 60.0
"""Words are placed at once in no more than this. In a longer time, they are first looked for."""
MARGIN_S = 0.3
"""How far words may lie outside the times that a transcript gives."""

_MOST_WORDS = 40
_WORD_TIERS = ("textgrid", "eaf")


@dataclass
class Phrase:
    """An utterance, or a part of a long one. Times are the media's."""

    utterance: int
    speaker: str
    tokens: list[int | None]
    """The index of each word's token. Repeats that are not written out have none."""
    words: list[Variants]
    pinned: list[Span | None]
    """The times of the words that a person has placed."""
    bounds: Span
    """Where it must lie."""
    expected: Span | None
    """Where loose clock readings put it."""
    given: bool
    """Its span is the transcript's own."""
    span: Span | None

    @property
    def spelt(self) -> bool:
        return any(self.words)


def phrases_of(transcript: Transcript, language: Language, offset_s: float, duration_s: float) -> list[Phrase]:
    spans = [u.span.shift(offset_s) if u.span else None for u in transcript.utterances]
    bounds = _bounds(transcript.utterances, spans)
    anchors = sorted((anchor.before, anchor.time + offset_s) for anchor in transcript.anchors)
    clock = [-math.inf, *(time for _, time in anchors), math.inf]
    phrases = []
    for index, utterance in enumerate(transcript.utterances):
        said = list(_spoken(utterance, language))
        parts = -(-len(said) // _MOST_WORDS)
        span, passed = spans[index], bisect_right(anchors, (index, math.inf))
        timed = not utterance.estimated and parts == 1
        pin = transcript.format in _WORD_TIERS
        for part in range(parts):
            chosen = said[part * len(said) // parts : (part + 1) * len(said) // parts]
            placed = [utterance.tokens[token].span if pin and token is not None else None for token, _ in chosen]
            pinned = [word.shift(offset_s) if word and word.duration else None for word in placed]
            own = Span.around(filter(None, pinned)) if all(pinned) else span if timed else None
            given = own is not None and 0 < own.duration <= LONGEST_S
            phrases.append(
                Phrase(
                    index,
                    utterance.speaker,
                    [token for token, _ in chosen],
                    [word for _, word in chosen],
                    pinned,
                    Span(*(min(max(0, time), duration_s) for time in bounds[index])),
                    Span(*sorted(clock[passed : passed + 2])) if anchors and not span else None,
                    given,
                    own if given else None,
                )
            )
    return phrases


def _spoken(utterance: Utterance, language: Language) -> Iterator[tuple[int | None, Variants]]:
    vocal = [index for index, token in enumerate(utterance.tokens) if token.vocal]
    repeated = {mark.stop - 1 for mark in utterance.marks if mark.label is Label.SAID_TIMES}
    for index, word in zip(vocal, pronounce([utterance.tokens[index] for index in vocal], language), strict=True):
        yield index, word
        if index in repeated:
            yield None, ()


def _bounds(utterances: Sequence[Utterance], spans: Sequence[Span | None]) -> list[tuple[float, float]]:
    """An untimed utterance lies between its timed neighbours. Sentences that share one time may be anywhere in it."""
    starts = accumulate(spans, lambda time, span: span.start if span else time, initial=-math.inf)
    ends = accumulate(reversed(spans), lambda time, span: span.end if span else time, initial=math.inf)
    limits = [sorted(pair) for pair in zip(list(starts)[1:], list(ends)[:0:-1], strict=True)]
    joined = [
        index > 0
        and utterances[index - 1].estimated
        and utterance.estimated
        and limits[index - 1][1] == limits[index][0]
        for index, utterance in enumerate(utterances)
    ]
    bounds = []
    for _, run in groupby(zip(accumulate(not join for join in joined), limits, strict=True), key=lambda pair: pair[0]):
        shared = [limit for _, limit in run]
        bounds += [(shared[0][0] - MARGIN_S, shared[-1][1] + MARGIN_S)] * len(shared)
    return bounds

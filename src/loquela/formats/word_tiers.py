"""The times of words and phones, between the tiers that hold them and the tokens that they belong to."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from loquela.transcript import Phone, Span, Token, Utterance

Interval = tuple[Span, str]

_STRAY_S = 0.5
"""An aligned word may lie a little outside the times that were typed for its utterance."""


def with_word_times(
    utterances: list[Utterance], span: Span, words: Sequence[Interval], phones: Sequence[Interval]
) -> list[Utterance]:
    """The utterances of one interval, timed by the words under it if there is one for each. Both tiers are sorted."""
    texts = [token.text for utterance in utterances for token in utterance.tokens if token.vocal]
    inside, near = _within(words, span), _within(words, Span(span.start - _STRAY_S, span.end + _STRAY_S))
    runs = (near[start : start + len(texts)] for start in range(len(near) - len(texts) + 1) if texts)
    same = [run for run in runs if run[0][1] == texts[0] and [text for _, text in run] == texts]
    found = min(
        same, key=lambda run: abs(run[0][0].start - span.start) + abs(run[-1][0].end - span.end), default=inside
    )
    if len(found) != len(texts):
        return utterances
    spans = (word for word, _ in found)

    def timed(token: Token) -> Token:
        word = next(spans)
        own = () if token.masked else _within(phones, word)
        return replace(token, span=word, phones=tuple(Phone(symbol, time) for time, symbol in own))

    return [replace(u, tokens=tuple([timed(t) if t.vocal else t for t in u.tokens])) for u in utterances]


def _within(intervals: Sequence[Interval], span: Span) -> Sequence[Interval]:
    first, last = (bisect_left(intervals, time, key=lambda one: one[0].middle) for time in (span.start, span.end))
    return intervals[first:last]


def words_and_phones(utterances: Iterable[Utterance]) -> tuple[list[Interval], list[Interval]]:
    tokens = [token for utterance in utterances if utterance.span for token in utterance.tokens if token.vocal]
    words = [(token.span, token.text) for token in tokens if token.span]
    phones = [(phone.span, phone.symbol) for token in tokens for phone in token.phones]
    return _from_zero(words), _from_zero(phones)


def _from_zero(intervals: list[Interval]) -> list[Interval]:
    return [(Span(max(0.0, span.start), span.end), text) for span, text in intervals if span.end > max(0, span.start)]

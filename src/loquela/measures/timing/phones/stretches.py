"""The durations in an aligned utterance, and which utterances are fit to be timed."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from loquela.measures.declaration import Sample
from loquela.measures.own_speech import FILTERS
from loquela.transcript import Kind, Label, Phone, Span, Token, Utterance, merge, subtract

SHORTEST_PAUSE_S = 0.1
_MOST_OVERLAP_S = 0.1


class Timed(Struct, array_like=True):
    """Of one utterance, in milliseconds. The nested lists hold one list for each stretch between pauses."""

    length: int
    words: int
    phones: list[int]
    vowels: list[int]
    pauses: list[int]
    syllables: list[list[int]]
    vocalic: list[list[int]]
    consonantal: list[list[int]]


def fit_to_time(sample: Sample) -> Iterator[tuple[int, Utterance]]:
    """As in Kiss 2017, those go in which the time of a sound may be given to the wrong one, or taken for a pause."""
    utterances = sample.transcript.utterances
    others = merge(span for u in utterances if u.speaker != sample.speaker for span in _voiced_spans(u))
    for index, utterance in enumerate(utterances):
        voiced = [place for place, token in enumerate(utterance.tokens) if token.vocal]
        if utterance.speaker != sample.speaker or not voiced or not all(utterance.tokens[i].phones for i in voiced):
            continue
        span = Span.around(_voiced_spans(utterance))
        overlap = span.duration - sum(part.duration for part in subtract(span, others))
        within = {token.kind for token in utterance.tokens[voiced[0] : voiced[-1]]}
        disturbed = overlap > _MOST_OVERLAP_S or within & {Kind.EVENT, Kind.INTERJECTED}
        marked = utterance.has(Label.OVERLAP) or utterance.has(Label.SAID_TIMES)
        if not (disturbed or marked or any(FILTERS[name](utterance) for name in sample.exclude)):
            yield index, utterance


def _voiced_spans(utterance: Utterance) -> list[Span]:
    words = [token.span for token in utterance.tokens if token.span and token.vocal]
    return words or ([utterance.span] if utterance.span and utterance.vocal else [])


def time_utterance(utterance: Utterance) -> Timed:
    words = [token for token in utterance.tokens if token.phones]
    runs, pauses = [[words[0]]], []
    for before, word in pairwise(words):
        if (gap := _milliseconds(before.phones[-1].span.end, word.phones[0].span.start)) >= 1000 * SHORTEST_PAUSE_S:
            pauses.append(gap)
            runs.append([])
        runs[-1].append(word)
    phones = [phone for word in words for phone in word.phones]
    return Timed(
        _length(phones),
        len(words),
        [_length([phone]) for phone in phones],
        [_length([phone]) for phone in phones if phone.vowel],
        pauses,
        [_syllables(run) for run in runs],
        [_stretches(run, vowels=True) for run in runs],
        [_stretches(run, vowels=False) for run in runs],
    )


def _syllables(words: Sequence[Token]) -> list[int]:
    """A word with no vowel, such as `l'` or `hm`, joins the next syllable, or else the last."""
    syllables: list[list[Phone]] = []
    waiting: list[Phone] = []
    for word in words:
        for _, phones in groupby(word.phones, key=lambda phone: phone.syllable):
            waiting += phones
            if any(phone.vowel for phone in waiting):
                syllables.append(waiting)
                waiting = []
    if syllables:
        syllables[-1] += waiting
    return [_length(phones) for phones in syllables]


def _stretches(words: Sequence[Token], *, vowels: bool) -> list[int]:
    phones = (phone for word in words for phone in word.phones)
    return [_length(list(run)) for vowel, run in groupby(phones, key=lambda phone: phone.vowel) if vowel == vowels]


def _length(phones: Sequence[Phone]) -> int:
    return _milliseconds(phones[0].span.start, phones[-1].span.end)


def _milliseconds(start: float, end: float) -> int:
    return round(1000 * (end - start))

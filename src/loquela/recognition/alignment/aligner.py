"""From a transcript and its recording to the same transcript with the times of words and phones."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from loquela.language import Language
from loquela.recognition.alignment.hearing import Hearing, model_key
from loquela.recognition.alignment.lexicon import english_or_refuse
from loquela.recognition.alignment.locate import locate
from loquela.recognition.alignment.phrases import LONGEST_S, MARGIN_S, Phrase, phrases_of
from loquela.recognition.alignment.place import Placement, Word, place
from loquela.recognition.alignment.verdict import verdicts
from loquela.transcript import Span, Token, Transcript, Utterance

_SHORT_CLIP_S = 30
_FOUND_MARGIN_S = 0.6
_BATCH = 100
_LISTENING_SHARE = 0.6

Outcome = list[Word] | str
"""A phrase's words, or why they have no place."""


def align_transcript(
    transcript: Transcript,
    hearing: Hearing,
    language: Language,
    offset_s: float = 0.0,
    advance: Callable[[float], None] = lambda _: None,
) -> Transcript:
    if not language.code:
        language = english_or_refuse([word for utterance in transcript.utterances for word in utterance.words])
    phrases = phrases_of(transcript, language, offset_s, hearing.sound.duration_s)
    done = 0.0
    if len(phrases) == 1 and not phrases[0].given and phrases[0].bounds.duration <= _SHORT_CLIP_S:
        phrases[0].span = phrases[0].bounds
    elif not all(phrase.given for phrase in phrases):
        done = _LISTENING_SHARE
        for phrase, span in zip(phrases, locate(phrases, hearing, lambda share: advance(done * share)), strict=True):
            phrase.span = phrase.span or span
    jobs = list(zip(phrases, _windows(phrases), strict=True))
    placements: list[Placement | None] = []
    for start in range(0, len(jobs), _BATCH):
        batch = jobs[start : start + _BATCH]
        key = (model_key(), [(p.words, p.pinned, p.span, window) for p, window in batch])
        placements += hearing.memory.recall(
            "phones placed", key, list[Placement | None], partial(_place_all, batch, hearing)
        )
        advance(done + (1 - done) * len(placements) / len(jobs))
    judged = zip(placements, verdicts(phrases, placements), strict=True)
    outcomes = [found.words if found and not reason else reason for found, reason in judged]
    utterances = list(transcript.utterances)
    for index, parts in groupby(zip(phrases, outcomes, strict=True), key=lambda pair: pair[0].utterance):
        utterances[index] = _with_times(utterances[index], list(parts), -offset_s)
    return replace(transcript, utterances=tuple(utterances))


def _windows(phrases: Sequence[Phrase]) -> Iterator[Span | None]:
    """Where each phrase's words may lie. Others may speak at the same time, but nobody overlaps themselves."""
    for index, phrase in enumerate(phrases):
        earlier, later = phrases[max(0, index - 8) : index][::-1], phrases[index + 1 : index + 9]
        if span := phrase.span:
            margin = MARGIN_S if phrase.given else _FOUND_MARGIN_S
            start, end = span.start - margin, span.end + margin
        else:  # It may have been said over a neighbour.
            start = next((other.span.start for other in earlier if other.span), phrase.bounds.start)
            end = next((other.span.end for other in later if other.span), phrase.bounds.end)
        before, after = (
            next((other.span for other in side if other.span and other.speaker == phrase.speaker), None)
            for side in (earlier, later)
        )
        if before:
            start = max(start, min(span.start, (before.end + span.start) / 2) if span else before.end)
        if after:
            end = min(end, max(span.end, (span.end + after.start) / 2) if span else after.start)
        fits = start < end and (span or (end - start <= LONGEST_S and phrase.spelt))
        yield Span(start, end) & phrase.bounds if fits else None


def _place_all(batch: Sequence[tuple[Phrase, Span | None]], hearing: Hearing) -> list[Placement | None]:
    return [place(one.words, one.pinned, window, one.span, hearing) if window else None for one, window in batch]


def _with_times(utterance: Utterance, parts: Sequence[tuple[Phrase, Outcome]], shift_s: float) -> Utterance:
    """Of a long utterance, the parts that were placed keep their times although another failed."""
    tokens = [replace(token, phones=()) if token.phones else token for token in utterance.tokens]
    spans = []
    for phrase, outcome in parts:
        words = () if isinstance(outcome, str) else outcome
        for index, word, pinned in zip(phrase.tokens, words, phrase.pinned, strict=False):
            if index is not None:
                token = utterance.tokens[index]
                tokens[index] = _as_placed_by_hand(token, word) if pinned else _timed(token, word, shift_s)
            spans.append((index is not None and tokens[index].span) or _shifted(word.span, shift_s))
    reason = next((outcome for _, outcome in parts if isinstance(outcome, str)), "")
    utterance = replace(utterance, tokens=tuple(tokens), unaligned=reason)
    if not reason and (utterance.estimated or not (utterance.span and utterance.span.duration)):
        return replace(utterance, span=Span.around(spans), estimated=True)
    return utterance


def _timed(token: Token, word: Word, shift_s: float) -> Token:
    phones = tuple(replace(phone, span=_shifted(phone.span, shift_s)) for phone in word.phones)
    return replace(token, span=_shifted(word.span, shift_s), phones=phones)


def _as_placed_by_hand(token: Token, word: Word) -> Token:
    """The word keeps its times. So do its phones, if it has as many as we found; else ours are fitted into it."""
    assert token.span
    start, stretch = token.span.start, token.span.duration / word.span.duration
    spans = [phone.span for phone in token.phones]
    if len(spans) != len(word.phones):
        edges = ((phone.span.start, phone.span.end) for phone in word.phones)
        spans = [Span(*(round(start + (time - word.span.start) * stretch, 4) for time in pair)) for pair in edges]
    return replace(token, phones=tuple(replace(p, span=span) for p, span in zip(word.phones, spans, strict=True)))


def _shifted(span: Span, seconds: float) -> Span:
    return Span(round(span.start + seconds, 3), round(span.end + seconds, 3)) if seconds else span

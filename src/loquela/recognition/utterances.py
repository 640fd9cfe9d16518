"""From a recogniser's words and the speakers' turns to utterances."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from msgspec.structs import replace

from loquela.formats.prose import read_prose
from loquela.recognition.speakers.blocks import best_path
from loquela.recognition.speakers.hearing import Heard, spans
from loquela.recognition.speakers.separation import Turns
from loquela.recognition.words.recogniser import Word
from loquela.transcript import Ending, Kind, Label, Mark, Span, Token, Utterance, merge, subtract

_ENDING_PAUSE_S = 2.0
_CHANGE_COST, _PAUSE_S = 0.25, 0.15
"""Within a running sentence, another speaker takes over only for more seconds than this."""
_GROWTH_S = 1.0
_LEAST_UNTRANSCRIBED_S = 0.3
_SIGNS = re.compile(r"(?P<before>\W*)(?P<word>.*?[\w%€$])(?P<after>\W*)", re.DOTALL)
_ENDINGS = {"?": Ending.QUESTION, "!": Ending.EXCLAMATION, "..": Ending.ABANDONED, "…": Ending.ABANDONED}


def make_utterances(words: Sequence[Word], unheard: Sequence[Span], heard: Heard, turns: Turns) -> list[Utterance]:
    """In order of their start. Speech without words, and talk under another's words, is `www`."""
    closing = [_closes(word, following) for word, following in pairwise(words)] + [True] * bool(words)
    speakers = _speakers(words, closing, heard, turns)
    words, utterances, start = _widened(words, speakers, turns), [], 0
    for place, word in enumerate(words):
        if (
            closing[place]
            or speakers[place + 1] != speakers[place]
            or words[place + 1].start - word.end > _ENDING_PAUSE_S
        ):
            utterances.append(_utterance(turns.speakers[speakers[place]].id, words[start : place + 1], heard, turns))
            start = place + 1
    utterances += _untranscribed(utterances, unheard, heard, turns)
    return sorted(utterances, key=lambda utterance: utterance.span or Span(0, 0))


def _closes(word: Word, following: Word) -> bool:
    """Whether the word ends a sentence. The stop after "Mr" does not, nor dots after which the sentence goes on."""
    if not re.search(r"[.?!…。？！]\W*$", word.text):
        return False
    if word.text.endswith(("..", "…")):
        return not following.text[0].islower() and following.start - word.end > _PAUSE_S
    return len(read_prose("", f"{word.text} A")) > 1


def _speakers(words: Sequence[Word], closing: Sequence[bool], heard: Heard, turns: Turns) -> list[int]:
    if not words:
        return []
    scores, costs = np.zeros((len(words), len(turns.speakers))), np.zeros(len(words))
    for place, word in enumerate(words):
        rows = turns.active[heard.steps(Span(word.start, word.end))]
        scores[place] = rows.sum(axis=0) / max(1, len(rows)) * max(0.1, word.end - word.start)
        if place and not closing[place - 1]:
            costs[place] = _CHANGE_COST / (4 if word.start - words[place - 1].end > _PAUSE_S else 1)
    return list(best_path(scores, costs + 1e-3).tolist())


def _widened(words: Sequence[Word], speakers: Sequence[int], turns: Turns) -> list[Word]:
    """Attention is late for a word's start and early for its end, so words grow into their speaker's speech nearby."""
    own, grown = [spans(column > 0) for column in turns.active.T], list[Word]()
    for place, (word, speaker) in enumerate(zip(words, speakers, strict=True)):
        earliest = max(word.start - _GROWTH_S, grown[-1].end if grown else 0)
        latest = min(word.end + _GROWTH_S, words[place + 1].start if place + 1 < len(words) else math.inf)
        if place + 1 < len(words) and speakers[place + 1] == speaker and latest == words[place + 1].start:
            latest = round((word.end + latest) / 2, 3)
        start, end = word.start, word.end
        first = bisect_right(own[speaker], start, key=lambda span: span.end)
        for turn in own[speaker][first : first + 3]:
            if turn.start < word.end:
                start, end = min(start, max(turn.start, earliest)), max(end, min(turn.end, latest))
        grown.append(replace(word, start=round(start, 3), end=round(end, 3)))
    return grown


def _utterance(speaker: str, words: Sequence[Word], heard: Heard, turns: Turns) -> Utterance:
    tokens, overlapped, after = [], [], ""
    for word in words:
        parts, span = _SIGNS.fullmatch(word.text), Span(word.start, word.end)
        assert parts is not None
        after = parts["after"]
        kind = Kind.FRAGMENT if after.startswith("-") and not after.startswith("--") else Kind.WORD
        tokens.append(Token(parts["word"], kind, span=span, confidence=round(word.confidence, 3)))
        rows = turns.active[heard.steps(span)]
        overlapped.append(2 * (rows == 0.5).sum() > len(rows))
        if "," in after and word is not words[-1]:
            tokens.append(Token(",", Kind.SYMBOL))
            overlapped.append(overlapped[-1])
    marks, place = [], 0
    for both, run in groupby(overlapped):
        size = len(list(run))
        marks += [Mark(Label.OVERLAP, place, place + size)] * bool(both)
        place += size
    ending = next((ending for sign, ending in _ENDINGS.items() if sign in after), None)
    ending = ending or (Ending.STATEMENT if "." in after or "。" in after else Ending.UNMARKED)
    span = Span(words[0].start, words[-1].end)
    return Utterance(speaker, tuple(tokens), ending, tuple(marks), span=span, estimated=True, drafted=True)


def _untranscribed(
    utterances: Sequence[Utterance], unheard: Sequence[Span], heard: Heard, turns: Turns
) -> Iterator[Utterance]:
    wordless = (turns.active > 0).sum(axis=1) > 1
    for span in unheard:
        wordless[heard.steps(span)] = True
    blank = Utterance("", (), Ending.UNMARKED, estimated=True, drafted=True)
    for speaker, active in zip(turns.speakers, turns.active.T, strict=True):
        said = merge(u.span for u in utterances if u.speaker == speaker.id and u.span)
        for span in (part for whole in spans(wordless & (active > 0)) for part in subtract(whole, said)):
            if span.duration >= _LEAST_UNTRANSCRIBED_S:
                yield replace(blank, speaker=speaker.id, tokens=(Token("www", Kind.UNTRANSCRIBED),), span=span)

"""Whisper's words, checked against the speech that was detected."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from loquela.recognition.words.recogniser import Reading, Word
from loquela.transcript import Span, merge, subtract

_LONGEST_LOOP = 25
_LONGEST_WORD = 45
_FASTEST_LETTER_S = 0.022
_ECHOED_WORDS = 5
_REACH_S = 0.25
_SHORTEST_WORD_S = 0.04
_GAP_S = 1.0
_LONE_GAP_S = 0.4


def _plain(text: str) -> str:
    """Letters and digits. A Korean syllable comes apart into its letters."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.casefold())))


def without_loops(reading: Reading) -> tuple[list[Word], bool]:
    """The words without the copies that a stuck decoder wrote, and whether it was stuck.

    Someone who says "no no no no" takes time over each. The copies of a loop have no time of their own, or they go on
    until the decoder is stopped.
    """
    words = [word for word in reading.words if len(word.text) <= _LONGEST_WORD or reading.finished]
    said, kept, place = [_plain(word.text) for word in words], [], 0
    while place < len(words):
        for size in range(1, min(_LONGEST_LOOP, place) + 1):
            copy = said[place : place + size]
            if copy != said[place - size : place - size + len(copy)] or (len(copy) < size and reading.finished):
                continue
            endless = not reading.finished and said[place:-1] == said[place - size : -1 - size]
            lasts = sum(word.end - word.start for word in words[place : place + size])
            if endless or lasts < _FASTEST_LETTER_S * len("".join(copy)):
                place = len(words) if endless else place + size
                break
        else:
            kept.append(words[place])
            place += 1
    return kept, not reading.finished or len(words) - len(kept) > 1


def echoes(words: Sequence[Word], prompt: str) -> bool:
    """Whether the recogniser wrote out its prompt."""
    said, given = " ".join(_plain(word.text) for word in words), [_plain(word) for word in prompt.split()]
    return any(" ".join(given[i : i + _ECHOED_WORDS]) in said for i in range(len(given) - _ECHOED_WORDS + 1))


def within_speech(word: Word, speech: Sequence[Span]) -> Word:
    """Attention gives a word the pause, and any skipped speech, before it. This takes them away again."""
    start = max(word.start, word.end - 0.7 - 0.13 * len(_plain(word.text)))
    place = bisect_right(speech, start, key=lambda span: span.end)
    near = speech[max(0, place - 1) : place + 4]

    def fit(span: Span) -> float:
        shared = min(span.end, word.end) - max(span.start, start)
        return min(shared, 0.2) + 1e-3 * (span.start - start) if shared > 0 else shared - 1

    home = max(near, key=fit)
    start = min(max(start, home.start), home.end - _SHORTEST_WORD_S)
    return replace(word, start=round(start, 3), end=round(min(max(word.end, start + _SHORTEST_WORD_S), home.end), 3))


def unheard(words: Sequence[Word], speech: Sequence[Span]) -> list[Span]:
    """Speech that has no words: a second of it, or a shorter stretch that stands alone."""
    covered = merge(Span(word.start - _REACH_S, word.end + _REACH_S) for word in words)
    return [
        gap
        for span in speech
        for gap in subtract(span, covered)
        if gap.duration >= (_LONE_GAP_S if gap == span else _GAP_S)
    ]

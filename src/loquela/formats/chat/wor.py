"""The `%wor` tier, which gives each word its time."""

import re
from functools import lru_cache

from msgspec.structs import replace

from loquela.formats.chat.words import read_word
from loquela.transcript import VOCAL, Span, Utterance

_TIMED_WORD = re.compile(r"([^\s\x15]++)(?:\s*+[\x15•]?(\d{1,12})_(\d{1,12})-?[\x15•]?)?")
_LOOK_AHEAD = 20


def with_word_times(utterance: Utterance, text: str) -> Utterance:
    """Each time in the line goes to the next token with the same text."""
    tokens, spans, position, count = list(utterance.tokens), [], 0, len(utterance.tokens)
    for word, first, last in _TIMED_WORD.findall(text):
        said, index = _said(word), position
        while index < count and index - position < _LOOK_AHEAD:
            token = tokens[index]
            index += 1
            if (token.text == said or token.target == said) and token.kind in VOCAL:
                if first and (start := float(first)) < (end := float(last)):
                    spans.append(span := Span(start / 1000, end / 1000))
                    tokens[index - 1] = replace(token, span=span)
                position = index
                break
    return replace(utterance, tokens=tuple(tokens), span=utterance.span or (Span.around(spans) if spans else None))


@lru_cache(maxsize=1 << 16)
def _said(word: str) -> str:
    return read_word(word.strip("<>") or word).text

"""A trigram model that is nothing but counts, so that one speaker can be taken out of it by subtraction."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

_PRIOR = 10.0
"""How many observations the next shorter context is worth (MacKay and Peto 1995)."""
_SYMBOLS = 200
_EDGE = "#"

Counts = Mapping[str, int]


def trigrams(utterances: Iterable[Sequence[str]]) -> dict[str, int]:
    """Symbols hold no blank. Each utterance's start and end count as symbols too."""
    counts = Counter[str]()
    for symbols in utterances:
        padded = [_EDGE, _EDGE, *symbols, _EDGE]
        counts.update(map(" ".join, zip(padded, padded[1:], padded[2:], strict=False)))
    return dict(counts)


@lru_cache(maxsize=1 << 16)
def _steps(trigram: str) -> tuple[tuple[str, str], ...]:
    """The keys of the unigram, the bigram and the trigram, each with that of its context."""
    first, second, third = trigram.split(" ")
    return (third, " "), (f"{second} {third}", f"{second} "), (trigram, f"{first} {second} ")


def with_contexts(counts: Counts) -> dict[str, int]:
    """Trigram counts, and all the shorter ones that follow from them."""
    full: dict[str, int] = {}
    for trigram, count in counts.items():
        for gram, context in _steps(trigram):
            full[gram] = full.get(gram, 0) + count
            full[context] = full.get(context, 0) + count
    return full


def surprisal(text: Counts, model: Counts, without: Counts) -> float:
    """Minus the log probability of a text's trigrams. `model` and `without` come from `with_contexts`."""
    total = 0.0
    for trigram, count in text.items():
        probability = 1 / _SYMBOLS
        for gram, context in _steps(trigram):
            seen, chances = model.get(gram, 0) - without.get(gram, 0), model.get(context, 0) - without.get(context, 0)
            probability = (seen + _PRIOR * probability) / (chances + _PRIOR)
        total -= count * math.log(probability)
    return total

"""One speech sound of a word, as the aligner placed it."""

import unicodedata
from functools import cache

from msgspec import Struct

from loquela.transcript.span import Span

_VOWELS = frozenset("iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻ")
_NON_SYLLABIC = "\N{COMBINING INVERTED BREVE BELOW}"


@cache
def is_vowel(symbol: str) -> bool:
    """Whether an IPA symbol is a vowel or diphthong that carries a syllable."""
    letters = unicodedata.normalize("NFD", symbol)
    return letters[:1] in _VOWELS and letters[1:2] != _NON_SYLLABIC


class Phone(Struct, frozen=True, gc=False):
    symbol: str
    """In IPA, without stress marks: the dictionary's sound, however it was said."""
    span: Span
    gop: float | None = None
    """Goodness of pronunciation: higher is better."""
    syllable: int = 0
    """Which of its word's syllables it belongs to, from 0."""
    stress: int = 0
    """Of a vowel: 1 for its word's main stress, 2 for a secondary one."""

    @property
    def vowel(self) -> bool:
        return is_vowel(self.symbol)

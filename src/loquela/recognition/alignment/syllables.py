"""Syllables by the maximal onset: a consonant goes with the next vowel if a word could begin that way."""

from collections.abc import Sequence
from itertools import pairwise

from loquela.transcript.phone import is_vowel

_NEVER_FIRST = frozenset({"ŋ", "ɐ̯"})
_GLIDES = frozenset("jwɥɰ")
_CLUSTERS = {
    "en": "pɹ bɹ tɹ dɹ kɹ ɡɹ fɹ θɹ ʃɹ pl bl kl ɡl fl sl tw dw kw ɡw sw θw pj bj kj ɡj fj vj mj hj sp st sk sm sn sf spɹ"
    " stɹ skɹ spl skw spj skj",
    "de": "pʁ bʁ tʁ dʁ kʁ ɡʁ fʁ ʃʁ pfʁ pl bl kl ɡl fl ʃl pfl kn ɡn ʃn ʃm kv ʃv tsv ʃp ʃt ʃpʁ ʃtʁ ʃpl tsj",
    "ko": "",
}
_OBSTRUENT_AND_LIQUID = " ".join(
    first + second for first in "pbtdkɡfv" for second in "ʁrɾl" if first + second not in ("tl", "dl")
)


def syllabify(symbols: Sequence[str], language: str) -> list[int]:
    """Which syllable each of a word's sounds is in, from 0."""
    clusters = _CLUSTERS.get(language, _OBSTRUENT_AND_LIQUID).split()

    def begins_words(onset: Sequence[str]) -> bool:
        if language not in ("en", "de") and len(onset) > 1 and onset[-1] in _GLIDES:
            onset = onset[:-1]
        return not onset or (onset[0] not in _NEVER_FIRST if len(onset) == 1 else "".join(onset) in clusters)

    vowels = [index for index, symbol in enumerate(symbols) if is_vowel(symbol)]
    starts = [
        next(start for start in range(before + 1, after + 1) if begins_words(symbols[start:after]))
        for before, after in pairwise(vowels)
    ]
    return [sum(start <= index for start in starts) for index in range(len(symbols))]

"""German lemmas and morphemes, from the Hanover Tagger (Wartena 2019)."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any


@cache
def tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    return HanoverTagger("morphmodel_ger.pgz")


_LONGEST = 60
"""Letters. The tagger's time grows with the square of a word's length."""


def tags(words: Sequence[str]) -> list[str]:
    """STTS tags, as `VVFIN`."""
    found = tagger().tag_sent([word[-_LONGEST:] for word in words], taglevel=0)
    return [tag.replace("(", "").replace(")", "") for tag in found]


@lru_cache(maxsize=1 << 16)
def analysis(word: str, tag: str) -> tuple[str, tuple[str, ...]]:
    """The lemma and the morphemes of a word with this tag. A linking element, as in "Arbeit-s-zeit", is none."""
    if len(word) > _LONGEST or not any(map(str.isalpha, word)) or tag.startswith("$"):
        return word, (word,)
    own = f"{tag[:2]}({tag[2:]})" if tag[0] == "V" else f"ADJ({tag[3]})" if tag.startswith("ADJ") else tag
    lemma = tagger().analyze(word, pos=own, taglevel=1)[0]
    parts = tagger().analyze(word, pos=own, taglevel=3)[1]
    morphemes: list[str] = []
    for text, kind in parts:
        if morphemes and kind in ("FUGE", "HYPHEN"):
            morphemes[-1] += text
        else:
            morphemes.append(text)
    return lemma, tuple(morphemes) or (word,)


def segment(words: Sequence[str]) -> list[tuple[str, ...]]:
    return [analysis(word, tag)[1] for word, tag in zip(words, tags(words), strict=True)]

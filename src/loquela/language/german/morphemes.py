"""German lemmas and morphemes, from the Hanover Tagger (Wartena 2019)."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

_LONGEST = 60
"""Letters. The tagger's time grows with the square of a word's length."""
_UNLIKELY = 5
"""How far a tag's log probability may lie below the best one's."""


@cache
def tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    return HanoverTagger("morphmodel_ger.pgz")


def tags(words: Sequence[str]) -> list[str]:
    """STTS tags, as `VVFIN`."""
    found = tagger().tag_sent([word[-_LONGEST:] for word in words], taglevel=0)
    return list(map(_plain, found))


@lru_cache(maxsize=1 << 16)
def likely_tags(word: str) -> tuple[str, ...]:
    """What a word can be whatever surrounds it, the likeliest first."""
    return tuple(_plain(tag) for tag, _ in tagger().tag_word(word[-_LONGEST:], cutoff=_UNLIKELY))


def is_plain_infinitive(word: str) -> bool:
    """Whether a verb is spelt like its infinitive: "spielen", and not "spielten" or "sind"."""
    return word.endswith("n") and analysis(word, "VVFIN")[0] == word.lower()


def _plain(tag: str) -> str:
    return tag.replace("(", "").replace(")", "")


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

"""CLAN's and SALT's ways of counting: two filters over the same tokens."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from loquela.language.base import Morphemes
from loquela.transcript import Ending, Kind, Morph, Token, Utterance

CONVENTIONS = ("clan", "salt")

_UNCLEAR = (Kind.UNINTELLIGIBLE, Kind.UNTRANSCRIBED)
_NOT_IN_CLAN_MLU = ("uh", "um")


class Count(NamedTuple):
    """What one utterance adds to a sample."""

    in_mlu: bool
    words: int
    morphemes: int | None
    types: list[str]
    """Its words as the convention tells them apart, for lexical diversity."""
    intelligible: bool


def count(utterance: Utterance, convention: str, rules: Morphemes | None) -> Count:
    skipped = utterance.set_apart
    body = [(index, token) for index, token in enumerate(utterance.tokens) if index not in skipped]
    intelligible = not any(token.kind in _UNCLEAR for _, token in body)
    words = [(index, token) for index, token in body if token.kind is Kind.WORD]
    return (_as_clan if convention == "clan" else _as_salt)(utterance, words, intelligible, rules)


def is_counted(utterance: Utterance, convention: str) -> bool:
    """Whether the utterance counts for length, and so for grammar."""
    skipped = utterance.set_apart
    worded = False
    for index, token in enumerate(utterance.tokens):
        if index not in skipped:
            if token.kind in _UNCLEAR:
                return False
            if not worded and token.kind is Kind.WORD:
                worded = convention != "clan" or any(word not in _NOT_IN_CLAN_MLU for word in _as_written(token))
    if convention == "clan":
        return worded and not any(mark.note == "mlue" for mark in utterance.marks)
    return worded and utterance.complete


def _as_written(token: Token) -> list[str]:
    return [f"{token.text}@{token.form}"] if token.form and not token.target else token.intended


def own_rule_morphemes(utterance: Utterance) -> int | None:
    """In a language for which the conventions have no rule: the parser's segments, or its words and their affixes."""
    morphs = [morph for morph in utterance.morphology if morph.spoken and not (morph.joined and morph.pos == "X")]
    return sum(len(morph.segments) or 1 + len(morph.affixes) for morph in morphs) if morphs else None


def _as_clan(
    utterance: Utterance, words: list[tuple[int, Token]], intelligible: bool, rules: Morphemes | None
) -> Count:
    """Targets stand for what was produced, and every utterance adds to the vocabulary."""
    types = [word for _, token in words for word in _as_written(token)]
    length = sum(word not in _NOT_IN_CLAN_MLU for word in types)
    morphemes = None
    if rules and utterance.morphology:
        morphemes = sum(1 + len(rules.clan(word, morphs)) for word, morphs in _written_words(utterance))
    return Count(is_counted(utterance, "clan"), length, morphemes, types, intelligible)


def _as_salt(
    utterance: Utterance, words: list[tuple[int, Token]], intelligible: bool, rules: Morphemes | None
) -> Count:
    """Words count as produced, and only in complete and intelligible utterances. Types are roots."""
    roots = {index: token.text for index, token in words}
    morphemes = None
    slashed = bool(utterance.morphology) and not utterance.morphology[0].pos
    if utterance.morphology and (rules or slashed):
        morphemes = len(words)
        for word, morphs in _written_words(utterance, produced=True):
            if morphs[0].token is None or morphs[0].token in roots:
                affixes = rules.salt(word, morphs) if rules else morphs[0].affixes
                morphemes += len(affixes)
                if morphs[0].token is not None and (affixes or slashed):
                    roots[morphs[0].token] = morphs[0].lemma
    analysed = is_counted(utterance, "salt")
    types = [root.casefold() for root in roots.values()] if analysed else []
    return Count(analysed, len(words), morphemes, types, intelligible)


def _written_words(utterance: Utterance, *, produced: bool = False) -> list[tuple[str, list[Morph]]]:
    """Each analysed word with its morphs. The word is empty where the analysis does not fit the tokens."""
    words: list[tuple[str, list[Morph]]] = []
    for morph in utterance.morphology:
        if not morph.spoken:
            continue
        if morph.joined and words:
            words[-1][1].append(morph)
        elif morph.token is None:
            words.append(("", [morph]))
        elif (token := utterance.tokens[morph.token]).kind is Kind.WORD:
            words.append((token.text if produced else token.target or token.text, [morph]))
    return words


def completions(said: Sequence[Utterance]) -> list[int]:
    """The indices of one speaker's utterances that finish (`+,`) the interrupted one before."""
    return [
        index
        for index, (before, utterance) in enumerate(pairwise(said), 1)
        if before.ending is Ending.INTERRUPTED and utterance.tokens and utterance.tokens[0].text == "+,"
    ]

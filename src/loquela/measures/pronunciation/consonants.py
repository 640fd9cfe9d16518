"""Percent consonants correct, in the revised form that counts distortions as right (Shriberg et al. 1997)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from msgspec import Struct

from loquela.language import Language
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value, ratio
from loquela.measures.pronunciation.phonetic import correspond, segments
from loquela.problems import LoquelaError
from loquela.transcript import Kind, Label, Token, Utterance

Pairs = list[tuple[str, str]]
"""Target consonants, each with what was said for it, if anything."""

_SHRIBERG = "Shriberg et al. 1997"
_NEEDS = "a CHAT transcript with %pho tiers in IPA"
_LONGEST = 60
# fmt: off
MEASURES = (
    Measure("pcc_pct", "Consonants correct", "%",
            "Of the target consonants of words with a phonetic transcription, the share that were neither left out nor"
            " replaced (PCC-R).", _SHRIBERG, _NEEDS, per_utterance=True,
            headline="How many of the consonants that the words call for were said as those consonants."),
    Measure("consonants_substituted_pct", "Consonants replaced", "%", "The share that were said as another consonant.",
            _SHRIBERG, _NEEDS),
    Measure("consonants_omitted_pct", "Consonants left out", "%", "The share that were not said.", _SHRIBERG, _NEEDS),
    Measure("pcc_consonants", "Target consonants", "count", "The consonants that pcc_pct is a share of.",
            needs=_NEEDS, about_recording=True),
    Measure("pcc_respelt_pct", "Consonants correct in respelt words", "%",
            "The same as pcc_pct, in only those words that are written as they were said and given a target, as in"
            " wabbit [: rabbit]. It is no measure of the whole sample.", _SHRIBERG, "words with a target"),
)
# fmt: on
_NO_FORMS = Missing(
    "The transcript does not give target and produced forms of the speaker's words.",
    "Add %pho tiers in IPA, with one item for each word, and %mod tiers for the targets.",
)
_NONE_RESPELT = Missing("No word is written as it was said, with its target.", "None is needed.")


class Consonants(Struct):
    transcribed: Pairs
    respelt: Pairs


def observe(sample: Sample) -> tuple[Consonants | Missing, dict[str, Column]]:
    language = sample.language
    each = [
        list(_transcribed(u, language)) if u.speaker == sample.speaker else [] for u in sample.transcript.utterances
    ]
    respelt = [pair for utterance in sample.utterances for pair in _respelt(utterance, language)]
    if not any(each) and not respelt:
        return _NO_FORMS, {}
    column: Column = [100 * _right(pairs) / len(pairs) if pairs else None for pairs in each]
    return Consonants([pair for pairs in each for pair in pairs], respelt), {"pcc_pct": column}


def _transcribed(utterance: Utterance, language: Language) -> Iterator[tuple[str, str]]:
    """Words are paired in order. Tiers whose words do not pair up are compared whole, unless some are not IPA."""
    tiers = {name.lower().lstrip("%").removeprefix("x"): text for name, text in utterance.tiers}
    if "pho" not in tiers:
        return
    produced, targets = (_words(tiers.get(name, ""), language) for name in ("pho", "mod"))
    spoken = [token for token in utterance.tokens if token.vocal]
    if targets:
        if len(targets) != len(produced):
            targets, produced = [_joined(targets)], [_joined(produced)]
        choices = [[target] if target else [] for target in targets]
    elif len(spoken) == len(produced) and any(name.lower().lstrip("%") == "pho" for name, _ in utterance.tiers):
        meant = [Token(token.target or token.text) if _has_target(token) else None for token in spoken]
        choices = _looked_up(meant, language)
    else:
        return
    for ways, said in zip(choices, produced, strict=True):
        if ways and said is not None:
            yield from _closest(ways, [said], language)


def _words(tier: str, language: Language) -> list[list[str] | None]:
    items = (item for item in tier.split() if item.strip("().,!?"))
    return [segments(item, language.code) for item in items]


def _joined(words: Sequence[list[str] | None]) -> list[str] | None:
    return None if None in words else [sound for word in words for sound in word or ()]


def _has_target(token: Token) -> bool:
    """Babbling, fillers, made-up words and masked names have no pronunciation to be measured against."""
    return token.kind is Kind.WORD and not token.masked and bool(token.target or not token.form)


def _respelt(utterance: Utterance, language: Language) -> Iterator[tuple[str, str]]:
    """A target may also mend grammar or word choice, so the two must sound alike, or be coded as phonological."""
    for index, token in enumerate(utterance.tokens):
        if not token.target or " " in token.target or not _has_target(token):
            continue
        codes = [mark.note for mark in utterance.marks if mark.label is Label.ERROR and index in mark.indices]
        phonological = token.form == "u" or any(code.lstrip("* ").startswith("p") for code in codes)
        if not phonological and (
            any(code.strip("* ") for code in codes) or token.text.casefold() == token.target.casefold()
        ):
            continue
        (targets,) = _looked_up([Token(token.target)], language)
        said = [segments(token.text, language.code) or []] if token.form == "u" else _looked_up([token], language)[0]
        pairs = _closest(targets, said, language) if targets and said else []
        if phonological or 2 * _right(pairs) >= len(pairs):
            yield from pairs


def _looked_up(tokens: Sequence[Token | None], language: Language) -> list[list[list[str]]]:
    """Each token's pronunciations in the dictionary."""
    from loquela.recognition.alignment.lexicon import pronounce

    try:
        found = pronounce([token or Token("xxx", Kind.UNINTELLIGIBLE) for token in tokens], language)
    except LoquelaError:  # The language has no dictionary, so only targets in %mod can be used.
        found = [()] * len(tokens)
    return [[segments("".join(s.symbol for s in way), language.code) or [] for way in ways] for ways in found]


def _closest(targets: Sequence[list[str]], produced: Sequence[list[str]], language: Language) -> Pairs:
    """Of the ways in which a word may be said, the one with the fewest errors."""
    tried = [correspond(a, b, language.code) for a, b in product(targets, produced) if max(len(a), len(b)) <= _LONGEST]
    return min(tried, key=lambda pairs: (len(pairs) - _right(pairs), -len(pairs)), default=[])


def _right(pairs: Pairs) -> int:
    return sum(meant == said for meant, said in pairs)


def pool(samples: Sequence[Consonants]) -> dict[str, Value]:
    pairs, respelt = [p for s in samples for p in s.transcribed], [p for s in samples for p in s.respelt]
    omitted = sum(not said for _, said in pairs)
    return {
        "pcc_pct": ratio(_right(pairs), len(pairs), _NO_FORMS, per=100),
        "consonants_substituted_pct": ratio(len(pairs) - _right(pairs) - omitted, len(pairs), _NO_FORMS, per=100),
        "consonants_omitted_pct": ratio(omitted, len(pairs), _NO_FORMS, per=100),
        "pcc_consonants": len(pairs) or _NO_FORMS,
        "pcc_respelt_pct": ratio(_right(respelt), len(respelt), _NONE_RESPELT, per=100),
    }


def illustrate(samples: Sequence[Consonants]) -> dict[str, Any]:
    """For each target consonant, how often each sound was said for it."""
    table: dict[str, dict[str, int]] = {}
    for (meant, said), count in Counter(pair for sample in samples for pair in sample.transcribed).most_common():
        table.setdefault(meant, {})[said] = count
    return {"consonants": table}


CONSONANTS = Part(
    "pronunciation", "consonants", MEASURES, Consonants, observe, pool, illustrate, word_based=True, optional=True
)

"""Syllables, stop words and word frequency, which need no parser."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module

from loquela.language import Language
from loquela.measures.conventions import is_counted
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value, ratio
from loquela.measures.wording import NO_WORDS, added, body, too_few
from loquela.transcript import MASK

_RARE_BELOW = 4.0
_UNLISTED = 2.0
"""The Zipf value of a word that is not in the list, which ends at 3."""
_FEWEST = 20
_LEE, _ZIPF, _TWENTY = "Lee et al., table 4", "van Heuven et al. 2014", f"{_FEWEST} words"
_NO_LIST = Missing("There is no such word list for this language.", "Check the language, or pass --language.")
_NO_VOWELS = Missing("This script does not show syllables.", "Use length in words.")

# fmt: off
MEASURES = (
    Measure("word_syllables", "Syllables in words", "count",
            "Syllables of the words outside mazes, from their spelling.", _LEE, grows=True),
    Measure("mlu_syllables", "Utterance length in syllables", "syllables",
            "The mean of those syllables over the utterances counted for length.", _LEE),
    Measure("stop_words", "Stop words", "count", "Words outside mazes that are in spaCy's stop list for the language.",
            _LEE, grows=True),
    Measure("word_frequency_zipf", "Word frequency", "Zipf",
            "The mean of log10 occurrences in a billion words of general text, over the words outside mazes; higher is "
            "more common. For Korean, of each word's longest listed beginning.", _ZIPF, minimum=_TWENTY),
    Measure("rare_words_pct", "Rare words", "%",
            "Words that general text has less than ten times in a million (Zipf below 4).", _ZIPF, minimum=_TWENTY),
)
# fmt: on


@cache
def _code(language: str) -> str:
    """The two-letter code, by which the word lists go."""
    import langcodes

    with suppress(ValueError):
        return langcodes.Language.get(language).language or ""
    return ""


@cache
def stop_words(language: str) -> frozenset[str]:
    with suppress(ImportError):
        return frozenset(import_module(f"spacy.lang.{_code(language)}.stop_words").STOP_WORDS)
    return frozenset()


@cache
def frequencies(language: str) -> Mapping[str, float]:
    """wordfreq's list of the words that occur at least once in a million."""
    import wordfreq

    code = _code(language)
    return wordfreq.get_frequency_dict(code, "small") if code in wordfreq.available_languages("small") else {}


@lru_cache(maxsize=1 << 16)
def zipf(word: str, language: str) -> float:
    """Of a word that is not listed whole, its rarest part. Korean's list holds stems."""
    listed, word = frequencies(language), word.casefold()
    if language == "ko":
        word = next((word[:end] for end in range(min(len(word), 20), 0, -1) if word[:end] in listed), word)
    parts = [word] if word in listed else [part for part in re.split(r"[-+_']", word) if part] or [word]
    return min(math.log10(listed[part]) + 9 if part in listed else _UNLISTED for part in parts)


def observe(sample: Sample) -> tuple[dict[str, float] | Missing, dict[str, Column]]:
    language = sample.language
    said = [(utterance, words) for utterance in sample.utterances if (words := body(utterance))]
    if not said:
        return NO_WORDS, {}
    words = [word for _, found in said for word in found]
    tally: dict[str, float] = {}
    syllables = {word: language.syllables(word) for word in set(words)}
    if 2 * sum(syllables[word] > 0 for word in words) > len(words):
        counted = [found for utterance, found in said if is_counted(utterance, sample.convention)]
        tally["syllables"] = sum(max(1, syllables[word]) for word in words)
        tally["in_counted"] = sum(max(1, syllables[word]) for found in counted for word in found)
        tally["counted"] = len(counted)
    if stop_words(language.code):
        stops = {word: _is_stop_word(word, language) for word in syllables}
        tally["stop_words"] = sum(stops[word] for word in words)
    if frequencies(language.code):
        masked = any(token.masked for utterance, _ in said for token in utterance.tokens)
        real = (word for utterance, _ in said for word in body(utterance, babble=False))
        values = [zipf(word, language.code) for word in real if not (masked and word == MASK.lower())]
        tally |= {"listed": len(values), "zipf": sum(values), "rare": sum(value < _RARE_BELOW for value in values)}
    return tally, {}


def _is_stop_word(word: str, language: Language) -> bool:
    return all(
        part in stop_words(language.code) for part in (language.grammar.split(word) if language.grammar else [word])
    )


def pool(samples: Sequence[dict[str, float]]) -> dict[str, Value]:
    total = added(samples)
    unlisted = _NO_LIST if "listed" not in total else too_few(_FEWEST, "words") if total["listed"] < _FEWEST else None
    uncounted = too_few(1, "utterance counted for length") if "syllables" in total else _NO_VOWELS
    return {
        "word_syllables": int(total["syllables"]) if "syllables" in total else _NO_VOWELS,
        "mlu_syllables": ratio(total["in_counted"], total["counted"], uncounted),
        "stop_words": int(total["stop_words"]) if "stop_words" in total else _NO_LIST,
        "word_frequency_zipf": unlisted or total["zipf"] / total["listed"],
        "rare_words_pct": unlisted or 100 * total["rare"] / total["listed"],
    }


PART = Part("language", "vocabulary", MEASURES, dict[str, float], observe, pool, word_based=True)

"""Goodness of pronunciation over words, utterances and speakers (Witt and Young 2000; Bone et al. 2013)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

from msgspec import Struct

from loquela.measures.declaration import Caution, Column, Measure, Missing, Part, Sample, Value
from loquela.measures.pronunciation.prompted import prompted
from loquela.measures.wording import LONGER
from loquela.transcript import Token
from loquela.transcript.phone import is_vowel

VALIDATED = ("en", "")
"""A prompt of no known language is aligned only if its words are English."""
DOUBTFUL_BELOW = -4

_BONE = "Bone et al. 2013"
# fmt: off
_SCORES = (
    Measure("gop_mean", "Goodness of pronunciation", "log probability",
            "The mean, over the prompt's phones, of each one's mean log posterior. 0 is the best.", _BONE,
            headline="How closely the sounds match those of the prompt: 0 is perfect, and lower is further off."),
    Measure("gop_vowels", "Goodness of vowels", "log probability", "The mean over vowels.", _BONE),
    Measure("gop_consonants", "Goodness of consonants", "log probability", "The mean over consonants.", _BONE),
    Measure("gop_sd", "Unevenness of pronunciation", "log probability", "The standard deviation over phones."),
    Measure("gop_word_mean", "Goodness of words", "log probability", "The mean, over words, of their phones' mean."),
    Measure("gop_worst_word", "Goodness of the worst word", "log probability",
            "The lowest mean of a word in each utterance, averaged over utterances."),
    Measure("gop_worst_phone", "Goodness of the worst phone", "log probability",
            "The lowest phone of each word, averaged over words."),
    Measure("gop_doubtful_pct", "Doubtful phones", "%", f"The share of phones that score below {DOUBTFUL_BELOW}."),
)
_ABOUT = (
    Measure("gop_phones", "Phones scored", "count", "The phones of the prompts that were aligned.",
            about_recording=True),
    Measure("gop_words_pct", "Words of the prompts scored", "%",
            "The share of the prompts' words that were said as written and aligned.", about_recording=True),
    Measure("gop_caution", "Caution on goodness of pronunciation", "text",
            "Says so where the scores were not checked against listeners in this language, or few words were scored.",
            about_recording=True),
)
# fmt: on
NEEDS = "audio and a prompt"
MEASURES = tuple(replace(m, needs=NEEDS, per_utterance=m in _SCORES) for m in (*_SCORES, *_ABOUT))

UNALIGNED = Missing(
    "The prompt could not be aligned with the recording.",
    "Listen to it: it may hold other words, or be cut off. `loquela prompts` finds which prompt a clip holds.",
)
_NONE_SUCH = Missing("The prompt has too few such sounds.", LONGER)
_NOT_VALIDATED = Caution(
    "not validated",
    "Goodness of pronunciation comes from a model of English, and was checked against listeners in English only.",
    "Compare speakers on the same prompts, and do not read a low score as an error.",
)
_LOW_SHARE_PCT = 80
_FEW_SCORED = Caution(
    "few words",
    f"Under {_LOW_SHARE_PCT}% of the prompts' words were scored. The worst are lost first, so the scores flatter.",
    "Listen to the clips that could not be aligned.",
)

Word = list[tuple[str, float]]


class Scores(Struct):
    utterances: list[list[Word]]
    language: str
    prompt_words: int


def observe(sample: Sample) -> tuple[Scores | Missing, dict[str, Column]]:
    prompt = prompted(sample)
    scored: list[list[Word]] = [[] for _ in sample.transcript.utterances]
    for index, _, token in prompt.said:
        if not token.target and (word := _scored(token)):  # A respelt word was scored against its error.
            scored[index].append(word)
    rows = [_summarise([words]) if words else {} for words in scored]
    columns: dict[str, Column] = {measure.name: [row.get(measure.name) for row in rows] for measure in _SCORES}
    return Scores([words for words in scored if words], sample.language.code, prompt.length), columns


def _scored(token: Token) -> Word:
    return [(phone.symbol, phone.gop) for phone in token.phones if phone.gop is not None]


def _summarise(utterances: Sequence[Sequence[Word]]) -> dict[str, float]:
    words = [[[score for _, score in word] for word in utterance] for utterance in utterances]
    phones = [phone for utterance in utterances for word in utterance for phone in word]
    scores = [score for _, score in phones]
    means: dict[str, Sequence[float]] = {
        "gop_mean": scores,
        "gop_vowels": [score for symbol, score in phones if is_vowel(symbol)],
        "gop_consonants": [score for symbol, score in phones if not is_vowel(symbol)],
        "gop_sd": [stdev(scores)] if len(scores) > 1 else [],
        "gop_word_mean": [fmean(word) for utterance in words for word in utterance],
        "gop_worst_word": [min(map(fmean, utterance)) for utterance in words],
        "gop_worst_phone": [min(word) for utterance in words for word in utterance],
        "gop_doubtful_pct": [100 * (score < DOUBTFUL_BELOW) for score in scores],
    }
    return {name: fmean(values) for name, values in means.items() if values} | {"gop_phones": len(scores)}


def pool(samples: Sequence[Scores]) -> dict[str, Value]:
    utterances = [utterance for sample in samples for utterance in sample.utterances]
    share = 100 * sum(map(len, utterances)) / max(1, sum(sample.prompt_words for sample in samples))
    values: dict[str, Value] = {measure.name: _NONE_SUCH if utterances else UNALIGNED for measure in _SCORES}
    values |= _summarise(utterances) | {"gop_words_pct": share}
    if any(sample.language not in VALIDATED for sample in samples):
        values["gop_caution"] = _NOT_VALIDATED
    elif 0 < share < _LOW_SHARE_PCT:
        values["gop_caution"] = _FEW_SCORED
    return values


def illustrate(samples: Sequence[Scores]) -> dict[str, Any]:
    """For each sound, how often it was scored and its mean."""
    scores = defaultdict(list)
    for symbol, score in (phone for s in samples for utterance in s.utterances for word in utterance for phone in word):
        scores[symbol].append(score)
    return {"gop_by_phone": {symbol: [len(own), round(fmean(own), 3)] for symbol, own in sorted(scores.items())}}


GOODNESS = Part(
    "pronunciation",
    "goodness",
    MEASURES,
    Scores,
    observe,
    pool,
    illustrate,
    needs_audio=True,
    needs_alignment=True,
    needs_prompt=True,
)

"""The measures of the `timing` family that come from aligned phones, and their formulas."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from loquela.measures.declaration import Measure
from loquela.measures.timing.phones.stretches import SHORTEST_PAUSE_S, Timed
from loquela.stats.describe import describe

FEWEST_DURATIONS = 5
FEWEST_UTTERANCES = 3

_KISS, _RAMUS, _GRABE = "Kiss 2017 §6.2.1", "Ramus et al. 1999", "Grabe and Low 2002"
_NEEDS = "audio and a transcript"
UNITS = {
    "phone": "phones",
    "vowel": "vowels",
    "syllable": "syllables",
    "internal_pause": f"silences of {SHORTEST_PAUSE_S} s or more between the words of an utterance",
}
_STATISTICS = {
    "mean_ms": "mean",
    "median_ms": "median",
    "min_ms": "minimum",
    "max_ms": "maximum",
    "p10_ms": "10th percentile",
    "p90_ms": "90th percentile",
    "sd_ms": "standard deviation",
    "iqr_ms": "interquartile range",
    "mad_ms": "median absolute deviation",
    "cov": "SD over mean",
    "cov_iqr": "IQR over median",
    "cov_mad": "MAD over median",
    "skew": "skewness",
    "robust_skew": "quartile skewness",
    "log_kurtosis": "signed log of excess kurtosis",
    "log_robust_kurtosis": "signed log of octile excess kurtosis",
}
OF_FEW = ("mean_ms", "median_ms", "min_ms", "max_ms")
"""The statistics that one duration is enough for."""
DURATIONS = {f"{unit}_duration_{key}": (unit, key) for unit in UNITS for key in _STATISTICS}
"""For each measure, what is timed and which statistic is taken."""


def _label(unit: str) -> str:
    return unit.replace("_", " ").capitalize()


_OF_DURATIONS = tuple(
    Measure(
        name,
        f"{_label(unit)} duration, {_STATISTICS[key]}",
        "ms" if key.endswith("_ms") else "ratio",
        f"The {_STATISTICS[key]} of the durations of {UNITS[unit]}.",
        _KISS,
        per_utterance=key in ("mean_ms", "max_ms", "sd_ms"),
        minimum="" if key in OF_FEW else f"{FEWEST_DURATIONS} of them",
        grows=key in ("min_ms", "max_ms"),
    )
    for name, (unit, key) in DURATIONS.items()
)

# fmt: off
_RATES = (
    Measure("speaking_rate_syll_per_s", "Speaking rate", "syllables/s",
            "Syllables over the time from each utterance's first phone to its last, pauses included.", _KISS,
            headline="How fast the utterances go by, with the pauses inside them."),
    Measure("articulation_rate_syll_per_s", "Articulation rate", "syllables/s",
            "Syllables over the same time less its pauses.", _KISS,
            headline="How fast the syllables follow each other, with the pauses taken out."),
    Measure("articulation_rate_phones_per_s", "Articulation rate in phones", "phones/s",
            "Phones over the time of speech less its pauses.", _KISS),
    Measure("internal_pause_pct", "Time in pauses within utterances", "%",
            "The share of the utterances' time that is pauses between their words.", _KISS),
    Measure("internal_pauses_per_100_words", "Pauses within utterances", "per 100 words",
            "Pauses for every 100 places between two words of an utterance."),
    Measure("vocalic_pct", "Vowel time (%V)", "%", "The vowels' share of the time of all phones.", _RAMUS),
    Measure("npvi_vowels", "Rhythm of vowels (nPVI)", "index",
            "100 times the mean, over successive stretches of vowels with no pause between them, of the difference"
            " of their durations over their mean. Low is even.", _GRABE),
    Measure("npvi_syllables", "Rhythm of syllables (nPVI)", "index", "The same of successive syllables.", _GRABE),
    Measure("rpvi_consonants_ms", "Rhythm of consonants (rPVI)", "ms",
            "The mean difference in duration of successive stretches of consonants.", _GRABE),
    Measure("delta_c_ms", "Variation of consonant stretches (ΔC)", "ms",
            "The standard deviation of the durations of stretches of consonants.", _RAMUS),
    Measure("varco_v", "Variation of vowel stretches (VarcoV)", "index",
            "100 times the standard deviation over the mean of the durations of stretches of vowels.",
            "White and Mattys 2007"),
)
_AMOUNTS = (
    Measure("aligned_speech_s", "Aligned speech measured", "s",
            "The time from each measured utterance's first phone to its last.", _KISS),
    *(Measure(f"{unit}_count", f"{_label(unit)}s measured", "count", f"The number of {what} that were measured.", _KISS)
      for unit, what in UNITS.items() if unit != "vowel"),
)
_COVERAGE = (
    Measure("aligned_pct", "Utterances aligned", "%",
            "Of the speaker's utterances that have words, the share that the aligner could place.",
            about_recording=True),
    Measure("timing_utterances", "Utterances measured for timing", "count",
            "Aligned utterances that are free of overlap, noises, masked names and unintelligible words.", _KISS,
            about_recording=True),
)
# fmt: on

_OF_SPEECH = (
    *(replace(measure, per_utterance=True) for measure in _RATES),
    *(replace(measure, per_utterance=True, grows=True) for measure in _AMOUNTS),
    *_OF_DURATIONS,
)
PER_UTTERANCE = tuple(measure for measure in _OF_SPEECH if measure.per_utterance)
_SPREADS = {"mean": "mean", "median": "median", "sd": "standard deviation", "iqr": "interquartile range"}
OVER_UTTERANCES = {f"{base.name}_utt_{key}": (row, key) for row, base in enumerate(PER_UTTERANCE) for key in _SPREADS}
"""For each measure, the index of its per-utterance measure and the statistic taken of that."""

_OVER_UTTERANCES = tuple(
    Measure(
        name,
        f"{PER_UTTERANCE[row].label}: {_SPREADS[key]} over utterances",
        PER_UTTERANCE[row].unit,
        f"The {_SPREADS[key]}, over utterances, of {PER_UTTERANCE[row].name}.",
        _KISS,
        base=(PER_UTTERANCE[row].name, _SPREADS[key]),
        minimum=f"{FEWEST_UTTERANCES} utterances",
    )
    for name, (row, key) in OVER_UTTERANCES.items()
)
MEASURES = tuple(replace(measure, needs=_NEEDS) for measure in (*_COVERAGE, *_OF_SPEECH, *_OVER_UTTERANCES))


def of_utterances(utterances: Sequence[Timed], statistics: Callable[[list[int]], dict[str, float]]) -> dict[str, float]:
    """NaN stands for too little."""
    phones, vowels, pauses, syllables, vocalic, consonantal = (
        [item for utterance in utterances for item in getattr(utterance, field)]
        for field in ("phones", "vowels", "pauses", "syllables", "vocalic", "consonantal")
    )
    durations = dict(zip(UNITS, (phones, vowels, joined(syllables), pauses), strict=True))
    described = {unit: statistics(found) if found else {} for unit, found in durations.items()}
    length = sum(utterance.length for utterance in utterances)
    spoken, count = length - sum(pauses), len(vowels) or math.nan
    of_vowels = plain_statistics(joined(vocalic)) if vowels else {}
    return {
        "speaking_rate_syll_per_s": _over(1000 * count, length),
        "articulation_rate_syll_per_s": _over(1000 * count, spoken),
        "articulation_rate_phones_per_s": _over(1000 * len(phones), spoken),
        "internal_pause_pct": _over(100 * sum(pauses), length),
        "internal_pauses_per_100_words": _over(100 * len(pauses), sum(u.words - 1 for u in utterances)),
        "vocalic_pct": _over(100 * sum(vowels), sum(phones)),
        "npvi_vowels": pairwise_variability(vocalic),
        "npvi_syllables": pairwise_variability(syllables),
        "rpvi_consonants_ms": pairwise_variability(consonantal, normalised=False),
        "delta_c_ms": plain_statistics(joined(consonantal) or [0]).get("sd_ms", math.nan),
        "varco_v": _over(100 * of_vowels.get("sd_ms", math.nan), of_vowels.get("mean_ms", 0)),
        "aligned_speech_s": length / 1000,
        **{f"{unit}_count": len(found) for unit, found in durations.items() if unit != "vowel"},
        **{name: described[unit].get(key, math.nan) for name, (unit, key) in DURATIONS.items()},
    }


def pairwise_variability(runs: Iterable[Sequence[int]], *, normalised: bool = True) -> float:
    """Grabe and Low's (2002) index, over the pairs within each run."""
    steps = [abs(a - b) * (_over(200, a + b) if normalised else 1) for run in runs for a, b in pairwise(run)]
    return _over(sum(steps), len(steps))


def plain_statistics(durations: list[int]) -> dict[str, float]:
    """The few that an utterance has, which are quicker without NumPy."""
    mean = sum(durations) / len(durations)
    values = {"mean_ms": mean, "max_ms": max(durations)}
    if len(durations) >= FEWEST_DURATIONS:
        values["sd_ms"] = math.sqrt(sum((value - mean) ** 2 for value in durations) / (len(durations) - 1))
    return values


def all_statistics(durations: list[int]) -> dict[str, float]:
    described = describe([durations])
    keys = {key for _, key in DURATIONS.values()} if len(durations) >= FEWEST_DURATIONS else set(OF_FEW)
    return {key: float(described[key.removesuffix("_ms")][0]) for key in keys}


def joined(runs: Iterable[Sequence[int]]) -> list[int]:
    return list(chain.from_iterable(runs))


def _over(part: float, whole: float) -> float:
    return part / whole if whole else math.nan

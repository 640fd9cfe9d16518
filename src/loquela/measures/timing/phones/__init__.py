"""Durations, rates and rhythm from aligned phones (Kiss 2017 §6.2.1)."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from msgspec import Struct

from loquela.measures.declaration import Column, Missing, Part, Sample, Value, ratio
from loquela.measures.timing.phones.declarations import (
    DURATIONS,
    FEWEST_DURATIONS,
    FEWEST_UTTERANCES,
    MEASURES,
    OF_FEW,
    OVER_UTTERANCES,
    PER_UTTERANCE,
    UNITS,
)
from loquela.measures.timing.phones.stretches import Timed, fit_to_time, time_utterance
from loquela.stats.describe import describe
from loquela.transcript import Kind

HISTOGRAM_EDGES_MS = np.arange(5, 806, 40)

_NO_WORDS = Missing("The speaker has no words to align.", "Add a transcript, or check the target speaker.")
_NONE_FIT = Missing(
    "No utterance is aligned and free of overlap, noises, masked names and unintelligible words.",
    "See the problems listed for the transcript, and check that it belongs to the recording.",
)
_TOO_FEW = Missing(
    "There are too few utterances, syllables or pauses within utterances for this statistic, or they do not vary.",
    "Use the participant's pooled values, or a longer sample.",
)


class Timing(Struct):
    tried: int
    aligned: int
    utterances: list[Timed]
    rows: list[list[float]]
    """Their per-utterance measures, in the order of their declaration."""


def observe(sample: Sample) -> tuple[Timing | Missing, dict[str, Column]]:
    tried = [u for u in sample.utterances if any(token.kind is Kind.WORD and not token.masked for token in u.tokens)]
    if not tried:
        return _NO_WORDS, {}
    timed = {index: time_utterance(utterance) for index, utterance in fit_to_time(sample)}
    rows = {index: _of_utterances([one], _plain_statistics) for index, one in timed.items()}
    places = range(len(sample.transcript.utterances))
    columns: dict[str, Column] = {
        name: [None if index not in rows or math.isnan(value := rows[index][name]) else value for index in places]
        for name in (measure.name for measure in PER_UTTERANCE)
    }
    table = [[row[measure.name] for measure in PER_UTTERANCE] for row in rows.values()]
    return Timing(len(tried), sum(not u.unaligned for u in tried), list(timed.values()), table), columns


def pool(samples: Sequence[Timing]) -> dict[str, Value]:
    utterances = [utterance for sample in samples for utterance in sample.utterances]
    coverage: dict[str, Value] = {
        "aligned_pct": ratio(sum(s.aligned for s in samples), sum(s.tried for s in samples), _NO_WORDS, per=100),
        "timing_utterances": len(utterances),
    }
    if not utterances:
        return {measure.name: _NONE_FIT for measure in MEASURES} | coverage
    values = _of_utterances(utterances, _all_statistics)
    table = np.transpose([row for sample in samples for row in sample.rows]).astype(float)
    table[(~np.isnan(table)).sum(axis=1) < FEWEST_UTTERANCES] = np.nan
    described = describe(table)
    values |= {name: float(described[key][row]) for name, (row, key) in OVER_UTTERANCES.items()}
    if not values["internal_pause_count"]:  # The count of 0 says why they are missing.
        values = {name: value for name, value in values.items() if not name.startswith("internal_pause_duration")}
    return coverage | {name: _TOO_FEW if math.isnan(value) else value for name, value in values.items()}


def _of_utterances(
    utterances: Sequence[Timed], statistics: Callable[[list[int]], dict[str, float]]
) -> dict[str, float]:
    """NaN stands for too little."""
    phones, vowels, pauses, syllables, vocalic, consonantal = (
        [item for utterance in utterances for item in getattr(utterance, field)]
        for field in ("phones", "vowels", "pauses", "syllables", "vocalic", "consonantal")
    )
    durations = dict(zip(UNITS, (phones, vowels, _joined(syllables), pauses), strict=True))
    described = {unit: statistics(found) if found else {} for unit, found in durations.items()}
    length = sum(utterance.length for utterance in utterances)
    spoken, count = length - sum(pauses), len(vowels) or math.nan
    of_vowels = _plain_statistics(_joined(vocalic)) if vowels else {}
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
        "delta_c_ms": _plain_statistics(_joined(consonantal) or [0]).get("sd_ms", math.nan),
        "varco_v": _over(100 * of_vowels.get("sd_ms", math.nan), of_vowels.get("mean_ms", 0)),
        "aligned_speech_s": length / 1000,
        **{f"{unit}_count": len(found) for unit, found in durations.items() if unit != "vowel"},
        **{name: described[unit].get(key, math.nan) for name, (unit, key) in DURATIONS.items()},
    }


def pairwise_variability(runs: Iterable[Sequence[int]], *, normalised: bool = True) -> float:
    """Grabe and Low's (2002) index, over the pairs within each run."""
    steps = [abs(a - b) * (_over(200, a + b) if normalised else 1) for run in runs for a, b in pairwise(run)]
    return _over(sum(steps), len(steps))


def _plain_statistics(durations: list[int]) -> dict[str, float]:
    """The few that an utterance has, which are quicker without NumPy."""
    mean = sum(durations) / len(durations)
    values = {"mean_ms": mean, "max_ms": max(durations)}
    if len(durations) >= FEWEST_DURATIONS:
        values["sd_ms"] = math.sqrt(sum((value - mean) ** 2 for value in durations) / (len(durations) - 1))
    return values


def _all_statistics(durations: list[int]) -> dict[str, float]:
    described = describe([durations])
    keys = {key for _, key in DURATIONS.values()} if len(durations) >= FEWEST_DURATIONS else set(OF_FEW)
    return {key: float(described[key.removesuffix("_ms")][0]) for key in keys}


def _joined(runs: Iterable[Sequence[int]]) -> list[int]:
    return list(chain.from_iterable(runs))


def _over(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def illustrate(samples: Sequence[Timing]) -> dict[str, Any]:
    syllables = _joined(run for sample in samples for utterance in sample.utterances for run in utterance.syllables)
    counts, _ = np.histogram(syllables, HISTOGRAM_EDGES_MS)
    return {
        "alignment": [sum(sample.aligned for sample in samples), sum(sample.tried for sample in samples)],
        "syllable_histogram": (counts / len(syllables)).round(4).tolist() if syllables else [],
    }


PARTS = (
    Part(
        "timing",
        "phone_timing",
        MEASURES,
        Timing,
        observe,
        pool,
        illustrate,
        needs_audio=True,
        needs_alignment=True,
        word_based=True,
    ),
)

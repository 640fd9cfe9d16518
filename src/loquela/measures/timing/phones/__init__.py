"""Durations, rates and rhythm from aligned phones (Kiss 2017 §6.2.1)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from loquela.measures.declaration import Column, Missing, Part, Sample, Value, ratio
from loquela.measures.timing.phones.definitions import (
    FEWEST_UTTERANCES,
    MEASURES,
    OVER_UTTERANCES,
    PER_UTTERANCE,
    all_statistics,
    joined,
    of_utterances,
    plain_statistics,
)
from loquela.measures.timing.phones.stretches import Timed, fit_to_time, time_utterance
from loquela.measures.wording import LONGER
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
    LONGER,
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
    rows = {index: of_utterances([one], plain_statistics) for index, one in timed.items()}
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
    values = of_utterances(utterances, all_statistics)
    table = np.transpose([row for sample in samples for row in sample.rows]).astype(float)
    table[(~np.isnan(table)).sum(axis=1) < FEWEST_UTTERANCES] = np.nan
    described = describe(table)
    values |= {name: float(described[key][row]) for name, (row, key) in OVER_UTTERANCES.items()}
    if not values["internal_pause_count"]:  # The count of 0 says why they are missing.
        values = {name: value for name, value in values.items() if not name.startswith("internal_pause_duration")}
    return coverage | {name: _TOO_FEW if math.isnan(value) else value for name, value in values.items()}


def illustrate(samples: Sequence[Timing]) -> dict[str, Any]:
    syllables = joined(run for sample in samples for utterance in sample.utterances for run in utterance.syllables)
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

"""Which measures a difference in the recording conditions can reach."""

import re
from typing import Any

from loquela.measures.declaration import Measure, Part

STEADY = frozenset(
    [
        f"f0_{statistic}_{unit}"
        for statistic in ("mean", "median", "p10", "p25", "p75", "p90", "iqr")
        for unit in ("hz", "st")
    ]
    + "speaking_rate_syll_per_s articulation_rate_syll_per_s articulation_rate_phones_per_s internal_pause_pct".split()
    + "internal_pause_duration_mean_ms nuclei_total_s nuclei_speaking_s".split()
)
"""Measures of the sound that no simulated hum, room, noise or codec moved by over 0.15 SD between speakers."""

_OF_LEVEL = re.compile(r"intensity_(mean|median|min|max|p\d+)_db|log_energy_mean_db")


def reached(part: Part[Any], measure: Measure) -> bool:
    """By another room, microphone, noise or codec. What a person typed is out of their reach."""
    return (part.needs_audio or part.needs_alignment) and measure.name not in STEADY


def reached_by_gain(measure: Measure) -> bool:
    return bool(_OF_LEVEL.fullmatch(measure.base[0] if measure.base else measure.name))

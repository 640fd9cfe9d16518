"""Which measures a difference in the recording conditions can reach."""

import re
from typing import Any

from loquela.measures.declaration import Measure, Part

STEADY = frozenset(
    """
    f0_median_hz f0_median_st speaking_rate_syll_per_s
    """.split()
)
"""Measures of the sound that hum, rooms and codecs hardly move: see `benchmarks/channel_reach.py`."""

_OF_LEVEL = re.compile(r"intensity_(mean|median|min|max|p\d+)_db|log_energy_mean_db")


def reached(part: Part[Any], measure: Measure) -> bool:
    """By another room, microphone, noise or codec. What a person typed is out of their reach."""
    return (part.needs_audio or part.needs_alignment) and measure.name not in STEADY


def reached_by_gain(measure: Measure) -> bool:
    return bool(_OF_LEVEL.fullmatch(measure.base[0] if measure.base else measure.name))

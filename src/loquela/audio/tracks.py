"""What is kept of a recording's sound: values on the 10 ms frame grid, and facts about its channel."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.problems import Problem

JUMP_OCTAVES = 0.3
"""No voice glides so far from one frame to the next."""


class Tracks(Struct, frozen=True):
    """One column for each frame."""

    pitch: Floats
    """In Hz; NaN where unvoiced."""
    intensity: Floats
    """In dB relative to full scale."""
    channel_intensity: Floats
    """One row for each channel of the file; none for a mono file."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in cls.__struct_fields__)
        )

    @property
    def duration_s(self) -> float:
        return len(self.pitch) / FRAMES_PER_SECOND


class Channel(Struct, frozen=True):
    """How a recording was made, as far as its file shows. Groups may differ in this rather than in their speech."""

    duration_s: float
    codec: str
    sample_rate_hz: int
    channels: int
    bandwidth_hz: float
    level_db: float
    noise_floor_db: float


class Tracked(Struct, frozen=True):
    """A whole recording."""

    tracks: Tracks
    channel: Channel
    problems: list[Problem]

"""Samples that know their rate, and the frame grid that every track shares."""

import math
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

RATE = 16_000
"""Every recording is measured at this rate, so that its own rate does not show in the measures."""
FRAMES_PER_SECOND = 100
"""Frame `i` of a track is centred on `i / FRAMES_PER_SECOND` seconds."""


def first_frame(seconds: float) -> int:
    """The first frame at or after a time."""
    return max(0, math.ceil(seconds * FRAMES_PER_SECOND - 1e-6))


@dataclass(frozen=True)
class Sound:
    """One channel of sound, at full scale between -1 and 1."""

    samples: Floats
    rate: int

    @property
    def frame_count(self) -> int:
        return first_frame(len(self.samples) / self.rate)

    def resampled(self, rate: int) -> "Sound":
        samples = np.asarray(self.samples, np.float32)
        return Sound(samples if rate == self.rate else soxr.resample(samples, self.rate, rate), rate)

    def frames(self, length_s: float) -> Floats:
        """A view with one row for each frame; silence stands beyond both ends. The rate must fit the frame grid."""
        if self.rate % FRAMES_PER_SECOND:
            raise ValueError(f"resample first: {self.rate} Hz is no multiple of {FRAMES_PER_SECOND}")
        size = round(length_s * self.rate)
        padded = np.zeros(len(self.samples) + size // 2 + size, self.samples.dtype)
        padded[size // 2 :][: len(self.samples)] = self.samples
        strides = self.rate // FRAMES_PER_SECOND * padded.itemsize, padded.itemsize
        return np.ndarray((self.frame_count, size), padded.dtype, padded, strides=strides)

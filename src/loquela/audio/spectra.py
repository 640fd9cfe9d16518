"""Short-time power spectra on the frame grid."""

from collections.abc import Iterator

import numpy as np
from scipy import fft

from loquela.audio.frames import Frames
from loquela.audio.sound import RATE, Floats, Sound

FFT_SIZE = 512
HERTZ = np.arange(FFT_SIZE // 2 + 1) * RATE / FFT_SIZE
HANN = np.hanning(401)[:-1].astype(np.float32)
"""25 ms."""
QUIETEST = 1e-12
"""Added to a power before its logarithm is taken: -120 dB re full scale."""
BATCH = 256
"""So many frames stay in the processor's cache."""


def power_spectra(
    sound: Sound, frames: Frames | None = None, *, window: Floats = HANN, size: int = FFT_SIZE
) -> Iterator[Floats]:
    """The power spectra of all frames or of some, a batch at a time. A row sums to its frame's mean square."""
    rows = sound.resampled(RATE).frames(len(window) / RATE)
    count = len(rows if frames is None else frames)
    scaled = window * np.float32(np.sqrt(2 / size / (window @ window)))
    padded = np.zeros((min(count, BATCH), size), np.float32)
    for start in range(0, max(1, count), BATCH):
        batch = rows[start : start + BATCH] if frames is None else rows[frames[start : start + BATCH]]
        np.multiply(batch, scaled, out=padded[: len(batch), : len(window)])
        yield power_of(padded[: len(batch)], size)


def power_of(rows: Floats, size: int) -> Floats:
    parts = fft.rfft(rows, size).view(np.float32)
    parts *= parts
    return np.asarray(parts[..., ::2] + parts[..., 1::2])


def decibels(power: Floats) -> Floats:
    return np.asarray(np.log(power + np.float32(QUIETEST)) * np.float32(10 / np.log(10)))

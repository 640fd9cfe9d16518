"""Synthetic voices whose formants, jitter and shimmer are known."""

from pathlib import Path

import numpy as np
from scipy import signal
from signals import RATE

import loquela
from loquela.audio.recorded import Recorded
from loquela.audio.sound import Sound

A, I, U, R = (730, 1090, 2440), (270, 2290, 3010), (300, 870, 2240), (490, 1350, 1690)  # noqa: E741
"""A man's formants (Peterson and Barney 1952)."""
_FINE = 12 * RATE


def voice(hertz=120, seconds=1.0, formants=A, *, scale=1.0, jitter=0.0, shimmer=0.0, level=0.3, rate=RATE, seed=0):
    """Pulses through five resonances, which `scale` raises as a shorter vocal tract would.

    A pair of frequencies glides. Jitter and shimmer are standard deviations, as shares of the period and amplitude.
    """
    rng, source, time = np.random.default_rng(seed), np.zeros(round(seconds * _FINE)), 0.0
    while time < seconds - 0.001:
        source[round(time * _FINE)] = 1 + shimmer * rng.normal()
        time += (1 + jitter * rng.normal()) / np.interp(time, [0, seconds], np.broadcast_to(hertz, 2))
    sections = [[1, -1, 0, 1, -2 * 0.997, 0.997**2]]
    for number, centre in enumerate((*formants, *range(3500, 20_000, 1000))):
        pole = np.exp((2j * centre * scale - (110 + 40 * number)) * np.pi / _FINE)
        sections.append([abs(1 - pole) ** 2, 0, 0, 1, -2 * pole.real, abs(pole) ** 2])
    samples = Sound(signal.sosfilt(sections[:11], source), _FINE).resampled(rate).samples
    return level * samples / np.abs(samples).max()


def syllables(count, *, each_s=0.22, hertz=200, scale=1.15, rate=RATE):
    """Vowels in turn, with a dip in loudness between them."""
    parts = [voice((hertz, hertz * 0.93), each_s, (A, I, U)[n % 3], scale=scale, rate=rate) for n in range(count)]
    return np.concatenate([part * (0.1 + 0.9 * np.sin(np.linspace(0, np.pi, len(part))) ** 0.5) for part in parts])


def read_aloud(seconds=16):
    """Synthesised sentences from the example study."""
    return Recorded.open(Path(loquela.__file__).with_name("example") / "S01.opus").read(0, seconds)


def sound(*parts):
    return Sound(np.concatenate(parts).astype(np.float32), RATE)

"""Sound made from tracks: a hum to check a pitch track by ear, and speech without its words."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from loquela.audio.intensity import SILENCE_DB, track_intensity
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Floats, Sound
from loquela.audio.tracks import JUMP_OCTAVES

_HOP = RATE // FRAMES_PER_SECOND
_BLOCK_FRAMES = 200
_HIGHEST_HZ = 4000
_PEAK = 0.99

Timbre = Callable[[NDArray[np.float64]], NDArray[np.float64]]
"""The amplitude of a harmonic at each frequency."""


def hum(pitch: Floats, intensity: Floats) -> Sound:
    """A hum at the tracks' pitch and level, silent where they are unvoiced (Kiss 2017 §3.1.2)."""
    return _limited(_voice(pitch, _amplitude(intensity), _closed_lips))


def delexicalise(sound: Sound) -> Sound:
    """The sound's pitch, loudness and timing on one neutral vowel, with breath where it is unvoiced.

    It is made from the two tracks alone, so nothing of the original's spectrum is left to recover words from.
    """
    from loquela.audio.pitch import track_pitch

    sound = sound.resampled(RATE)
    pitch, amplitude = track_pitch(sound), _amplitude(track_intensity(sound))
    samples = _voice(pitch, amplitude, _neutral_vowel) + _breath(np.where(np.isnan(pitch), amplitude, 0))
    return _limited(samples[: len(sound.samples)])


def _closed_lips(hertz: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + (hertz / 500) ** 2)


def _neutral_vowel(hertz: NDArray[np.float64]) -> NDArray[np.float64]:
    """The resonances of a uniform tube, wide enough that no harmonic stands out as it passes through one."""
    gain = 1 / np.hypot(1, hertz / 200)
    for centre, width in ((600, 250), (1600, 300), (2700, 400), (3700, 500)):
        gain *= centre**2 / np.hypot(centre**2 - hertz**2, width * hertz)
    return gain


def _amplitude(intensity: Floats) -> Floats:
    return np.where(intensity > SILENCE_DB, 10 ** (intensity / 20), 0).astype(np.float32)


def _voice(pitch: Floats, amplitude: Floats, timbre: Timbre) -> Floats:
    """Harmonics whose RMS follows `amplitude`. A jump in the track stays a jump, so that it can be heard."""
    samples = np.zeros(len(pitch) * _HOP, np.float32)
    voiced = ~np.isnan(pitch)
    hertz = np.append(pitch, np.nan).astype(np.float64)
    level = np.append(np.where(voiced, amplitude, 0), 0)
    ramp, phase = np.arange(_HOP) / _HOP, 0.0
    sounding = np.flatnonzero(voiced | np.append(voiced[1:], False))
    for start in range(0, len(sounding), _BLOCK_FRAMES):
        frames = sounding[start : start + _BLOCK_FRAMES]
        ends = hertz[[frames, frames + 1]]
        ends = np.where(np.isnan(ends), ends[::-1], ends)
        glide = np.where(np.abs(np.log2(ends[1] / ends[0]))[:, None] > JUMP_OCTAVES, ramp >= 0.5, ramp)
        phases = phase + 2 * np.pi / RATE * np.cumsum(ends[0, :, None] + (ends[1] - ends[0])[:, None] * glide)
        phase = phases[-1] % (2 * np.pi)
        numbers = np.arange(1, max(2, _HIGHEST_HZ // ends.min() + 1))
        partials = ends[..., None] * numbers
        weights = timbre(partials) * np.clip(4 * (1 - partials / _HIGHEST_HZ), numbers == 1, 1)
        weights *= level[[frames, frames + 1], None] * np.sqrt(2) / np.linalg.norm(weights, axis=-1, keepdims=True)
        # Schroeder's phases keep the peaks low.
        turns = (phases % (2 * np.pi)).astype(np.float32).reshape(-1, _HOP, 1) * numbers.astype(np.float32)
        waves = np.sin(turns + (np.pi * numbers**2 / 20).astype(np.float32))
        at_ends = waves @ weights.transpose(1, 2, 0).astype(np.float32)
        samples.reshape(-1, _HOP)[frames] = at_ends[..., 0] * (1 - ramp) + at_ends[..., 1] * ramp
    return samples


def _breath(amplitude: Floats) -> Floats:
    """Noise of one dull colour, whose RMS follows `amplitude`."""
    kernel = np.hanning(7)[1:-1].astype(np.float32)
    white = np.random.default_rng(0).standard_normal(len(amplitude) * _HOP + len(kernel), np.float32)
    noise = np.convolve(white, kernel / np.linalg.norm(kernel), "valid")[1:].reshape(-1, _HOP)
    ramp = np.arange(_HOP, dtype=np.float32) / _HOP
    noise *= amplitude[:, None] + np.diff(amplitude, append=np.float32(0))[:, None] * ramp
    return np.asarray(noise.reshape(-1), np.float32)


def _limited(samples: Floats) -> Sound:
    return Sound(samples * np.float32(_PEAK / max(_PEAK, np.abs(samples).max(initial=0))), RATE)

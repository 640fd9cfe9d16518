"""What the tracker's network is shown: levels in each frame, and periodicity at a few candidate pitches.

Only sound under 4 kHz counts, so that a recording's rate does not show in its track.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from loquela.audio.pitch import kernels
from loquela.audio.pitch.kernels import BINS, LAGS, SPECTRUM_RATE, WAVE_RATE
from loquela.audio.sound import Floats, Sound

_LONG_S, _MIDDLE_S, _SHORT_S = 0.056, 0.034, 0.016
_BAND_EDGES_HZ = (0, 62, 125, 190, 280, 400, 550, 750, 1000, 1300, 1650, 2050, 2500, 3000, 3500, 3800)
_BLOCK = 10
"""Frames over which power is averaged before the noise floor is taken as its minimum."""
_FLOOR_BLOCKS = 15
_NEAR_FRAMES = 25
_NOTHING = np.float32(1e-12)
_BATCH = 200


@dataclass(frozen=True)
class Evidence:
    """One row for each frame."""

    levels: Floats
    candidates: Floats
    """Their pitches in Hz; 0 in slots that are not used."""
    periodicity: Floats
    """A row of features for each candidate. The first are other estimates of its pitch, as offsets from it."""


def gather(sound: Sound) -> Evidence:
    count = sound.frame_count
    wave = Sound(kernels.without_rumble(np.pad(sound.resampled(WAVE_RATE).samples, (0, 2), "edge")), WAVE_RATE)
    low = wave.resampled(SPECTRUM_RATE)
    bands = _power(wave, _SHORT_S, round(_SHORT_S * WAVE_RATE), count) @ _band_weights() + _NOTHING
    long, middle = (_power(low, length_s, 2 * (BINS - 1), count) for length_s in (_LONG_S, _MIDDLE_S))
    floor = _around(_block_means(long), _FLOOR_BLOCKS, np.minimum)
    smooth = np.convolve(np.pad(wave.samples, kernels.MARGIN), _low_pass(), "same")

    candidates = np.zeros((count, kernels.CANDIDATES), np.float32)
    periodicity = np.zeros((*candidates.shape, kernels.FEATURES), np.float32)
    for start in range(0, count, _BATCH):
        frames = np.clip(np.arange(start - kernels.REACH, min(count, start + _BATCH) + kernels.REACH), 0, count - 1)
        noise, now = floor[frames // _BLOCK], long[frames]
        cleaned = _less(now, 2 * noise)
        spectra = np.sqrt(cleaned), np.sqrt(_less(cleaned, 0.6 * long[np.maximum(0, frames - 3)]))
        sharp = np.sqrt(_less(middle[frames], 2 * noise))
        views = np.empty((5, len(frames), LAGS), np.float32)
        views[0], views[1] = (_correlation(spectrum, _LONG_S, 1.0) for spectrum in spectra)
        views[2] = _correlation(sharp * np.sqrt(sharp), _MIDDLE_S, 1.5)
        kernels.compare_periods(smooth, start - kernels.REACH, count, views[3], views[4])
        part = slice(start, start + _BATCH)
        kernels.pick_candidates(views, candidates[part])
        spectrum = np.log10(now / now.max(axis=1, keepdims=True) + np.float32(1e-5))
        above_noise = np.log10(np.minimum(now / noise, np.float32(1e4)))
        kernels.describe_candidates(views, spectrum, above_noise, candidates[part], periodicity[part])
    return Evidence(_levels(bands, wave, smooth), candidates, periodicity)


def _levels(bands: Floats, wave: Sound, smooth: Floats) -> Floats:
    """Levels against the loudest nearby and against the noise floor, in tens of decibels.

    The absolute level shows only where nothing changes for seconds on end: it is all that tells a hum from a tone.
    """
    count, total = len(bands), bands.sum(axis=1, keepdims=True)
    blocks = np.arange(count) // _BLOCK
    near = _around(total, _NEAR_FRAMES, np.maximum)
    floor = _around(_block_means(bands), _FLOOR_BLOCKS, np.minimum)[blocks]
    means = _block_means(total)
    loudest, quietest = (_around(means, _FLOOR_BLOCKS, pick)[blocks] for pick in (np.maximum, np.minimum))
    still = np.clip(1.25 - np.log10(loudest / quietest), 0, 1)
    fine = np.empty((count, 4), np.float32)
    kernels.measure_pulses(smooth, np.pad(wave.samples, kernels.MARGIN), fine)
    columns = (
        np.log10(np.hstack([bands, total, fine]) / near + np.float32(1e-6)),
        np.log10(np.clip(bands / floor, 0.1, 1e4)),
        still,
        still * np.clip(np.log10(loudest) + 4, -3, 3),
    )
    return np.hstack(columns)


def _power(sound: Sound, length_s: float, size: int, count: int) -> Floats:
    """Power spectra of the first frames. Each sums to about the mean square of its samples."""
    frames = sound.frames(length_s)
    window = _window(frames.shape[1]) * np.float32(np.sqrt(2 / size))
    power = np.empty((count, size // 2 + 1), np.float32)
    padded = np.zeros((_BATCH, size), np.float32)
    for start in range(0, count, _BATCH):
        batch = frames[start : min(count, start + _BATCH)]
        np.multiply(batch, window, out=padded[: len(batch), : len(window)])
        spectrum = fft.rfft(padded[: len(batch)])
        power[start : start + _BATCH] = spectrum.real**2 + spectrum.imag**2 + _NOTHING / size
    return power


def _less(power: Floats, other: Floats) -> Floats:
    return np.maximum(power - other, np.float32(0.03) * power)


def _correlation(spectra: Floats, length_s: float, exponent: float) -> Floats:
    correlation = spectra @ _cosines(length_s, exponent)
    return np.asarray(correlation / correlation[:, :1])


def _block_means(rows: Floats) -> Floats:
    whole = len(rows) // _BLOCK * _BLOCK
    means = rows[:whole].reshape(-1, _BLOCK, rows.shape[1]).mean(axis=1)
    return np.vstack([means, rows[-_BLOCK:].mean(axis=0, keepdims=True)])


def _around(rows: Floats, reach: int, pick: np.ufunc) -> Floats:
    """The least or greatest of the rows within `reach` of each."""
    rows, width = rows[np.clip(np.arange(-reach, len(rows) + reach), 0, len(rows) - 1)], 1
    while step := min(width, 2 * reach + 1 - width):
        rows, width = pick(rows[:-step], rows[step:]), width + step
    return rows


@cache
def _window(size: int) -> Floats:
    window = np.hanning(size + 1)[:-1]
    return np.asarray(window / np.linalg.norm(window), np.float32)


@cache
def _cosines(length_s: float, exponent: float) -> Floats:
    """From a spectrum's magnitudes, raised to a power, to its autocorrelation without the window's taper."""
    hertz = np.linspace(0, SPECTRUM_RATE / 2, BINS)[:, None]
    cosines = np.cos(2 * np.pi * hertz * np.arange(LAGS) / WAVE_RATE)
    lobe = np.abs(fft.rfft(_window(round(length_s * SPECTRUM_RATE)), 2 * (BINS - 1))) ** exponent
    lobe[0] /= 2
    taper = np.maximum(lobe @ cosines / lobe.sum(), 0.35)
    return np.asarray(cosines / taper * np.minimum(1, hertz / 80) / (1 + (hertz / 1400) ** 4), np.float32)


@cache
def _band_weights() -> Floats:
    hertz = fft.rfftfreq(round(_SHORT_S * WAVE_RATE), 1 / WAVE_RATE)
    triangles = np.eye(len(_BAND_EDGES_HZ))[1:-1]
    return np.array([np.interp(hertz, _BAND_EDGES_HZ, triangle) for triangle in triangles], np.float32).T


@cache
def _low_pass() -> Floats:
    """Half the amplitude at 1.2 kHz, above which there is more noise than periodicity."""
    taps = np.sinc(np.arange(-5, 6) * 2400 / WAVE_RATE) * np.hanning(13)[1:-1]
    return np.asarray(taps / taps.sum(), np.float32)

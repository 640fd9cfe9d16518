"""What the tracker's network is shown: levels in each frame, and periodicity at a few candidate pitches.

Only sound under 4 kHz counts, so that a recording's rate does not show in its track.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from loquela.audio.pitch import kernels
from loquela.audio.pitch.kernels import BINS, BLOCK, FFT_SIZE, HOP, LAGS, MARGIN, REACH, SPECTRUM_RATE, WAVE_RATE
from loquela.audio.sound import Floats, Sound

_LONG_S, _MIDDLE_S, _SHORT_S = 0.056, 0.034, 0.016
_BAND_EDGES_HZ = (0, 62, 125, 190, 280, 400, 550, 750, 1000, 1300, 1650, 2050, 2500, 3000, 3500, 3800)
_SHORT_SIZE = round(_SHORT_S * WAVE_RATE)
_FLOOR_BLOCKS = 15
_NEAR_FRAMES = 25
_BATCH = 128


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
    samples = sound.resampled(WAVE_RATE).samples
    wave, smooth = np.zeros((2, len(samples) + 2 * MARGIN), np.float32)
    kernels.remove_rumble(samples, wave[MARGIN:])
    kernels.low_pass(wave, _low_pass(), smooth)
    bands = _power(wave, 1, _SHORT_S, _SHORT_SIZE, count) @ _band_weights()
    long, middle = (_power(smooth, WAVE_RATE // SPECTRUM_RATE, s, FFT_SIZE, count) for s in (_LONG_S, _MIDDLE_S))
    floor = _around(_block_means(long), _FLOOR_BLOCKS, np.minimum)

    candidates = np.zeros((count, kernels.CANDIDATES), np.float32)
    periodicity = np.zeros((*candidates.shape, kernels.FEATURES), np.float32)
    spectra, views = (np.zeros((5, _BATCH + 2 * REACH, size), np.float32) for size in (BINS, LAGS))
    sums, squares = np.zeros((_BATCH + 2 * REACH + 2, 3, LAGS), np.float32), np.zeros(HOP + LAGS + 1)
    for start in range(0, count, _BATCH):
        rows, part = min(_BATCH, count - start) + 2 * REACH, slice(start, start + _BATCH)
        kernels.shape_spectra(long, middle, floor, start - REACH, rows, spectra)
        for view, (length_s, exponent) in enumerate([(_LONG_S, 1.0), (_LONG_S, 1.0), (_MIDDLE_S, 1.5)]):
            np.matmul(spectra[view, :rows], _cosines(length_s, exponent), out=views[view, :rows])
        kernels.compare_periods(smooth, start - REACH, count, views[3, :rows], views[4, :rows], sums, squares)
        kernels.pick_candidates(views, candidates[part], *np.empty((2, LAGS), np.float32))
        kernels.describe_candidates(views, spectra, candidates[part], periodicity[part])
    return Evidence(_levels(bands, wave, smooth), candidates, periodicity)


def _levels(bands: Floats, wave: Floats, smooth: Floats) -> Floats:
    """Levels against the loudest nearby and against the noise floor, in tens of decibels.

    The absolute level shows only where nothing changes for seconds on end: it is all that tells a hum from a tone.
    """
    count, total = len(bands), bands.sum(axis=1, keepdims=True)
    blocks = np.arange(count) // BLOCK
    near = _around(total, _NEAR_FRAMES, np.maximum)
    floor = _around(_block_means(bands), _FLOOR_BLOCKS, np.minimum)[blocks]
    means = _block_means(total)
    loudest, quietest = (_around(means, _FLOOR_BLOCKS, pick)[blocks] for pick in (np.maximum, np.minimum))
    still = np.clip(1.25 - np.log10(loudest / quietest), 0, 1)
    fine = np.empty((count, 4), np.float32)
    kernels.measure_pulses(smooth, wave, fine)
    columns = (
        np.log10(np.hstack([bands, total, fine]) / near + np.float32(1e-6)),
        np.log10(np.clip(bands / floor, 0.1, 1e4)),
        still,
        still * np.clip(np.log10(loudest) + 4, -3, 3),
    )
    return np.hstack(columns)


def _power(wave: Floats, stride: int, length_s: float, size: int, count: int) -> Floats:
    """The power spectrum of each frame, from every `stride`th sample. Each sums to about the mean square."""
    window, samples = _window(round(length_s * WAVE_RATE / stride), size), np.ascontiguousarray(wave[::stride])
    power, frames = np.empty((count, min(BINS, size // 2)), np.float32), np.zeros((_BATCH, size), np.float32)
    for start in range(0, count, _BATCH):
        batch = frames[: count - start]
        first = (MARGIN + start * HOP) // stride - len(window) // 2
        kernels.cut_frames(samples[first:], HOP // stride, window, batch)
        kernels.square(fft.rfft(batch).view(np.float32), power[start : start + _BATCH])
    return power


def _block_means(rows: Floats) -> Floats:
    whole = len(rows) // BLOCK * BLOCK
    means = rows[:whole].reshape(-1, BLOCK, rows.shape[1]).mean(axis=1)
    return np.vstack([means, rows[-BLOCK:].mean(axis=0, keepdims=True)])


def _around(rows: Floats, reach: int, pick: np.ufunc) -> Floats:
    """The least or greatest of the rows within `reach` of each."""
    rows, width = rows.take(np.arange(-reach, len(rows) + reach), axis=0, mode="clip"), 1
    while step := min(width, 2 * reach + 1 - width):
        rows, width = pick(rows[:-step], rows[step:]), width + step
    return rows


@cache
def _window(length: int, size: int) -> Floats:
    window = np.hanning(length + 1)[:-1]
    return np.asarray(window / np.linalg.norm(window) * np.sqrt(2 / size), np.float32)


@cache
def _cosines(length_s: float, exponent: float) -> Floats:
    """From a spectrum's magnitudes, raised to a power, to its autocorrelation without the window's taper."""
    cosines = np.cos(2 * np.pi * np.arange(BINS)[:, None] * SPECTRUM_RATE / FFT_SIZE * np.arange(LAGS) / WAVE_RATE)
    lobe = np.abs(fft.rfft(_window(round(length_s * SPECTRUM_RATE), FFT_SIZE), FFT_SIZE))[:BINS] ** exponent
    lobe[0] /= 2
    return np.asarray(cosines / np.maximum(lobe @ cosines / lobe.sum(), 0.35), np.float32)


@cache
def _band_weights() -> Floats:
    hertz = fft.rfftfreq(_SHORT_SIZE, 1 / WAVE_RATE)[:-1]
    triangles = np.eye(len(_BAND_EDGES_HZ))[1:-1]
    return np.array([np.interp(hertz, _BAND_EDGES_HZ, triangle) for triangle in triangles], np.float32).T


@cache
def _low_pass() -> Floats:
    """Half the amplitude at 1.35 kHz, above which there is more noise than periodicity."""
    taps = np.sinc(np.arange(-8, 9) * 2700 / WAVE_RATE) * np.hanning(19)[1:-1]
    return np.asarray(taps / taps.sum(), np.float32)

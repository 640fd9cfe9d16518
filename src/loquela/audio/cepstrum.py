"""Cepstral peak prominence (Hillenbrand and Houde 1996), with the settings that the clinical literature gives Praat."""

import numpy as np
from scipy import fft

from loquela.audio.frames import Frames
from loquela.audio.sound import FRAMES_PER_SECOND, Floats, Sound
from loquela.audio.spectra import decibels, power_of

FLOOR_HZ, CEILING_HZ = 60, 330
REACH = 5
"""A frame's window reaches this many frames to each side."""

_RATE = 10_000
_SIZE = 1024
_LENGTH = 1000
_WINDOW = np.asarray(np.exp(-48 * ((np.arange(_LENGTH) - 499.5) / 1001) ** 2) - np.exp(-12), np.float32)
_EMPHASIS = np.float32(np.exp(-2 * np.pi * 50 / _RATE))
_TWINS = np.array([[-30], [30]])
"""The mean of two cepstra 3 ms to each side has the same spread in time as a moving average over 10 ms."""
_SMOOTHING = np.array([0.05, *[0.1] * 9, 0.05], np.float32)
"""1 ms of quefrency."""
_HEADROOM = 1.2
_BATCH = 64


def prominences(sound: Sound, frames: Frames, pitch: Floats) -> Floats:
    """CPP and CPPS in dB, as two rows. The search goes higher in a frame whose pitch is near the ceiling or above."""
    samples = _below_5_khz(sound)
    samples = np.pad(samples[1:] - _EMPHASIS * samples[:-1], _LENGTH) * np.float32(1e4)
    rows = np.lib.stride_tricks.sliding_window_view(samples, _LENGTH)
    starts = frames * (_RATE // FRAMES_PER_SECOND) + _LENGTH // 2
    shortest = np.ceil(_RATE / np.fmax(CEILING_HZ, _HEADROOM * pitch))
    found = np.empty((2, len(frames)), np.float32)
    for start in range(0, len(frames), _BATCH):
        part = slice(start, start + _BATCH)
        batch = rows[starts[part] + _TWINS]
        batch -= batch.mean(axis=2, keepdims=True)
        cepstra = np.square(fft.dct(decibels(power_of(batch * _WINDOW, _SIZE)), 1))
        found[0, part] = _prominence(decibels(cepstra[0]), shortest[part])
        found[1, part] = _prominence(decibels(_smoothed(cepstra[0] + cepstra[1])), shortest[part])
    return found


def _below_5_khz(sound: Sound) -> Floats:
    """Resampled with nothing lost below the new limit. A filter's roll-off would shift the prominence by up to 1 dB."""
    step, new_step = sound.rate // FRAMES_PER_SECOND, _RATE // FRAMES_PER_SECOND
    count = fft.next_fast_len(sound.frame_count + 2 * REACH, real=True)
    return np.asarray(fft.irfft(fft.rfft(sound.samples, count * step), count * new_step), np.float32)


def _smoothed(cepstra: Floats) -> Floats:
    half = len(_SMOOTHING) // 2
    padded = np.zeros((len(cepstra), cepstra.shape[1] + 2 * half), np.float32)
    padded[:, half:-half] = cepstra
    summed = np.convolve(padded.ravel(), _SMOOTHING, "same").reshape(padded.shape)[:, half:-half]
    return np.asarray(summed / np.convolve(np.ones(cepstra.shape[1], np.float32), _SMOOTHING, "same"))


def _prominence(levels: Floats, shortest: Floats) -> Floats:
    """The height of each row's peak over a straight line, which is fitted by Theil's incomplete method."""
    rows, places, half = np.arange(len(levels)), np.arange(levels.shape[1], dtype=np.float32), levels.shape[1] // 2
    rises = np.sort(levels[:, half + 1 :] - levels[:, :half])
    slope = (rises[:, half // 2 - 1] + rises[:, half // 2]) / (2 * half + 2)
    intercept = np.partition(levels - slope[:, None] * places, half)[:, half]
    longest = _RATE // FLOOR_HZ + 1
    peak = np.where(places[:longest] >= shortest[:, None], levels[:, :longest], -np.inf).argmax(axis=1)
    before, top, after = (levels[rows, peak + step] for step in (-1, 0, 1))
    bend = 2 * top - before - after
    shift = np.divide(after - before, 2 * bend, np.zeros_like(top), where=(top > before) & (top >= after))
    return np.asarray(top + (after - before) * shift / 4 - intercept - slope * (peak + shift))

"""A small network that hears who is speaking and whether it is a child. `training/voiceprint.py` makes its weights."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from loquela.audio.mel import cepstrum_of, mel_filters
from loquela.audio.sound import Floats, Sound
from loquela.audio.spectra import FFT_SIZE, decibels, power_spectra

WEIGHTS = Path(__file__).with_name("voiceprint.npz")
BANDS = 64
DILATIONS = (1, 1, 2)
STEP_S = 0.04
COORDINATES, TIMBRE = slice(2, 50), slice(50, 74)
"""Columns of `voiceprints`. The first two are the weight and the log odds of a child."""

_TOP_HZ = 6500
_WINDOW = np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32)
_RANGE_DB = 65
_NEIGHBOURS = 25


def band_levels(sound: Sound) -> Floats:
    """Mel bands in dB every 20 ms, narrow enough to show the lower harmonics."""
    loud = Sound(sound.samples * np.float32(100), sound.rate)  # keeps a faint recording above the logarithm's floor
    spectra = power_spectra(loud, np.arange(0, sound.frame_count, 2), window=_WINDOW)
    return np.concatenate([decibels(power @ mel_filters(BANDS, _TOP_HZ)) for power in spectra])


def features(levels: Floats) -> Floats:
    """Each frame's spectral shape, and how far it lies below its neighbours. The recording's level is in neither."""
    top = levels.max(axis=-1, keepdims=True)
    padded = np.pad(top, [(0, 0)] * (top.ndim - 2) + [(_NEIGHBOURS, _NEIGHBOURS), (0, 0)], "edge")
    nearby = sliding_window_view(padded, 2 * _NEIGHBOURS + 1, axis=-2).max(axis=-1)
    floored = np.maximum(levels, nearby - _RANGE_DB)
    shape = floored - floored.mean(axis=-1, keepdims=True)
    return np.asarray(np.concatenate([shape, np.maximum(top - nearby, -_RANGE_DB) + 15], axis=-1) / 12, np.float32)


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


def voiceprints(sound: Sound) -> Floats:
    """A row every `STEP_S`: a weight, and times that the odds of a child, the voice's coordinates and its timbre.

    So rows add up: the sum over any stretch, divided by its first value, describes that stretch. The coordinates hold
    in any room. The timbre is a plain cepstrum, which tells voices apart only within one recording.
    """
    weights = _weights()

    def layer(name: str, rows: Floats, dilation: int = 1, stride: int = 1) -> Floats:
        kernel = weights[f"{name}.weight"]
        reach = len(kernel) // 2 * dilation
        padded = np.pad(rows, ((reach, reach), (0, 0)))
        taps = (padded[i * dilation : i * dilation + len(rows) : stride] @ tap for i, tap in enumerate(kernel))
        return np.asarray(sum(taps, weights[f"{name}.bias"]))

    shapes = features(band_levels(sound))
    hidden = np.maximum(layer("first", shapes, stride=2), 0)
    for index, dilation in enumerate(DILATIONS):
        hidden += np.maximum(layer(f"block{index}", hidden, dilation), 0)
    rows = layer("last", np.maximum(layer("wide", hidden), 0))
    weight = (1 + np.tanh(rows[:, :1] / 2)) / 2
    orders = np.arange(TIMBRE.stop - TIMBRE.start + 1)
    pairs = np.pad(shapes[:, :BANDS], ((0, len(shapes) % 2), (0, 0)), "edge").reshape(-1, 2, BANDS).mean(axis=1)
    timbre = (cepstrum_of(pairs, len(orders)) * np.sqrt(orders))[:, 1:]
    return np.asarray(np.hstack([weight, weight * rows[:, 1:], weight * timbre]), np.float32)

"""Mel bands and their cepstrum, with the scale and filters of Slaney 1998, which are librosa's."""

from functools import cache

import numpy as np
from scipy import fft

from loquela.audio.frames import Frames
from loquela.audio.sound import RATE, Floats, Sound
from loquela.audio.spectra import HERTZ, decibels, power_spectra

_LINEAR_TO_HZ, _LINEAR_MELS = 1000, 15
_LOG_STEP = np.log(6.4) / 27


@cache
def mel_filters(bands: int = 40, top_hz: float = RATE / 2) -> Floats:
    """Triangles of equal area, one in each column."""
    mels = np.linspace(0, _LINEAR_MELS + np.log(top_hz / _LINEAR_TO_HZ) / _LOG_STEP, bands + 2)
    edges = _LINEAR_TO_HZ * np.where(
        mels < _LINEAR_MELS, mels / _LINEAR_MELS, np.exp(_LOG_STEP * (mels - _LINEAR_MELS))
    )
    triangles = [np.interp(HERTZ, edges[band : band + 3], [0, 1, 0]) for band in range(bands)]
    return np.asarray(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]), np.float32)


def log_mel(sound: Sound, frames: Frames | None = None, *, bands: int = 40, top_hz: float = RATE / 2) -> Floats:
    """Power per Hz in dB re full scale: a row for each 25 ms frame, a column for each band."""
    return np.concatenate([decibels(power @ mel_filters(bands, top_hz)) for power in power_spectra(sound, frames)])


def mfcc(sound: Sound, frames: Frames | None = None, *, count: int = 13, bands: int = 40) -> Floats:
    """Mel-frequency cepstral coefficients, a row for each frame. Only the first, c0, depends on the level."""
    return cepstrum_of(log_mel(sound, frames, bands=bands), count)


def cepstrum_of(levels: Floats, count: int) -> Floats:
    return np.asarray(fft.dct(levels, norm="ortho")[:, :count])

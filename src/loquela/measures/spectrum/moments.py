"""What the spectrum shows in each frame of a speaker's speech, summed as it goes."""

import numpy as np
from numpy.typing import ArrayLike

from loquela.audio.frames import Mask
from loquela.audio.mel import cepstrum_of, mel_filters
from loquela.audio.rasta import Rasta, critical_bands, plp_cepstra
from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.audio.spectra import HERTZ, decibels, power_spectra
from loquela.measures.own_sound import OwnSound
from loquela.measures.spectrum.definitions import BANDS, COEFFICIENTS, CONTOURS, ROLLOFFS_PCT, SCALES_MS, TOP_HZ

_LIMITS = [(0, np.inf), *BANDS.values()]
_TO_BANDS = np.array([(low <= HERTZ) & (high > HERTZ) for low, high in _LIMITS], np.float32).T
_STEP_HZ = HERTZ[1]
_GAIN_DB = 40
"""It lifts the weakest bands of a quiet recording clear of the logarithm's floor."""


class Moments:
    """The count, sum and sum of squares of each of `CONTOURS`, as three rows, and the sum of the power spectra."""

    def __init__(self, own: OwnSound) -> None:
        self.sums, self.spectrum = np.zeros((3, len(CONTOURS))), np.zeros(len(HERTZ))
        self._rasta = Rasta()
        for piece in own.pieces(own.sounding):
            power = np.concatenate(list(power_spectra(piece.sound, piece.frames)))
            power[:, HERTZ > TOP_HZ] = 0
            self.spectrum += np.ones(len(power), np.float32) @ power
            power *= 10 ** (_GAIN_DB / 10)
            levels, mel = decibels(power @ _TO_BANDS) - _GAIN_DB, power @ mel_filters(top_hz=TOP_HZ)
            log_mel = decibels(mel)
            found = [self._of_frames(power, levels, mel, log_mel)]
            for scale in SCALES_MS:
                lag = scale * FRAMES_PER_SECOND // 1000
                found.append(_changes(levels, log_mel, lag, piece.frames[lag:] - piece.frames[:-lag] == lag))
            self.sums += np.concatenate([_moments(columns) for columns in found], axis=1)

    def _of_frames(self, power: Floats, levels: Floats, mel: Floats, log_mel: Floats) -> Floats:
        columns: list[ArrayLike] = [
            levels[:, 0],
            cepstrum_of(log_mel, len(COEFFICIENTS) + 1)[:, 1:],
            plp_cepstra(self._rasta.filter(critical_bands(power))),
            levels[:, 1:] - levels[:, :1],
            *_rolloffs(power),
            log_mel.mean(axis=1) - decibels(mel.mean(axis=1)),
            np.abs(np.diff(log_mel, 2)).mean(axis=1) / 2,
        ]
        return np.column_stack(columns)


def _rolloffs(power: Floats) -> list[Floats]:
    below = np.cumsum(power, axis=1)
    return [(below >= below[:, -1:] * (share / 100)).argmax(axis=1) * _STEP_HZ for share in ROLLOFFS_PCT]


def _changes(levels: Floats, log_mel: Floats, lag: int, unbroken: Mask) -> Floats:
    """Only between frames with nothing but speech between them."""
    steps = levels[lag:] - levels[:-lag]
    flux = np.abs(log_mel[lag:] - log_mel[:-lag] - steps[:, :1]).mean(axis=1)
    return np.asarray(np.column_stack([np.abs(steps), flux])[unbroken])


def _moments(columns: Floats) -> Floats:
    values = columns.astype(np.float64)
    return np.array([np.full(values.shape[1], len(values)), values.sum(axis=0), np.einsum("ij,ij->j", values, values)])

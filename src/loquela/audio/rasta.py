"""RASTA-PLP cepstra (Hermansky 1990; Hermansky and Morgan 1994), which a microphone's colouring does not change."""

import numpy as np

from loquela.audio.lpc import predictors
from loquela.audio.sound import RATE, Doubles, Floats
from loquela.audio.spectra import HERTZ, QUIETEST

ORDER = 12
_BANDS = 21
_ZEROS, _POLE = (0.2, 0.1, 0.0, -0.1, -0.2), 0.94
_LOUDNESS_POWER = 0.33
_BLOCK = 64

_CENTRES_BARK = np.linspace(0, 6 * np.arcsinh(RATE / 2 / 600), _BANDS)[1:-1]
_APART = 6 * np.arcsinh(HERTZ[:, None] / 600) - _CENTRES_BARK
_FILTERS = np.asarray(10 ** np.minimum(0, np.minimum(_APART + 0.5, -2.5 * (_APART - 0.5))), np.float32)
_SQUARES = (600 * np.sinh(_CENTRES_BARK / 6)) ** 2
_EQUAL_LOUDNESS = (_SQUARES / (_SQUARES + 1.6e5)) ** 2 * (_SQUARES + 1.44e6) / (_SQUARES + 9.61e6)
_TO_CORRELATION = np.fft.irfft(np.eye(_BANDS))[:, : ORDER + 1]
_DECAYS = np.tril(_POLE ** np.abs(np.arange(_BLOCK)[:, None] - np.arange(_BLOCK)))


def critical_bands(power: Floats) -> Floats:
    """The natural logarithm of each frame's power in bands one Bark apart."""
    return np.asarray(np.log(power @ _FILTERS + np.float32(QUIETEST)))


class Rasta:
    """The band-pass filter over time. It keeps its state, so speech can come in pieces."""

    def __init__(self) -> None:
        self._inputs: Floats | None = None
        self._output = np.zeros(_BANDS - 2)

    def filter(self, bands: Floats) -> Doubles:
        before = np.repeat(bands[:1], len(_ZEROS) - 1, axis=0) if self._inputs is None else self._inputs
        inputs = np.concatenate([before, bands])
        self._inputs = inputs[1 - len(_ZEROS) :]
        found = np.einsum("ijk,k->ij", np.lib.stride_tricks.sliding_window_view(inputs, len(_ZEROS), 0), _ZEROS[::-1])
        for start in range(0, len(found), _BLOCK):  # importing scipy.signal takes longer than filtering an hour
            block = found[start : start + _BLOCK]
            block[0] += _POLE * self._output
            block[:] = _DECAYS[: len(block), : len(block)] @ block
            self._output = block[-1].copy()
        return np.asarray(found)


def plp_cepstra(bands: Doubles) -> Doubles:
    """Coefficients 1 to 12 of an all-pole model of the bands' loudness, a row for each frame."""
    loudness = np.pad(np.exp(_LOUDNESS_POWER * (bands + np.log(_EQUAL_LOUDNESS))), ((0, 0), (1, 1)), "edge")
    model = np.ascontiguousarray(predictors(loudness @ _TO_CORRELATION).T)
    cepstra = np.zeros_like(model)
    for n in range(1, ORDER + 1):
        cepstra[n] = -model[n] - np.einsum("k,kj,kj->j", np.arange(1, n) / n, cepstra[1:n], model[n - 1 : 0 : -1])
    return cepstra[1:].T

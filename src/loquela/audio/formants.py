"""Formants by linear prediction of the spectrum below a ceiling (Makhoul 1975), with Praat's window and order."""

import numpy as np
from numba import njit

from loquela.audio.lpc import Doubles, predictors
from loquela.audio.sound import RATE, Floats, Sound
from loquela.audio.spectra import Frames, power_spectra

_POLES = 10
_SIZE = 800
_WINDOW = np.asarray(np.exp(-48 * np.linspace(-0.5, 0.5, _SIZE) ** 2) - np.exp(-12), np.float32)
_EMPHASIS_HZ = _MARGIN_HZ = 50


def ceiling_for(pitch_hz: float) -> int:
    """The frequency below which a speaker with this median pitch usually has five formants."""
    return 250 * round(float(np.interp(pitch_hz, [120, 200, 240, 300, 400], [5000, 5500, 6000, 7000, 8000])) / 250)


def track_formants(sound: Sound, frames: Frames | None = None, *, ceiling_hz: float = 5500) -> Floats:
    """F1, F2 and F3 in Hz, a row for each frame; NaN where there are fewer. Only voiced frames mean anything."""
    basis = _to_correlation(ceiling_hz)
    spectra = power_spectra(sound, frames, window=_WINDOW, size=_SIZE)
    correlation = np.concatenate([power @ basis for power in spectra])
    hertz = _pole_angles(np.ascontiguousarray(predictors(np.ascontiguousarray(correlation.T)).T)) * ceiling_hz / np.pi
    hertz[(hertz < _MARGIN_HZ) | (hertz > ceiling_hz - _MARGIN_HZ)] = np.nan
    return np.asarray(np.sort(hertz)[:, :3], np.float32)


def _to_correlation(ceiling_hz: float) -> Doubles:
    """From a power spectrum to the autocorrelation that the sound would have if resampled and pre-emphasised."""
    step = RATE / _SIZE
    hertz = np.arange(_SIZE // 2 + 1) * step
    share = np.clip((ceiling_hz - hertz) / step + 0.5, 0, 1)
    share[0] = 0.5
    angle, pole = np.pi * hertz / ceiling_hz, np.exp(-np.pi * _EMPHASIS_HZ / ceiling_hz)
    emphasis = 1 + pole**2 - 2 * pole * np.cos(angle)
    return np.asarray((share * emphasis)[:, None] * np.cos(np.outer(angle, np.arange(_POLES + 1))))


@njit(cache=True, nogil=True, error_model="numpy")
def _pole_angles(polynomials: Doubles) -> Doubles:
    """The angles of each row's pairs of complex roots, by Laguerre's method with deflation; 0 fills the row."""
    angles = np.zeros((len(polynomials), _POLES // 2))
    for row in range(len(polynomials)):
        a, degree, found = polynomials[row], _POLES, 0
        while degree > 1:
            z = 0.5 + 0.8j
            for attempt in range(60):
                value, slope, bend = 1 + 0j, 0j, 0j
                for k in range(1, degree + 1):
                    value, slope, bend = value * z + a[k], slope * z + value, bend * z + slope
                root = np.sqrt((degree - 1) * ((degree - 1) * slope * slope - 2 * degree * value * bend))
                below = slope + root if slope.real * root.real + slope.imag * root.imag > 0 else slope - root
                step = degree * value / below if below != 0 else 0j
                z -= step * (0.6 if attempt % 8 == 7 else 1.0)  # a short step breaks a cycle
                if step.real**2 + step.imag**2 < 1e-9:
                    break
            if abs(z.imag) < 1e-5:
                for k in range(1, degree):
                    a[k] += z.real * a[k - 1]
                degree -= 1
            else:
                for k in range(1, degree - 1):
                    a[k] += 2 * z.real * a[k - 1] - (z.real**2 + z.imag**2) * (a[k - 2] if k > 1 else 0.0)
                angles[row, found] = np.arctan2(abs(z.imag), z.real)
                degree, found = degree - 2, found + 1
    return angles

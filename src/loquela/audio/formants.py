"""Formants by linear prediction of the spectrum below a ceiling (Makhoul 1975), with Praat's window and order."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from loquela.audio.frames import Frames
from loquela.audio.lpc import predictors
from loquela.audio.sound import RATE, Doubles, Floats, Sound
from loquela.audio.spectra import power_spectra
from loquela.compiling import kernel

_FORMANTS = 5
_SIZE = 800
_WINDOW = np.asarray(np.exp(-48 * np.linspace(-0.5, 0.5, _SIZE) ** 2) - np.exp(-12), np.float32)
_EMPHASIS_HZ = _MARGIN_HZ = 50
_OTHER_CEILINGS_HZ = (0, -500, 500, 1000, -1000)
_LOWEST_CEILING_HZ = 4500
_JUMP, _SMOOTH_ENOUGH, _PULL_TO_USUAL = 0.2, 0.03, 3


def ceiling_for(pitch_hz: float) -> int:
    """The frequency below which a speaker with this median pitch usually has five formants."""
    return 250 * round(float(np.interp(pitch_hz, [120, 200, 250, 300, 400], [5000, 5500, 6000, 6750, 7500])) / 250)


def choose_ceiling(spectra: Floats, *, pitch_hz: float, bandwidth_hz: float = RATE / 2) -> tuple[Floats, int]:
    """The smoothest tracks that any ceiling near the usual one for the pitch gives, and that ceiling.

    `spectra` are from `formant_spectra`, and most rows should follow on from the one before.
    """
    usual, doubles = ceiling_for(pitch_hz), spectra.astype(np.float64)
    ceilings = (usual + step for step in _OTHER_CEILINGS_HZ if _LOWEST_CEILING_HZ <= usual + step <= RATE / 2)
    tracks = {ceiling_hz: formants_of(doubles, ceiling_hz, bandwidth_hz) for ceiling_hz in ceilings}

    def cost(ceiling_hz: int) -> float:
        steps = np.abs(np.diff(np.log(tracks[ceiling_hz]), axis=0))
        roughness = np.fmin(_JUMP, steps).sum() / max(1, steps.size) + _SMOOTH_ENOUGH
        return float(np.log(roughness) + _PULL_TO_USUAL * np.log(ceiling_hz / usual) ** 2)

    best = min(tracks, key=cost)
    return tracks[best], best


def formant_spectra(sound: Sound, frames: Frames | None = None) -> Floats:
    """Power spectra under a Gaussian window that is in effect 25 ms long."""
    return np.concatenate(list(power_spectra(sound, frames, window=_WINDOW, size=_SIZE)))


def formants_of(spectra: Floats | Doubles, ceiling_hz: float, bandwidth_hz: float = RATE / 2) -> Floats:
    """F1, F2 and F3 in Hz, a row for each frame; NaN where there are fewer. Only voiced frames mean anything.

    Where the recording is cut off below the ceiling, only as many formants are sought as fit below the cut.
    """
    top_hz = min(ceiling_hz, bandwidth_hz)
    correlation = spectra @ _to_correlation(top_hz, 2 * max(3, round(_FORMANTS * top_hz / ceiling_hz)))
    pairs = np.zeros((len(spectra), correlation.shape[1] // 2), complex)
    _find_poles(predictors(correlation), pairs)
    hertz = np.abs(np.angle(pairs)) * top_hz / np.pi
    hertz[(hertz < _MARGIN_HZ) | (hertz > top_hz - _MARGIN_HZ)] = np.nan
    return np.asarray(np.sort(hertz)[:, :3], np.float32)


@lru_cache(maxsize=32)
def _to_correlation(ceiling_hz: float, poles: int) -> Doubles:
    """From a power spectrum to the autocorrelation that the sound would have if resampled and pre-emphasised."""
    step = RATE / _SIZE
    hertz = np.arange(_SIZE // 2 + 1) * step
    share = np.clip((ceiling_hz - hertz) / step + 0.5, 0, 1)
    share[0] = 0.5
    angle, pole = np.pi * hertz / ceiling_hz, np.exp(-np.pi * _EMPHASIS_HZ / ceiling_hz)
    emphasis = 1 + pole**2 - 2 * pole * np.cos(angle)
    return np.asarray((share * emphasis)[:, None] * np.cos(np.outer(angle, np.arange(poles + 1))))


@kernel
def _find_poles(polynomials: Doubles, pairs: NDArray[np.complex128]) -> None:
    """One of each pair of a row's complex roots, by Laguerre's method with deflation."""
    for row in range(len(polynomials)):
        a, degree, found = polynomials[row], polynomials.shape[1] - 1, 0
        while degree > 1:
            z = 0.5 + 0.8j
            for attempt in range(60):
                value, slope, bend = 1 + 0j, 0j, 0j
                for k in range(1, degree + 1):
                    value, slope, bend = value * z + a[k], slope * z + value, bend * z + slope
                square = (degree - 1) * ((degree - 1) * slope * slope - 2 * degree * value * bend)
                # Its root and the division are written out: numba's guard against overflow, and are far slower.
                larger = np.sqrt(0.5 * (np.sqrt(square.real**2 + square.imag**2) + abs(square.real))) + 1e-150
                smaller = 0.5 * square.imag / larger
                root = complex(larger, smaller) if square.real > 0 else complex(smaller, larger)
                below = slope + root if slope.real * root.real + slope.imag * root.imag > 0 else slope - root
                step = value * below.conjugate() * (degree / (below.real**2 + below.imag**2))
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
                pairs[row, found] = z
                degree, found = degree - 2, found + 1

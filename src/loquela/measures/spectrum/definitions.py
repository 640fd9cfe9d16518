"""The measures of the spectrum's shape and of its changes, and the formulas of the long-term spectrum."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loquela.audio.sound import RATE
from loquela.measures.declaration import Measure
from loquela.measures.own_sound import MINIMUM
from loquela.measures.own_speech import NEEDS

TOP_HZ = 7500
"""Above this, resampling to 16 kHz leaves its mark."""
COEFFICIENTS = range(1, 13)
BANDS = {f"band_{low}_{high}": (low, high) for low, high in pairwise((50, 250, 500, 1000, 2000, 4000, TOP_HZ))}
SCALES_MS = (10, 50, 200)
ROLLOFFS_PCT = (25, 50, 75, 90)
THIRD_OCTAVES_HZ = (200, 250, 315, 400, 500, 630, 800, 1000, 1250, 1600, 2000, 2500, 3150, 4000, 5000, 6300)

_SLOPE_TO_HZ = 5000
_LEE, _BONE = "Lee et al. §3.2", "Bone et al. 2013"
_LEVELS = {"energy": "the whole spectrum"} | {name: f"{low}-{high} Hz" for name, (low, high) in BANDS.items()}

# fmt: off
CONTOURS: tuple[tuple[str, str, str, str, str, str], ...] = (
    ("log_energy", "_db", "Log energy", "dB", "the frame's level re full scale", _LEE),
    *((f"mfcc_{n}", "", f"MFCC {n}", "coefficient", f"mel-frequency cepstral coefficient {n}", _LEE)
      for n in COEFFICIENTS),
    *((f"rasta_plp_{n}", "", f"RASTA-PLP {n}", "coefficient", f"RASTA-PLP cepstral coefficient {n}",
       f"Hermansky and Morgan 1994; {_BONE}") for n in COEFFICIENTS),
    *((name, "_db", f"Share of {_LEVELS[name]}", "dB", f"the level of {_LEVELS[name]} relative to the frame's", _BONE)
      for name in BANDS),
    *((f"rolloff_{share}", "_hz", f"{share}% roll-off", "Hz",
       f"the frequency below which {share}% of the frame's energy lies", _BONE) for share in ROLLOFFS_PCT),
    ("spectral_flatness", "_db", "Spectral flatness", "dB", "the mel bands' geometric mean over their mean", _BONE),
    ("spectral_roughness", "_db", "Spectral roughness", "dB",
     "how far the mel bands lie from the mean of their two neighbours (low is smooth)", _BONE),
    *(row for ms in SCALES_MS for row in (
        *((f"{name}_change_{ms}ms", "_db", f"Change of {words} in {ms} ms", "dB",
           f"the absolute change over {ms} ms in the level of {words}", _BONE) for name, words in _LEVELS.items()),
        (f"spectral_flux_{ms}ms", "_db", f"Spectral flux in {ms} ms", "dB",
         f"the mel bands' mean absolute change over {ms} ms, less that of the level", _BONE),
    )),
)
"""What is measured in each frame: stem, suffix, label, unit, meaning and reference, in the order of `moments.py`."""

_OF_CONTOURS = tuple(
    Measure(f"{stem}_{key}{suffix}", f"{label}, {words}", unit, f"The {words} of {meaning}, over speech.", reference)
    for stem, suffix, label, unit, meaning, reference in CONTOURS
    for key, words in (("mean", "mean"), ("sd", "standard deviation"))
)
_OF_AVERAGE = (
    Measure("spectral_centroid_hz", "Spectral centre of gravity", "Hz",
            "The mean frequency of the long-term average spectrum, weighted by power."),
    Measure("spectral_spread_hz", "Spectral spread", "Hz", "The standard deviation around that centre of gravity."),
    Measure("spectral_slope_db", "Spectral slope", "dB/octave",
            "The slope of the long-term spectrum's power per Hz, over third octaves from 200 to 5000 Hz."),
    Measure("alpha_ratio_db", "Alpha ratio", "dB", "The long-term energy of 1000-5000 Hz over that of 50-1000 Hz.",
            "Frøkjær-Jensen and Prytz 1976"),
    Measure("hammarberg_db", "Hammarberg index", "dB",
            "The long-term spectrum's peak below 2000 Hz over its peak in 2000-5000 Hz.", "Hammarberg et al. 1980"),
    *(Measure(f"ltas_{hertz}_db", f"Long-term level at {hertz} Hz", "dB",
              f"The energy of the third octave around {hertz} Hz, relative to that of the whole spectrum.", _BONE)
      for hertz in THIRD_OCTAVES_HZ),
)
_CAUTION = Measure("spectrum_caution", "Caution on the spectral measures", "text",
                   "Says so where the recording lacks its high frequencies.", needs=NEEDS, about_recording=True)
# fmt: on

OF_CONTOURS = tuple(replace(measure, needs=NEEDS, minimum=MINIMUM) for measure in _OF_CONTOURS)
MEASURES = (_CAUTION, *(replace(measure, needs=NEEDS, minimum=MINIMUM) for measure in _OF_AVERAGE), *OF_CONTOURS)


def share_db(spectrum: NDArray[np.float64], low_hz: ArrayLike, high_hz: ArrayLike) -> NDArray[np.float64]:
    """The energy between two frequencies, which may cut through a bin."""
    tops, below = (np.arange(len(spectrum)) + 0.5) * RATE / 2 / (len(spectrum) - 1), np.cumsum(spectrum)
    low, high = (np.interp(np.asarray(hertz, float), tops, below) for hertz in (low_hz, high_hz))
    return np.asarray(10 * np.log10(high - low + 1e-15))


def of_average(spectrum: NDArray[np.float64]) -> dict[str, float]:
    hertz, centres = np.linspace(0, RATE / 2, len(spectrum)), np.array(THIRD_OCTAVES_HZ)
    thirds = share_db(spectrum, centres * 2 ** (-1 / 6), centres * 2 ** (1 / 6))
    sloping = centres <= _SLOPE_TO_HZ
    centroid = float(spectrum @ hertz)
    low_peak, high_peak = spectrum[hertz < 2000].max(), spectrum[(hertz >= 2000) & (hertz < 5000)].max()
    return {
        "spectral_centroid_hz": centroid,
        "spectral_spread_hz": float(np.sqrt(spectrum @ (hertz - centroid) ** 2)),
        "spectral_slope_db": float(
            np.polyfit(np.log2(centres[sloping]), (thirds - 10 * np.log10(centres))[sloping], 1)[0]
        ),
        "alpha_ratio_db": float(share_db(spectrum, 1000, 5000) - share_db(spectrum, 50, 1000)),
        "hammarberg_db": float(10 * np.log10(low_peak / (high_peak + 1e-15))),
        **{f"ltas_{centre}_db": level for centre, level in zip(THIRD_OCTAVES_HZ, thirds.tolist(), strict=True)},
    }

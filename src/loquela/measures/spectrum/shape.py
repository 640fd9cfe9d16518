"""The long-term average spectrum, and statistics of cepstra, band energies and their changes."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from loquela.audio.bandwidth import bandwidth_of
from loquela.audio.sound import RATE, Floats
from loquela.measures.declaration import Caution, Column, Missing, Part, Sample, Value
from loquela.measures.own_sound import unclipped_sound
from loquela.measures.spectrum.definitions import BANDS, MEASURES, OF_CONTOURS, THIRD_OCTAVES_HZ, of_average, share_db
from loquela.measures.wording import LONGER

FIGURE_HZ = np.geomspace(80, 7400, 80)

_FULL_BAND_HZ = 6500
_FEWEST_FRAMES = 3

_NARROW = Caution(
    "narrow band",
    f"The recording holds nothing above some frequency under {_FULL_BAND_HZ} Hz, which changes its spectral measures.",
    "Compare only with recordings that were made alike, or record at 16 kHz or more.",
)
_CUT_OFF = Missing("The recording does not reach these frequencies.", "Record at 16 kHz or more, without compression.")
_TOO_SHORT = Missing("The speech never runs on for as long as this change takes.", LONGER)
_REACH_HZ = {
    **dict.fromkeys(("spectral_slope_db", "alpha_ratio_db", "hammarberg_db"), 4500.0),
    **{f"ltas_{hertz}_db": 1.05 * hertz for hertz in THIRD_OCTAVES_HZ},
    **{m.name: 1.5 * low for band, (low, _) in BANDS.items() for m in OF_CONTOURS if m.name.startswith(f"{band}_")},
}
"""The bandwidth without which a measure is of nothing."""


class Shape(Struct):
    sums: list[list[float]]
    """The counts, sums and sums of squares of the contours."""
    spectrum: Floats
    """It sums to the number of frames, so that pooling gives a louder recording no more weight."""


def observe(sample: Sample) -> tuple[Shape | Missing, dict[str, Column]]:
    own = unclipped_sound(sample)
    if isinstance(own, Missing):
        return own, {}
    from loquela.measures.spectrum.moments import Moments

    found = Moments(own)
    return Shape(found.sums.tolist(), np.asarray(found.spectrum * found.sums[0, 0] / found.spectrum.sum(), "f")), {}


def pool(samples: Sequence[Shape]) -> dict[str, Value]:
    """All the samples' frames together. Spreads are within samples, so that a change of microphone adds nothing."""
    counts, totals, squares = np.transpose([sample.sums for sample in samples], (1, 0, 2))
    count = np.where(counts.sum(axis=0) >= _FEWEST_FRAMES, counts.sum(axis=0), np.nan)
    within = np.maximum(0, squares - totals**2 / np.maximum(1, counts)).sum(axis=0)
    freedom = count - (counts > 0).sum(axis=0)
    spread = np.sqrt(within / np.where(freedom > 0, freedom, np.nan))
    statistics = np.column_stack([totals.sum(axis=0) / count, spread]).ravel().tolist()
    values: dict[str, Value] = {
        measure.name: value if value == value else _TOO_SHORT
        for measure, value in zip(OF_CONTOURS, statistics, strict=True)
    }
    values |= of_average(_average(samples))
    bandwidth_hz = min(bandwidth_of(sample.spectrum, RATE) for sample in samples)
    if bandwidth_hz < _FULL_BAND_HZ:
        values["spectrum_caution"] = _NARROW
    return values | {name: _CUT_OFF for name, reach_hz in _REACH_HZ.items() if reach_hz > bandwidth_hz}


def _average(samples: Sequence[Shape]) -> NDArray[np.float64]:
    spectrum = np.sum([sample.spectrum for sample in samples], axis=0, dtype=np.float64)
    return np.asarray(spectrum / spectrum.sum())


def illustrate(samples: Sequence[Shape]) -> dict[str, list[float]]:
    """The share of the energy in the 100 Hz around each of `FIGURE_HZ`, in dB."""
    return {"long_term_spectrum": share_db(_average(samples), FIGURE_HZ - 50, FIGURE_HZ + 50).round(1).tolist()}


PART = Part("spectrum", "spectrum", MEASURES, Shape, observe, pool, illustrate, needs_audio=True)

"""The things about a recording that should say nothing of who is in it, each as a probe."""

import warnings
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from loquela.audio.ambience import FINE_HZ
from loquela.auditing.separation import Probe
from loquela.stats.arrays import Array
from loquela.study.hearing import Heard

FORMAT, HUM, BACKGROUND, BANDWIDTH, GRAIN, NOISE, ROOM = "format hum background bandwidth texture noise room".split()
TITLES = {
    FORMAT: "the file format (codec, sampling rate or channels)",
    HUM: "hum (steady tones)",
    BACKGROUND: "the sound of the pauses",
    BANDWIDTH: "the bandwidth",
    GRAIN: "the texture of the pauses (compression or echo)",
    NOISE: "the level of background noise",
    ROOM: "reverberation",
}
MAINS_HZ = (50, 60)
TONES = (FINE_HZ >= 40) & (FINE_HZ <= 1000)

_BAND_EDGES_HZ = np.geomspace(40, 7600, 25)
_CUTS_HZ = (3400, 4000, 4500, 5000, 5500, 6000, 6500, 7000, 7300, 7600)


def mean_of(rows: Sequence[object]) -> Array:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all may be unknown
        return np.asarray(np.nanmean(np.array(rows, np.float64), axis=0))


def averaged(units: Sequence[Sequence[Heard]], field: str) -> Array:
    """One row for each unit: the mean over its recordings."""
    return np.array([mean_of([getattr(heard.ambience, field) for heard in unit]) for unit in units])


def formats_of(units: Sequence[Sequence[Heard]]) -> list[str]:
    return sorted({fact for unit in units for heard in unit for fact in heard.format})


def channel_probes(units: Sequence[Sequence[Heard]]) -> dict[str, Probe]:
    """A unit is one participant's recordings in one group."""
    pauses, floor, speech = (averaged(units, field) for field in ("pauses", "floor_db", "speech_db"))
    ripple = pauses - median_filter(pauses, (1, 13), mode="mirror")
    combs = [
        ripple[:, _bins(mains * np.arange(first, 9.0, step))].mean(axis=1)
        for mains in MAINS_HZ
        for first, step in ((1, 1), (1, 2), (2, 2))
    ]
    bands = np.array([_level(pauses, *edges) for edges in pairwise(_BAND_EDGES_HZ)]).T
    cliffs = [_level(pauses, cut - 500, cut - 100) - _level(pauses, cut + 100, cut + 400) for cut in _CUTS_HZ]
    formats = formats_of(units)
    shares = [[np.mean([fact in heard.format for heard in unit]) for fact in formats] for unit in units]
    return {
        FORMAT: Probe(np.array(shares)),
        HUM: Probe(np.column_stack([ripple[:, TONES], *combs])),
        BACKGROUND: Probe(np.column_stack([bands - bands.mean(axis=1, keepdims=True), np.diff(bands)])),
        BANDWIDTH: Probe(np.array(cliffs).T),
        GRAIN: Probe(averaged(units, "grain")),
        # A louder voice changes only the distance, and a recorder's gain only the floor. More noise changes both.
        NOISE: Probe(np.column_stack([floor, floor - speech]), agree=True),
        ROOM: Probe(_with_mean(averaged(units, "decay"))),
    }


def gain_probe(units: Sequence[Sequence[Heard]]) -> Probe:
    """Speech and pauses are louder together."""
    return Probe(np.column_stack([averaged(units, "floor_db"), averaged(units, "speech_db")]), agree=True)


def _bins(hertz: Array) -> list[int]:
    return [round(frequency / FINE_HZ[1]) for frequency in hertz]


def _level(spectra: Array, low: float, high: float) -> Array:
    first, last = _bins(np.array([low, high]))
    return np.asarray(spectra[:, first : last + 1].mean(axis=1))


def _with_mean(features: Array) -> Array:
    return np.column_stack([features, mean_of(list(features.T))])

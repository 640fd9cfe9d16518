"""Formants and the vowel space over all vowel-like frames, so that no words are needed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.own_formants import own_formants, vowel_frames
from loquela.measures.own_sound import MINIMUM, unclipped_sound
from loquela.measures.own_speech import NEEDS
from loquela.measures.wording import LONGER

_NAMES = ("f1", "f2", "f3", "f3_f2")
_BIN_HZ, _BINS = 10, 600
_CELLS_PER_OCTAVE = 12
_F1_EDGES, _F2_EDGES = (lowest * 2 ** (np.arange(39) / _CELLS_PER_OCTAVE) for lowest in (180, 500))
_DENSEST_PCT = 80
_FEWEST_FRAMES, _SPACE_S = 5, 3

_NOT_FOUND = Missing("Too few frames have three formants.", LONGER)
_LITTLE = Missing(f"A vowel space needs {_SPACE_S} s of vowels.", LONGER)

# fmt: off
_MEASURES = (
    *(measure for n in (1, 2, 3) for measure in (
        Measure(f"f{n}_median_hz", f"Formant {n}", "Hz", f"The median of F{n} over vowel-like frames.",
                "Bone et al. 2013", per_utterance=True),
        Measure(f"f{n}_iqr_hz", f"Variation of formant {n}", "Hz",
                f"The interquartile range of F{n} over vowel-like frames."),
    )),
    Measure("f3_f2_median_hz", "F3-F2 distance", "Hz",
            "The median of F3 less F2 over vowel-like frames. For a sustained /r/, lower is more accurate.",
            "McAllister Byun et al.", per_utterance=True),
    Measure("vowel_space_oct2", "Vowel space", "square octaves",
            f"The area of the convex hull around the densest {_DENSEST_PCT}% of vowel-like frames in log F1 by log F2. "
            "It does not depend on the length of the vocal tract.", "after Story and Bunton 2017",
            minimum=f"{_SPACE_S} s of vowels",
            headline="How far apart the vowels lie. A small space goes with mumbled or effortful articulation."),
    Measure("formant_ceiling_hz", "Formant ceiling", "Hz", "The frequency below which five formants were sought.",
            about_recording=True),
)
# fmt: on
MEASURES = tuple(replace(measure, needs=NEEDS, minimum=measure.minimum or MINIMUM) for measure in _MEASURES)


class Spread(Struct):
    histograms: Floats
    """Of F1, F2, F3 and F3 less F2."""
    space: Floats
    """The frames in each cell of F1 by F2."""
    ceiling_hz: int


def observe(sample: Sample) -> tuple[Spread | Missing, dict[str, Column]]:
    own = unclipped_sound(sample)
    if isinstance(own, Missing):
        return own, {}
    found = own_formants(own, sample.memory)
    frames = np.flatnonzero(vowel_frames(own) & ~np.isnan(found.hertz[:, 2]))
    if len(frames) < _FEWEST_FRAMES:
        return _NOT_FOUND, {}
    f1, f2, f3 = found.hertz[frames].T
    tracks, stretches = (f1, f2, f3, f3 - f2), own.stretch[frames]
    counts = np.bincount(stretches, minlength=len(own.utterances))
    middles = np.minimum(np.cumsum(counts) - (counts + 1) // 2, len(frames) - 1)
    columns = {
        f"{name}_median_hz": own.column(
            sample, np.where(counts, track[np.lexsort((track, stretches))][middles], np.nan)
        )
        for name, track in zip(_NAMES, tracks, strict=True)
    }
    bins = np.minimum(np.array(tracks) // _BIN_HZ, _BINS - 1).astype(int)
    histograms = np.array([np.bincount(row, minlength=_BINS) for row in bins], np.float32)
    space = np.histogram2d(f1, f2, (_F1_EDGES, _F2_EDGES))[0].astype(np.float32)
    return Spread(histograms, space, found.ceiling_hz), columns


def pool(samples: Sequence[Spread]) -> dict[str, Value]:
    """All the samples' frames together."""
    values: dict[str, Value] = {"formant_ceiling_hz": float(np.median([sample.ceiling_hz for sample in samples]))}
    for name, counts in zip(_NAMES, np.sum([sample.histograms for sample in samples], axis=0), strict=True):
        below = np.append(0, np.cumsum(counts, dtype=np.float64))
        lower, median, upper = np.interp(below[-1] * np.array([0.25, 0.5, 0.75]), below, np.arange(_BINS + 1) * _BIN_HZ)
        values[f"{name}_median_hz"] = float(median)
        if name != "f3_f2":
            values[f"{name}_iqr_hz"] = float(upper - lower)
    outline = _outline(samples)
    return values | {"vowel_space_oct2": _LITTLE if outline is None else area(np.log2(outline))}


def area(corners: NDArray[np.float64]) -> float:
    """Of a polygon."""
    x, y = corners.T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


def _outline(samples: Sequence[Spread]) -> NDArray[np.float64] | None:
    """F1 and F2 at the corners of the hull around the densest cells."""
    space = np.array([sample.space for sample in samples], np.float64).sum(axis=0)
    if space.sum() < _SPACE_S * FRAMES_PER_SECOND:
        return None
    # Smoothing, onto a grid three times as fine, keeps the area from growing with the sample or moving in steps.
    fine = (np.arange(3 * len(space)) + 0.5) / 3
    blur = np.exp(-0.5 * (fine[:, None] - np.arange(len(space)) - 0.5) ** 2)
    density = blur @ space @ blur.T
    ordered = np.sort(density, axis=None)[::-1]
    dense = density >= ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() * _DENSEST_PCT / 100)]
    rows = np.flatnonzero(dense.any(axis=1))
    left, right = dense[rows].argmax(axis=1), len(fine) - 1 - dense[rows, ::-1].argmax(axis=1)
    corners = _convex(rows.tolist(), left.tolist()) + _convex(rows.tolist()[::-1], right.tolist()[::-1])
    return np.asarray([_F1_EDGES[0], _F2_EDGES[0]] * 2 ** (fine[np.array(corners)] / _CELLS_PER_OCTAVE))


def _convex(rows: list[int], columns: list[int]) -> list[tuple[int, int]]:
    """One side of a hull: the points at which a path through ordered points turns left."""
    kept: list[tuple[int, int]] = []
    for x, y in zip(rows, columns, strict=True):
        while len(kept) > 1 and (kept[-1][0] - kept[-2][0]) * (y - kept[-2][1]) <= (kept[-1][1] - kept[-2][1]) * (
            x - kept[-2][0]
        ):
            kept.pop()
        kept.append((x, y))
    return kept


def illustrate(samples: Sequence[Spread]) -> dict[str, list[list[float]]]:
    outline = _outline(samples)
    return {} if outline is None else {"vowel_space": outline.round().tolist()}


PART = Part("spectrum", "formants", MEASURES, Spread, observe, pool, illustrate, needs_audio=True)

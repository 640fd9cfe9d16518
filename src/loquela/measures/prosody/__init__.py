"""The `prosody` family: statistics of pitch and intensity in the speaker's own speech (Kiss 2017 §6.2.1)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from loquela.audio.frames import Frames
from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.measures.declaration import Column, Missing, Part, Sample, Value
from loquela.measures.own_voice import own_voice
from loquela.measures.prosody.definitions import MEASURES, OVER_UTTERANCES, PER_UTTERANCE, of_frames
from loquela.stats.describe import describe

HISTOGRAM_EDGES_HZ = np.arange(-305, 506, 10)
"""Relative to the speaker's mean."""

_EXCERPT_FRAMES = 12 * FRAMES_PER_SECOND
_LEVELS = {f"intensity_{key}_db" for key in ("mean", "median", "min", "max", "p10", "p25", "p75", "p90")}
_IS_LEVEL = np.array([measure.name in _LEVELS for measure in PER_UTTERANCE])
_FEWEST_FRAMES = 5
_FEWEST_UTTERANCES = 3

_UNVOICED = Missing(
    f"The speaker has under {1000 * _FEWEST_FRAMES // FRAMES_PER_SECOND} ms of voiced speech.",
    "Listen to the recording: it may be silent, whispered or too short.",
)
_FEW_UTTERANCES = Missing(
    f"Statistics over utterances need {_FEWEST_UTTERANCES} voiced utterances with times.",
    "Use the participant's pooled values, or give the utterances times.",
)
_CONSTANT = Missing("The values do not vary, or centre on zero, so this statistic is undefined.", "None is needed.")


class Contours(Struct):
    pitch: Floats
    intensity: Floats
    """Of the same voiced frames."""
    utterances: list[list[float]]
    """The per-utterance measures, in the order of their declaration."""
    excerpt: Floats
    """The speaker's pitch in the seconds where they speak most, and NaN elsewhere in them."""
    excerpt_start_s: float


def observe(sample: Sample) -> tuple[Contours | Missing, dict[str, Column]]:
    if isinstance(own := own_voice(sample), Missing):
        return own, {}
    tracks, stretches = own
    columns: dict[str, Column] = {
        measure.name: [None] * len(sample.transcript.utterances) for measure in MEASURES if measure.per_utterance
    }
    rows = []
    for index, _, frames in stretches:
        if index is not None and len(frames) >= _FEWEST_FRAMES:
            span_s = float(frames[-1] - frames[0] + 1) / FRAMES_PER_SECOND
            values = of_frames(tracks.pitch[frames], tracks.intensity[frames], span_s=span_s)
            rows.append([values[measure.name] for measure in PER_UTTERANCE])
            for name, value in values.items():
                columns[name][index] = None if math.isnan(value) else value
    everything = np.concatenate([stretch.voiced for stretch in stretches])
    if len(everything) < _FEWEST_FRAMES:
        return _UNVOICED, {}
    excerpt = _excerpt(tracks.pitch, np.sort(everything))
    return Contours(tracks.pitch[everything], tracks.intensity[everything], rows, *excerpt), columns


def _excerpt(pitch: Floats, frames: Frames) -> tuple[Floats, float]:
    ends = np.searchsorted(frames, frames + _EXCERPT_FRAMES)
    first = int(np.argmax(ends - np.arange(len(frames))))
    shown = frames[first : ends[first]]
    excerpt = np.full(shown[-1] - shown[0] + 1, np.nan, np.float32)
    excerpt[shown - shown[0]] = pitch[shown]
    return excerpt, int(shown[0]) / FRAMES_PER_SECOND


def pool(samples: Sequence[Contours]) -> dict[str, Value]:
    """Statistics of all the samples' frames together, and of all their utterances together.

    Each sample's intensity is first moved to the mean of all, or a change of gain between visits would count as spread.
    """
    common = np.concatenate([sample.intensity for sample in samples]).mean(dtype=np.float64)
    shifts = [(sample, float(common - sample.intensity.mean(dtype=np.float64))) for sample in samples]
    intensity = np.concatenate([sample.intensity + shift for sample, shift in shifts])
    values = of_frames(np.concatenate([sample.pitch for sample in samples]), intensity)
    rows = [row + shift * _IS_LEVEL for sample, shift in shifts for row in sample.utterances]
    pooled: dict[str, Value] = {"prosody_utterances": len(rows)}
    if len(rows) < _FEWEST_UTTERANCES:
        pooled |= dict.fromkeys(OVER_UTTERANCES, _FEW_UTTERANCES)
    else:
        described = {key: column.tolist() for key, column in describe(np.transpose(rows)).items()}
        values |= {name: described[key][row] for name, (row, key) in OVER_UTTERANCES.items()}
    return pooled | {name: _CONSTANT if math.isnan(value) else value for name, value in values.items()}


def illustrate(samples: Sequence[Contours]) -> dict[str, Any]:
    """The share of frames in each 10 Hz bin around the speaker's mean (Kiss 2017 fig. 6.7), and an excerpt of pitch."""
    pitch = np.concatenate([sample.pitch for sample in samples])
    counts, _ = np.histogram(pitch - pitch.mean(dtype=np.float64), HISTOGRAM_EDGES_HZ)
    fullest = max(samples, key=lambda sample: len(sample.pitch))
    return {
        "pitch_histogram": (counts / len(pitch)).round(4).tolist(),
        "pitch_excerpt": {
            "start_s": fullest.excerpt_start_s,
            "hertz": [None if math.isnan(hertz) else round(hertz, 1) for hertz in fullest.excerpt.tolist()],
        },
    }


PARTS = (Part("prosody", "prosody", MEASURES, Contours, observe, pool, illustrate, needs_audio=True),)

"""Moving each boundary to where a phonetician would put it.

Both acoustic models hear some 30 ms to each side, so they blur edges and give speech a part of the silence beside it.
A small network, trained on hand-made boundaries, scores each 5 ms near theirs by the sound and the kinds of phone.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from loquela.audio.mel import mel_filters
from loquela.audio.sound import RATE, Floats, Sound
from loquela.audio.spectra import power_spectra
from loquela.recognition.alignment.phoneset import NAMES

STEP_S = 0.005
REACH = 14
"""How many steps a boundary may move."""
KINDS = (
    "silence",
    "vowel",
    "voiceless stop",
    "voiced stop",
    "fricative",
    "weak fricative",
    "nasal",
    "approximant",
    "h",
)
WEIGHTS = Path(__file__).with_name("boundaries.npz")

_MEMBERS = ("SIL", "", "P T K", "B D G", "F TH S SH Z ZH", "V DH", "M N NG", "L R W Y", "HH")
_KIND = {name: kind for kind, names in enumerate(_MEMBERS) for name in names.split()}
_BEGINS = np.array([(_KIND | {"CH": 2, "JH": 3}).get(name, 1) for name in NAMES])
_ENDS = np.array([(_KIND | {"CH": 4, "JH": 4}).get(name, 1) for name in NAMES])
_WINDOW = np.hanning(201)[:-1].astype(np.float32)
_CONTEXT = np.array([-12, -6, -3, -1, 0, 1, 2, 4, 7, 13])
"""The edges of the stretches around a step over which the spectrum is averaged."""
_SPREAD_S, _SPREAD_AT_SILENCE_S = 0.018, 0.035
_SHORTEST_S = 0.015

Indices = NDArray[np.intp]


def surroundings(sound: Sound, steps: Indices | slice = slice(None)) -> Floats:
    """For every `STEP_S`, or for these, how the spectrum changes around it, and its level."""
    later = Sound(np.roll(sound.samples, -round(STEP_S * RATE)), RATE)
    halves = [np.concatenate([p @ mel_filters(16) for p in power_spectra(s, window=_WINDOW)]) for s in (sound, later)]
    power = np.stack(halves, axis=1).reshape(-1, halves[0].shape[1])
    levels = np.log10(power / (np.quantile(power.max(axis=1), 0.95) + 1e-20) + 1e-6)
    sums = np.cumsum(np.pad(levels, ((1 - _CONTEXT[0], _CONTEXT[-1]), (0, 0)), mode="edge"), axis=0, dtype=float)
    edges = np.arange(len(levels))[steps, None] + _CONTEXT - _CONTEXT[0]
    means = np.diff(sums[edges], axis=1).astype(np.float32) / np.diff(_CONTEXT)[:, None].astype(np.float32)
    level = means.mean(axis=1)
    return np.hstack([(means - level[:, None]).reshape(len(means), -1), level / 2 + 1.5], dtype=np.float32)


@cache
def _network() -> dict[str, Floats]:
    return {name: array.astype(np.float32) for name, array in np.load(WEIGHTS).items()}


def sharpen(sound: Sound, times: NDArray[np.float64], before: Indices, after: Indices) -> NDArray[np.float64]:
    """Better times for the boundaries, in order, between these phones."""
    network, last = _network(), 2 * sound.frame_count - 1
    left, right = _ENDS[before], _BEGINS[after]
    steps = np.clip(np.rint(times / STEP_S).astype(int)[:, None] + np.arange(-REACH, REACH + 1), 0, last)
    needed, places = np.unique(steps, return_inverse=True)
    hidden = (surroundings(sound, needed) @ network["sound.weight"].T)[places.reshape(steps.shape)]
    hidden += (network["left.weight"][left] + network["right.weight"][right])[:, None]
    hidden = np.maximum(np.maximum(hidden, 0) @ network["middle.weight"].T + network["middle.bias"], 0)
    spread = np.where((left == 0) | (right == 0), _SPREAD_AT_SILENCE_S, _SPREAD_S)[:, None]
    near = steps * STEP_S
    scores = hidden @ network["score.weight"][0] - 0.5 * ((near - times[:, None]) / spread) ** 2
    scores -= 50 * ((near <= np.r_[-1, times[:-1]][:, None]) | (near >= np.r_[times[1:], np.inf][:, None]))
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    moved = (chances * near).sum(axis=1) / chances.sum(axis=1) - _SHORTEST_S * np.arange(len(times))
    in_order = (np.maximum.accumulate(moved) + np.minimum.accumulate(moved[::-1])[::-1]) / 2
    return np.asarray(in_order + _SHORTEST_S * np.arange(len(times)))

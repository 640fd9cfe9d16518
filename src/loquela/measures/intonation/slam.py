"""A speaker's parameters in the Simplified Linear Alignment Model (van Santen et al. 2004; Kiss 2017 §6.2.2).

A network that `training/slam` fits to synthetic speakers reads each statement's contour, and pools what it finds.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from msgspec import Struct

from loquela.audio.frames import Frames
from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.intonation.contours import contours
from loquela.measures.own_speech import NEEDS
from loquela.transcript import Ending

SHORTEST_S, LONGEST_S = 0.15, 5.0
FEWEST_STATEMENTS = 10

_ACROSS = np.linspace(0, 1, 32)
_FROM_AN_END = 4 * np.arange(16)
"""In frames."""
POINTS = len(_ACROSS) + 2 * len(_FROM_AN_END)
_LONG_S, _FEWEST_LONG = 1.0, 5
_ENDINGS = (Ending.STATEMENT, Ending.EXCLAMATION, Ending.UNMARKED)

_NEED_LONG = ("slam_accent_initial_hz", "slam_accent_medial_hz")
PARAMETERS = {
    "slam_phrase_start_hz": ("Phrase start", "Where the phrase curve, which lies under the accents, begins."),
    "slam_phrase_middle_hz": ("Phrase inflection", "The phrase curve at the start of the last accented syllable."),
    "slam_phrase_end_hz": ("Phrase end", "Where the phrase curve ends."),
    _NEED_LONG[0]: ("Initial accent", "The height of a statement's first accent above the phrase curve."),
    _NEED_LONG[1]: ("Medial accent", "The height of the accents between the first and the last."),
    "slam_accent_final_hz": ("Final accent", "The height of the last, or only, accent."),
}
_FEW = Missing(
    f"The intonation model needs {FEWEST_STATEMENTS} whole, voiced statements.",
    "Use the participant's pooled values, or give the utterances times.",
)
_FEW_LONG = Missing(
    f"Accents before the last need {_FEWEST_LONG} statements of at least {_LONG_S:g} s.", "Record longer utterances."
)


class Statements(Struct):
    outlines: Floats


def outline(frames: Frames, pitch: Floats) -> Floats:
    """A contour in Hz at even shares of its length and at even steps from each end, and then its seconds."""
    first, last = frames[0], frames[-1]
    places = np.concatenate([first + _ACROSS * (last - first), first + _FROM_AN_END, last - _FROM_AN_END])
    return np.append(np.interp(places, frames, pitch), (last - first + 1) / FRAMES_PER_SECOND).astype(np.float32)


def scaled(outlines: Floats) -> tuple[Floats, float]:
    """The network's input, and the speaker's typical pitch. Relative to that, one model serves all voices."""
    typical = float(np.median(outlines[:, : len(_ACROSS)]))
    relative = np.clip(4 * (outlines[:, :POINTS] / typical - 1), -4, 8)
    return np.hstack([relative, np.log(outlines[:, POINTS:])]), typical


def estimate(outlines: Floats) -> Floats:
    """The six parameters in Hz."""
    rows, typical = scaled(outlines)
    rows = _layer("reader.4", np.maximum(0, _layer("reader.2", np.maximum(0, _layer("reader.0", rows)))))
    found, attention = np.split(rows, 2, axis=1)
    attention = np.exp(attention - attention.max(axis=0))
    pooled = (found * attention).sum(axis=0) / attention.sum(axis=0)
    relative = _layer("judge.2", np.maximum(0, _layer("judge.0", pooled))) + _layer("direct", pooled)
    return np.asarray(np.maximum(0, typical * (relative / 4 + [1, 1, 1, 0, 0, 0])), np.float32)


def _layer(name: str, rows: Floats) -> Floats:
    return rows @ _weights()[f"{name}.weight"].T + _weights()[f"{name}.bias"]


@cache
def _weights() -> dict[str, Floats]:
    with np.load(Path(__file__).with_name("slam.npz")) as file:
        return dict(file)


def observe(sample: Sample) -> tuple[Statements | Missing, dict[str, Column]]:
    found, utterances = contours(sample), sample.transcript.utterances
    if isinstance(found, Missing):
        return found, {}
    outlines = [
        outline(contour.frames, contour.pitch)
        for contour in found
        if SHORTEST_S <= contour.duration_s <= LONGEST_S
        and (contour.utterance is None or utterances[contour.utterance].ending in _ENDINGS)
    ]
    return Statements(np.array(outlines, np.float32).reshape(-1, POINTS + 1)), {}


def pool(samples: Sequence[Statements]) -> dict[str, Value]:
    outlines = np.concatenate([sample.outlines for sample in samples])
    values: dict[str, Value] = {"slam_statements": len(outlines)}
    if len(outlines) < FEWEST_STATEMENTS:
        return values | dict.fromkeys(PARAMETERS, _FEW)
    values |= zip(PARAMETERS, estimate(outlines).astype(float).round(1).tolist(), strict=True)
    if np.sum(outlines[:, POINTS] >= _LONG_S) < _FEWEST_LONG:
        values |= dict.fromkeys(_NEED_LONG, _FEW_LONG)
    return values


MEASURES = (
    Measure(
        "slam_statements",
        "Statements measured for the intonation model",
        "count",
        f"Whole statements and exclamations with {SHORTEST_S:g} to {LONGEST_S:g} s of voice.",
        needs=NEEDS,
        grows=True,
        about_recording=True,
    ),
    *(
        Measure(
            name,
            label,
            "Hz",
            definition,
            "Kiss 2017 §6.2.2",
            NEEDS,
            minimum=f"{FEWEST_STATEMENTS} statements" + f", {_FEWEST_LONG} of {_LONG_S:g} s" * (name in _NEED_LONG),
        )
        for name, (label, definition) in PARAMETERS.items()
    ),
)
PART = Part("intonation", "intonation_slam", MEASURES, Statements, observe, pool, needs_audio=True)

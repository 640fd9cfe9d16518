"""The network that judges voicing and the candidates. `training/pitch` makes its weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from loquela.audio.pitch.evidence import Evidence
from loquela.audio.pitch.kernels import CANDIDATES, OFFSET_UNIT, OFFSETS, WAVEFORM_LOOK, rectify
from loquela.audio.sound import Floats

_DILATIONS = (1, 2, 5, 12, 1)
_ABSENT, _DECISIVE = np.float32(30), np.float32(10)
_LARGEST_CORRECTION = 0.15


@dataclass(frozen=True)
class Verdict:
    """One row for each frame."""

    voicing: Floats
    """The log odds that it is voiced."""
    pitches: Floats
    """The candidates in Hz, refined; 0 in slots that are not used."""
    scores: Floats
    """Their log probabilities if the frame is voiced."""


def judge(evidence: Evidence) -> Verdict:
    """Candidates are embedded and pooled, convolutions add 0.2 s of context on each side, and that flows back."""
    count, absent = len(evidence.levels), _ABSENT * (evidence.candidates == 0)
    features = evidence.periodicity.reshape(count * CANDIDATES, -1)
    embedded = _rectified("embed", _rectified("inner", features))
    attention = np.exp(_log_softmax(_layer("attend", embedded).reshape(count, -1) - absent))
    pooled = (attention[:, None] @ embedded.reshape(count, CANDIDATES, -1))[:, 0]
    state = _rectified("frame", np.hstack([evidence.levels, pooled]))
    for number, step in enumerate(_DILATIONS):
        weights, bias = _weights()[f"context.{number}"]
        before, now, after = weights.reshape(3, -1, len(bias))
        change = state @ now
        change[step:] += state[:-step] @ before
        change[:-step] += state[step:] @ after
        rectify(change, bias[None], count)
        state += change
    weights, bias = _weights()["again"]
    informed = embedded @ weights
    rectify(informed, _layer("back", state) + bias, CANDIDATES)
    chosen = _layer("choose", informed)
    offsets = np.einsum("ij,ij->i", chosen[:, 1:], features[:, :OFFSETS]).reshape(count, -1)
    return _unless_exact(evidence, _layer("voicing", state)[:, 0], offsets, chosen[:, 0].reshape(count, -1) - absent)


def _unless_exact(evidence: Evidence, voicing: Floats, offsets: Floats, scores: Floats) -> Verdict:
    """Where the waveform repeats all but exactly, as a synthetic one does, its shortest period settles the matter."""
    likeness, own = (evidence.periodicity[..., column] for column in (OFFSETS + WAVEFORM_LOOK, WAVEFORM_LOOK))
    offsets = offsets + np.clip(50 * (likeness - 0.97), 0, 1) * (own - offsets)
    pitches = evidence.candidates * np.exp(np.clip(OFFSET_UNIT * offsets, -_LARGEST_CORRECTION, _LARGEST_CORRECTION))
    exact = np.flatnonzero(np.bincount(np.nonzero(likeness > 0.995)[0]))
    highest = (pitches[exact] * (likeness[exact] > 0.995)).max(axis=1, keepdims=True)
    scores[exact] -= _DECISIVE * (pitches[exact] < 0.8 * highest)
    voicing[exact[likeness[exact].max(axis=1) > 0.9999]] = _DECISIVE
    return Verdict(voicing, pitches, _log_softmax(scores))


@cache
def _weights() -> dict[str, tuple[Floats, Floats]]:
    with np.load(Path(__file__).with_name("weights.npz")) as file:
        names = [name.removesuffix(".bias") for name in file if name.endswith(".bias")]
        layers = {name: (file[f"{name}.weight"].T.copy(), file[f"{name}.bias"]) for name in names}
    weights, bias = layers["choose"]  # so that the shares which it gives the estimates of pitch sum to 1
    weights[:, 1:] -= weights[:, 1:].mean(axis=1, keepdims=True)
    bias[1:] += 1 / OFFSETS - bias[1:].mean()
    return layers


def _layer(name: str, rows: Floats) -> Floats:
    weights, bias = _weights()[name]
    out: Floats = rows @ weights
    out += bias
    return out


def _rectified(name: str, rows: Floats) -> Floats:
    weights, bias = _weights()[name]
    out: Floats = rows @ weights
    rectify(out, bias[None], len(out))
    return out


def _log_softmax(rows: Floats) -> Floats:
    columns = np.ascontiguousarray(rows.T)
    columns -= columns.max(axis=0)
    return np.asarray((columns - np.log(np.exp(columns).sum(axis=0))).T)

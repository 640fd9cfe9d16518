"""Which phone is heard at each moment of a recording."""

import hashlib
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from loquela.audio.recorded import Recorded
from loquela.audio.sound import Floats, Sound
from loquela.memory import Memory
from loquela.pretrained.phone_encoder import PHONE_ENCODER
from loquela.recognition.alignment.encoder import HOP_S, encode
from loquela.recognition.alignment.phoneset import NAMES, SILENCE

_HEAD = Path(__file__).with_name("phone_head.npz")
_PIECE, _MARGIN = 550, 25
"""In frames. Pieces lie on a fixed grid, so what is heard does not depend on the transcript."""
_STEPS_PER_NAT = 16
_TRUST = 0.95
"""How often a sound is the one that the transcript has. The rest keeps one wrong sound from outweighing a word."""
_SPEECH_FLOOR, _SILENCE_FLOOR = -5.0, -6.0


@cache
def _head() -> dict[str, Floats]:
    return {name: array.astype(np.float32) for name, array in np.load(_HEAD).items()}


@cache
def model_key() -> str:
    return f"{PHONE_ENCODER.key} {hashlib.sha256(_HEAD.read_bytes()).hexdigest()[:16]}"


def posteriors_of(sound: Sound) -> Floats:
    """Log probabilities of `NAMES`, a row for every `HOP_S`."""
    return _posteriors(_hidden(sound))


def _hidden(sound: Sound) -> Floats:
    head = _head()
    rows = _gelu(encode(sound) @ head["narrow.weight"].T + head["narrow.bias"])
    width, _, taps = head["context.weight"].shape
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(rows, ((taps // 2,) * 2, (0, 0))), taps, axis=0)
    context = windows.reshape(len(rows), -1) @ head["context.weight"].reshape(width, -1).T
    return rows + _gelu(context + head["context.bias"])


def _gelu(rows: Floats) -> Floats:
    return np.asarray(0.5 * rows * (1 + np.tanh(rows * (0.7978846 + 0.0356774 * rows * rows))))


def _posteriors(hidden: Floats) -> Floats:
    rows = hidden @ _head()["phones.weight"].T + _head()["phones.bias"]
    rows -= rows.max(axis=1, keepdims=True)
    return np.asarray(rows - np.log(np.exp(rows).sum(axis=1, keepdims=True)))


def embedding_of(sound: Sound) -> Floats:
    """One vector for up to 30 s: the mean and the SD, over the frames of speech, of what the phone model computes."""
    hidden = _hidden(sound)
    weights = 1.001 - np.exp(_posteriors(hidden)[:, SILENCE])
    mean = np.average(hidden, axis=0, weights=weights)
    return np.concatenate([mean, np.sqrt(np.average((hidden - mean) ** 2, axis=0, weights=weights))])


class Hearing:
    """A recording's posteriors. A piece is worked out when it is first needed, and kept at a byte a value."""

    def __init__(self, sound: Recorded, memory: Memory) -> None:
        self.sound, self.memory = sound, memory
        self.count = int(sound.duration_s / HOP_S)
        self.pieces: dict[int, bytes] = {}

    def between(self, start: int, stop: int) -> Floats:
        """The log posteriors of these frames, which lie within `count`."""
        numbers = range(start // _PIECE, (stop - 1) // _PIECE + 1)
        for number in numbers:
            if number not in self.pieces:
                key = (number, model_key())
                self.pieces[number] = self.memory.recall("phones heard", key, bytes, partial(self._listen, number))
        coded = np.frombuffer(b"".join(self.pieces[number] for number in numbers), np.uint8).reshape(-1, len(NAMES))
        return coded[start % _PIECE :][: stop - start] * np.float32(-1 / _STEPS_PER_NAT)

    def _listen(self, number: int) -> bytes:
        start = number * _PIECE
        first = max(0, min(start - _MARGIN, self.count - _PIECE // 2))
        heard = posteriors_of(self.sound.read(first * HOP_S, (start + _PIECE + _MARGIN) * HOP_S))
        return np.minimum(np.rint(-_STEPS_PER_NAT * heard[start - first :][:_PIECE]), 255).astype(np.uint8).tobytes()


@dataclass(frozen=True)
class Evidence:
    """Log likelihood ratios for each frame, against the better of silence and any speech."""

    phones: Floats
    silence: Floats
    speech: Floats

    @classmethod
    def of(cls, posteriors: Floats) -> "Evidence":
        chances = np.exp(posteriors)
        silence, speech = chances[:, SILENCE], chances[:, :SILENCE].sum(axis=1)
        speech += silence * np.float32(np.exp(_SPEECH_FLOOR))
        phones = _TRUST * chances[:, :SILENCE] / _head()["priors"] + (1 - _TRUST) * speech[:, None]
        better = np.maximum(silence, speech)
        return cls(
            np.log(phones / better[:, None]),
            np.maximum(np.log(silence / better), _SILENCE_FLOOR),
            np.log(speech / better),
        )

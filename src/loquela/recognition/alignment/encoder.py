"""Whisper's encoder (Radford et al. 2022), run on as little sound as there is."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from loquela.audio.mel import log_mel
from loquela.audio.sound import Floats, Sound
from loquela.pretrained.phone_encoder import PHONE_ENCODER

HOP_S = 0.02
"""Row `i` of a layer is centred on `i * HOP_S` seconds."""

_HEAD_SIZE = 64
_FAINTEST_PEAK = 1e-3
_LOUDEST = 1.3
"""What the loudest band is brought to on Whisper's scale, so that a recording's gain changes nothing."""


def encode(sound: Sound) -> Floats:
    """The last three layers side by side, each standardised, for up to 30 s of sound."""
    return np.concatenate([standardised(layer) for layer in _layers(_bands(sound))][-3:], axis=1)


@cache
def _weights() -> dict[str, Floats]:
    return load_file(PHONE_ENCODER.get() / "encoder.safetensors")


def _bands(sound: Sound) -> Floats:
    """Whisper's input: 80 mel bands every 10 ms, over 80 dB."""
    peak = max(np.abs(sound.samples).max(), np.float32(_FAINTEST_PEAK))
    levels = log_mel(Sound(sound.samples / peak, sound.rate), bands=80)
    return np.asarray(np.maximum(levels - max(levels.max(), -60), -80) / 40 + np.float32(_LOUDEST))


def _layers(bands: Floats) -> Iterator[Floats]:
    weights = _weights()

    def linear(name: str, rows: Floats) -> Floats:
        result = rows @ weights[f"{name}.weight"].T
        result += weights.get(f"{name}.bias", 0)
        return result

    def normed(name: str, rows: Floats) -> Floats:
        return standardised(rows) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows = gelu(convolve(bands, weights["conv1.weight"], weights["conv1.bias"]))
    rows = gelu(convolve(rows, weights["conv2.weight"], weights["conv2.bias"], stride=2))
    rows += weights["embed_positions.weight"][: len(rows)]
    for number in range(sum(name.endswith("fc1.bias") for name in weights)):
        layer = f"layers.{number}"
        heard = normed(f"{layer}.self_attn_layer_norm", rows)
        attended = _attend(*(linear(f"{layer}.self_attn.{part}_proj", heard) for part in "qkv"))
        rows = rows + linear(f"{layer}.self_attn.out_proj", attended)
        rows += linear(f"{layer}.fc2", gelu(linear(f"{layer}.fc1", normed(f"{layer}.final_layer_norm", rows))))
        yield rows


def standardised(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred) / rows.shape[1] + 1e-5)[:, None]
    return np.asarray(centred)


def convolve(rows: Floats, weight: Floats, bias: Floats, *, stride: int = 1) -> Floats:
    """Over time, with zeros beyond the ends. The weight is by output, input and tap, as PyTorch keeps it."""
    taps = weight.shape[2]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(rows, ((taps // 2,) * 2, (0, 0))), taps, axis=0)[::stride]
    return np.asarray(windows.reshape(len(windows), -1) @ weight.reshape(len(weight), -1).T + bias)


def gelu(rows: Floats) -> Floats:
    """In place, by the tanh approximation."""
    for start in range(0, len(rows), 32):
        part = rows[start : start + 32]
        gate = part * part
        gate *= 0.0356774
        gate += 0.7978846
        gate *= part
        np.tanh(gate, out=gate)
        gate += 1
        gate *= 0.5
        part *= gate
    return rows


def _attend(queries: Floats, keys: Floats, values: Floats) -> Floats:
    queries *= _HEAD_SIZE**-0.5
    for start in range(0, queries.shape[1], _HEAD_SIZE):
        head = slice(start, start + _HEAD_SIZE)
        attention = keys[:, head] @ queries[:, head].T
        attention -= attention.max(axis=0)
        np.exp(np.maximum(attention, -40, out=attention), out=attention)
        queries[:, head] = attention.T @ values[:, head] / attention.sum(axis=0)[:, None]
    return queries

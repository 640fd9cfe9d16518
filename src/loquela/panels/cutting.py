"""Cutting clips from a recording at full bandwidth, with its loudness normalised (Kiss 2017 §7.2.7)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from loquela.audio.media import Media
from loquela.audio.sound import Floats, Sound
from loquela.transcript import Span, merge

RATE = 32_000
"""The same for every clip, so that a file does not show which site made it."""
LEVEL_DB = -23.0
_FRAME = RATE // 50
_SPEECH_RANGE_DB = 30
_SATURATED = 0.99
_FADE, _GAP = RATE // 200, RATE // 4


def cut(path: Path, clips: Sequence[Sequence[Span]], speech: Sequence[Span]) -> list[Sound | None]:
    """Each clip, from its spans; `None` for one that is silent or lies past the end.

    One gain for the recording brings the 90th percentile of the RMS in `speech` to `LEVEL_DB`, so a whisper stays
    softer than a shout. Each span is taken from the channel where it is loudest without being saturated.
    """
    joined = [merge(spans) for spans in clips]
    pieces, power = _read(path, sorted({span for spans in joined for span in spans}))
    spoken = np.zeros(len(power), bool)
    for span in speech:
        spoken[int(span.start * RATE / _FRAME) : int(span.end * RATE / _FRAME) + 1] = True
    gains = np.array([_gain(channel) for channel in power[spoken if spoken.any() else slice(None)].T], np.float32)
    return [_assembled([pieces[span] for span in spans if len(pieces[span]) > 2 * _FADE], gains) for spans in joined]


def _read(path: Path, spans: Sequence[Span]) -> tuple[dict[Span, Floats], Floats]:
    """In one pass: the samples of each span, and each channel's power in every frame."""
    bounds = np.array([(span.start * RATE, span.end * RATE) for span in spans]).round().astype(int).reshape(-1, 2)
    parts: list[list[Floats]] = [[] for _ in spans]
    powers, position, rest = [], 0, None
    for block in Media(path).blocks(RATE):
        for place in np.flatnonzero((bounds[:, 0] < position + len(block)) & (bounds[:, 1] > position)):
            parts[place].append(block[max(0, bounds[place, 0] - position) : bounds[place, 1] - position].copy())
        position += len(block)
        block = block if rest is None else np.concatenate([rest, block])
        whole = len(block) // _FRAME * _FRAME
        powers.append((block[:whole].T.reshape(block.shape[1], -1, _FRAME) ** 2).mean(axis=2).T)
        rest = block[whole:]
    pieces = (np.concatenate(own) if own else np.zeros((0, 1), np.float32) for own in parts)
    return dict(zip(spans, pieces, strict=True)), np.concatenate(powers)


def _gain(power: Floats) -> float:
    """Silence inside the utterances does not count."""
    power = power[power > np.quantile(power, 0.99) * 10 ** (-_SPEECH_RANGE_DB / 10)] if len(power) else power
    return float(10 ** (LEVEL_DB / 20) / np.sqrt(np.quantile(power, 0.9))) if len(power) else 0.0


def _assembled(pieces: Sequence[Floats], gains: Floats) -> Sound | None:
    fade, parts = np.linspace(0, 1, _FADE, dtype=np.float32), []
    for piece in pieces:
        loudness, saturated = piece.std(axis=0), (np.abs(piece) >= _SATURATED).mean(axis=0) > 1e-3
        # A channel that is next to silent is no alternative to a saturated one.
        clean = np.where(saturated | (loudness < loudness.max() / 30), 0, loudness)
        channel = int((clean if clean.any() else loudness).argmax())
        samples = (piece[:, channel] - piece[:, channel].mean()) * gains[channel]
        samples[:_FADE] *= fade
        samples[-_FADE:] *= fade[::-1]
        parts += [np.zeros(_GAP, np.float32), samples]
    if not parts or not (whole := np.concatenate(parts[1:])).any():
        return None
    return _unclipped(whole, RATE)


def _unclipped(samples: Floats, rate: int) -> Sound:
    return Sound(samples * np.float32(0.98 / max(0.98, np.abs(samples).max())), rate)


def as_loud_as(sound: Sound, model: Sound) -> Sound:
    return _unclipped(
        sound.samples * np.float32(model.samples.std() / max(float(sound.samples.std()), 1e-9)), sound.rate
    )

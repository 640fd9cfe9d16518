"""The frames that Praat's standard settings count as periodic, and their frequency (Boersma 1993).

Most jitter in running speech comes from the edges of voicing, so where voicing ends is part of its definition: over
the frames of Loquela's own pitch track it comes out a fifth higher than the literature's.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from loquela.audio.frames import Frames
from loquela.audio.sound import RATE, Floats, Sound
from loquela.audio.spectra import BATCH, power_of
from loquela.compiling import strict_kernel

CEILING_HZ = 600
_CANDIDATES = 7
_SILENCE, _VOICING = 0.03, 0.45
_OCTAVE_COST, _JUMP_COST, _VOICING_COST = 0.01, 0.35, 0.14


def periodic_pitch(sound: Sound, frames: Frames, peaks: Floats, *, floor_hz: int, ceiling_hz: float) -> Floats:
    """In Hz for each of these frames, or NaN. Silence is judged against the peak amplitude given for the frame."""
    longest = RATE // floor_hz
    rows = sound.resampled(RATE).frames(3 * longest / RATE)
    window = np.hanning(3 * longest + 2)[1:-1].astype(np.float32)
    size = fft.next_fast_len(4 * longest + 2, real=True)
    taper = fft.irfft(power_of(window, size), size)[: longest + 2]
    pitches = np.full((len(frames), _CANDIDATES + 1), np.nan, np.float32)
    strengths = np.full_like(pitches, -np.inf)
    for start in range(0, len(frames), BATCH):
        part = slice(start, start + BATCH)
        batch = rows[frames[part]]
        batch -= batch[:, longest // 2 : -longest // 2].mean(axis=1, keepdims=True)
        batch *= window
        loudness = np.abs(batch[:, longest:-longest]).max(axis=1) / peaks[part]
        strengths[part, 0] = _VOICING + np.maximum(0, 2 - loudness * (1 + _VOICING) / _SILENCE)
        correlation = fft.irfft(power_of(batch, size), size)[:, : longest + 2] / taper
        _find_candidates(correlation, float(ceiling_hz), pitches[part], strengths[part])
    strengths[np.diff(frames, append=-1) != 1, 1:] -= _VOICING_COST  # voicing must end before a gap
    origins = np.zeros((len(frames) + 1, _CANDIDATES + 1), np.int8)
    _best_path(np.log2(pitches), strengths, origins)
    return pitches[np.arange(len(frames)), origins[1:, 0]]


@strict_kernel
def _find_candidates(correlation: Floats, ceiling_hz: float, pitches: Floats, strengths: Floats) -> None:
    """Fill in each frame's strongest peaks, after the first column, which stands for no voicing."""
    for frame in range(len(correlation)):
        row = correlation[frame]
        for lag in range(int(RATE / ceiling_hz) + 1, len(row) - 1):
            before, peak, after = row[lag - 1], row[lag], row[lag + 1]
            if peak > 0.5 * _VOICING * row[0] and before < peak >= after:
                shift = 0.5 * (after - before) / (2 * peak - before - after)
                height, pitch = (peak + 0.25 * (after - before) * shift) / row[0], RATE / (lag + shift)
                strength = min(height, 1 / height) - _OCTAVE_COST * np.log2(ceiling_hz / pitch)
                weakest = 1
                for slot in range(2, _CANDIDATES + 1):
                    if strengths[frame, slot] < strengths[frame, weakest]:
                        weakest = slot
                if strength > strengths[frame, weakest]:
                    pitches[frame, weakest], strengths[frame, weakest] = pitch, strength


@strict_kernel
def _best_path(octaves: Floats, scores: Floats, origins: NDArray[np.int8]) -> None:
    """The path with the most strength for its jumps. `scores` comes in as the strengths, and is used up.

    `origins` has one more row. The path is left in its first column, from the second row on.
    """
    state = 0
    for frame in range(1, len(scores)):
        for now in range(_CANDIDATES + 1):
            best = -np.inf
            for before in range(_CANDIDATES + 1):
                if now and before:
                    cost = _JUMP_COST * abs(octaves[frame, now] - octaves[frame - 1, before])
                else:
                    cost = _VOICING_COST if now or before else 0.0
                if scores[frame - 1, before] - cost > best:
                    best, origins[frame, now] = scores[frame - 1, before] - cost, before
            scores[frame, now] += best - 1
            state = now if not now or scores[frame, now] > scores[frame, state] else state
    for frame in range(len(scores) - 1, -1, -1):
        origins[frame + 1, 0], state = state, origins[frame, state]

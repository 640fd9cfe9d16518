"""The pitch tracker: candidates from autocorrelation, a small network to judge them, and a Viterbi search."""

import numpy as np

from loquela.audio.pitch.evidence import gather
from loquela.audio.pitch.kernels import CANDIDATES, best_path
from loquela.audio.pitch.network import Verdict, judge
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Floats, Sound

_PIECE_S = 64
_MARGIN_S = 2
_JUMP_COST, _SWITCH_COST = 4.0, 1.2
"""In log odds: of a jump by an octave, and of starting or stopping to voice."""


def track_pitch(sound: Sound) -> Floats:
    """The fundamental frequency of each 10 ms frame in Hz, from 60 to 1200; NaN where unvoiced.

    A frame's level is judged against the 0.5 s on each side and the noise floor of the 2 s on each side, so a loud
    voice or a bang elsewhere in the recording changes nothing.
    """
    sound = sound.resampled(RATE)
    track = np.empty(sound.frame_count, np.float32)
    for first in range(0, len(track), _PIECE_S * FRAMES_PER_SECOND):
        start = first // FRAMES_PER_SECOND
        lead = min(start, _MARGIN_S)
        piece = Sound(sound.samples[(start - lead) * RATE : (start + _PIECE_S + _MARGIN_S) * RATE], RATE)
        kept = track[first : first + _PIECE_S * FRAMES_PER_SECOND]
        kept[:] = decode(weigh(piece))[lead * FRAMES_PER_SECOND :][: len(kept)]
    return track


def weigh(sound: Sound) -> Verdict:
    return judge(gather(sound))


def decode(verdict: Verdict) -> Floats:
    """The likeliest track."""
    best = verdict.scores.max(axis=1, keepdims=True)
    gains = np.where(verdict.pitches > 0, verdict.voicing[:, None] + verdict.scores - best, np.float32(-1e4))
    octaves, origins = np.log2(np.maximum(verdict.pitches, 1)), np.zeros((len(gains) + 1, CANDIDATES + 1), np.int8)
    best_path(octaves, np.ascontiguousarray(gains), _JUMP_COST, _SWITCH_COST, origins, np.zeros((2, CANDIDATES + 1)))
    states = origins[1:, 0]
    return np.where(states < CANDIDATES, verdict.pitches[np.arange(len(states)), states % CANDIDATES], np.nan)

"""A speaker's utterances as contours of pitch and intensity."""

from dataclasses import dataclass

import numpy as np

from loquela.audio.frames import Frames
from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.measures.declaration import Missing, Sample
from loquela.measures.own_voice import own_voice

_PAUSE_FRAMES = 35
_LEAST_UNOVERLAPPED = 0.9
_LEAST_VOICED = 0.3
_FEWEST_FRAMES = 10


@dataclass(frozen=True)
class Contour:
    """The voiced frames of one utterance."""

    utterance: int | None
    """Its index in the transcript, if it has one."""
    frames: Frames
    """Counted from the first of them."""
    pitch: Floats
    intensity: Floats

    @property
    def duration_s(self) -> float:
        return float(self.frames[-1] + 1) / FRAMES_PER_SECOND


def contours(sample: Sample) -> list[Contour] | Missing:
    """Those that are whole: not cut by another speaker, nor mostly unvoiced. Pauses part untranscribed speech."""
    if isinstance(voice := own_voice(sample), Missing):
        return voice
    found, tracks = [], voice.tracks
    for index, own, voiced in voice.stretches:
        utterance = None if index is None else sample.transcript.utterances[index]
        if (
            utterance
            and utterance.span
            and len(own) < _LEAST_UNOVERLAPPED * utterance.span.duration * FRAMES_PER_SECOND
        ):
            continue
        pauses = 1 + np.flatnonzero(np.diff(voiced) > (np.inf if utterance and utterance.words else _PAUSE_FRAMES))
        for frames in np.split(voiced, pauses):
            if len(frames) >= _FEWEST_FRAMES and len(frames) >= _LEAST_VOICED * (frames[-1] - frames[0]):
                whole = None if len(pauses) else index
                found.append(Contour(whole, frames - frames[0], tracks.pitch[frames], tracks.intensity[frames]))
    return found

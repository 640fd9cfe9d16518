"""Which voiced frames are the speaker's voice, rather than hum, another talker or a tracking error.

One wrong frame would decide an utterance's minimum, maximum and range, and a few would decide its SD.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loquela.audio.frames import Frames, Mask
from loquela.audio.sound import Floats
from loquela.audio.tracks import JUMP_OCTAVES, Tracks
from loquela.measures.declaration import Missing, Sample
from loquela.measures.own_speech import once_per_sample, own_frames

_BACKGROUND_DB = 28
_LOUD_DB = 15
_SHORTEST_RUN = 3
_SUSTAINED_RUN = 20
_WHISPER_SHARE, _WHISPER_RUN = 0.25, 15

_BORDERS_HZ = np.geomspace(150, 260, 20)
"""Where a man's voice may end and a woman's or child's begin."""
_SEMITONE = 2 ** (1 / 12)
_VOICES_APART = _SEMITONE**9
_CORE = _SEMITONE**3
_MORE_THAN_A_TAIL = 0.03
_FEWEST_OTHER_FRAMES = 50

WHISPERED = Missing(
    "Hardly any of the sound is voiced: it is whispered, or lost in noise.", "Record the speaker's ordinary voice."
)


class Stretch(NamedTuple):
    utterance: int | None
    """Its index in the transcript; none where several utterances without times fill the recording."""
    frames: Frames
    """Those in which nobody else speaks."""
    voiced: Frames


class OwnVoice(NamedTuple):
    tracks: Tracks
    stretches: list[Stretch]


@once_per_sample
def own_voice(sample: Sample) -> OwnVoice | Missing:
    if isinstance(tracks := sample.tracks, Missing):
        return tracks
    if isinstance(found := own_frames(sample, tracks), Missing):
        return found
    voiced = _voiced(tracks, [frames for _, frames in found])
    if _only_resonances(tracks, np.concatenate([frames for _, frames in found]), np.concatenate(voiced)):
        return WHISPERED
    return OwnVoice(tracks, [Stretch(*own, frames) for own, frames in zip(found, voiced, strict=True)])


def _voiced(tracks: Tracks, stretches: Sequence[Frames]) -> list[Frames]:
    """The voiced frames to measure in each of one speaker's stretches of speech.

    An unbroken run of pitch is kept whole if it touches the speaker's range (Kiss 2017 §3.1.1) or is loud for 0.2 s,
    so that glides and squeals stay, unless it is plainly another person's. Loudness is judged within each stretch.
    """
    voiced = [frames[~np.isnan(tracks.pitch[frames])] for frames in stretches]
    frames, owners = np.concatenate(voiced), np.repeat(np.arange(len(voiced)), [len(part) for part in voiced])
    if not len(frames):
        return voiced
    rest = np.delete(tracks.pitch, frames)
    ours = ~_another_voice(tracks.pitch[frames], _runs(frames, tracks.pitch[frames]), rest[~np.isnan(rest)])
    frames, owners = frames[ours], owners[ours]
    levels = np.split(tracks.intensity[frames], 1 + np.flatnonzero(np.diff(owners)))
    below_peak = np.concatenate([np.sort(part)[int(0.95 * len(part))] - part for part in levels])
    heard = below_peak < _BACKGROUND_DB
    frames, owners, loud = frames[heard], owners[heard], below_peak[heard] < _LOUD_DB
    pitch = tracks.pitch[frames]
    lower, upper = np.quantile(pitch[loud], [0.35, 0.65])
    in_range, runs = (pitch >= 0.72 * lower - 10) & (pitch <= 1.9 * upper + 10), _runs(frames, pitch)
    trusted = (np.bincount(runs, in_range) > 0) | (np.bincount(runs, loud) >= _SUSTAINED_RUN)
    kept = (trusted & (np.bincount(runs) >= _SHORTEST_RUN))[runs]
    return np.split(frames[kept], np.searchsorted(owners[kept], np.arange(1, len(voiced))))


def _only_resonances(tracks: Tracks, frames: Frames, voiced: Frames) -> bool:
    """A whisper's resonances pass for pitch now and then: in short runs, and in little of the sound that is as loud."""
    if not len(voiced):
        return False
    as_loud = np.count_nonzero(tracks.intensity[frames] >= np.median(tracks.intensity[voiced]))
    if len(voiced) / 2 >= _WHISPER_SHARE * as_loud:
        return False
    runs = _runs(voiced, tracks.pitch[voiced])
    return bool(np.median(np.bincount(runs)[runs]) < _WHISPER_RUN)


def _runs(frames: Frames, pitch: Floats) -> Frames:
    """The number of each frame's unbroken run of pitch."""
    breaks = (np.diff(frames) != 1) | (np.abs(np.diff(np.log2(pitch))) > JUMP_OCTAVES)
    return np.concatenate([[0], np.cumsum(breaks)])


def _another_voice(pitch: Floats, runs: Frames, rest: Floats) -> Mask:
    """Where loose times have let in a man's voice with a woman's or a child's, or the other way round.

    The recording's pitch must fall into two clear heaps. The other person's is the one that holds much of the `rest`
    of the recording, and plainly less of this speaker's time. Only runs that reach its core are theirs.
    """
    nothing = np.zeros(len(pitch), bool)
    if len(rest) < _FEWEST_OTHER_FRAMES:
        return nothing
    everything = np.sort(np.concatenate([pitch, rest]))

    def near(hertz: NDArray[np.floating]) -> Frames:
        return np.searchsorted(everything, hertz * _SEMITONE**2) - np.searchsorted(everything, hertz / _SEMITONE**2)

    crowding = near(_BORDERS_HZ)
    border = np.median(_BORDERS_HZ[crowding == crowding.min()])
    heaps = np.split(everything, [np.searchsorted(everything, border)])
    if not all(map(len, heaps)) or np.median(heaps[1]) < _VOICES_APART * np.median(heaps[0]):
        return nothing
    if 2 * crowding.min() > min(near(heap[:: 1 + len(heap) // 100]).max() for heap in heaps):
        return nothing
    own_share, rest_share = np.mean(pitch > border), np.mean(rest > border)
    means = (np.bincount(runs, pitch) / np.bincount(runs))[runs]
    # Men seldom speak high for long, so a smaller share is enough to show that the high voice is the speaker's.
    if rest_share < 0.5 and own_share > max(1 / 3, rest_share + 0.1):
        theirs = means < min(border, np.median(heaps[0]) * _CORE)
    elif rest_share > 1 / 3 and own_share < min(0.5, rest_share - 0.1):
        theirs = means > max(border, np.median(heaps[1]) / _CORE)
    else:
        return nothing
    return theirs if _MORE_THAN_A_TAIL <= theirs.mean() < 1 else nothing

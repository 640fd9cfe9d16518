"""The first stage of the pipeline: a recording's tracks, computed in pieces so that an interrupted run resumes."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from typing import TypeVar

import numpy as np

from loquela.audio.intensity import SILENCE_DB, track_intensity
from loquela.audio.recorded import Recorded
from loquela.audio.sound import FRAMES_PER_SECOND, Floats, Sound
from loquela.audio.tracks import Channel, Tracked, Tracks
from loquela.study.cache import Cache, code_version
from loquela.threads import in_threads

T = TypeVar("T")

PIECE_S = 120
MARGIN_S = 2
_CANCELLED = 4
"""A mix has cancelled where it has lost this many times more power than unrelated channels would."""


@cache
def tracker_version() -> list[str]:
    return [code_version("audio"), version("av"), version("soxr")]


def track(
    sound: Recorded, content: str, store: Cache, advance: Callable[[float], None], *, pitch: bool = True
) -> Tracked:
    """Tracks of one channel, or of the mix of all. `content` is the file's hash; `advance` hears of the share done.

    Without `pitch`, every frame may be left unvoiced.
    """
    for with_pitch in (True,) if pitch else (True, False):
        name = store.name(content, "tracks", content, sound.channel, with_pitch, tracker_version())
        if tracked := store.get(name, Tracked):
            return tracked
    starts = _starts(sound)

    def recall(start: int) -> Tracks:
        if start == starts[-1]:
            return track_piece(sound, start, pitch=pitch)
        if (piece := store.get(f"{name}-{start}", Tracks)) is None:
            store.put(f"{name}-{start}", piece := track_piece(sound, start, pitch=pitch))
        return piece

    pieces = _of_each(recall, starts, advance)
    tracks, media = Tracks.join(pieces), sound.media
    assert media is not None
    sounding = tracks.intensity[tracks.intensity > SILENCE_DB]
    floor, level = np.quantile(sounding, [0.05, 0.95]).tolist() if len(sounding) else (SILENCE_DB, SILENCE_DB)
    facts = Channel(media.duration_s, media.codec, media.rate, media.channels, media.bandwidth_hz, level, floor)
    tracked = Tracked(tracks, facts, media.problems)
    store.put(name, tracked)
    for start in starts[:-1]:
        store.drop(f"{name}-{start}")
    return tracked


def track_piece(recorded: Recorded, start_s: int, *, pitch: bool = True) -> Tracks:
    sound, kept = _with_margins(recorded, start_s), _kept(start_s)
    intensity = track_intensity(sound)[kept]
    apart = [track_intensity(channel)[kept] for channel in _each_channel(recorded, start_s)]
    hertz = _pitch_of(sound)[kept] if pitch else np.full_like(intensity, np.nan)
    return Tracks(hertz, intensity, np.array(apart, np.float32).reshape(len(apart), len(intensity)))


def track_pitch_alone(recorded: Recorded, advance: Callable[[float], None]) -> Floats:
    """The pitch of a whole recording, with no cache. Where the mix cancels, the loudest channel stands in for it."""

    def power(sound: Sound) -> float:
        return float(np.dot(sound.samples, sound.samples))

    def piece(start: int) -> Floats:
        sound = _with_margins(recorded, start)
        if recorded.channel is None and recorded.channels > 1:
            loudest = max(_each_channel(recorded, start), key=power)
            sound = loudest if power(loudest) > _CANCELLED * recorded.channels * power(sound) else sound
        return _pitch_of(sound)[_kept(start)]

    return np.concatenate(_of_each(piece, _starts(recorded), advance))


def _of_each(work: Callable[[int], T], starts: range, advance: Callable[[float], None]) -> list[T]:
    pieces: list[T] = []
    for piece in in_threads(work, starts):
        pieces.append(piece)
        if len(pieces) < len(starts):
            advance(len(pieces) / len(starts))
    return pieces


def _pitch_of(sound: Sound) -> Floats:
    from loquela.audio.pitch import track_pitch

    return track_pitch(sound)


def _starts(recorded: Recorded) -> range:
    return range(0, max(1, math.ceil(recorded.duration_s)), PIECE_S)


def _with_margins(recorded: Recorded, start_s: int) -> Sound:
    return recorded.read(max(0, start_s - MARGIN_S), start_s + PIECE_S + MARGIN_S)


def _each_channel(recorded: Recorded, start_s: int) -> Iterator[Sound]:
    """None of a mono file."""
    for channel in range(recorded.channels if recorded.channels > 1 else 0):
        yield _with_margins(recorded.through(channel), start_s)


def _kept(start_s: int) -> slice:
    """A piece's own frames, among those of its sound with the margins."""
    lead = min(start_s, MARGIN_S)
    return slice(lead * FRAMES_PER_SECOND, (lead + PIECE_S) * FRAMES_PER_SECOND)

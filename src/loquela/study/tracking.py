"""The first stage of the pipeline: a recording's tracks, computed in pieces so that an interrupted run resumes."""

import math
from collections.abc import Callable
from functools import cache
from importlib.metadata import version

import numpy as np

from loquela.audio.intensity import SILENCE_DB, track_intensity
from loquela.audio.recorded import Recorded
from loquela.audio.sound import FRAMES_PER_SECOND, Floats, Sound
from loquela.audio.tracks import Channel, Tracked, Tracks
from loquela.study.cache import Cache, code_version

PIECE_S = 120
MARGIN_S = 2
_CANCELLED = 4
"""A mix has cancelled where it has lost this many times more power than unrelated channels would."""


@cache
def tracker_version() -> list[str]:
    return [code_version("audio"), version("av"), version("soxr")]


def track(sound: Recorded, content: str, store: Cache, advance: Callable[[float], None]) -> Tracked:
    """Tracks of one channel, or of the mix of all. `content` is the file's hash; `advance` hears of the share done."""
    name = store.name(content, "tracks", content, sound.channel, tracker_version())
    if tracked := store.get(name, Tracked):
        return tracked
    starts = range(0, max(1, math.ceil(sound.duration_s)), PIECE_S)
    pieces: list[Tracks] = []
    for start in starts:
        last = start == starts[-1]
        piece = None if last else store.get(f"{name}-{start}", Tracks)
        if piece is None:
            piece = track_piece(sound, start)
            if not last:
                store.put(f"{name}-{start}", piece)
        pieces.append(piece)
        if not last:
            advance(len(pieces) / len(starts))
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


def track_piece(recorded: Recorded, start_s: int) -> Tracks:
    from loquela.audio.pitch import track_pitch

    lead = min(start_s, MARGIN_S)
    times = start_s - lead, start_s + PIECE_S + MARGIN_S
    kept = slice(lead * FRAMES_PER_SECOND, (lead + PIECE_S) * FRAMES_PER_SECOND)
    sound = recorded.read(*times)
    intensity = track_intensity(sound)[kept]
    channels = range(recorded.channels if recorded.channels > 1 else 0)
    apart = [track_intensity(recorded.through(channel).read(*times))[kept] for channel in channels]
    return Tracks(track_pitch(sound)[kept], intensity, np.array(apart, np.float32).reshape(len(apart), len(intensity)))


def track_pitch_alone(recorded: Recorded, advance: Callable[[float], None]) -> Floats:
    """The pitch of a whole recording, with no cache. Where the mix cancels, the loudest channel stands in for it."""
    from loquela.audio.pitch import track_pitch

    def power(sound: Sound) -> float:
        return float(np.dot(sound.samples, sound.samples))

    pieces = []
    for start, lead, sound in recorded.pieces(length_s=PIECE_S, margin_s=MARGIN_S):
        if recorded.channel is None and recorded.channels > 1:
            times = start - lead, start + PIECE_S + MARGIN_S
            loudest = max((recorded.through(channel).read(*times) for channel in range(recorded.channels)), key=power)
            sound = loudest if power(loudest) > _CANCELLED * recorded.channels * power(sound) else sound
        pieces.append(track_pitch(sound)[lead * FRAMES_PER_SECOND :][: PIECE_S * FRAMES_PER_SECOND])
        advance(min(1, (start + PIECE_S) / max(1, recorded.duration_s)))
    return np.concatenate(pieces)

"""A recording's samples, spectrogram, pitch and hum, by chunk. What is masked is silent in all but the pitch."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Path, Response
from msgspec.structs import replace

from loquela.audio.resynthesis import hum
from loquela.audio.sound import FRAMES_PER_SECOND, RATE
from loquela.audio.tracks import Tracks
from loquela.serving import json_response
from loquela.study.database import Choices, PitchEdit, edited_pitch
from loquela.study.tracking import MARGIN_S, PIECE_S, track_piece
from loquela.workbench.bench import Bench
from loquela.workbench.playable import CHUNK_S, as_samples
from loquela.workbench.routes.common import OpenBench

router = APIRouter(prefix="/api/r/{code}")

Chunk = Annotated[int, Path(ge=0, le=10**5)]
_FRAMES = CHUNK_S * FRAMES_PER_SECOND


def _binary(data: bytes) -> Response:
    return Response(data, media_type="application/octet-stream")


def _choices(bench: Bench, code: str) -> Choices:
    return bench.desk(code).document.choices


@router.get("/sound")
def describe(bench: OpenBench, code: str) -> Response:
    playable = bench.playable(bench.recording(code))
    done = playable.done
    return json_response({"duration": playable.duration_s(), "done": done})


@router.get("/voice/{chunk}")
def voice(bench: OpenBench, code: str, chunk: Chunk) -> Response:
    """16-bit samples at 16 kHz."""
    start, playable = chunk * CHUNK_S * RATE, bench.playable(bench.recording(code))
    return _binary(playable.samples(start, start + CHUNK_S * RATE, _choices(bench, code).masks).tobytes())


@router.get("/picture/{chunk}")
def picture(bench: OpenBench, code: str, chunk: Chunk) -> Response:
    return _binary(bench.playable(bench.recording(code)).spectrogram(chunk, _choices(bench, code).masks))


def _tracks(bench: Bench, code: str, chunk: int) -> Tracks:
    """Tracked in the same pieces as `analyze` does it, so that people correct the track that is measured."""
    playable, start_s = bench.playable(bench.recording(code)), chunk * CHUNK_S // PIECE_S * PIECE_S
    if start_s not in playable.tracks:
        sound = playable.recorded(start_s + PIECE_S + MARGIN_S)
        if start_s >= sound.duration_s:
            return Tracks(*[np.zeros(0, np.float32)] * 3)
        playable.tracks[start_s] = bench.pitch.call(track_piece, sound, start_s)
    tracks, first = playable.tracks[start_s], chunk * _FRAMES - start_s * FRAMES_PER_SECOND
    return replace(tracks, pitch=tracks.pitch[first:][:_FRAMES], intensity=tracks.intensity[first:][:_FRAMES])


@router.get("/pitch/{chunk}")
def pitch(bench: OpenBench, code: str, chunk: Chunk) -> Response:
    """32-bit hertz, 0 where unvoiced, before any corrections."""
    return _binary(np.nan_to_num(_tracks(bench, code, chunk).pitch).astype("<f4").tobytes())


@router.get("/hum/{chunk}")
def hummed(bench: OpenBench, code: str, chunk: Chunk) -> Response:
    tracks, choices, first = _tracks(bench, code, chunk), _choices(bench, code), chunk * _FRAMES
    edits = [PitchEdit(max(0, e.frame - first), e.hz[max(0, first - e.frame) :]) for e in choices.pitch_edits]
    hertz = edited_pitch(tracks.pitch, edits).copy()
    for mask in choices.masks:
        start, stop = (max(0, round(time * FRAMES_PER_SECOND) - first) for time in (mask.start, mask.end))
        hertz[start:stop] = np.nan
    return _binary(as_samples(hum(hertz, tracks.intensity)).tobytes() if len(hertz) else b"")

"""A recording's sound as the page plays and draws it.

Browsers seek in compressed files by guessing, and can be seconds out. So the file is decoded once, by the code that
the measures use, and the page gets numbered samples. They can be read while the decoding goes on.
"""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound
from loquela.audio.tracks import Tracks
from loquela.files import write_atomically
from loquela.problems import LoquelaError
from loquela.study.cache import code_version, digest
from loquela.transcript import Span

CHUNK_S = 10
KEPT_BYTES = 4 * 2**30
"""Decoded sound takes 115 MB an hour. Past this, what was opened longest ago is deleted."""

_FULL_SCALE = 32767
_OPENING_S = 1.0
_WINDOW, _HOP, _BINS = 96, 40, 128

Samples = NDArray[np.int16]


class Playable:
    def __init__(self, media: Path, folder: Path) -> None:
        self.media, self.key = media, self.key_of(media)
        self.path, self._mark = folder / f"{self.key}.pcm", folder / f"{self.key}.whole"
        self.count, self.expected_s, self.done = 0, 0.0, False
        self.error: LoquelaError | None = None
        self.tracks: dict[int, Tracks] = {}
        """By the second at which each piece starts."""
        self._grown, self._wanted = threading.Condition(), 0.0
        with suppress(OSError, ValueError):
            os.utime(self.path)
            if 2 * (count := int(self._mark.read_bytes())) == self.path.stat().st_size:
                self.count, self.done = count, True
        if not self.done:
            threading.Thread(target=self._decode, daemon=True).start()

    @staticmethod
    def key_of(media: Path) -> str:
        try:
            status = media.stat()
        except OSError:
            return ""
        return digest(media.resolve(), status.st_size, status.st_mtime_ns, code_version("audio"))

    @property
    def usable(self) -> bool:
        """False once the file has changed, or the cache has been emptied."""
        return self.key == self.key_of(self.media) and (not self.count or self.path.exists())

    def _decode(self) -> None:
        from loquela.audio.media import Media

        media, opened = Media(self.media), time.monotonic() + _OPENING_S
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            _make_room(self.path.parent)
            self.path.touch()
            with self.path.open("r+b") as file:  # another server may be writing the same bytes
                for block in media.blocks():
                    mix = block @ np.full(block.shape[1], _FULL_SCALE / block.shape[1], np.float32)
                    file.write(np.rint(mix.clip(-_FULL_SCALE, _FULL_SCALE)).astype("<i2").tobytes())
                    file.flush()
                    with self._grown:
                        self.count, self.expected_s = self.count + len(mix), media.expected_s
                        self._grown.notify_all()
                        # While the page opens, only what it asks for: decoding would slow every other answer.
                        self._grown.wait_for(lambda: self._wanted > self.count, opened - time.monotonic())
                self._finish()
                os.fsync(file.fileno())
            write_atomically(self._mark, b"%d" % self.count)
        except LoquelaError as error:
            self.error = error
        except OSError as error:
            self.error = LoquelaError(f"The decoded sound cannot be kept: {error.strerror}.", "Free some disk space.")
        finally:
            self._finish()

    def _finish(self) -> None:
        with self._grown:
            self.done = True
            self._grown.notify_all()

    def _await(self, count: float) -> None:
        with self._grown:
            self._wanted = max(self._wanted, count)
            self._grown.notify_all()
            self._grown.wait_for(lambda: self.done or self.count >= count)
        if self.error:
            raise LoquelaError(self.error.problem.cause, self.error.problem.remedy)

    def duration_s(self, *, exact: bool = False) -> float:
        """Until the decoding is done, what the file's header says."""
        self._await(np.inf if exact else 1)
        return self.count / RATE if self.done else max(self.expected_s, self.count / RATE)

    def samples(self, start: int, stop: int, masks: Sequence[Span] = ()) -> Samples:
        """Silence stands beyond both ends, and in place of the masks."""
        self._await(stop)
        out = _read(self.path, start, stop)
        for mask in masks:
            out[max(0, int(mask.start * RATE) - start) : max(0, int(np.ceil(mask.end * RATE)) - start)] = 0
        return out

    def recorded(self, until_s: float) -> "Decoded":
        """For background work that needs the sound up to some time."""
        self._await(until_s * RATE)
        return Decoded(self.path, self.count)

    def spectrogram(self, chunk: int, masks: Sequence[Span]) -> bytes:
        """Broad-band levels in steps of half a decibel up to full scale: a row for each 62.5 Hz, the highest first.

        Column `i` is centred on sample `i * _HOP + _HOP / 2` of the chunk.
        """
        start = chunk * CHUNK_S * RATE + (_HOP - _WINDOW) // 2
        samples = self.samples(start - 1, start + CHUNK_S * RATE + _WINDOW - _HOP, masks).astype(np.float32)
        frames = np.lib.stride_tricks.sliding_window_view(samples[1:] - 0.95 * samples[:-1], _WINDOW)[::_HOP]
        window = (np.hanning(_WINDOW) * 4 / _WINDOW / _FULL_SCALE).astype(np.float32)
        size = np.abs(np.fft.rfft(frames * window, 2 * _BINS)[:, :_BINS])
        return bytes((255 + 40 * np.log10(size + 1e-9)).clip(0, 255).astype(np.uint8).T[::-1].tobytes())


class Decoded(Recorded):
    """What a `Playable` has decoded, in the form that the tracker and the aligner take, in any process."""

    def __init__(self, path: Path, count: int) -> None:
        self.path, self.count = path, count

    def through(self, channel: int | None) -> Self:
        return self

    @property
    def channels(self) -> int:
        return 1

    @property
    def duration_s(self) -> float:
        return self.count / RATE

    def read(self, start_s: float = 0.0, end_s: float | None = None) -> Sound:
        times = start_s, self.duration_s if end_s is None else end_s
        start, stop = (min(max(0, round(time * RATE)), self.count) for time in times)
        return Sound(_read(self.path, start, max(start, stop)).astype(np.float32) / np.float32(_FULL_SCALE), RATE)


def _read(path: Path, start: int, stop: int) -> Samples:
    out = np.zeros(stop - start, "<i2")
    with path.open("rb") as file:
        file.seek(2 * max(0, start))
        file.readinto(out[max(0, -start) :].data)
    return out


def as_samples(sound: Sound) -> Samples:
    return (sound.samples * _FULL_SCALE).astype("<i2")


def _make_room(folder: Path) -> None:
    total = 0
    with suppress(OSError):
        for path in sorted(folder.glob("*.pcm"), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > KEPT_BYTES:
                path.unlink()
                path.with_suffix(".whole").unlink(missing_ok=True)

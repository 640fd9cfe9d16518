"""A recording's samples, decoded once and then read from anywhere."""

import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from loquela.audio.sound import RATE, Floats, Sound
from loquela.problems import LoquelaError

if TYPE_CHECKING:
    from loquela.audio.media import Media

_IN_MEMORY_BYTES = 32 * 2**20


class _Decoded:
    """Interleaved samples at `RATE`. Past a few minutes they go to a nameless file, so memory does not grow."""

    def __init__(self, source: Path | Floats) -> None:
        self.source = source
        self.media: Media | None = None
        self.count = self.channels = 0
        self.file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self.lock = threading.Lock()

    def __del__(self) -> None:
        self.file.close()

    def ready(self) -> Self:
        with self.lock:
            if not self.channels:
                self._decode()
        return self

    def _decode(self) -> None:
        from loquela.audio.media import Media

        if isinstance(self.source, Path):
            self.media = Media(self.source)
        self.file.seek(0)
        self.count = 0
        for block in self.media.blocks() if self.media else [np.asarray(self.source, np.float32)]:
            try:
                self.file.write(block.tobytes())
            except OSError as error:
                cause = f"The decoded sound cannot be kept in the temporary folder: {error.strerror}."
                raise LoquelaError(cause, "Free some disk space there.", file=tempfile.gettempdir()) from error
            self.count += len(block)
        self.channels = block.shape[1]

    def rows(self, start: int, stop: int) -> Floats:
        start, stop = (min(max(0, place), self.ready().count) for place in (start, stop))
        rows = np.empty((max(0, stop - start), self.channels), np.float32)
        with self.lock:
            self.file.seek(start * 4 * self.channels)
            self.file.readinto(rows.reshape(-1).data)
        return rows


@dataclass(frozen=True)
class Recorded:
    """One channel of a recording, or the mix of all, at `RATE` and on the media file's clock.

    Nothing is decoded before it is first needed; a file that cannot be read raises `LoquelaError` then.
    """

    _decoded: _Decoded
    channel: int | None = None

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(_Decoded(path))

    @classmethod
    def of(cls, *channels: Sound) -> Self:
        return cls(_Decoded(np.stack([sound.resampled(RATE).samples for sound in channels], axis=1)))

    def through(self, channel: int | None) -> Self:
        """The same recording as another channel has it."""
        return type(self)(self._decoded, channel)

    @property
    def media(self) -> "Media | None":
        """What decoding found out about the file."""
        return self._decoded.ready().media

    @property
    def channels(self) -> int:
        return self._decoded.ready().channels

    @property
    def duration_s(self) -> float:
        return self._decoded.ready().count / RATE

    def read(self, start_s: float = 0.0, end_s: float | None = None) -> Sound:
        """The sound between two times, cut to where the recording begins and ends."""
        rows = self._decoded.rows(round(start_s * RATE), round((self.duration_s if end_s is None else end_s) * RATE))
        if self.channel is None and rows.shape[1] > 1:
            return Sound(rows @ np.full(rows.shape[1], 1 / rows.shape[1], np.float32), RATE)
        return Sound(np.ascontiguousarray(rows[:, self.channel or 0]), RATE)

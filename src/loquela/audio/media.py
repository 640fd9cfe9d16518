"""Audio and video files, decoded in blocks on the media file's own clock."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from loquela.audio.bandwidth import bandwidth_of
from loquela.audio.clipping import clipped_frames
from loquela.audio.sound import RATE, Floats
from loquela.files import unreadable
from loquela.problems import LoquelaError, Problem

MAX_HOURS = 48
MAX_CHANNELS = 32
# Containers only: a playlist under a media file's name could otherwise make FFmpeg open other files.
_CONTAINERS = "wav,w64,flac,mp3,mov,ogg,matroska,aac,ac3,aiff,amr,asf,au,avi,caf,flv,mpeg,mpegts,nistsphere,wv,dss"
_BLOCK_S = 4
_LARGEST_SLIP_S = 0.03
_SPECTRUM_SIZE = 1024
_COPY_AGAIN = "Copy the recording again from its source."


class Media:
    """One pass over the sound of a file. What was found on the way is known once the pass has ended."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.codec = ""
        self.rate = self.channels = 0
        self.expected_s = self.duration_s = 0.0
        self._stated_s = 0.0
        self._lossy_bytes = 0
        self.problems: list[Problem] = []
        self._spectrum = np.zeros(_SPECTRUM_SIZE // 2 + 1)
        self._clipped: list[tuple[int, NDArray[np.intp]]] = []

    @property
    def bandwidth_hz(self) -> float:
        return bandwidth_of(self._spectrum, self.rate)

    @property
    def lossy_kbps(self) -> float | None:
        """The bit rate of a codec that throws sound away."""
        return self._lossy_bytes / 125 / self.duration_s if self._lossy_bytes and self.duration_s else None

    def clipped_frames(self, channel: int | None = None) -> NDArray[np.intp]:
        """The frames of the 10 ms grid in which a peak is cut flat, in one channel or in any."""
        found = [frames for where, frames in self._clipped if channel in (None, where)]
        return np.unique(np.concatenate([np.zeros(0, np.intp), *found]))

    def blocks(self, rate: int = RATE) -> Iterator[Floats]:
        """A few seconds at a time at that rate, with one column for each channel."""
        stream, position = None, 0
        for block in self._at_own_rate():
            if not np.isfinite(block).all():
                block = np.nan_to_num(block, posinf=0, neginf=0)
            self._add_to_spectrum(block)
            for channel in range(self.channels):
                frames = clipped_frames(block[:, channel], self.rate, start=position, lossy=self._lossy_bytes > 0)
                self._clipped.append((channel, frames))
            position += len(block)
            if self.rate == rate:
                yield block
            else:
                stream = stream or soxr.ResampleStream(self.rate, rate, self.channels)
                yield stream.resample_chunk(block)
        if stream:
            yield stream.resample_chunk(np.zeros((0, self.channels), np.float32), last=True)

    def _add_to_spectrum(self, block: Floats) -> None:
        count = len(block) // _SPECTRUM_SIZE
        frames = block[: count * _SPECTRUM_SIZE].T.reshape(self.channels, count, _SPECTRUM_SIZE)[:, :: 1 + count // 24]
        self._spectrum += (np.abs(np.fft.rfft(frames * np.blackman(_SPECTRUM_SIZE))) ** 2).sum(axis=(0, 1))

    def _at_own_rate(self) -> Iterator[Floats]:
        """A few seconds at a time, at the file's rate, with silence wherever its clock runs on without sound."""
        position = 0
        with self._open() as container:
            origin = max(0, container.start_time or 0) / av.time_base  # the first picture or sound
            shape = layout = None
            for time, run in _runs(self._frames(container, self._stream(container))):
                if shape != (shape := _shape(run)):
                    self.rate, layout = self.rate or run.sample_rate, layout or run.layout
                    self.channels = layout.nb_channels
                    converter = av.AudioResampler("flt", layout, self.rate)
                gap = 0 if time is None else round((time - origin) * self.rate) - position
                gap = gap if gap > (_LARGEST_SLIP_S * self.rate if position else 0) else 0
                self._check_limits(position + gap + run.samples)
                for start in range(0, gap, self.rate):
                    yield np.zeros((min(self.rate, gap - start), self.channels), np.float32)
                position += gap
                for part in converter.resample(run):
                    position += part.samples
                    yield np.asarray(part.to_ndarray(), np.float32).reshape(-1, self.channels)
        if not position:
            raise self._error("The file holds no sound that can be decoded.", _COPY_AGAIN)
        self.duration_s = position / self.rate
        if self.duration_s < 0.99 * self._stated_s - 0.2 or self._shorter_than_its_header():
            self._note(f"The file is cut off: its sound ends at {self.duration_s:.1f} s, before its header says.")

    def _check_limits(self, samples: int) -> None:
        if self.channels > MAX_CHANNELS or not 2_000 <= self.rate <= 768_000:
            cause = f"{self.channels} channels at {self.rate} Hz are outside what can be measured."
            raise self._error(cause, f"Save it at 8 to 192 kHz, with at most {MAX_CHANNELS} channels.")
        if samples > MAX_HOURS * 3600 * self.rate:
            raise self._error(f"The recording is longer than {MAX_HOURS} hours.", "Split it.")

    def _stream(self, container: av.container.InputContainer) -> av.AudioStream:
        if not container.streams.audio:
            raise self._error("The file has no sound track.", "Check that it is the right file.")
        stream = container.streams.audio[0]
        if stream.codec_context is None:
            raise self._error("The sound is in a codec that cannot be decoded.", "Save it as WAV or FLAC.")
        if len(container.streams.audio) > 1:
            self._note("The file has several sound tracks, and only the first was read.", "Mix them into one.")
        stream.codec_context.thread_count = 1  # the cores are shared out between recordings
        self.codec = stream.codec_context.codec.canonical_name
        self.expected_s = (container.duration or 0) / av.time_base
        if stream.duration and stream.time_base and self._states_its_length(container.format.name):
            self._stated_s = float(stream.duration * stream.time_base)
        return stream

    def _frames(self, container: av.container.InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        damaged, lossy = False, stream.codec_context.codec.lossy
        try:
            for packet in container.demux(stream):
                self._lossy_bytes += packet.size * lossy
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    damaged |= packet.pts is not None  # bytes after the last frame hold no sound to lose
        except av.FFmpegError:
            damaged = True
        if damaged:
            self._note("Part of the file is damaged or cut off; the rest was read.")

    def _open(self) -> av.container.InputContainer:
        try:
            if not self.path.stat().st_size:
                raise self._error("The file is empty.", _COPY_AGAIN)
            options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
            return av.open(f"file:{self.path}", container_options=options, metadata_errors="ignore")
        except OSError as error:
            raise unreadable(self.path, error) from error
        except av.FFmpegError as error:
            cause = f"The file is not audio or video, despite its {self.path.suffix} extension, or is cut off."
            raise self._error(cause, _COPY_AGAIN) from error

    def _states_its_length(self, container: str) -> bool:
        """For bare streams FFmpeg guesses the length from the first bit rate, unless an MP3 has a Xing header."""
        if container == "mp3":
            with self.path.open("rb") as file:
                head = file.read(4096)
            return b"Xing" in head or b"Info" in head
        return container not in ("aac", "ac3", "amr", "mpeg", "mpegts")

    def _shorter_than_its_header(self) -> bool:
        """FFmpeg takes a cut-off WAV for a short one. Recorders that stream leave the size at 0 or near 4 GB."""
        with suppress(OSError, struct.error), self.path.open("rb") as file:
            kind, size = struct.unpack("<4sI", file.read(8))
            return bool(kind == b"RIFF" and self.path.stat().st_size + 64 < size < 2**31 - 2**16)
        return False

    def _note(self, cause: str, remedy: str = _COPY_AGAIN) -> None:
        self.problems.append(Problem(str(self.path), None, cause, remedy))

    def _error(self, cause: str, remedy: str) -> LoquelaError:
        return LoquelaError(cause, remedy, file=self.path)


def _shape(frame: av.AudioFrame) -> tuple[str, int, int]:
    return frame.format.name, frame.sample_rate, frame.layout.nb_channels


def _runs(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[float | None, av.AudioFrame]]:
    """Codec frames last some 20 ms. Those that follow without a gap are joined, as converting each one is slow."""
    fifo, shape, start = av.AudioFifo(), None, None
    for frame in frames:
        time, held_s = frame.time, fifo.samples / frame.sample_rate
        late = time is not None and start is not None and time - start - held_s > _LARGEST_SLIP_S
        if shape != (shape := _shape(frame)) or late or held_s >= _BLOCK_S:
            if run := fifo.read():
                yield start, run
            fifo, start = av.AudioFifo(), time
        frame.pts = None
        fifo.write(frame)
    if run := fifo.read():
        yield start, run

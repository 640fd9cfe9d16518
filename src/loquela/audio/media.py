"""Audio and video files, decoded in blocks on the media file's own clock."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from loquela.audio.bandwidth import bandwidth_of
from loquela.audio.clipping import clipped_frames
from loquela.audio.containers import COPY_AGAIN, Header
from loquela.audio.sound import RATE, Floats
from loquela.files import spelt
from loquela.problems import LoquelaError, Problem, counted

MAX_HOURS = 48
MAX_CHANNELS = 32
MAX_GAPS_HOURS = 2
_BLOCK_S = 4
_LARGEST_SLIP_S = 0.03
_SPECTRUM_SIZE = 1024
_WINDOW = np.blackman(_SPECTRUM_SIZE)
_LOUDEST = 1000
"""Times full scale. Recorders of 32-bit floats pass it, but not by 60 dB."""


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
            if not np.abs(block).max(initial=0) <= _LOUDEST:
                block = np.nan_to_num(block, posinf=0, neginf=0)
                if np.abs(block).max() > _LOUDEST and self.codec.startswith("pcm_f"):
                    cause = "The samples lie far beyond full scale, as when whole numbers are saved as floats."
                    raise self._error(cause, "Normalise it in an audio editor, and save it again.")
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
        self._spectrum += (np.abs(np.fft.rfft(frames * _WINDOW)) ** 2).sum(axis=(0, 1))

    def _at_own_rate(self) -> Iterator[Floats]:
        """A few seconds at a time, at the file's rate, with silence wherever its clock runs on without sound."""
        position, silent, header = 0, 0, Header(self.path)
        with header.open() as container:
            origin = max(0, container.start_time or 0) / av.time_base  # the first picture or sound
            shape = layout = None
            for time, run in _runs(self._frames(container, self._stream(container, header))):
                if shape != (shape := _shape(run)):
                    self.rate, layout = self.rate or run.sample_rate, layout or run.layout
                    self.channels = layout.nb_channels
                    converter = av.AudioResampler("flt", layout, self.rate)
                gap = 0 if time is None else round((time - origin) * self.rate) - position
                gap = gap if gap > (_LARGEST_SLIP_S * self.rate if position else 0) else 0
                self._check_limits(position + gap + run.samples, silent := silent + gap)
                for start in range(0, gap, self.rate):
                    yield np.zeros((min(self.rate, gap - start), self.channels), np.float32)
                position += gap
                for part in converter.resample(run):
                    position += part.samples
                    yield np.asarray(part.to_ndarray(), np.float32).reshape(-1, self.channels)
        if not position:
            raise self._error("The file holds no sound that can be decoded.", COPY_AGAIN)
        self.duration_s = position / self.rate
        if self.duration_s < 0.99 * self._stated_s - 0.2 or header.cut_off:
            self._note(f"The file is cut off: its sound ends at {self.duration_s:.1f} s, before its header says.")
        elif header.outgrown:
            self._note("The file goes on past the length in its header, and all was read.", "Listen to its end.")

    def _check_limits(self, samples: int, silent: int) -> None:
        if self.channels > MAX_CHANNELS or not 2_000 <= self.rate <= 768_000:
            cause = f"Sound in {counted(self.channels, 'channel')} at {self.rate} Hz cannot be measured."
            raise self._error(cause, f"Save it at 8 to 192 kHz, with at most {MAX_CHANNELS} channels.")
        if samples > MAX_HOURS * 3600 * self.rate:
            raise self._too_long()
        if silent > MAX_GAPS_HOURS * 3600 * self.rate:
            cause = f"The file's clock runs on for over {MAX_GAPS_HOURS} hours without sound."
            raise self._error(cause, "Save its sound again as WAV or FLAC.")

    def _too_long(self) -> LoquelaError:
        return self._error(f"The recording is longer than {MAX_HOURS} hours.", "Split it.")

    def _stream(self, container: av.container.InputContainer, header: Header) -> av.AudioStream:
        """The track that a player would play. Phones add one of spatial sound, which cannot be decoded."""
        if not container.streams.audio:
            raise self._error("The file has no sound track.", "Check that it is the right file.")
        streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
        if not streams:
            raise self._error("The sound is in a codec that cannot be decoded.", "Save it as WAV or FLAC.")
        stream = min(streams, key=lambda stream: not stream.disposition & av.stream.Disposition.default)
        if streams[1:]:
            number = streams.index(stream) + 1
            self._note(f"The file has {len(streams)} sound tracks, and only track {number} was read.", "Mix them.")
        stream.codec_context.thread_count = 1  # the cores are shared out between recordings
        self.codec = stream.codec_context.codec.canonical_name
        self._stated_s, self.expected_s = header.stated_s(container, stream), (container.duration or 0) / av.time_base
        if self.expected_s > MAX_HOURS * 3600:
            if header.has_sound_after(MAX_HOURS * 3600):
                raise self._too_long()
            self.expected_s = 0.0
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

    def _note(self, cause: str, remedy: str = COPY_AGAIN) -> None:
        self.problems.append(Problem(spelt(self.path), None, cause, remedy))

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

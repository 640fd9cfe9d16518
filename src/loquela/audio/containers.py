"""Opening a media file, and how far its header is to be believed."""

import struct
from pathlib import Path

import av

from loquela.files import unreadable
from loquela.problems import LoquelaError

COPY_AGAIN = "Copy the recording again from its source."
# Containers only: a playlist under a media file's name could otherwise make FFmpeg open other files.
_CONTAINERS = "wav,w64,flac,mp3,mov,ogg,matroska,aac,ac3,aiff,amr,asf,au,avi,caf,flv,mpeg,mpegts,nistsphere,wv,dss"
_GUESSED_LENGTH = ("aac", "ac3", "amr", "mpeg", "mpegts")
_STRAY_BYTES = 2**14
_PICTURE_LONGER_S = 2


class Header:
    """What the first bytes of a file say, where FFmpeg does not tell."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cut_off = self.outgrown = False
        """Whether a WAV is shorter than its header says, or goes on past it as when a recorder's battery dies."""
        try:
            with path.open("rb") as file:
                self._bytes, size = file.read(4096), file.seek(0, 2)
                if self._bytes.startswith(b"RIFF") and self._bytes[8:12] == b"WAVE":
                    (stated,) = struct.unpack_from("<I", self._bytes, 4)
                    self.cut_off = size + 64 < stated < 2**31 - 2**16  # those that stream leave it near 2 or 4 GB
                    file.seek(stated + 8)
                    tagged = file.read(4).strip(b"\0")[:3] in (b"ID3", b"id3", b"LIS", b"TAG", b"APE", b"iXM", b"_PM")
                    self.outgrown = 36 < stated < size - _STRAY_BYTES and not tagged
        except OSError as error:
            raise unreadable(path, error) from error
        if not size:
            raise LoquelaError("The file is empty.", COPY_AGAIN, file=path)

    def open(self) -> av.container.InputContainer:
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
        if self._bytes[8:12] == b"WAVE":  # searching all its samples for a hidden codec takes longer than reading them
            options |= {"max_probe_packets": "1", "ignore_length": str(int(self.outgrown))}
        try:
            return av.open(f"file:{self.path}", container_options=options, metadata_errors="ignore")
        except OSError as error:
            raise unreadable(self.path, error) from error
        except av.FFmpegError as error:
            cause = f"The file is not audio or video, despite its {self.path.suffix} extension, or is cut off."
            raise LoquelaError(cause, COPY_AGAIN, file=self.path) from error

    def stated_s(self, container: av.container.InputContainer, stream: av.AudioStream) -> float:
        """The length of the sound; 0 for bare streams, whose length FFmpeg guesses from the first bit rate."""
        name = container.format.name
        if name in _GUESSED_LENGTH or (name == "mp3" and b"Xing" not in self._bytes and b"Info" not in self._bytes):
            return 0.0
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        whole = ((container.duration or 0) - max(0, container.start_time or 0)) / av.time_base
        return whole - _PICTURE_LONGER_S * (len(container.streams) > 1) if "matroska" in name else 0.0

    def has_sound_after(self, seconds: float) -> bool:
        """By a jump there, without decoding what lies before."""
        with self.open() as container:
            try:
                container.seek(int((seconds + 60) * av.time_base) + max(0, container.start_time or 0))
                packet = next(container.demux(container.streams.audio))
            except (av.FFmpegError, StopIteration):
                return False
            return bool(packet.size and packet.pts and packet.time_base and packet.pts * packet.time_base >= seconds)

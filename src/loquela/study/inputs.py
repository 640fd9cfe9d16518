"""What one recording is measured from, as plain values."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loquela.measures.declaration import Missing
from loquela.study.database import Document
from loquela.study.transcripts import read_source
from loquela.transcript import Transcript

_COMPRESSED = (".mp3", ".m4a", ".opus", ".ogg", ".aac", ".wma", ".amr")


def standing(document: Document | None, file: Path | None, prompt: str) -> Transcript | None:
    """The revision, unless it holds only pitch edits or masks; else the file; else the prompt."""
    return document.transcript if document and document.header.format else read_source(file, prompt)


class Source(Struct, frozen=True):
    """An input file."""

    name: str
    path: Path
    content: str
    """Its hash."""
    size: int

    @property
    def guessed_s(self) -> float:
        """How long a media file may last, by its size: enough to order the work and to move a progress bar."""
        kind = self.path.suffix.lower()
        return self.size / (50_000 if kind in (".wav", ".flac") else 6_000 if kind in _COMPRESSED else 300_000)


class Inputs(Struct, frozen=True):
    media: Source | None
    transcript: Source | None
    revision: str
    """The hash of the revision that takes the transcript's place, if one does."""
    prompt: str
    offset_s: float
    speakers: tuple[str, ...]
    language: str
    given: dict[str, str]
    """The cells of `recordings.csv` that measures read."""
    undrafted: Missing | None = None
    """Why a recording with no transcript has no draft either."""
    document: bytes = b""
    """The revision itself, packed. It is left out until the recording has to be measured."""

    @property
    def source(self) -> Source:
        found = self.transcript or self.media
        assert found is not None
        return found

    def read(self, document: Document | None) -> Transcript | None:
        return standing(document, self.transcript.path if self.transcript else None, self.prompt)

    @property
    def key(self) -> "Inputs":
        """All that the measures depend on: not where the study lies."""
        media, transcript = (file and replace(file, path=Path()) for file in (self.media, self.transcript))
        return replace(self, media=media, transcript=transcript, document=b"")

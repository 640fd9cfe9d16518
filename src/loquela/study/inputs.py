"""What one recording is measured from, as plain values."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loquela.measures.declaration import Missing


class Source(Struct, frozen=True):
    """An input file."""

    name: str
    path: Path
    content: str
    """Its hash."""
    size: int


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

    @property
    def key(self) -> "Inputs":
        """All that the measures depend on: not where the study lies."""
        media, transcript = (file and replace(file, path=Path()) for file in (self.media, self.transcript))
        return replace(self, media=media, transcript=transcript, document=b"")

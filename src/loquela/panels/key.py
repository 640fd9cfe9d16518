"""The key, which says whose speech each clip is. It lies beside the listening folder, and stays at home."""

from pathlib import Path

import msgspec
from msgspec import Struct

from loquela.files import read_bytes, write_atomically
from loquela.formats.tidy import Cell
from loquela.problems import LoquelaError

FORMAT = 1


class Keyed(Struct, frozen=True):
    id: str
    recording: str
    utterance: int | None
    participant: str
    catch: bool
    identified: bool = False
    file: str = ""
    start_s: float | None = None
    end_s: float | None = None
    text: str = ""
    sentence_type: str = ""
    pair: int | None = None
    variables: dict[str, Cell] = {}

    @property
    def item(self) -> str:
        """Its name in the results, which is the same in every round."""
        if self.utterance is not None:
            return f"{self.recording}#{self.utterance}"
        return self.recording if self.participant in ("", self.recording) else f"{self.recording}#{self.participant}"


class _Header(Struct):
    format: int
    study: str


class Key(Struct):
    format: int
    study: str
    clips: list[Keyed]
    people: dict[str, dict[str, Cell]]
    """Each participant's variables, pooled over their recordings."""


def key_path(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.with_name(f"{folder.name}.key.json")


def write_key(path: Path, key: Key) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(key), indent=1) + b"\n")


def read_key(path: Path, study: str) -> Key:
    data = read_bytes(path)
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.format > FORMAT:
            cause = f"The key has format {header.format}, and this Loquela reads up to {FORMAT}."
            raise LoquelaError(cause, "Upgrade Loquela.", file=path)
        if header.study != study:
            raise LoquelaError(
                "The key belongs to another listening study.", "Name the right one with --key.", file=path
            )
        return msgspec.json.decode(data, type=Key)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LoquelaError(f"The key cannot be read: {error}.", "Restore it from a copy.", file=path) from error

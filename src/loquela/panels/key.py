"""The key, which says whose speech each clip is. It lies beside the listening folder, and stays at home."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from loquela.files import read_bytes, write_atomically
from loquela.formats.tidy import Cell
from loquela.problems import LoquelaError
from loquela.stored import format_of, refuse_newer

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
    masked_s: float = 0.0
    """How much between its start and end was masked when it was cut."""

    @property
    def item(self) -> str:
        """Its name in the results, which is the same in every round."""
        if self.utterance is not None:
            return f"{self.recording}#{self.utterance}"
        return self.recording if self.participant in ("", self.recording) else f"{self.recording}#{self.participant}"


class Key(Struct):
    format: int
    study: str
    clips: list[Keyed]
    people: dict[str, dict[str, Cell]]
    """Each participant's variables, pooled over their recordings."""
    source: str = ""
    """The study's folder, as a path from the key's."""


def key_path(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.with_name(f"{folder.name}.key.json")


def path_from(key: Path, study: Path) -> str:
    """Relative where it can be, so that the two can be moved together."""
    study = study.resolve()
    return Path(os.path.relpath(study, key.parent) if study.drive == key.drive else study).as_posix()


def write_key(path: Path, key: Key) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(key), indent=1) + b"\n")


def read_key(path: Path, study: str) -> Key:
    data = read_bytes(path)
    try:
        refuse_newer(format_of(data), FORMAT, path)
        key = msgspec.json.decode(data, type=Key)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LoquelaError(f"The key cannot be read: {error}.", "Restore it from a copy.", file=path) from error
    if key.study != study:
        raise LoquelaError("The key belongs to another listening study.", "Name the right one with --key.", file=path)
    return key

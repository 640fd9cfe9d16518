"""Finished work, kept under a key that hashes everything it was computed from. Always safe to delete."""

import hashlib
import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
import numpy as np
from platformdirs import user_cache_path

from loquela.files import is_writable, unreadable, write_atomically
from loquela.memory import Memory
from loquela.version import __version__

T = TypeVar("T")

FOLDER_NAME = ".loquela"
_SOURCES = (".py", ".html", ".css", ".npz", ".toml", ".txt")
_HASH_WHOLE_BELOW = 2**20
_ABANDONED_S = 600


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, enc_hook=_plain, order="deterministic")).hexdigest()[:32]


@cache
def code_version(*packages: str) -> str:
    """A hash of our own source in these packages and at the top, so that no change can leave a stale result."""
    root = Path(__file__).parents[1]
    below = (path for package in packages for path in (root / package).rglob("*") if path.suffix in _SOURCES)
    files = sorted({*root.glob("*.py"), *below})
    return digest(__version__, [path.read_bytes() for path in files])


@cache
def measurer_version() -> str:
    return code_version("transcript", "formats", "language", "audio", "stats", "recognition", "measures", "study")


def pack(value: object) -> bytes:
    """MessagePack rather than pickle: a study folder may come from someone else, and must not run code."""
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack(data: bytes, type: type[T]) -> T:
    return msgspec.msgpack.decode(data, type=type, dec_hook=_array)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.shape, value.astype("<f4").tobytes()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Path):
        return value.as_posix().encode(errors="surrogateescape")
    raise NotImplementedError(type(value))


def _array(_type: type, value: Any) -> object:
    shape, data = value
    return np.frombuffer(data, "<f4").reshape(shape)


class Cache(msgspec.Struct, frozen=True):
    """An entry's name is its owner, the hash of an input file, and then its key."""

    folder: Path

    @classmethod
    def of(cls, study: Path) -> Self:
        """In the study, unless that is read-only or something else has the folder's name."""
        inside = study / FOLDER_NAME / "cache"
        nearest = next((path for path in (inside, inside.parent) if os.path.lexists(path)), study)
        if nearest.is_dir() and is_writable(nearest):
            return cls(inside)
        return cls(user_cache_path("loquela") / "studies" / digest(study.resolve()))

    @staticmethod
    def name(owner: str, *key: object) -> str:
        return f"{owner[:16]}-{digest(*key)}"

    def get(self, name: str, type: type[T]) -> T | None:
        """`None` where the entry is absent or damaged."""
        with suppress(OSError, ValueError, TypeError, msgspec.DecodeError):
            data = (self.folder / name).read_bytes()
            if int.from_bytes(data[:4]) == zlib.crc32(data[4:]):
                return unpack(data[4:], type)
        return None

    def put(self, name: str, value: object) -> None:
        data = pack(value)
        if (self.folder / name).is_dir():
            shutil.rmtree(self.folder / name, ignore_errors=True)
        write_atomically(self.folder / name, zlib.crc32(data).to_bytes(4) + data)

    def drop(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / name).unlink()

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Leaves a mark if the process dies meanwhile."""
        self.put(f"{name}-begun", True)
        try:
            yield
        finally:
            self.drop(f"{name}-begun")

    def died_on(self, name: str) -> bool:
        return bool(self.get(f"{name}-begun", bool))

    def keep_only(self, owners: Iterable[str]) -> None:
        """Forget what came from files that have since been changed or removed, and what a kill left half written."""
        kept = {owner[:16] for owner in owners}
        for path in self.folder.glob("[0-9a-f]" * 16 + "-*"):
            if path.name[:16] not in kept:
                self.drop(path.name)
        with suppress(OSError):
            for path in self.folder.glob(".*.partial"):
                if time.time() - path.stat().st_mtime > _ABANDONED_S:
                    self.drop(path.name)


class CachedMemory(Memory):
    """The costly steps of one recording. `owner` is the hash of its file."""

    def __init__(self, store: Cache, owner: str, channel: int | None = None) -> None:
        self._store, self._owner, self._channel = store, owner, channel

    def recall(self, stage: str, key: object, type: type[T], compute: Callable[[], T]) -> T:
        name = self._store.name(self._owner, self._owner, self._channel, stage, key, measurer_version())
        if (found := self._store.get(name, type)) is not None:
            return found
        self._store.put(name, value := compute())
        return unpack(pack(value), type)  # as a later run will find it


class FileHashes:
    """SHA-256 of input files. A large file is read again only when its size or times have changed."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._known = cache.get("hashes", dict[str, str]) or {}
        self._before = len(self._known)

    def of(self, path: Path) -> str:
        try:
            status = path.stat()
            if status.st_size < _HASH_WHOLE_BELOW:
                return hashlib.sha256(path.read_bytes()).hexdigest()
            key = digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if key not in self._known:
                with path.open("rb") as file:
                    self._known[key] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise unreadable(path, error) from error
        return self._known[key]

    def save(self) -> None:
        if len(self._known) > self._before:
            self._cache.put("hashes", self._known)

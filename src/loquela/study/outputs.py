"""A folder that Loquela writes into, without ever destroying what a person put or changed there."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import Self

import msgspec

from loquela.files import keep_copy, write_atomically

MANIFEST = ".loquela-output.json"
"""Lists what we wrote. A folder that holds one is not searched for recordings."""


class _Manifest(msgspec.Struct):
    key: str = ""
    files: dict[str, str] = {}


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class OutputFolder:
    """A context manager. A file that is not as we last wrote it is copied to `NAME.bak` before it is replaced."""

    def __init__(self, path: Path, *, manifest: str = MANIFEST) -> None:
        """With a manifest of another name, the folder stays a part of the study that it is in."""
        self.path, self._manifest_path = path, path / manifest
        self.backups: list[Path] = []
        self._written: set[str] = set()
        self._manifest = self._load()
        self._held = ExitStack()

    def _load(self) -> _Manifest:
        try:
            return msgspec.json.decode(self._manifest_path.read_bytes(), type=_Manifest)
        except (OSError, msgspec.DecodeError):
            return _Manifest()

    def __enter__(self) -> Self:
        """Waits for another run that is writing here, so that the folder never holds a mixture of two."""
        from filelock import FileLock
        from platformdirs import user_cache_path

        with ExitStack() as held:
            with suppress(OSError):  # a home folder that cannot be written is no reason to stop
                name = _hash(os.fsencode(self.path.resolve()))[:16]
                held.enter_context(FileLock(user_cache_path("loquela") / "locks" / name, is_singleton=True))
            self._manifest = self._load()
            self._manifest.key = ""
            self._save()
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._held:
            self._save()

    def _save(self) -> None:
        write_atomically(self._manifest_path, msgspec.json.encode(self._manifest, order="sorted"))

    def _read(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except OSError:
            return None

    def current(self, key: str) -> dict[str, bytes] | None:
        """Every file's content, if a run with this key finished here and nothing has been touched since."""
        if self._manifest.key != key:
            return None
        files = {name: self._read(name) or b"" for name in self._manifest.files}
        return files if all(_hash(data) == self._manifest.files[name] for name, data in files.items()) else None

    def write(self, name: str, data: bytes) -> Path:
        path, old = self.path / name, self._read(name)
        if old != data:
            if old is not None and _hash(old) != self._manifest.files.get(name):
                self.backups.append(keep_copy(path))
            write_atomically(path, data)
        self._manifest.files[name] = _hash(data)
        self._written.add(name)
        return path

    def finish(self, key: str, *, replaces: Iterable[str]) -> None:
        """Remove the untouched files of an earlier run that match these patterns, and mark this run as whole."""
        patterns = [PurePosixPath(pattern) for pattern in replaces]
        for name in self._manifest.files.keys() - self._written:
            stale, known = PurePosixPath(name), self._manifest.files.pop(name)
            ours = any(stale.parent == pattern.parent and stale.match(pattern.name) for pattern in patterns)
            if ours and _hash(self._read(name) or b"") == known:
                (self.path / name).unlink(missing_ok=True)
        self._manifest.key = key

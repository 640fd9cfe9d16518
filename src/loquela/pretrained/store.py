"""The models folder, in which each model is made once and is then read with no network."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from loquela.problems import LoquelaError

_TRY_AGAIN_AFTER_S = 60
_failures: dict[Path, tuple[float, str, str]] = {}
"""So that a study of a thousand files does not wait for the network a thousand times."""
on_download: list[Callable[[str], None]] = []
"""Whoever else must hear that one begins, such as a page whose user sees no terminal."""


class ModelUnavailable(LoquelaError):
    """A model is not on this computer and cannot be fetched. Work that does not need it goes on."""


def models_folder() -> Path:
    """`LOQUELA_MODELS`, else the platform's cache."""
    import platformdirs

    chosen = os.environ.get("LOQUELA_MODELS")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("loquela") / "models"


@dataclass(frozen=True, eq=False)
class Model:
    """A pretrained model, and how to make it ready for use."""

    name: str
    """As `loquela models get` takes it."""
    purpose: str
    source: str
    licence: str
    download_mb: int | None
    make: Callable[[Path, Path], None]
    """Fills the first folder, which is empty. The second is for downloads, and is deleted afterwards."""
    version: int | str = 1
    """Change it when `make` comes to write something else."""
    default: bool = True
    """Whether a run with no options can need it."""
    installed: Callable[[], Path | None] = lambda: None
    """Looks for a copy outside the models folder, such as a Python package."""

    @property
    def key(self) -> str:
        """What a cached result depends on, and the name of the model's folder."""
        return f"{self.name.replace('/', '--')}.{self.version}"

    def find(self) -> Path | None:
        """The model's folder, if it is ready."""
        folder = models_folder() / self.key
        return self.installed() or (folder if folder.is_dir() else None)

    def get(self) -> Path:
        """The model's folder. Of several processes that ask at once, one makes it and the others wait."""
        if ready := self.find():
            return ready
        from filelock import FileLock

        folder = models_folder() / self.key
        if folder in _failures and time.monotonic() < _failures[folder][0] + _TRY_AGAIN_AFTER_S:
            raise ModelUnavailable(*_failures[folder][1:])
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f".{self.key}.lock")):
                if not folder.is_dir():
                    self._make(folder)
        except OSError as error:
            cause = f"The model {self.name} cannot be saved: {error.strerror or error}."
            remedy = "Free some disk space, or set LOQUELA_MODELS to a folder that you may write in."
            raise ModelUnavailable(cause, remedy, file=folder.parent) from error
        return folder

    def _make(self, folder: Path) -> None:
        """Files that were downloaded whole outlast an interruption. A model that is half made is never seen."""
        partial, downloads = (folder.with_name(f".{self.key}.{use}") for use in ("partial", "downloads"))
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        downloads.mkdir(exist_ok=True)
        try:
            self.make(partial, downloads)
            partial.rename(folder)
        except Unreachable as error:
            size = f" ({self.download_mb:,} MB)" if self.download_mb else ""
            cause = f"The model {self.name}{size} is not on this computer, and {error}."
            remedy = (
                f"With a network, run `loquela models get {self.name}`. "
                "Or run it on another computer and copy the models folder, which `loquela models list` names."
            )
            _failures[folder] = time.monotonic(), cause, remedy
            raise ModelUnavailable(cause, remedy) from error
        finally:
            shutil.rmtree(partial, ignore_errors=True)
            if folder.is_dir() or not any(downloads.iterdir()):
                shutil.rmtree(downloads, ignore_errors=True)


class Unreachable(Exception):
    """For `make` to raise. Its text ends the sentence "The model is not on this computer, and ..."."""


def announce(source: str, size_bytes: int) -> None:
    """Say that a download begins. It is the only thing for which Loquela uses the network."""
    text = f"Downloading {source} ({max(1, round(size_bytes / 1e6)):,} MB), once."
    print(text, file=sys.stderr, flush=True)
    for listener in on_download:
        listener(text)

"""Files that are dropped on the page: streamed to the disk, checked, and only then made part of the study."""

import filecmp
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import AsyncIterator
from pathlib import Path, PurePosixPath

from starlette.concurrency import run_in_threadpool

from loquela.files import MAX_TEXT_BYTES
from loquela.formats.registry import READABLE, format_name, read_file
from loquela.formats.tables import TABLE_FORMATS
from loquela.problems import LoquelaError
from loquela.study.discovery import MEDIA_FORMATS, TABLE_NAMES, File
from loquela.study.roster import Roster
from loquela.study.settings import NORMS_NAME
from loquela.workbench import norming
from loquela.workbench.bench import Bench

MAX_MEDIA_BYTES = 8 * 2**30
LIMITS = dict.fromkeys(MEDIA_FORMATS, MAX_MEDIA_BYTES) | dict.fromkeys(READABLE, MAX_TEXT_BYTES)

_SPARE_BYTES = 200 * 2**20
_WRITTEN_AT_ONCE = 2**20
# What Windows forbids too, since a study may be moved there.
_BAD_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[. ]|^~\$|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.I)
_RENAME = "Give the new one another name."


def checked_name(name: str) -> str:
    """The name of a file or folder, and nothing that leads elsewhere."""
    name = unicodedata.normalize("NFC", name)
    if not name or _BAD_NAME.search(name) or len(name.encode(errors="replace")) > 200:
        remedy = 'Use a short one without / \\ : * ? " < > | that does not begin or end with a dot.'
        raise LoquelaError("That name cannot be used.", remedy)
    return name


def _is_table(path: Path) -> bool:
    return path.stem.lower() in TABLE_NAMES and format_name(path) in TABLE_FORMATS


def limit_of(name: str) -> int:
    return LIMITS.get(format_name(Path(name)), MAX_TEXT_BYTES)


async def receive(bench: Bench, name: str, size: int, chunks: AsyncIterator[bytes]) -> None:
    path = bench.root / checked_name(name)
    if format_name(path) not in LIMITS and not _is_table(path) and name != NORMS_NAME:
        raise LoquelaError("The file is not a recording or transcript that Loquela reads.")
    folder = bench.root / f".{secrets.token_hex(8)}.partial"
    try:
        if shutil.disk_usage(bench.root).free < size + _SPARE_BYTES:
            raise LoquelaError("The disk has no room for the file.", "Free some space.")
        folder.mkdir()
        with (folder / path.name).open("wb", buffering=_WRITTEN_AT_ONCE) as file:
            async for chunk in chunks:
                file.write(chunk)
            file.flush()
            await run_in_threadpool(os.fsync, file.fileno())
        await run_in_threadpool(_admit, bench, folder / path.name, path)
    except OSError as error:
        raise LoquelaError(f"The file cannot be written: {error.strerror}.", "Check the study's folder.") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _admit(bench: Bench, new: Path, path: Path) -> None:
    if path.is_file() and filecmp.cmp(new, path, shallow=False):
        return
    try:
        if path.name == NORMS_NAME:
            norming.adopt(bench.root, new)
            return
        _check_content(new)
    except LoquelaError as error:  # without the path of the passing copy
        place = f"Line {error.problem.line}: " if error.problem.line else ""
        raise LoquelaError(place + error.problem.cause, error.problem.remedy) from error
    with bench.lock:
        alike = [other for other in bench.root.iterdir() if other.stem.casefold() == path.stem.casefold()]
        if any(_kind(other) == _kind(path) for other in alike):
            raise LoquelaError(f"The study already has a {_kind(path)} of this name.", _RENAME)
        new.rename(path)


def _kind(path: Path) -> str:
    """Two files of one kind and stem would be taken for the same thing."""
    format = format_name(path)
    kinds = {"table": _is_table(path), "recording": format in MEDIA_FORMATS, "transcript": format in READABLE}
    return next((kind for kind, fits in kinds.items() if fits), "")


def _check_content(path: Path) -> None:
    from loquela.audio.media import Media

    if _is_table(path):
        Roster({path.stem.lower(): File(PurePosixPath(path.name), path)})
    elif format_name(path) in READABLE:
        read_file(path)
    else:
        next(Media(path).blocks(), None)

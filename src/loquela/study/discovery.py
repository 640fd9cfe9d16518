"""The media and transcripts in a folder tree."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from loquela.formats.registry import READABLE, format_name
from loquela.problems import LoquelaError, Problem
from loquela.study import settings
from loquela.study.outputs import MANIFEST

MAX_FILES = 500_000
MEDIA_FORMATS = (
    "wav w64 flac aiff aif aifc wv sph caf au opus m4a aac ogg oga mp3 wma amr 3gp dss"
    " mov mp4 m4v mkv webm avi mts m2ts mpg mpeg wmv flv"
).split()
"""The richest first."""
TABLE_NAMES = ("participants", "recordings", "voices")
_OWN_NAMES = frozenset(
    {
        settings.FILE_NAME,
        settings.NORMS_NAME,
        "loquela.db",
        "loquela.db-journal",
        "thumbs.db",
        "desktop.ini",
        "__macosx",
    }
)


@dataclass(frozen=True)
class File:
    name: PurePosixPath
    """Its path in the study, with composed characters, as a person would type it."""
    path: Path

    @property
    def format(self) -> str:
        return format_name(self.path)

    @property
    def id(self) -> str:
        return str(self.name.with_suffix(""))


@dataclass
class Contents:
    media: list[File] = field(default_factory=list)
    transcripts: list[File] = field(default_factory=list)
    """With every `.txt`, whether or not it is a transcript."""
    others: list[File] = field(default_factory=list)
    tables: dict[str, File] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def find_files(root: Path) -> Contents:
    """Every file but hidden ones and our own outputs. Links to folders are followed once."""
    contents, visited, total = Contents(), set(), 0

    def refused(error: OSError) -> None:
        name = _name(Path(error.filename), root)
        contents.problems.append(Problem(str(name), None, "The folder cannot be opened.", "Check its permissions."))

    for folder, folders, names in os.walk(root, onerror=refused, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited or (MANIFEST in names and Path(folder) != root):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_visible, folders))
        total += len(names)
        if total > MAX_FILES:
            raise LoquelaError(f"The folder holds over {MAX_FILES:,} files.", "Name the study's own folder.", file=root)
        for name in sorted(filter(_visible, names)):
            path = Path(folder, name)
            _sort(File(_name(path, root), path), contents)
    return contents


def _visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _OWN_NAMES


def _name(path: Path, root: Path) -> PurePosixPath:
    printable = path.relative_to(root).as_posix().encode(errors="backslashreplace").decode()
    return PurePosixPath(unicodedata.normalize("NFC", printable))


def _sort(file: File, contents: Contents) -> None:
    stem = file.id.lower()
    if file.path.exists() and not file.path.is_file():
        contents.others.append(file)
    elif stem in TABLE_NAMES and file.format in ("csv", "tsv", "xlsx"):
        if stem in contents.tables:
            cause = f"The study has both {contents.tables[stem].name} and {file.name}."
            raise LoquelaError(cause, "Keep the one that is up to date, and move or rename the other.")
        contents.tables[stem] = file
    elif stem in TABLE_NAMES and file.format in ("xls", "ods", "numbers"):
        cause = "The table is in a format that cannot be read, so it was not used."
        contents.problems.append(Problem(str(file.name), None, cause, "Save it as .xlsx or .csv."))
    elif file.format in MEDIA_FORMATS:
        contents.media.append(file)
    else:
        (contents.transcripts if file.format in READABLE else contents.others).append(file)

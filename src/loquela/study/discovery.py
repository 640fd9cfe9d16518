"""The media and transcripts in a folder tree."""

import os
import re
import stat
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from loquela.files import spelt
from loquela.formats.registry import READABLE, format_name
from loquela.formats.tables import TABLE_FORMATS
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
_NEARLY_OURS = re.compile(
    r"(?:participants?|recordings?)(?: \(\d+\)|\.csv)?\.(?:csv|tsv|xlsx?|ods|numbers)"
    r"|(?:participants|recordings)(?:\.csv)?\.txt|loquela(?:\.toml)?\.txt",
    re.IGNORECASE,
)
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

    @cached_property
    def format(self) -> str:
        return format_name(self.path)

    @cached_property
    def id(self) -> str:
        return str(self.name).removesuffix(self.name.suffix)


@dataclass
class Contents:
    media: list[File] = field(default_factory=list)
    transcripts: list[File] = field(default_factory=list)
    """With every `.txt`, whether or not it is a transcript."""
    others: list[File] = field(default_factory=list)
    tables: dict[str, File] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def find_files(root: Path) -> Contents:
    """Every file but hidden ones and our own outputs. Links to folders elsewhere are followed once."""
    contents, visited, total, real_root = Contents(), set(), 0, root.resolve()
    waiting = [(root, PurePosixPath())]
    while waiting:
        folder, name = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(islice(listing, MAX_FILES + 1), key=lambda entry: entry.name)
        except OSError:
            contents.problems.append(Problem(str(name), None, "The folder cannot be opened.", "Check its permissions."))
            continue
        real = os.path.realpath(folder)
        if real in visited or (folder != root and any(entry.name == MANIFEST for entry in entries)):
            continue
        visited.add(real)
        if (total := total + len(entries)) > MAX_FILES:
            raise LoquelaError(f"The folder holds over {MAX_FILES:,} files.", "Name the study's own folder.", file=root)
        below = []
        for entry in filter(_visible, entries):
            path, typed = folder / entry.name, name / spelt(entry.name)
            if (kind := _kind(entry)) == stat.S_IFREG:
                _sort(File(typed, path), contents)
            elif kind != stat.S_IFDIR:  # a pipe or device might never end
                contents.others.append(File(typed, path))
            elif not (entry.is_symlink() and _leads_back(path, real_root)):
                below.append((path, typed))
        waiting += reversed(below)
    return contents


def _visible(entry: os.DirEntry[str]) -> bool:
    return not entry.name.startswith((".", "~$")) and entry.name.lower() not in _OWN_NAMES


def _kind(entry: os.DirEntry[str]) -> int:
    """A broken link counts as a file, so that reading it says what is wrong."""
    try:
        return stat.S_IFREG if entry.is_file() else stat.S_IFMT(entry.stat().st_mode)
    except OSError:
        return stat.S_IFREG


def _leads_back(link: Path, root: Path) -> bool:
    """A link to a folder above the study would bring in its neighbours; one within it would rename what it holds."""
    target = link.resolve()
    within = target.is_relative_to(root) and not any(part.startswith(".") for part in target.relative_to(root).parts)
    return within or root.is_relative_to(target)


def _sort(file: File, contents: Contents) -> None:
    stem = file.id.lower()
    if stem in TABLE_NAMES and file.format in TABLE_FORMATS:
        if stem in contents.tables:
            cause = f"The study has both {contents.tables[stem].name} and {file.name}."
            raise LoquelaError(cause, "Keep the one that is up to date, and move or rename the other.")
        contents.tables[stem] = file
    elif _NEARLY_OURS.fullmatch(file.name.name):
        cause = "The file was not used, since it has not quite the name or place of a study's table or settings."
        remedy = "Put it in the top folder as participants.csv, recordings.csv (or .xlsx) or loquela.toml."
        contents.problems.append(Problem(str(file.name), None, cause, remedy))
    elif file.format in MEDIA_FORMATS:
        contents.media.append(file)
    else:
        (contents.transcripts if file.format in READABLE else contents.others).append(file)

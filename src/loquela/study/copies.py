"""Copies that file managers, browsers and backups leave in a study, which would count a recording twice."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from loquela.problems import Problem
from loquela.study.discovery import File
from loquela.study.roster import Roster

if TYPE_CHECKING:
    from loquela.study.pairing import Bundle

_COPY = re.compile(
    r"^(?:copy of|kopie von|copie de) | (?:- )?(?:copy|kopie|copie|복사본|사본)(?: \(?\d+\)?)?$"
    r"| \([^()]*(?:conflicted copy|in konflikt|copie en conflit|충돌)[^()]*\)$"
)
_NUMBERED = re.compile(r" ?\(\d{1,2}\)$| \d$")
_COMPARED_BYTES = 2**16
_REMEDY = "Move away the one that should not count, or list both in recordings.csv."


def find_copies(bundles: Sequence["Bundle"], roster: Roster) -> dict["Bundle", Problem]:
    """Those whose name says so, and those with another's content under much the same name. Listed files all count."""
    alike = defaultdict(list)
    for bundle in bundles:
        alike[_NUMBERED.sub("", _COPY.sub("", _stem(bundle)))].append(bundle)
    groups = (group for group in alike.values() if group[1:])
    return {
        copy: Problem(str(copy.main.name), None, f"It is a copy of {original.main.name}, and was left out.", _REMEDY)
        for group in groups
        for copy, original in _among(group, roster)
    }


def _among(group: list["Bundle"], roster: Roster) -> Iterator[tuple["Bundle", "Bundle"]]:
    """Each copy, with its original. Only a participant's own files are compared, or else those of one folder."""
    by_name: dict[tuple[object, str], Bundle] = {}
    by_size: dict[tuple[object, int], list[Bundle]] = defaultdict(list)
    sample = cache(_sample)
    for bundle in sorted(group, key=lambda one: (not one.rows, len(_stem(one)), len(one.main.id), one.main.id)):
        folder = bundle.main.name.parent
        owner = bundle.participant(roster) or folder
        same = (other for other in by_size[owner, _size(bundle.main)] if _same_files(bundle, other, sample))
        original = by_name.get((folder, _COPY.sub("", _stem(bundle)))) or next(same, None)
        if original and not bundle.rows:
            yield bundle, original
            continue
        by_name[folder, _stem(bundle)] = bundle
        for file in filter(None, (bundle.best_media, bundle.best_transcript)):
            by_size[owner, _size(file)].append(bundle)


def _stem(bundle: "Bundle") -> str:
    return bundle.main.id.rpartition("/")[2].casefold()


def _size(file: File) -> int:
    try:
        return file.path.stat().st_size
    except OSError:
        return -1


def _same_files(bundle: "Bundle", original: "Bundle", sample: Callable[[File], object]) -> bool:
    pairs = ((bundle.best_media, original.best_media), (bundle.best_transcript, original.best_transcript))
    return all(other and sample(file) == sample(other) for file, other in pairs if file)


def _sample(file: File) -> object:
    """Its size, start, middle and end, so that opening a study never reads whole recordings."""
    parts: list[object] = [size := _size(file)]
    try:
        with file.path.open("rb") as opened:
            for place in (0, size // 2, size - _COMPARED_BYTES):
                opened.seek(max(0, place))
                parts.append(opened.read(_COMPARED_BYTES))
    except OSError:
        return file
    return hash(tuple(parts))

"""Which files are one recording."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from loquela.formats.registry import READABLE, is_transcript, media_named_in
from loquela.formats.tables import Row, first_filled
from loquela.problems import Problem
from loquela.study.copies import find_copies
from loquela.study.discovery import MEDIA_FORMATS, Contents, File
from loquela.study.roster import Roster

_BY_HAND = "Pair them with the file and transcript columns of recordings.csv."
_LANGUAGE_SUFFIX = re.compile(r"\.(?:[a-z]{2}(?:-[a-z]+)?|wav|mp3|mp4|m4a|flac)$")


@dataclass(eq=False)
class Bundle:
    """The files of one recording, and its rows in `recordings.csv`."""

    media: list[File] = field(default_factory=list)
    transcripts: list[File] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def best_media(self) -> File | None:
        return _richest(self.media, MEDIA_FORMATS)

    @property
    def best_transcript(self) -> File | None:
        if chosen := self.cell("transcript"):
            return next((file for file in self.transcripts if _names(chosen, file)), None)
        return _richest(self.transcripts, READABLE)

    @property
    def main(self) -> File:
        """The file that gives the recording its id."""
        return self.best_media or self.best_transcript or self.transcripts[0]

    def cell(self, column: str) -> str:
        return first_filled(self.rows, column)

    def participant(self, roster: Roster) -> str | None:
        return self.cell("participant") or roster.participant_in(self.main.name)

    def absorb(self, other: "Bundle") -> None:
        self.transcripts += other.transcripts
        self.rows += other.rows
        other.transcripts, other.rows = [], []


def _richest(files: list[File], formats: list[str]) -> File | None:
    return files[0] if len(files) == 1 else min(files, key=lambda file: formats.index(file.format), default=None)


def _typed(text: str) -> str:
    """A path as someone typed it into a table, in the form in which we compare paths."""
    return str(PurePosixPath(text.replace("\\", "/"))).casefold()


def _keys(file: File) -> set[str]:
    paths = str(file.name).casefold(), file.id.casefold()
    return {*paths, *(path.rpartition("/")[2] for path in paths)}


def _names(text: str, file: File) -> bool:
    return _typed(text) in _keys(file) or _typed(text).endswith(f"/{file.name}".casefold())


def pair(contents: Contents, roster: Roster) -> tuple[list[Bundle], list[Problem], list[Problem]]:
    """The recordings, what went wrong in pairing them, and the files that were passed over.

    By `recordings.csv`, then by stem within a folder, then by stem across folders, then by CHAT's `@Media`.
    """
    by_id: dict[str, Bundle] = defaultdict(Bundle)
    for file in contents.media:
        by_id[file.id.casefold()].media.append(file)
    for file in contents.transcripts:
        id = file.id.casefold()
        shorter = _LANGUAGE_SUFFIX.sub("", id)  # talk.en.vtt and talk.wav.txt, as subtitle tools name them
        by_id[shorter if id not in by_id and shorter in by_id else id].transcripts.append(file)
    bundles = list(by_id.values())
    problems = list(_apply_table(bundles, roster))
    _pair_across_folders(bundles, roster)
    problems += _pair_by_header(bundles)
    passed_over = list(contents.others)
    for bundle in bundles:
        if not bundle.media and not bundle.rows:
            notes = [file for file in bundle.transcripts if file.format == "txt" and not is_transcript(file.path)]
            bundle.transcripts = [file for file in bundle.transcripts if file not in notes]
            passed_over += notes
    bundles = [bundle for bundle in bundles if bundle.media or bundle.best_transcript]
    copies = find_copies(bundles, roster)
    problems += copies.values()
    bundles = [bundle for bundle in bundles if bundle not in copies]
    remedy = "If it is a transcript, list it in recordings.csv or save it in a format that Loquela reads."
    unread = [Problem(str(file.name), None, "The file is not media or a transcript.", remedy) for file in passed_over]
    return sorted(bundles, key=lambda bundle: bundle.main.id), problems + _ambiguous(bundles), _unused(bundles) + unread


def _apply_table(bundles: list[Bundle], roster: Roster) -> Iterable[Problem]:
    index: dict[str, list[tuple[Bundle, File]]] = defaultdict(list)
    for bundle in bundles:
        for file in bundle.media + bundle.transcripts:
            for key in _keys(file):
                index[key].append((bundle, file))

    def find(text: str, *, transcript: bool = False) -> tuple[Bundle, File] | str:
        parts = (typed := _typed(text)).split("/")
        # A path from another computer ends in the path within the study.
        tails = ["/".join(parts[start:]) for start in range(len(parts) if re.match(r"/|\w:", typed) else 1)]
        found = next(filter(None, map(index.get, tails)), [])
        found = [entry for entry in found if not transcript or entry[1].format in READABLE]
        exact = [entry for entry in found if typed in (str(entry[1].name).casefold(), entry[1].id.casefold())]
        found = exact or found
        owners = len({id(bundle) for bundle, _ in found})
        return found[0] if owners == 1 else "is in several folders" if owners else "is not in the study"

    remedy = "Write its path from the study folder, as in visit1/P01.wav."
    for row in roster.recordings.rows:
        target = find(row.cells["file"])
        if isinstance(target, str):
            yield Problem(roster.recordings.name, row.line, f"The file {row.cells['file']} {target}.", remedy)
            continue
        target[0].rows.append(row)
        if not (name := row.cells.get("transcript")):
            continue
        source = find(name, transcript=True)
        if isinstance(source, str):
            yield Problem(roster.recordings.name, row.line, f"The transcript named in this row {source}.", remedy)
        elif source[0] is not target[0]:
            target[0].transcripts.append(source[1])
            source[0].transcripts = [file for file in source[0].transcripts if file != source[1]]


def _lone(bundles: list[Bundle]) -> tuple[list[Bundle], list[Bundle]]:
    """Media that have no transcript, and transcripts that have no media."""
    return (
        [bundle for bundle in bundles if bundle.media and not bundle.transcripts and not bundle.cell("transcript")],
        [bundle for bundle in bundles if bundle.transcripts and not bundle.media],
    )


def _grouped(bundles: Iterable[Bundle], key: Callable[[Bundle], Hashable]) -> dict[Hashable, list[Bundle]]:
    groups = defaultdict(list)
    for bundle in bundles:
        groups[key(bundle)].append(bundle)
    return groups


def _tail(bundle: Bundle, *, depth: int) -> tuple[str, ...]:
    return tuple(bundle.main.id.casefold().split("/")[-depth:])


def _pair_across_folders(bundles: list[Bundle], roster: Roster) -> None:
    """By a stem that is unique, or else by as many folders as make it so: audio/P1/a.wav with text/P1/a.cha."""
    present = [bundle for bundle in bundles if bundle.media or bundle.transcripts] if all(_lone(bundles)) else []
    for depth in range(1, max((len(bundle.main.name.parts) for bundle in present), default=0) + 1):
        present = [bundle for bundle in present if bundle.media or bundle.transcripts]
        for group in _grouped(present, partial(_tail, depth=depth)).values():
            media, transcripts = _lone(group)
            formats = [file.format for bundle in transcripts for file in bundle.transcripts]
            unique = len(media) == 1 and len(group) == 1 + len(transcripts) and len(set(formats)) == len(formats)
            if unique and len({bundle.participant(roster) for bundle in group} - {None}) <= 1:
                for bundle in transcripts:
                    media[0].absorb(bundle)


def _pair_by_header(bundles: list[Bundle]) -> list[Problem]:
    media, transcripts = _lone(bundles)
    by_stem = _grouped(media, lambda bundle: bundle.main.name.stem.casefold())
    claims: dict[Bundle, list[Bundle]] = defaultdict(list)
    for bundle in transcripts if media else ():
        options = by_stem.get(_media_named_in(bundle.main), [])
        options = [option for option in options if option.main.name.parent == bundle.main.name.parent] or options
        if len(options) == 1 and options[0].main.name.stem.casefold() != bundle.main.name.stem.casefold():
            claims[options[0]].append(bundle)
    problems = []
    for target, sources in claims.items():
        if len(sources) == 1:
            target.absorb(sources[0])
        else:
            problems.append(Problem(str(target.main.name), None, "Several transcripts name this recording.", _BY_HAND))
    return problems


def _media_named_in(file: File) -> str:
    name = PurePosixPath(media_named_in(file.path).casefold())
    return name.stem if name.suffix[1:] in MEDIA_FORMATS else name.name


def _unused(bundles: list[Bundle]) -> list[Problem]:
    remedy = "To use it instead, name it in the transcript column of recordings.csv or move the other away."
    return [
        Problem(str(file.name), None, "Another file of the same recording was read instead.", remedy)
        for bundle in bundles
        for file in bundle.media + bundle.transcripts
        if file not in (bundle.best_media, bundle.best_transcript)
    ]


def _ambiguous(bundles: list[Bundle]) -> list[Problem]:
    media, transcripts = _lone(bundles)
    stems = {bundle.main.name.stem.casefold() for bundle in transcripts}
    cause = "A transcript in another folder has this recording's name, but may be of another recording."
    return [Problem(str(b.main.name), None, cause, _BY_HAND) for b in media if b.main.name.stem.casefold() in stems]

"""Pitch tracks of media files."""

import math
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from loquela.audio.recorded import Recorded
from loquela.audio.sound import FRAMES_PER_SECOND, Floats
from loquela.files import replace_file
from loquela.formats.tidy import write_csv
from loquela.problems import LoquelaError, Problem, UsageError, counted
from loquela.study.discovery import find_files
from loquela.study.tracking import track_pitch_alone
from loquela.study.workers import Progress, Workers, unheard

if TYPE_CHECKING:
    import pandas as pd

_PROBLEMS = "problems"
_BYTES_PER_SECOND_OF_WORK = 2e7


@dataclass(eq=False, repr=False)
class PitchTracks(Mapping[str, "pd.DataFrame"]):
    """For each file's name, a table of `time_s` and `f0_hz`, which is NaN where unvoiced."""

    _tracks: dict[str, Floats] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    """The tracks that were written."""
    problems: list[Problem] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)
    """Copies of the files that were in the way."""

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        hertz = self._tracks[name].astype(float).round(2)
        return pd.DataFrame({"time_s": np.arange(len(hertz)) / FRAMES_PER_SECOND, "f0_hz": hertz})

    def __iter__(self) -> Iterator[str]:
        return iter(self._tracks)

    def __len__(self) -> int:
        return len(self._tracks)

    def __repr__(self) -> str:
        return f"<PitchTracks: {counted(len(self), 'track')}, {counted(len(self.problems), 'problem')}>"

    def _repr_html_(self) -> str:
        from loquela.report.contours import track_figures

        return track_figures(self._tracks, self.problems)


class _Task(Struct, frozen=True):
    path: Path
    channel: int | None

    @property
    def cost_s(self) -> float:
        return 0.005 + (self.path.stat().st_size if self.path.is_file() else 0) / _BYTES_PER_SECOND_OF_WORK

    def cached(self) -> None:
        return None

    def crashed(self) -> tuple[None, list[Problem]]:
        return None, [Problem(str(self.path), None, "Reading the file ended its process.", "Save it as WAV or FLAC.")]

    def run(self, advance: Callable[[float], None]) -> tuple[Floats | None, list[Problem]]:
        sound = Recorded.open(self.path)
        try:
            if self.channel is not None and self.channel > sound.channels:
                cause = f"The file has only {counted(sound.channels, 'channel')}."
                raise LoquelaError(cause, "Choose another --channel.", file=self.path)
            track = track_pitch_alone(sound.through(None if self.channel is None else self.channel - 1), advance)
        except LoquelaError as error:
            return None, [error.problem]
        return track, sound.media.problems if sound.media else []


def pitch(
    media: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    out: str | PathLike[str] | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    progress: Progress = unheard,
) -> PitchTracks:
    """Track the pitch of files, or of all media in folders, and write each track to `out` as `<stem>.csv`.

    `channel` counts from 1; by default all are mixed. A file that cannot be read is named in the result's `problems`.
    """
    if min(1 if channel is None else channel, 1 if jobs is None else jobs) < 1:
        raise UsageError("--channel and --jobs count from 1.", "Give 1 or more.")
    folder, done = None if out is None else Path(out).expanduser(), PitchTracks()
    if folder and folder.exists() and not folder.is_dir():
        raise UsageError("This is a file.", "Name a folder for the tracks.", file=folder)
    named = list(_names(_find([media] if isinstance(media, str | PathLike) else media, done.problems)).items())
    results, files = {}, {}
    with Workers(jobs, progress) as workers:
        for index, result, _ in workers.each("Tracking pitch", [_Task(path, channel) for path, _ in named]):
            results[index] = result
            if folder and result[0] is not None:
                files[index] = _write(folder / f"{named[index][1]}.csv", _as_csv(result[0]), done.backups)
    done.files = [files[index] for index in sorted(files)]
    for index, (track, problems) in sorted(results.items()):
        done.problems += problems
        if track is not None:
            done._tracks[named[index][1]] = track
    if not done:
        raise LoquelaError("No file could be read.", f"For one: {done.problems[-1]}")
    if folder and (done.problems or (folder / f"{_PROBLEMS}.csv").exists()):
        table = write_csv(Problem.__struct_fields__, map(astuple, done.problems))
        _write(folder / f"{_PROBLEMS}.csv", table, done.backups)
    return done


def _find(media: Iterable[str | PathLike[str]], problems: list[Problem]) -> list[Path]:
    paths: list[Path] = []
    absent: list[Path] = []
    for path in (Path(name).expanduser() for name in media):
        if path.is_dir():
            contents = find_files(path)
            paths += [file.path for file in contents.media]
            problems += [problem for problem in contents.problems if (path / problem.file).is_dir()]
        else:
            (paths if path.is_file() else absent).append(path)
    if not paths:
        cause = "There is no such file." if absent else "There is no audio or video file to track."
        raise UsageError(cause, "Name recordings, or a folder of them.", file=absent[0] if absent else "")
    problems += [Problem(str(path), None, "There is no such file.", "Check its name.") for path in absent]
    return list({os.path.abspath(path): path for path in paths}.values())  # noqa: PTH100


def _names(paths: list[Path]) -> dict[Path, str]:
    """Each file's stem. Files that share one get their folders as well, or their extensions, or both, or a number."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    sharing: dict[str, list[Path]] = {}
    for path in paths:
        sharing.setdefault(key(path.stem), []).append(path)
    names: dict[Path, str] = {}
    for rivals in sharing.values():
        folders = [Path(os.path.abspath(path)).parent.parts[1:] for path in rivals]  # noqa: PTH100
        shared = sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False)))
        stems = ["/".join([*parts[shared:], path.stem]) for parts, path in zip(folders, rivals, strict=True)]
        counts = Counter(map(key, [*stems, _PROBLEMS]))
        names |= {path: stem + path.suffix * (counts[key(stem)] > 1) for path, stem in zip(rivals, stems, strict=True)}
    taken = {_PROBLEMS}
    for path, name in names.items():
        number = 1
        while key(names[path]) in taken:
            names[path] = f"{name}-{(number := number + 1)}"
        taken.add(key(names[path]))
    return {path: names[path] for path in paths}


def _as_csv(track: Floats) -> bytes:
    def rows() -> Iterator[tuple[float, float | None]]:
        for start in range(0, len(track), 2**16):
            for frame, hertz in enumerate(track[start : start + 2**16].astype(float).round(2).tolist(), start):
                yield frame / FRAMES_PER_SECOND, None if math.isnan(hertz) else hertz

    return write_csv(("time_s", "f0_hz"), rows())


def _write(path: Path, data: bytes, backups: list[Path]) -> Path:
    backups += replace_file(path, data)
    return path

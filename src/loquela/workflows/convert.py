"""Transcripts from one format to another."""

import dataclasses
from collections import Counter
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from loquela.files import replace_file
from loquela.formats.registry import FORMATS, WRITABLE, format_name, read_file
from loquela.problems import LoquelaError, Problem, UsageError, choose
from loquela.study.exporting import ExportTask
from loquela.study.outputs import OutputFolder
from loquela.study.plan import Plan
from loquela.study.settings import load_settings
from loquela.study.study import Recording, Study
from loquela.study.transcripts import interpret, language_of, write_as
from loquela.study.workers import Progress, Workers, unheard
from loquela.transcript import Transcript


@dataclass
class Conversion:
    """What `convert` or `export` did."""

    files: list[Path] = field(default_factory=list)
    losses: Counter[str] = field(default_factory=Counter)
    """What the format cannot hold, with the number of files that had it."""
    problems: list[Problem] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)
    """Copies of the files that were in the way."""


def _existing(source: str | PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if not path.is_file():
        raise UsageError("There is no such file.", "Name a transcript.", file=path)
    return path


def read_transcript(source: str | PathLike[str], *, language: str = "") -> Transcript:
    """Read a transcript in any format, with its fillers typed. Lines that were read past are in its `problems`."""
    transcript = read_file(_existing(source))
    return interpret(transcript, language_of(transcript, language))


def convert(source: str | PathLike[str], target: str | PathLike[str], *, language: str = "") -> Conversion:
    """Write one transcript in the format that the target's extension names. A file in the way is kept as `.bak`."""
    source, target = _existing(source), Path(target).expanduser()
    format = choose(format_name(target), WRITABLE, what="extension to write", file=target)
    if target.is_dir() or (target.exists() and target.samefile(source)):
        raise UsageError("This is a folder, or the transcript itself.", "Name a new file.", file=target)
    transcript = read_file(source)
    if format == "rttm":
        transcript = replace(transcript, media=transcript.media or source.stem)
    data, losses = write_as(transcript, format, language)
    return Conversion([target], Counter(losses), list(transcript.problems), replace_file(target, data))


def export(
    study: str | PathLike[str], *, format: str, out: str | PathLike[str], progress: Progress | None = None
) -> Conversion:
    """Write every current transcript of a study to `out`, as `<recording>.<extension>`.

    Where there is audio, TextGrid, ELAN and RTTM files get the times that the transcript lacks from the aligner, and
    a TextGrid also gets tiers of words and phones.
    """
    format = choose(format.lstrip("."), WRITABLE, what="format")
    root = Path(study).expanduser()
    opened, settings = Study.open(root), load_settings(root, transcribe=True)
    folder = OutputFolder(Path(out).expanduser())
    opened.check_output(folder.path)
    plan = Plan(opened, settings, progress or unheard)
    recordings = plan.inputs(heard=FORMATS[format].timed)
    tasks = [ExportTask(plan.store, inputs, format, _media_name(recording, format)) for recording, inputs in recordings]
    done, found = Conversion(problems=list(plan.problems), backups=folder.backups), {}
    with folder, Workers(settings.jobs, plan.progress) as workers:
        for index, exported, _ in workers.each("Writing transcripts", tasks):
            name = recordings[index][0].id + FORMATS[format].extension
            found[index] = None if exported.data is None else folder.write(name, exported.data), exported.problems
            done.losses.update(exported.losses)
    for _, (file, problems) in sorted(found.items()):
        done.files += [file] if file else []
        done.problems += problems
    if not done.files:
        raise LoquelaError("The study has no transcript that can be read.", f"For one: {done.problems[-1]}", file=root)
    return done


def exported(study: Study, recording: Recording, format: str) -> tuple[bytes, list[str]]:
    """One recording's file as `export` would write it, and what the format cannot hold."""
    alone = dataclasses.replace(study, recordings=[recording])
    plan = Plan(alone, load_settings(study.root, transcribe=True), unheard)
    for _, inputs in plan.inputs(heard=FORMATS[format].timed):
        found = ExportTask(plan.store, inputs, format, _media_name(recording, format)).run(lambda _: None)
        if found.data is not None:
            return found.data, found.losses
        plan.problems = found.problems
    raise LoquelaError(plan.problems[-1].cause, plan.problems[-1].remedy, file=plan.problems[-1].file)


def _media_name(recording: Recording, format: str) -> str:
    return recording.media.name.stem if recording.media else recording.file.name.stem if format == "rttm" else ""

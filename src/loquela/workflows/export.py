"""All of a study's transcripts in one format."""

import dataclasses
from os import PathLike
from pathlib import Path

from loquela.formats.registry import FORMATS, WRITABLE
from loquela.problems import LoquelaError, choose
from loquela.study.exporting import ExportTask
from loquela.study.outputs import OutputFolder
from loquela.study.plan import Plan
from loquela.study.settings import load_settings
from loquela.study.study import Recording, Study
from loquela.study.workers import Progress, Workers, unheard
from loquela.workflows.convert import Conversion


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
    done, found = Conversion(folder.path, problems=list(plan.problems), backups=folder.backups), {}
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

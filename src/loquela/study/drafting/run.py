"""Finding what needs a draft, having it made, and storing it."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from msgspec.structs import replace

from loquela.files import is_writable
from loquela.formats.tables import first_filled
from loquela.language import language_named
from loquela.pretrained.segmentation import SEGMENTATION
from loquela.pretrained.store import Model, ModelUnavailable
from loquela.pretrained.whisper import whisper_named
from loquela.problems import LoquelaError, Problem, counted
from loquela.study.cache import Cache, FileHashes, digest
from loquela.study.database import Database, add_draft
from loquela.study.drafting import forecast
from loquela.study.drafting.marks import Marked, read_marks
from loquela.study.drafting.task import DraftTask, Example, Origin
from loquela.study.inputs import Source
from loquela.study.settings import Settings
from loquela.study.study import Recording, Study
from loquela.study.workers import Progress, Workers
from loquela.transcript import Role, Transcript, parse_age

_ORIGINS = "draft origin"
_WORTH_A_FORECAST_S = 120
_UNPAIRED_NAMED = 5
_OLDEST_TODDLER_MONTHS, _OLDEST_CHILD_MONTHS, _YOUNGEST_ADULT_MONTHS = 12 * 4, 12 * 11, 12 * 18


@dataclass
class Drafted:
    """By recording."""

    made: dict[str, Transcript] = field(default_factory=dict)
    stored: bool = True
    """False in a read-only study, whose drafts live only in the cache and come back in `made` on every run."""
    kept: list[str] = field(default_factory=list)
    """Those that had a draft already."""
    failed: dict[str, Problem] = field(default_factory=dict)


def _to_terminal(text: str) -> None:
    print("".join(c if c.isprintable() or c == "\n" else "?" for c in text), file=sys.stderr, flush=True)


def draft_study(
    study: Study,
    settings: Settings,
    progress: Progress,
    *,
    only: Collection[str] | None = None,
    announce: Callable[[str], None] = _to_terminal,
) -> Drafted:
    """Draft the recordings that have no transcript, prompt or person's work. Open the study again to see the drafts.

    A draft is made again only if its recording has changed, or what the user says of it.
    """
    result = Drafted(stored=is_writable(study.root))
    bare = [r for r in study.recordings if _is_bare(study, r) and (only is None or r.id in only)]
    waiting, seconds = {}, {}
    for id, task in _tasks(study, settings, bare, result).items():
        if (transcript := task.cached()) is not None:
            _keep(study, id, task, transcript, result)
            continue
        try:
            duration = forecast.duration_of(task.media.path)
        except LoquelaError as error:
            result.failed[id] = replace(error.problem, file=task.media.name)
            continue
        if problem := _get_models(task.model):
            result.failed[id] = replace(problem, file=task.media.name)
        else:
            waiting[id], seconds[id] = task, duration
    if not waiting:
        return result
    ids = sorted(waiting, key=lambda id: -seconds[id])  # the model is loaded again if the batches at once change
    models, total = {task.model.name: task.model for task in waiting.values()}, sum(seconds.values())
    model = max(models.values(), key=forecast.guessed_pace)
    (processes, cores, at_once), pace = forecast.share_out(model, settings.jobs, len(ids)), forecast.guessed_pace(model)
    tasks = [replace(waiting[id], cost_s=pace * (seconds[id] + 3), cores=cores, at_once=at_once) for id in ids]
    text = f"Drafting {counted(len(ids), 'recording')} ({forecast.in_words(total)}) with {', '.join(models)}."
    if pace * total > _WORTH_A_FORECAST_S and not settings.scheduler:
        needed = forecast.timed_pace(model, cores) * max(seconds[ids[0]], total / processes)
        text += f" That takes up to about {forecast.in_words(needed)} here. You can stop it, and go on later."
    announce("\n".join([*_pairing(study), text]))
    with Workers(processes, progress, settings.scheduler) as workers:
        for index, outcome, _ in workers.each("Drafting transcripts", tasks):
            if isinstance(outcome, Problem):
                result.failed[ids[index]] = outcome
            else:
                _keep(study, ids[index], tasks[index], outcome, result)
    return result


def _is_bare(study: Study, recording: Recording) -> bool:
    work = study.saved.works.get(recording.id)
    untouched = work is None or (work.format in ("", "draft") and work.draftable)
    return bool(recording.media) and not recording.transcript and not recording.prompt and untouched


def _tasks(study: Study, settings: Settings, bare: list[Recording], result: Drafted) -> dict[str, DraftTask]:
    """For the recordings whose draft is missing or out of date."""
    if not bare:
        return {}
    store, marks, tasks = Cache.of(study.root), read_marks(study), {}
    hashes = FileHashes(store)
    with Database(study.root) as database:
        origins = {key[0]: origin for key, origin in database.entries(_ORIGINS, Origin).items()}
    beside = study.root / settings.model
    named = str(beside) if settings.model and (beside / "config.json").is_file() else settings.model
    named = named and whisper_named(named).source

    def source(recording: Recording) -> Source:
        file = recording.media
        assert file is not None
        return Source(str(file.name), file.path, hashes.of(file.path), file.path.stat().st_size)

    for recording in bare:
        try:
            media = source(recording)
            examples = tuple(
                Example(source(m.recording), m.speaker, m.span, m.everywhere) for m in _marks_for(recording, marks)
            )
            marked = digest([(e.media.content, e.speaker, e.span, e.everywhere) for e in examples]) if examples else ""
            language = language_named(study.language_of(recording) or settings.language)
            code = language.code if language else ""
            origin = Origin(media.content, named, code, settings.speakers, marked, *_by_age(study, recording))
            origin = origin.over(before := origins.get(recording.id, origin))
            if (work := study.saved.works.get(recording.id)) and work.format and origin == before:
                result.kept.append(recording.id)
            else:
                model = whisper_named(origin.model)
                tasks[recording.id] = DraftTask(store, media, replace(origin, model=model.source), model, examples)
        except LoquelaError as error:
            result.failed[recording.id] = replace(error.problem, file=str(recording.file.name))
    hashes.save()
    return tasks


def _marks_for(recording: Recording, marks: list[Marked]) -> list[Marked]:
    return [mark for mark in marks if mark.recording.id == recording.id or mark.everywhere]


def _by_age(study: Study, recording: Recording) -> tuple[Role | None, bool]:
    """What the participant's voice should be, and whether they are a toddler. A teenager's may be either."""
    person = study.roster.people.get(study.participant_of(recording, next(iter(recording.rows), None)) or "")
    for rows in (recording.rows, [person]):
        for column, unit in (("age_months", 1), ("age", 12)):
            if (months := parse_age(first_filled(rows, column), bare_months=unit)) is not None:
                adult = Role.ADULT if months >= _YOUNGEST_ADULT_MONTHS else None
                return Role.CHILD if months < _OLDEST_CHILD_MONTHS else adult, months < _OLDEST_TODDLER_MONTHS
    return None, False


def _get_models(model: Model) -> Problem | None:
    """Here rather than in the workers, so that the user sees one progress bar."""
    try:
        model.get()
        SEGMENTATION.get()
    except ModelUnavailable as error:
        return error.problem
    return None


def _pairing(study: Study) -> list[str]:
    """A transcript with no recording may belong to one that is about to be drafted."""
    paired = sum(bool(recording.media and recording.transcript) for recording in study.recordings)
    lone = [str(r.transcript.name) for r in study.recordings if r.transcript and not r.media]
    lines = [f"Paired {counted(paired, 'recording')} with a transcript."] * bool(paired)
    if lone:
        names = ", ".join(lone[:_UNPAIRED_NAMED]) + " and more" * (len(lone) > _UNPAIRED_NAMED)
        lines.append(f"Found no recording for {counted(len(lone), 'transcript')}: {names}.")
        lines.append("To pair one, stop and name it like its recording, or list both in recordings.csv.")
    return lines


def _keep(study: Study, id: str, task: DraftTask, transcript: Transcript, result: Drafted) -> None:
    if result.stored:
        if not add_draft(study.root, id, transcript, model=task.model.name):
            return  # someone has begun to work on it meanwhile
        with Database(study.root) as database:
            database.enter(_ORIGINS, [id], task.origin, author="")
    result.made[id] = transcript

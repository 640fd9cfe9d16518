"""A study's transcripts as they stand now, and how they are to be counted."""

import hashlib

from loquela.files import read_bytes
from loquela.formats.own_morphology import choose_source, own_morphology
from loquela.measures.families import parts_of
from loquela.problems import LoquelaError
from loquela.study.database import Work
from loquela.study.inputs import standing
from loquela.study.recipe import Recipe
from loquela.study.settings import Settings
from loquela.study.study import Recording, Study
from loquela.transcript import Transcript


def current_work(study: Study, recording: Recording) -> Work | None:
    """The revision that stands in place of the recording's files, if one does."""
    if recording.id not in study.saved.works:
        return None
    try:
        source = hashlib.sha256(read_bytes(recording.transcript.path)).hexdigest() if recording.transcript else ""
    except LoquelaError:
        source = ""
    work = study.saved.current(recording.id, source)
    return None if work and recording.prompt and not work.edited else work


def current_transcript(study: Study, recording: Recording) -> Transcript | None:
    """With names masked."""
    work, file = current_work(study, recording), recording.transcript
    return standing(study.saved.document(work) if work else None, file.path if file else None, recording.prompt)


def _format(study: Study, recording: Recording) -> str:
    if (work := current_work(study, recording)) and work.format:
        return work.format
    return recording.transcript.format if recording.transcript else "prompt" if recording.prompt else ""


def recipe_of(study: Study, settings: Settings, morphologies: dict[str, str] | None = None) -> Recipe:
    """The settings, with what they leave open decided from the transcripts.

    `morphologies` has what is known of some recordings' own morphology, and gains the rest.
    """
    known = {} if morphologies is None else morphologies
    formats = {recording.id: _format(study, recording) for recording in study.recordings}
    spoken = [recording for recording in study.recordings if formats[recording.id] not in ("", "prompt")]
    for recording in spoken:
        if recording.id not in known:
            known[recording.id] = own_morphology(recording.transcript.path if recording.transcript else None)
    return Recipe(
        tuple(part.name for part in parts_of(settings.measures)),
        settings.convention or ("clan" if set(formats.values()) - {""} == {"cha"} else "salt"),
        choose_source([known[recording.id] for recording in spoken], settings.morphology),
        settings.exclude,
        not settings.transcribe,
        settings.first,
        settings.by_activity,
        tuple(study.saved.scheme.labels),
    )

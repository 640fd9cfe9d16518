"""Transcripts and annotations as files to save: one recording's, or the whole study's in an archive."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from loquela.formats.registry import FORMATS
from loquela.formats.tidy import Cell, write_csv
from loquela.problems import LoquelaError, counted
from loquela.study.database import Database
from loquela.study.settings import load_settings
from loquela.study.study import Recording, Study
from loquela.workbench import annotations
from loquela.workbench.desk import Desk

TABLES = {"labels": annotations.LABEL_COLUMNS, "scores": annotations.SCORE_COLUMNS}


def written(root: Path, only: str | None, format: str) -> tuple[str, bytes, str]:
    """In the background: the name, content and note of a download, for one recording or for all."""
    study, stem = Study.open(root), PurePosixPath(only).name if only else root.name
    recordings = [recording for recording in study.recordings if only in (None, recording.id)]
    files, rows, losses, failures = {}, list[Sequence[Cell]](), dict[str, None](), []
    for recording in recordings:
        try:
            if format in TABLES:
                rows += _rows(study, recording, format)
            else:
                name, files[name], lost = _file(study, recording, format)
                losses |= dict.fromkeys(lost)
        except LoquelaError as error:
            failures.append(error)
    if failures and len(failures) == len(recordings):
        raise failures[0]
    notes = [f"This format cannot hold: {', '.join(losses)}."] * bool(losses)
    notes += [f"{counted(len(failures), 'recording')} left out. {error.problem.cause}" for error in failures[:1]]
    if format in TABLES:
        return f"{stem}_{format}.csv", write_csv(TABLES[format].split(), rows), " ".join(notes)
    if only:
        return PurePosixPath(name).name, files[name], " ".join(notes)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return f"{stem}_{format}.zip", out.getvalue(), " ".join(notes)


def _desk(study: Study, recording: Recording) -> Desk:
    with Database(study.root) as database:
        desk = Desk(database, recording, study.language_of(recording) or load_settings(study.root).language)
        desk.refresh()
    return desk


def _rows(study: Study, recording: Recording, table: str) -> Iterator[list[Cell]]:
    if table == "scores":
        yield from annotations.score_rows(recording.id, study.saved)
    elif recording.id in study.saved.works:
        document = _desk(study, recording).document
        yield from annotations.label_rows(recording.id, document, study.saved.scheme, recording.offset_s)


def _file(study: Study, recording: Recording, format: str) -> tuple[str, bytes, list[str]]:
    from loquela.workflows.export import exported

    if format != "conllu":
        return recording.id + FORMATS[format].extension, *exported(study, recording, format)
    desk = _desk(study, recording)
    if not desk.document.lines:
        raise LoquelaError("The recording has no transcript.")
    text = annotations.write_conllu(recording.id, desk.document, study.saved.scheme, desk.language)
    return f"{recording.id}.conllu", text.encode(), []

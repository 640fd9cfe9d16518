"""Applying a trained model to another study."""

from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from msgspec.structs import asdict, replace

from loquela.files import replace_file
from loquela.formats.frames import write_frame
from loquela.formats.own_morphology import SOURCES
from loquela.prediction import extras
from loquela.prediction.features import Rows
from loquela.prediction.norms import OF_TAGS
from loquela.prediction.scope import NEARLY_ALL_MISSING, departures, strangeness
from loquela.prediction.stored import Measuring, load_model
from loquela.prediction.tables import prediction_table
from loquela.prediction.targets import covariate_features
from loquela.problems import LoquelaError, UsageError
from loquela.study.settings import Settings
from loquela.study.variables import variable_named
from loquela.study.workers import Progress
from loquela.workflows.measuring import measured
from loquela.workflows.study_options import StudyOptions, settings_of

_NO_AGE = "the age is not known, and the model takes its measures relative to age"
_NOTHING = "no prediction: the model's measures are missing, or rest on an unchecked draft"


def predict(
    model: str | PathLike[str],
    study: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[StudyOptions],
) -> pd.DataFrame:
    """A row for each recording, or each utterance. `outside` says how it is unlike what the model saw.

    The study is measured with the model's own settings. `attrs["problems"]` lists the files that could not be read.

    Args:
        model: The folder that `train` wrote.
        study: The folder of recordings and transcripts.
        out: A CSV file for the table; by default nothing is written.
        progress, options: As for `analyze`.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: The model cannot be read, or nothing can be predicted.
    """
    root, file = Path(study).expanduser(), None if out is None else Path(out).expanduser()
    loaded = load_model(Path(model).expanduser())
    if file and file.is_dir():
        raise UsageError("This is a folder.", "Name a .csv file for the predictions.", file=file)
    about = loaded.description
    extras.check_installed(about.extras)
    if not about.features:
        raise LoquelaError("The model has no features, so it predicts nothing.", "Its report says why.", file=model)
    settings = _settings(root, about.settings, options)
    with measured(root, extras.with_sound(settings, about.extras), progress) as (plan, results, workers):
        rows = Rows(
            results, results.participants, about.level, settings.allow_drafts, [*settings.measures, *about.extras]
        )
        extras.add_extras(rows, about.extras, plan, workers)
    if not rows.rows:
        raise LoquelaError("Nothing in the study could be measured.", "`loquela analyze` lists why.", file=root)
    columns = [
        variable_named(results.variables, name, what="column, which the model needs") for name in about.covariates
    ]
    rows.add(*covariate_features(rows, columns, about.features))
    matrix, place = rows.matrix(loaded.fitted), {feature.name: n for n, feature in enumerate(rows.all_features)}
    values = np.hstack([matrix, np.full((len(matrix), 1), np.nan, np.float32)])[
        :, [place.get(name, -1) for name in about.features]
    ]
    missing = np.isnan(values).sum(axis=1) / max(1, values.shape[1])
    predicted = np.where(
        missing[:, None] > NEARLY_ALL_MISSING, np.float32(np.nan), loaded.learned(values, rows.ages_months)
    )
    notes = [
        "; ".join(dict.fromkeys(departures(about.seen, rows.samples_of(row), distance, share)))
        if share <= NEARLY_ALL_MISSING
        else _NOTHING
        for row, distance, share in zip(rows.rows, strangeness(loaded.learned, values), missing, strict=True)
    ]
    for index in np.flatnonzero(np.isnan(rows.ages_months)) if loaded.learned.trend else ():
        notes[index] = "; ".join(filter(None, (notes[index], _NO_AGE)))
    if results.morphology != about.settings.morphology and any(part.name in OF_TAGS for part in rows.parts):
        notes = [
            "; ".join(filter(None, (note, f"morphemes come from {SOURCES[results.morphology]}"))) for note in notes
        ]
    if np.isnan(predicted).all():
        remedy = "`loquela analyze` lists why. Drafts are used only with --allow-drafts."
        raise LoquelaError("No recording has the measures that the model needs.", remedy, file=root)
    table = prediction_table(rows, np.arange(len(rows.rows)), predicted, about, notes=notes)
    table.attrs["problems"] = list(map(asdict, results.problems))  # plain values, which pandas can store
    table.attrs["backups"] = replace_file(file, write_frame(table)) if file else []
    return table


def _settings(root: Path, model: Measuring, options: StudyOptions) -> Settings:
    if (options.get("convention") or model.convention).strip().casefold() != model.convention:
        raise UsageError(f"The model counts words as {model.convention.upper()} does.", "Leave --convention out.")
    if options.get("transcribe") is None and model.one_voice:
        options = options | {"transcribe": False}
    own = {"measures": model.measures, "convention": model.convention, "exclude": model.exclude}
    morphology = "parser" if model.morphology == "parser" else "auto"
    return replace(settings_of(root, options, morphology=morphology, **own), first=model.first)

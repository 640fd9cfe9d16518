"""Predictions as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from loquela.audio.sound import Floats
from loquela.formats.tidy import DECIMALS
from loquela.prediction.features import Rows
from loquela.prediction.stored import Description
from loquela.prediction.targets import Outcome
from loquela.stats.arrays import Indices


def prediction_table(
    rows: Rows,
    kept: Indices,
    predicted: Floats,
    target: Outcome | Description,
    folds: Indices | None = None,
    notes: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row for each recording or utterance. A model of participants gives each of their recordings its prediction."""
    places = [(place, rows.rows[index]) for place, index in enumerate(kept)]
    found = [
        (place, s.recording.id, s.participant, row.utterance) for place, row in places for s in rows.samples_of(row)
    ]
    table = pd.DataFrame(found, columns=["place", "recording", "participant", "utterance"])
    at = table.pop("place").to_numpy(np.intp)
    values, names = predicted[at].astype(np.float64), np.array(target.classes, object)
    known = ~np.isnan(values[:, 0])
    if rows.level != "utterance":
        del table["utterance"]
    if isinstance(target, Outcome):
        table["actual"] = (
            names[target.values[at].astype(int)] if target.classes else [float(f"{v:.7g}") for v in target.values[at]]
        )
    if target.classes:
        decided = known & (np.ptp(values, axis=1) > 1e-6)
        table["prediction"] = pd.Series(names[np.nan_to_num(values).argmax(axis=1)]).where(decided)
        for place, name in enumerate(target.classes):
            table[f"p_{name}"] = values[:, place].round(DECIMALS)
    else:
        table["prediction"] = values[:, 0].round(DECIMALS)
    if target.levels:
        steps = np.array(list(target.levels.values()))
        nearest = np.abs(np.nan_to_num(values) - steps).argmin(axis=1)
        table["nearest_level"] = pd.Series(np.array(list(target.levels), object)[nearest]).where(known)
    if folds is not None:
        table["fold"] = folds[at] + 1
    if notes is not None:
        table["outside"] = [notes[place] or None for place in at]
    return table

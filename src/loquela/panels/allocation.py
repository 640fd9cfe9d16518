"""Which clips a new listener gets, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from loquela.panels.database import Clip
from loquela.stats.arrays import Array, Indices
from loquela.stats.ratings.hierarchical import hierarchical
from loquela.stats.ratings.table import Table


@dataclass(frozen=True)
class Knowledge:
    """How well each clip was known when the model was last fitted."""

    worth: Array
    """Its precision, in ratings of average worth."""
    ratings: Array

    @classmethod
    def of(cls, tables: Sequence[Table], ratings: Array) -> Self:
        """From each question's standard errors, relative to that question's spread."""
        variances = []
        for table in (table for table in tables if len(table) and np.ptp(table.value) > 0):
            variance = hierarchical(table).se ** 2 / table.value.var()
            if np.isfinite(variance).any():
                variances.append(np.where(np.isnan(variance), np.nanmax(variance), variance))
        if not variances or not ratings.any():
            return cls(ratings, ratings)
        precision = 1 / np.maximum(np.mean(variances, axis=0), 1e-9)
        per_rating = np.median(precision[ratings > 0] / ratings[ratings > 0])
        return cls(np.where(ratings > 0, precision / per_rating, 0), ratings)


def neediest(promised: Array, known: Knowledge, size: int, minimum: int, rng: np.random.Generator) -> Indices:
    """Clips below the minimum first, and then those with the largest standard error (Kiss 2017 §7.2.8).

    `promised` counts the ratings that a clip has, and those that listeners at work will give it.
    """
    worth = known.worth + promised - known.ratings
    order = np.lexsort((rng.random(len(promised)), np.where(promised < minimum, 0, worth), promised.clip(max=minimum)))
    return order[:size]


def in_blocks(clips: Sequence[Clip], rng: np.random.Generator) -> list[tuple[Clip, str]]:
    """In random order, with speakers of like age and sex together, and with how each speaker is described.

    A catch trial from outside the study would stand out by having no speaker, so it borrows another clip's.
    """
    inside = [clip for clip in clips if clip.stratum >= 0]
    models = [clip if clip.stratum >= 0 or not inside else inside[rng.integers(len(inside))] for clip in clips]
    pairs = sorted(zip(clips, models, strict=True), key=lambda pair: (pair[1].stratum, rng.random()))
    runs = [list(run) for _, run in groupby(pairs, key=lambda pair: pair[1].stratum)]
    return [(clip, model.speaker) for place in rng.permutation(len(runs)) for clip, model in runs[place]]

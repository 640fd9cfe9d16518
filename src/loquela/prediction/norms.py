"""Age norms from a reference group, and the file that holds them. It names and quotes no one."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from loquela.auditing.reach import reached_by_gain
from loquela.files import read_bytes
from loquela.measures.declaration import Measure, Part
from loquela.prediction.curves import FEWEST, Curve, fit_curve
from loquela.problems import LoquelaError, UsageError
from loquela.stored import format_of, refuse_newer
from loquela.study.inference import is_unchecked
from loquela.study.occasions import Occasion, measure_again
from loquela.study.recipe import Recipe
from loquela.study.workers import Workers
from loquela.version import __version__

FORMAT = 1
_MOST_BYTES = 2**26
_LENGTHS = (10, 15, 20, 25, 30, 40, 50, 75, 100)
_HAVE_THE_LENGTH = 0.95
OF_TAGS = ("counts", "word_classes")
"""The parts whose values depend on the source of morphology."""


_Count = Annotated[int, Meta(ge=1)]


class Stratum(Struct, frozen=True):
    """The norms of one language and task."""

    language: str
    task: str
    people: int
    ages_months: Annotated[list[int], Meta(min_length=1)]
    """One for each person and whole month at which they were recorded."""
    first: _Count | None
    """The number of utterances that measures which grow with the sample are taken from."""
    curves: dict[str, Curve]
    """As Loquela's parser gives the morphology."""
    own_morphology: dict[str, Curve] = {}
    """Those that differ under the reference transcripts' own morphology."""


class Norms(Struct, frozen=True):
    format: int
    loquela: str
    title: str
    group: str
    convention: str
    morphology: str
    exclude: list[str]
    first: _Count | None
    """The `--first` that all the measures were taken with."""
    strata: Annotated[list[Stratum], Meta(min_length=1)]

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def read_norms(path: Path) -> Norms:
    if not path.is_file():
        raise UsageError("There is no such file.", "Name the file that `loquela norms` wrote.", file=path)
    data = read_bytes(path) if path.stat().st_size <= _MOST_BYTES else b""
    try:
        refuse_newer(format_of(data), FORMAT, path)
        return msgspec.json.decode(data, type=Norms)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        remedy = "Name the file that `loquela norms` wrote, or make it again."
        raise LoquelaError("The file holds no norms, or is damaged.", remedy, file=path) from error


def normable(parts: Sequence[Part[Any]]) -> list[tuple[Part[Any], Measure]]:
    """Not what depends on the rest of a study or on a recorder's gain, nor the many statistics over utterances."""
    return [
        (part, m)
        for part in parts
        for m in part.measures
        if m.per_sample and not (m.fitted or m.about_recording or m.base or reached_by_gain(m))
    ]


def on_equal_samples(recipe: Recipe, first: int) -> Recipe:
    growing = {part.name for part, measure in normable(recipe.parts) if measure.grows}
    return replace(
        recipe,
        part_names=tuple(n for n in recipe.part_names if n in growing),
        first=first,
        by_activity=False,
        labels=(),
    )


def fit_norms(
    occasions: Sequence[Occasion], recipe: Recipe, workers: Workers, *, title: str, group: str, allow_drafts: bool
) -> Norms:
    alike = defaultdict(list)
    for occasion in occasions:
        if occasion.age_months is not None:
            alike[occasion.language, occasion.task].append(occasion)
    strata = [
        stratum
        for _, own in sorted(alike.items())
        if len({occasion.participant.id for occasion in own}) >= FEWEST
        and (stratum := _stratum(own, recipe, workers, allow_drafts)).curves
    ]
    if not strata:
        most = max((len({occasion.participant.id for occasion in own}) for own in alike.values()), default=0)
        cause = (
            f"Norms need {FEWEST} participants with an age, one language, one task and values to fit; there are {most}."
        )
        raise LoquelaError(cause, "Give ages and ids in participants.csv, and check any drafts.")
    return Norms(
        FORMAT,
        __version__,
        title,
        group,
        recipe.convention,
        recipe.morphology,
        list(recipe.exclude),
        recipe.first,
        strata,
    )


def _stratum(occasions: Sequence[Occasion], recipe: Recipe, workers: Workers, allow_drafts: bool) -> Stratum:
    people = np.unique([occasion.participant.id for occasion in occasions], return_inverse=True)[1]
    ages = np.array([occasion.age_months for occasion in occasions], np.float64)
    lengths = [sample.target.measured.values.get("mlu_utterances", 0) for o in occasions for sample in o.samples]
    first = recipe.first or max(
        (n for n in _LENGTHS if np.mean(np.array(lengths) >= n) >= _HAVE_THE_LENGTH), default=None
    )

    def curves(under: Recipe) -> dict[str, Curve]:
        whole = measure_again("Measuring the reference group", occasions, under, workers)
        equal = (
            measure_again("Measuring equal samples", occasions, on_equal_samples(under, first), workers)
            if first
            else []
        )
        found = {}
        for part, measure in normable(under.parts):
            barred = [part.word_based and is_unchecked(o.status) and not allow_drafts for o in occasions]
            values = np.array(
                [m.values.get(measure.name, np.nan) for m in (equal if measure.grows else whole)], np.float64
            )
            known = ~np.isnan(values) & ~np.array(barred[: len(values)], bool)
            if known.any() and (curve := fit_curve(values[known], ages[known], people[known])):
                found[measure.name] = curve
        return found

    own = curves(recipe)
    parsed = own
    if recipe.morphology != "parser" and (names := tuple(name for name in recipe.part_names if name in OF_TAGS)):
        counts = replace(recipe, part_names=names, morphology="parser", by_activity=False, labels=())
        tagged = {measure.name for part in counts.parts for measure in part.measures}
        parsed = {name: curve for name, curve in own.items() if name not in tagged} | curves(counts)
    months = sorted(month for _, month in set(zip(people.tolist(), map(round, ages.tolist()), strict=True)))
    differing = {name: curve for name, curve in own.items() if parsed.get(name) != curve}
    return Stratum(occasions[0].language, occasions[0].task, int(people.max()) + 1, months, first, parsed, differing)

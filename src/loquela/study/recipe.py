"""The settings that decide what is measured in every recording of a run."""

from typing import Any

from msgspec import Struct

from loquela.measures.declaration import Part
from loquela.measures.families import PARTS
from loquela.study.database import LabelType
from loquela.study.database.labels import Count, label_measures, label_values

LABELS = "labels"
"""The family, and part, of the measures that come from annotators' labels."""


class Recipe(Struct, frozen=True):
    part_names: tuple[str, ...]
    convention: str
    morphology: str
    exclude: tuple[str, ...] = ()
    one_voice: bool = False
    """A recording with no transcript is measured whole."""
    first: int | None = None
    by_activity: bool = False
    labels: tuple[LabelType, ...] = ()
    errors: bool = False
    """Also find the standard errors of the headline measures."""

    @property
    def parts(self) -> list[Part[Any]]:
        parts = [PARTS[name] for name in self.part_names]
        return [*parts, _label_part(self.labels)] if self.labels else parts


def _label_part(labels: tuple[LabelType, ...]) -> Part[dict[str, Count]]:
    """It is observed in a revision's readings, which no `Sample` holds."""
    return Part(
        LABELS,
        LABELS,
        label_measures(labels),
        dict[str, Count],
        observe=lambda _: ({}, {}),
        pool=lambda tallies: label_values(tallies, labels),
    )

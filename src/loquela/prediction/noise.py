"""How far a headline measure would move in another sample of the same length, and whether a change exceeds that."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from loquela.measures.declaration import Measure
from loquela.study.inference import is_unchecked
from loquela.study.occasions import Occasion, measure_again, occasions_of
from loquela.study.pooling import Measured
from loquela.study.recipe import Recipe
from loquela.study.results import Participant
from loquela.study.workers import Workers

T_ALONE, T_OF_A_CHANGE = 2.365, 2.2
"""Student's 97.5th percentile with the 7 degrees of freedom of one sample, and with the 11 or so of two unlike ones."""


def with_errors(occasions: Sequence[Occasion], recipe: Recipe, workers: Workers) -> list[Measured]:
    """The headline measures' parts alone, with `errors` filled in."""
    leading = {
        part.name for part in recipe.parts for measure in part.measures if measure.headline and not measure.fitted
    }
    names = tuple(name for name in recipe.part_names if name in leading)
    lean = replace(recipe, part_names=names, by_activity=False, labels=(), errors=True)
    return measure_again("Estimating the measurement noise", occasions, lean, workers)


@dataclass(frozen=True)
class Point:
    occasion: Occasion
    value: float
    error: float | None


@dataclass(frozen=True)
class Step:
    before: Point
    after: Point

    @property
    def change(self) -> float:
        return self.after.value - self.before.value

    @property
    def noise(self) -> float | None:
        """What two samples of an unchanged speaker stay within, 19 times in 20."""
        if self.before.error is None or self.after.error is None:
            return None
        return float(T_OF_A_CHANGE * (self.before.error**2 + self.after.error**2) ** 0.5)

    @property
    def exceeds(self) -> bool | None:
        """`None` also where neither sample varies, as with no fillers at all in both."""
        return abs(self.change) > self.noise if self.noise else None


@dataclass(frozen=True)
class Course:
    """One measure of one participant at one task, over time."""

    measure: Measure
    points: list[Point]

    @property
    def steps(self) -> list[Step]:
        """From each occasion to the next, and then from the first to the last."""
        return [
            Step(*pair)
            for pair in (*pairwise(self.points), *[(self.points[0], self.points[-1])] * (len(self.points) > 2))
        ]


def courses(
    participants: Sequence[Participant], recipe: Recipe, workers: Workers, *, allow_drafts: bool
) -> dict[str, list[Course]]:
    """For those with one task on several days. A measure that grows with the sample needs `--first`."""
    series: dict[tuple[str, str, str], list[Occasion]] = defaultdict(list)
    for participant in (p for p in participants if p.samples[1:]):
        own = occasions_of(participant)
        by_date = all(occasion.date for occasion in own)
        for occasion in (o for o in own if by_date or o.age_months is not None):
            series[participant.id, occasion.task, occasion.language].append(occasion)
    followed = [own for own in series.values() if own[1:]]
    measured = iter(with_errors([occasion for own in followed for occasion in own], recipe, workers))
    found: dict[str, list[Course]] = defaultdict(list)
    for own in followed:
        pairs = [(occasion, next(measured)) for occasion in own]
        for part in recipe.parts:
            for measure in (m for m in part.measures if m.headline and (recipe.first or not m.grows)):
                points = [
                    Point(occasion, one.values[measure.name], one.errors.get(measure.name))
                    for occasion, one in pairs
                    if measure.name in one.values
                    and (allow_drafts or not part.word_based or not is_unchecked(occasion.status))
                ]
                found[own[0].participant.id] += [Course(measure, points)] * (len(points) > 1)
    return {id: own for id, own in found.items() if own}

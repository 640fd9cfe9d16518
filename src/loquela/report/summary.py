"""A study's results, summed up by group for the pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np

from loquela.problems import Problem
from loquela.report.plot import COLOURS
from loquela.stats.describe import describe
from loquela.study.results import Participant

AGE = "age_months"
MOST_GROUPS = 16
EVERYONE = "All participants"


class Spread(NamedTuple):
    n: int
    low: float
    q1: float
    median: float
    q3: float
    high: float


@dataclass(frozen=True)
class Group:
    label: str
    colour: str
    members: list[Participant]
    spreads: dict[str, Spread]
    """Of each measure that any member has, and of age."""

    def values(self, name: str) -> list[float]:
        return [value for member in self.members if (value := _value(member, name)) is not None]

    @property
    def sexes(self) -> str:
        counts = Counter(str(member.variables["sex"]) for member in self.members if member.variables["sex"])
        return ", ".join(f"{count} {sex}" for sex, count in sorted(counts.items()))


def _value(participant: Participant, name: str) -> float | None:
    value = participant.variables[AGE] if name == AGE else participant.measured.values.get(name)
    return None if isinstance(value, str) else value


def summarise(label: str, colour: str, members: list[Participant]) -> Group:
    names = [AGE, *dict.fromkeys(name for member in members for name in member.measured.values)]
    if not members:
        return Group(label, colour, members, {})
    matrix = np.array([[_value(m, AGE), *map(m.measured.values.get, names[1:])] for m in members], np.float64).T
    described, counts = describe(matrix), (~np.isnan(matrix)).sum(axis=1).tolist()
    columns = (described[key].tolist() for key in ("min", "p25", "median", "p75", "max"))
    spreads = map(Spread._make, zip(counts, *columns, strict=True))
    return Group(label, colour, members, {name: s for name, s in zip(names, spreads, strict=True) if s.n})


def by_group(everyone: Group) -> list[Group]:
    """The groups, or everyone as one where there are none or too many to draw."""
    members = defaultdict(list)
    for participant in everyone.members:
        members[participant.group].append(participant)
    if set(members) <= {""} or len(members) > MOST_GROUPS:
        return [everyone]
    labels = zip(sorted(members.keys() - {""}), cycle(COLOURS))
    groups = [summarise(label, colour, members[label]) for label, colour in labels]
    return groups + ([summarise("No group given", "#7a7a7a", members[""])] if "" in members else [])


class Trouble(NamedTuple):
    cause: str
    remedy: str
    places: Sequence[str]


def troubles(problems: Iterable[Problem]) -> list[Trouble]:
    """Problems with the same cause, together; the rarest first, as those are the ones to look into."""
    places = defaultdict(list)
    for problem in problems:
        places[problem.cause, problem.remedy].append(problem.file + (f", line {problem.line}" if problem.line else ""))
    return sorted((Trouble(*key, found) for key, found in places.items()), key=lambda trouble: len(trouble.places))

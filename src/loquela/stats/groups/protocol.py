"""How groups are to be compared."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

TESTS = ("auto", "anova", "welch", "kruskal", "permutation")
POST_HOC = ("bonferroni", "tukey")
ALPHA = 0.05
"""For the checks of assumptions, and for what the reports call a difference."""


@dataclass(frozen=True)
class Protocol:
    measures: Sequence[str]
    covariates: Sequence[str] = ()
    """Columns whose balance is shown."""
    adjust: Sequence[str] = ()
    scores: Sequence[str] = ()
    primary: Sequence[str] = ()
    """Measures chosen before the data were seen. They are corrected among themselves, and so are the rest."""
    pairs: Sequence[tuple[str, str]] = ()
    """Planned pairs, each tested on its own two groups; with none, every pair is tested."""
    merged: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The members of the merged groups that planned pairs name."""
    families: Mapping[str, Sequence[str]] = field(default_factory=dict)
    subgroups: str = ""
    """The group to look for subgroups in, by the measures in `clustered`."""
    clustered: Sequence[str] = ()
    test: str = "auto"
    posthoc: str = "bonferroni"
    correction: str = "fdr"
    permutations: int = 10_000
    bootstraps: int = 2000
    seed: int = 0


def in_order(names: Iterable[str]) -> list[str]:
    """The distinct names, alphabetically in any letter case, with 2 before 10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]{1,15})", name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], name

    return sorted(set(names), key=key)

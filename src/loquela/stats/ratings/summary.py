"""Every score and every reliability figure for one question."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loquela.problems import UsageError
from loquela.stats.ratings import classical
from loquela.stats.ratings.hierarchical import hierarchical
from loquela.stats.ratings.icc import Icc, icc
from loquela.stats.ratings.logistic import irt
from loquela.stats.ratings.reliability import Panel, krippendorff, panel_curve, spearman, split_half
from loquela.stats.ratings.table import Scores, Table

METHODS: dict[str, Callable[[Table], Scores]] = {
    "model": hierarchical,
    "mean": classical.mean,
    "z": classical.z_scores,
    "kiss": classical.kiss,
    "proportion": classical.mean,
    "irt": irt,
    "vote": classical.vote,
    "rounded": classical.rounded_mean,
}
_BINARY_ONLY = ("proportion", "irt")
_IRT_UNASKED_UP_TO = 100_000
_MOST_CATEGORIES = 11


@dataclass(frozen=True)
class Summary:
    table: Table
    method: str
    methods: dict[str, Scores]
    """Every method that suits the answers."""
    icc: list[Icc]
    alpha: dict[str, float]
    split_half: float
    curve: list[Panel]

    @property
    def scores(self) -> Scores:
        return self.methods[self.method]

    @cached_property
    def agreement(self) -> dict[tuple[str, str], float]:
        """Spearman's correlation between each two methods."""
        found = [(name, scores.score) for name, scores in self.methods.items()]
        return {(a, b): spearman(x, y) for place, (a, x) in enumerate(found) for b, y in found[place + 1 :]}

    def listeners_for(self, reliability: float) -> int | None:
        """How many ratings an item needs for their plain mean to be so reliable, by Spearman and Brown's formula."""
        single = self.icc[1].value if self.icc else math.nan
        if not single > 0.01:
            return None
        return max(1, math.ceil(reliability * (1 - single) / (single * (1 - reliability)) - 1e-9))


def summarise(table: Table, method: str = "model") -> Summary:
    """`method` is the one whose scores count; the others are computed for comparison."""
    if method in _BINARY_ONLY and not table.binary:
        raise UsageError(
            f"The method {method} needs answers of 0 and 1, or yes and no.", "Choose another, such as model."
        )
    names = ["model", "proportion" if table.binary else "mean", "z", "kiss"]
    names += ["irt"] * (table.binary and len(table) <= _IRT_UNASKED_UP_TO)
    if len(np.unique(table.value.round())) <= _MOST_CATEGORIES and np.mean(table.value % 1 == 0) > 0.5:
        names += ["vote"] if table.binary else ["vote", "rounded"]
    methods = {name: METHODS[name](table) for name in dict.fromkeys([*names, method])}
    halves = split_half(table, methods["kiss"].raters["bias"])
    return Summary(table, method, methods, icc(table), krippendorff(table), halves, panel_curve(table))

"""From the options of `match` to the tests that a match must pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from loquela.formats.frames import Frame
from loquela.problems import UsageError, choose
from loquela.stats.balance import CATEGORICAL, PAIRWISE, Kind, pairs
from loquela.stats.matching.problem import Test
from loquela.workflows.arguments import Names, group_named, listed, number

MOST_CATEGORIES = 60
_SHORT = {"t": "welch_t", "welch": "welch_t", "ad": "anderson_darling", "u": "mann_whitney", "chi2": "chi_square"}
_SHORT |= {"ks": "kolmogorov_smirnov", "exact": "fisher", "wilcoxon": "mann_whitney"}


@dataclass(frozen=True)
class Criterion:
    """Variables that some groups must be alike in. What is left out takes the value given to `match`."""

    variables: Names
    groups: Names = ()
    """By default, all."""
    tests: Names = ()
    alpha: float | None = None


def criterion(given: str | Criterion) -> Criterion:
    """`viq,piq:SLI,ALI@0.5` names the variables, the groups and alpha."""
    if isinstance(given, Criterion):
        return given
    text, at, alpha = given.partition("@")
    variables, _, groups = text.partition(":")
    return Criterion(variables, groups, (), valid_alpha(alpha) if at else None)


def valid_alpha(alpha: object) -> float:
    return number(alpha, option="--alpha", low=0.001, high=0.999)


def resolved(one: Criterion, frame: Frame, groups: Sequence[str]) -> Criterion:
    """With the table's own spelling of its variables and groups."""
    variables = [frame.column(name) for name in listed(one.variables, known=frame.data.columns)]
    named = list(dict.fromkeys(group_named(name, groups) for name in listed(one.groups, known=groups)))
    if not variables or len(named) == 1:
        cause = "A criterion needs a variable, and either no groups or at least two."
        raise UsageError(cause, "Write it as in --on age or --on viq,piq:SLI,ALI.")
    return replace(one, variables=variables, groups=named)


def kinds(names: Names) -> list[Kind]:
    return [Kind[choose(_SHORT.get(name.lower(), name), Kind.__members__, what="test")] for name in listed(names)]


def tests_of(
    variable: int, groups: tuple[int, ...], chosen: Sequence[Kind], alpha: float, *, categories: int | None
) -> list[Test]:
    """`categories` is how many a categorical variable has."""
    fitting = [kind for kind in chosen if (kind in CATEGORICAL) == (categories is not None)]
    if categories is None:
        fitting = fitting or [Kind.welch_t, Kind.anderson_darling]
    elif categories > 2:
        fitting = [Kind.chi_square]
    else:
        fitting = fitting or [Kind.fisher, *[Kind.chi_square] * (len(groups) > 2)]
    return [
        Test(kind, variable, some, alpha)
        for kind in fitting
        for some in (pairs(groups) if kind in PAIRWISE else [groups])
    ]

"""Matched groups from any table."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from loquela.formats.frames import Frame, TableSource, read_frame
from loquela.problems import LoquelaError, UsageError, choose, counted
from loquela.stats.balance import NAMES
from loquela.stats.groups.covariates import as_numbers
from loquela.stats.groups.protocol import in_order
from loquela.stats.matching.problem import Matching, Test
from loquela.workflows import criteria
from loquela.workflows.arguments import Names, assignments, group_named, listed, number, some
from loquela.workflows.criteria import Criterion
from loquela.workflows.matched import Match, conclude
from loquela.workflows.people import MOST_GROUPS, People, group_columns, groups_of, participant_column

MOST_PEOPLE = 20_000
MOST_VARIABLES = 50
METHODS = ("anneal", "random", "lda", "greedy", "lookahead", "lookahead-votes", "exhaustive")
_IN_LDAMATCH = dict(zip(("heuristic1", "heuristic2", "heuristic3", "heuristic4"), METHODS[2:], strict=False))


def match(
    table: TableSource,
    *,
    group: str,
    on: str | Criterion | Sequence[str | Criterion],
    keep: Names = (),
    prefer: Names = (),
    alpha: float = 0.2,
    tests: Names = (),
    categorical: Names = (),
    proportions: Names | Mapping[str, float] = (),
    max_drop: int | Names | Mapping[str, int] = (),
    min_size: int = 2,
    participant: str | None = None,
    method: str = "anneal",
    lookahead: int = 2,
    solutions: int = 1,
    effort: float = 1,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
) -> Match:
    """Keep the most participants such that every test of balance has p >= alpha.

    Args:
        table: A CSV or Excel file, or a DataFrame.
        group: The column of groups, or several such as `"group,accent"`, which are crossed.
        on: The criteria: `"age"`, `"viq,piq:SLI,ALI"` for some groups only, or a `Criterion`.
        keep: Groups that lose nobody.
        prefer: Groups to spare among matches of the same size, the most protected first.
        alpha: The p that every test must reach.
        tests: In place of Welch's t and Anderson-Darling for numbers, or of Fisher's test for two categories.
        categorical: Columns of numbers that are codes.
        proportions: The groups' relative sizes to stay near, among matches of the same size; by default as they are.
        max_drop: How many may go in all, or from each group named.
        min_size: The fewest that a group may keep.
        participant: The column of ids, if its heading does not show it. A person's rows stay or go together.
        method: `anneal`, or one of the searches of Kiss 2017.
        lookahead: How many steps the look-ahead methods take.
        solutions: How many equally good matches to give, if there are so many.
        effort: Multiplies the work of the search and of the proof.
        seed: For the search's random choices.
        out: A CSV file for the kept rows. The balance report is written beside it.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: There is no match; the message names the criterion in the way.
    """
    method = choose(_IN_LDAMATCH.get(method, method), METHODS, what="method")
    for name, value, low, high in (("min-size", min_size, 2, MOST_PEOPLE), ("lookahead", lookahead, 1, 10)):
        number(value, option=f"--{name}", low=low, high=high, whole=True)
    number(solutions, option="--solutions", low=1, high=100, whole=True)
    number(effort, option="--effort", low=0.01, high=1000)
    number(seed, option="--seed", low=0, whole=True)
    target = _target(out, table)
    given = [criteria.criterion(one) for one in ([on] if isinstance(on, str | Criterion) else on)]
    if not given:
        raise UsageError("There is nothing to match on.", "Name a variable, as in --on age.")
    wanted = [name for one in given for name in listed(one.variables)]
    frame = read_frame(table, text=[group, *listed(group), *filter(None, [participant])], wanted=wanted).target_rows()
    grouping = group_columns(frame, group)
    given = [criteria.resolved(one, frame, in_order(groups_of(frame, grouping).dropna())) for one in given]
    people = _people(frame, grouping, participant, given, listed(categorical, known=frame.data.columns))
    all_tests = _tests(people, given, tests, criteria.valid_alpha(alpha))
    groups, sizes = people.groups, people.group.value_counts()[people.groups].to_numpy()
    most, in_all = _limits(groups, sizes, listed(keep, known=groups), max_drop, min_size)
    problem = Matching(
        group=pd.Index(groups).get_indexer(pd.Index(people.group)).astype(np.int64),
        values=np.array([as_numbers(values)[0] for _, values in people.data.items()]),
        tests=all_tests,
        most=most,
        most_in_all=in_all,
        prefer=tuple(dict.fromkeys(groups.index(group_named(name, groups)) for name in listed(prefer, known=groups))),
        shares=_shares(groups, sizes, proportions),
    )
    everyone = np.ones(len(people.data), bool)
    if (problem.p_values(everyone) >= [test.needed for test in all_tests]).all():  # then numba need not be loaded
        return conclude(people, problem, [everyone], proven=True, method=method, source=table, out=target)
    from loquela.stats.matching.search import search

    outcome = search(problem, method=method, solutions=solutions, lookahead=lookahead, effort=effort, seed=seed)
    if not outcome.matches:
        raise _no_match(people, outcome.in_the_way, proven=outcome.proven, alone=outcome.alone, method=method)
    return conclude(people, problem, outcome.matches, proven=outcome.proven, method=method, source=table, out=target)


def _target(out: str | PathLike[str] | None, table: TableSource) -> Path | None:
    if out is None:
        return None
    target = Path(out).expanduser()
    if target.suffix.lower() != ".csv" or target.is_dir():
        raise UsageError("The kept rows are written as CSV.", "Name a file that ends in .csv.", file=target)
    if not isinstance(table, pd.DataFrame) and target.resolve() == Path(table).expanduser().resolve():
        raise UsageError("This is the table itself.", "Name another file for the kept rows.", file=target)
    return target


def _people(
    frame: Frame, group: list[str], participant: str | None, given: list[Criterion], coded: list[str]
) -> People:
    variables = list(dict.fromkeys(name for one in given for name in one.variables))
    if set(group) & set(variables) or len(variables) > MOST_VARIABLES:
        raise UsageError(f"Groups can be matched on up to {MOST_VARIABLES} columns other than {some(group)}.")
    column = participant_column(frame, participant, group)
    people = People.of(frame, group, column, variables, categorical=[frame.column(name) for name in coded])
    before = people.groups
    for name in variables:
        needing = {member for one in given if name in one.variables for member in one.groups or before}
        people.leave_out(people.data[name].isna() & people.group.isin(needing), f"no value for {name}", "Fill it in.")
    sizes = people.group.value_counts().reindex(before, fill_value=0)
    tested = {member for one in given for member in one.groups or before}
    if 1 < len(before) <= MOST_GROUPS and (small := [name for name in before if sizes[name] < 2 and name in tested]):
        reasons = "".join(f" {problem.cause}" for problem in people.problems[-3:])
        cause = f"A group needs two participants with every value, and these have fewer: {some(small)}.{reasons}"
        raise LoquelaError(cause, "Correct the table, or name the other groups as in --on age:A,B.", file=frame.file)
    people.check_groups(most_people=MOST_PEOPLE)
    return people


def _tests(people: People, given: list[Criterion], tests: Names, alpha: float) -> tuple[Test, ...]:
    groups, found = people.groups, dict[Test, None]()
    for one in given:
        members = tuple(sorted(map(groups.index, one.groups or groups)))
        own_alpha = alpha if one.alpha is None else criteria.valid_alpha(one.alpha)
        for name in one.variables:
            values = people.data[name][people.group.isin([groups[member] for member in members])]
            categories = None if values.dtype == float else values.nunique()
            if (categories or 0) > criteria.MOST_CATEGORIES or (categories or 0) > max(8, 0.7 * len(values)):
                cause = f"The column {name} holds {categories:,} different texts, such as '{values.iloc[0]:.30}'."
                raise LoquelaError(cause, "Match on numbers, or on a few categories.", file=people.frame.file)
            place, kinds = list(people.data).index(name), criteria.kinds(one.tests or tests)
            found |= dict.fromkeys(criteria.tests_of(place, members, kinds, own_alpha, categories=categories))
    return tuple(found)


def _limits(
    groups: list[str], sizes: np.ndarray, keep: list[str], max_drop: int | Names | Mapping[str, int], min_size: int
) -> tuple[np.ndarray, int]:
    """How many each group may lose, and how many all may."""
    most = (sizes - min_size).clip(0).astype(np.int64)
    most[[groups.index(group_named(name, groups)) for name in keep]] = 0
    items = [] if isinstance(max_drop, Mapping) else listed(str(max_drop) if isinstance(max_drop, int) else max_drop)
    named = max_drop if isinstance(max_drop, Mapping) else [item for item in items if "=" in item]
    for name, value in assignments(named, option="--max-drop", example="ASD=3").items():
        place = groups.index(group_named(name, groups))
        most[place] = min(most[place], number(value, option="--max-drop", low=0, whole=True))
    totals = [number(item, option="--max-drop", low=0, whole=True) for item in items if "=" not in item]
    return most, int(min([most.sum(), *totals]))


def _shares(groups: list[str], sizes: np.ndarray, proportions: Names | Mapping[str, float]) -> np.ndarray:
    given = assignments(proportions, option="--proportions", example="ASD=1,TD=2")
    weights = {group_named(name, groups): number(v, option="--proportions", low=0.001) for name, v in given.items()}
    if weights and len(weights) < len(groups):
        raise UsageError(f"--proportions has no value for {some(name for name in groups if name not in weights)}.")
    shares = np.array([weights[name] for name in groups]) if weights else sizes
    return np.asarray(shares / shares.sum())


def _no_match(people: People, tests: Sequence[Test], *, proven: bool, alone: bool, method: str) -> LoquelaError:
    left_out = "".join(f" {problem.cause}" for problem in people.problems[:3])
    if not tests:
        cause = f"The method {method} found no match, although there is one.{left_out}"
        return LoquelaError(cause, "Use the default method, or raise --effort.", file=people.frame.file)
    failing: dict[str, list[str]] = {}
    for test in tests:
        where = f"{people.data.columns[test.variable]} in {' and '.join(people.groups[group] for group in test.groups)}"
        failing.setdefault(where, []).append(NAMES[test.kind])
    named = some((f"{where} ({', '.join(names)})" for where, names in failing.items()), 4)
    why = "even as the only criterion" if alone else "although each variable can be matched alone"
    cause = f"No match {'exists' if proven else 'was found'} among {counted(len(people.data), 'participant')}."
    remedy = "Drop that criterion, lower --alpha, or loosen --keep and --max-drop."
    return LoquelaError(f"{cause} In the way, {why}: {named}.{left_out}", remedy, file=people.frame.file)

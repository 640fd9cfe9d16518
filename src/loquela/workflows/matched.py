"""What `match` returns and writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from loquela.formats.frames import TableSource, write_frame
from loquela.problems import Problem, counted
from loquela.report import matching as page
from loquela.report.plot import Plot
from loquela.stats import balance
from loquela.stats.arrays import Mask
from loquela.stats.matching.problem import Matching
from loquela.study.outputs import OutputFolder
from loquela.workflows.arguments import some
from loquela.workflows.people import People
from loquela.workflows.result import Result

DROPPED = "to match"


@dataclass(kw_only=True, repr=False)
class Match(Result):
    solutions: list[pd.DataFrame]
    """The kept rows of each of the equally good matches; the other fields describe the first."""
    dropped: pd.DataFrame
    """`participant`, `group` and `reason`: "to match", or the value that they lack."""
    sizes: pd.DataFrame
    """Of each `group`: `before`, `missing` a value, `dropped` and `kept`."""
    balance: pd.DataFrame
    """Each test's `p_before` and `p_after`."""
    differences: pd.DataFrame
    """For each variable and pair of groups, the standardised difference and the variance ratio before and after."""
    proven: bool
    """Whether every larger subset was tried."""
    methods: str
    """A paragraph that states what was done."""

    @property
    def kept(self) -> pd.DataFrame:
        """The table's rows of the participants who stay."""
        return self.solutions[0]

    def __repr__(self) -> str:
        return f"Match(kept={self.sizes['kept'].sum()}, dropped={self.sizes['dropped'].sum()}, proven={self.proven})"

    def _shown(self) -> tuple[pd.DataFrame, Plot | None]:
        return self.sizes, page.figure(self.differences)

    def _names(self) -> list[str]:
        return ["kept", *super()._names()]


def conclude(
    people: People,
    problem: Matching,
    matches: list[Mask],
    *,
    proven: bool,
    method: str,
    source: TableSource,
    out: Path | None,
) -> Match:
    keep, groups, everyone = matches[0], people.groups, np.ones(len(people.data), bool)
    tests = pd.DataFrame(
        {
            "variable": [people.data.columns[test.variable] for test in problem.tests],
            "groups": [", ".join(groups[group] for group in test.groups) for test in problem.tests],
            "test": [test.kind.name for test in problem.tests],
            "alpha": [test.alpha for test in problem.tests],
            "p_before": problem.p_values(everyone),
            "p_after": problem.p_values(keep),
        }
    )
    reasons = people.left_out | dict.fromkeys(people.data.index[~keep], DROPPED)
    dropped = pd.DataFrame({"participant": list(reasons), "reason": list(reasons.values())}, dtype=object)
    dropped.insert(1, "group", dropped["participant"].map(people.all_groups))
    before = people.all_groups.value_counts()[groups].to_numpy()
    losses = problem.losses(keep)
    counts = {"before": before, "missing": before - problem.sizes, "dropped": losses, "kept": problem.sizes - losses}
    sizes, differences = pd.DataFrame({"group": groups} | counts), _differences(people, problem, keep)
    kept = ", ".join(f"{row.group} keeps {row.kept} of {row.before}" for row in sizes.itertuples())
    result = Match(
        summary=f"Kept {counted(int(keep.sum()), 'participant')} and dropped {losses.sum():,}: {kept}."
        f" The smallest p is {tests['p_after'].min():.3f}.\n"
        f"This is {'not ' * (not proven)}proven to be the largest match.",
        solutions=[_rows(people, one, source) for one in matches],
        dropped=dropped,
        sizes=sizes,
        balance=tests,
        differences=differences,
        proven=proven,
        cautions=_cautions(sizes, differences),
        problems=people.problems,
        methods=page.methods(tests, sizes, [groups[group] for group in problem.prefer], method=method, proven=proven),
    )
    if others := [column for column in people.frame.doubts if column not in people.data]:
        cause = f"Codes for a missing value, and cells that cannot be read, are also in: {some(others)}."
        result.problems += [Problem(people.frame.file, None, cause, "In the kept rows such numbers are empty.")]
    if out:
        _write(result, people, out)
    return result


def _rows(people: People, keep: Mask, source: TableSource) -> pd.DataFrame:
    frame, rows = people.frame, people.owner.isin(people.data.index[keep])
    if isinstance(source, pd.DataFrame):
        return source.iloc[frame.data.index[rows]]
    return frame.data.assign(**frame.typed)[rows].reset_index(drop=True)


def _differences(people: People, problem: Matching, keep: Mask) -> pd.DataFrame:
    rows, groups = [], people.groups
    for variable, pair in dict.fromkeys((t.variable, pair) for t in problem.tests for pair in balance.pairs(t.groups)):
        categorical = people.data.dtypes.iloc[variable] != np.float64
        both = [problem.samples(subset, variable, pair) for subset in (np.ones_like(keep), keep)]
        rows.append(
            [people.data.columns[variable], groups[pair[0]], groups[pair[1]]]
            + [balance.standardised_difference(a, b, categorical=categorical) for a, b in both]
            + [np.nan if categorical else balance.variance_ratio(a, b) for a, b in both]
            + [np.nan if categorical else sample.mean() for sample in both[1]]
        )
    sizes = ["difference_before", "difference_after", "variance_ratio_before", "variance_ratio_after"]
    return pd.DataFrame(rows, columns=["variable", "group_a", "group_b", *sizes, "mean_a", "mean_b"])


def _cautions(sizes: pd.DataFrame, differences: pd.DataFrame) -> list[str]:
    """Tests also pass because groups have become small."""
    shrunk = sizes[(sizes["kept"] < sizes["before"] / 2) | ((sizes["kept"] < 5) & (sizes["dropped"] > 0))]
    unlike = differences[differences["difference_after"].abs() > 0.5]
    few = [f"{row.group} ({row.kept} of {row.before})" for row in shrunk.itertuples()]
    far = [
        f"{row['group_a']} and {row['group_b']} in {row['variable']} ({abs(row['difference_after']):.2f})"
        for row in unlike.sort_values("difference_after", key=abs, ascending=False).to_dict("records")
    ]
    cautions = {
        f"Some groups keep so few participants that these may no longer stand for them: {some(few)}.": few,
        f"The tests pass because the groups are small, and differences of over 0.5 SD remain: {some(far, 3)}.": far,
    }
    return [text for text, found in cautions.items() if found]


def _write(result: Match, people: People, out: Path) -> None:
    """The folder is the user's, and may be their study, so these files have a manifest of their own."""
    tables = {}
    for place, rows in enumerate(result.solutions, 1):
        named = [name for name in rows.index.names if name is not None and name not in rows.columns]
        tables[f"{out.stem}.{place}.csv" if place > 1 else out.name] = rows.reset_index(named or None, drop=not named)
    tables |= {f"{out.stem}.{name}.csv": getattr(result, name) for name in ("balance", "differences", "dropped")}
    figure = page.figure(result.differences)
    html = page.page(vars(result), values=people.data, figure=figure, name=out.name)
    with OutputFolder(out.parent, manifest=f".{out.stem}.loquela.json") as folder:
        for name, table in tables.items():
            folder.write(name, write_frame(table))
        folder.write(f"{out.stem}.balance.svg", figure.svg().encode())
        result.report = folder.write(f"{out.stem}.balance.html", html.encode())
        folder.finish("", replaces=["*.csv"])
    result.backups = folder.backups

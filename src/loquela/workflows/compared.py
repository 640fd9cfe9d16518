"""What `compare` returns and writes."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from loquela.problems import counted
from loquela.report import comparison
from loquela.report.comparison_methods import methods
from loquela.report.plot import Plot
from loquela.stats.groups.findings import Findings
from loquela.stats.groups.protocol import ALPHA
from loquela.workflows import roles
from loquela.workflows.people import People
from loquela.workflows.result import ROWS_SHOWN, Result, for_a_paper

_SHOWN = "measure group_a group_b effect effect_low effect_high p p_adjusted test tainted".split()


@dataclass(kw_only=True, repr=False)
class Comparison(Result):
    comparisons: pd.DataFrame
    """A row for each measure and pair of groups. `effect` is Cohen's d of `group_a` minus `group_b`."""
    tests: pd.DataFrame
    """Each measure's checks of assumptions, and its test of all groups."""
    balance: pd.DataFrame
    descriptives: pd.DataFrame
    correlations: pd.DataFrame
    families: pd.DataFrame
    subgroups: pd.DataFrame
    tested_values: pd.DataFrame
    """Each participant's group and values."""
    sizes: dict[str, int]
    """The participants in each group."""
    methods: str
    """A paragraph that states what was done."""
    _view: comparison.View

    def __repr__(self) -> str:
        return f"Comparison(groups={self.sizes}, measures={self.comparisons['measure'].nunique()})"

    def _shown(self) -> tuple[pd.DataFrame, Plot | None]:
        """The measures chosen in advance, else those with the smallest p; in the figure, for the first row's pair."""
        rows, primary = self.comparisons.sort_values("p", kind="stable"), self._view.primary
        rows = rows[rows["measure"].isin(primary)] if primary else rows
        a, b = rows["group_a"].iloc[0], rows["group_b"].iloc[0]
        figure = self._view.forest(a, b, rows["measure"].unique()[:ROWS_SHOWN].tolist())
        return rows[:ROWS_SHOWN].filter(_SHOWN), figure


def _tested_values(people: People) -> pd.DataFrame:
    keys = pd.DataFrame({people.column or "row": people.data.index, people.group.name: people.group}, people.data.index)
    return pd.concat([keys, people.data], axis=1).reset_index(drop=True)


def conclude(
    findings: Findings,
    people: People,
    *,
    title: str,
    pool: str,
    matched: bool,
    audit: comparison.Audited | None,
    out: Path | None,
) -> Comparison:
    declared = roles.declared() if roles.is_ours(people.frame) else {}
    view = comparison.View(
        findings,
        labels={name: measure.label for name, (measure, _) in declared.items()},
        headlines=[name for name, (measure, _) in declared.items() if measure.headline],
        tainted=audit.tainted if audit else (),
    )
    if audit:
        findings.comparisons["tainted"] = findings.comparisons["measure"].isin(audit.tainted)
    rows = int(people.owner.isin(people.data.index).sum())
    groups = ", ".join(f"{name} ({size})" for name, size in view.sizes.items())
    result = Comparison(
        summary=f"Compared {groups} on {counted(len(view.tested), 'measure')};"
        f" those with an adjusted p < {ALPHA}: {len(view.differing):,}.",
        comparisons=findings.comparisons,
        tests=findings.tests,
        balance=findings.balance,
        descriptives=findings.descriptives,
        correlations=findings.correlations,
        families=findings.families,
        subgroups=findings.subgroups,
        tested_values=_tested_values(people),
        sizes=view.sizes,
        _view=view,
        cautions=view.balance.cautions + ([audit.caution] if audit and audit.caution else []),
        problems=people.problems,
        methods=methods(findings, rows=rows, pool=pool, matched=matched, identified=people.column is not None),
    )
    if out:
        names = ("comparisons", "tests", "balance", "descriptives", "correlations", "families", "subgroups")
        tables = {name: None if (table := getattr(result, name)).empty else table for name in names}
        tables["tested_values"] = result.tested_values
        section = audit.section if audit else Markup()
        page = comparison.page(view, title=title, audit=section, methods=result.methods, problems=result.problems)
        result._write(out, page, tables, for_a_paper(result.methods, view.figures()))
    return result

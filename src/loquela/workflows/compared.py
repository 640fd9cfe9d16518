"""What `compare` returns and writes."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from loquela.report import comparison
from loquela.report.comparison_methods import methods
from loquela.stats.groups.findings import Findings
from loquela.workflows import roles
from loquela.workflows.people import People
from loquela.workflows.result import Result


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
    participants: pd.DataFrame
    """What was tested: each participant's group and values."""
    sizes: dict[str, int]
    """The participants in each group."""

    def __repr__(self) -> str:
        return f"Comparison(groups={self.sizes}, measures={self.comparisons['measure'].nunique()})"

    def _repr_html_(self) -> str:
        return self._shown(self.comparisons.sort_values("p").iloc[:, :8])


def _participants(people: People) -> pd.DataFrame:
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
    result = Comparison(
        comparisons=findings.comparisons,
        tests=findings.tests,
        balance=findings.balance,
        descriptives=findings.descriptives,
        correlations=findings.correlations,
        families=findings.families,
        subgroups=findings.subgroups,
        participants=_participants(people),
        sizes=view.sizes,
        cautions=view.balance.cautions + ([audit.caution] if audit and audit.caution else []),
        problems=people.problems,
        methods=methods(findings, rows=rows, pool=pool, matched=matched, identified=people.column is not None),
    )
    if out:
        names = ("comparisons", "tests", "balance", "descriptives", "correlations", "families", "subgroups")
        tables = {name: None if (table := getattr(result, name)).empty else table for name in names}
        tables["tested_values"] = result.participants
        section = audit.section if audit else Markup()
        page = comparison.page(view, title=title, audit=section, methods=result.methods, problems=result.problems)
        result._write(out, page, tables, view.figures())
    return result

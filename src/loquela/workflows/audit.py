"""Can the recording conditions tell the groups apart?"""

import html
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import msgspec
from msgspec.structs import astuple, replace

from loquela.auditing.survey import Unit, hear, units_of
from loquela.auditing.verdict import Verdict, judge
from loquela.formats.cells import meaning, usual_spellings
from loquela.problems import LoquelaError, Problem
from loquela.report.audit import audit_page, reached_measures
from loquela.study.outputs import OutputFolder
from loquela.study.plan import Plan
from loquela.study.results import Results, SampleResult
from loquela.study.variables import variable_named
from loquela.study.workers import Progress, Workers
from loquela.workflows.known import check_tables
from loquela.workflows.measuring import measured
from loquela.workflows.result import output_folder
from loquela.workflows.study_options import StudyOptions, settings_of

if TYPE_CHECKING:
    import pandas as pd

MOST_GROUPS = 30


@dataclass(frozen=True, repr=False)
class Audit:
    """What `audit` returns."""

    verdict: Verdict
    problems: list[Problem]
    report: Path | None = None
    backups: list[Path] = field(default_factory=list)

    @property
    def confounded(self) -> bool:
        return self.verdict.confounded

    @property
    def summary(self) -> str:
        return self.verdict.summary

    @property
    def findings(self) -> "pd.DataFrame":
        """A row for each probe of the recordings, and then for each covariate."""
        import pandas as pd

        kinds = (("recording", self.verdict.recording), ("covariate", self.verdict.covariates))
        rows = [(kind, *astuple(finding)) for kind, found in kinds for finding in found]
        return pd.DataFrame(rows, columns=["kind", "name", "title", "p", "score", "differs", "detail"])

    def __repr__(self) -> str:
        return f"Audit(verdict={self.verdict.verdict!r}, participants={self.verdict.participants})"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.summary)}</p>{self.findings.to_html(index=False)}"


def audit(
    study: str | PathLike[str],
    *,
    group: str = "group",
    participants: Collection[str] | None = None,
    out: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[StudyOptions],
) -> Audit:
    """Try to tell the groups apart from the sound of the pauses, the file formats and the rooms.

    It needs no transcript and no model.

    Args:
        study: The folder of recordings.
        group: The column of groups.
        participants: The ids of those to compare, such as a matched cohort; by default all.
        out: A folder for `audit.json` and the report; by default nothing is written.
        progress, options: As for `analyze`, but nothing is drafted.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: The study has no two groups of known participants.
    """
    root, folder = Path(study).expanduser(), output_folder(out)
    settings = replace(settings_of(root, options, transcribe=False), measures=(), first=None, by_activity=False)
    check_tables(root, [group])
    with measured(root, settings, progress, out=folder) as (plan, results, workers):
        column = variable_named(results.variables, group)
        labelled = _labelled(results, column, participants)
        heard, unheard = hear(plan, [sample for sample, _ in labelled], workers)
    if not (units := units_of(labelled, heard)):
        remedy = f"Give each recording's participant, and 2 to {MOST_GROUPS} groups, in the study's tables."
        raise LoquelaError(f"The column {column} does not divide known participants into groups.", remedy, file=root)
    verdict = judge(units, column)
    problems = list(dict.fromkeys([*results.problems, *unheard, *results.unidentified]))
    if folder is None:
        return Audit(verdict, problems)
    with OutputFolder(folder) as written:
        written.write("audit.json", audit_json(verdict))
        report = written.write("report.html", audit_page(verdict, units, plan.title, problems).encode())
    return Audit(verdict, problems, report, written.backups)


def grouped(plan: Plan, results: Results, workers: Workers, column: str) -> list[Unit]:
    """For a run that has read the sound, and so has named the files that cannot be."""
    labelled = _labelled(results, column)
    return units_of(labelled, hear(plan, [sample for sample, _ in labelled], workers)[0])


def _labelled(results: Results, column: str, among: Collection[str] | None = None) -> list[tuple[SampleResult, str]]:
    """Empty where the column makes no groups to compare."""
    cells = [(sample, "" if (cell := sample.variables[column]) is None else str(cell)) for sample in results.samples]
    cells = [(sample, cell) for sample, cell in cells if among is None or sample.participant in among]
    usual = usual_spellings(Counter(cell for _, cell in cells))
    labelled = [(sample, usual[meaning(cell)]) for sample, cell in cells if cell and sample.identified]
    return labelled if 2 <= len({label for _, label in labelled}) <= MOST_GROUPS else []


def audit_json(verdict: Verdict) -> bytes:
    about = msgspec.to_builtins(verdict) | {"tainted_measures": reached_measures(verdict)}
    return msgspec.json.format(msgspec.json.encode(about), indent=2) + b"\n"

"""Can the recording conditions tell the groups apart?"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Unpack

import msgspec
import pandas as pd
from msgspec.structs import astuple, replace

from loquela.auditing.survey import Unit, hear, units_of
from loquela.auditing.verdict import Finding, Verdict, judge
from loquela.formats.cells import meaning, usual_spellings
from loquela.problems import LoquelaError
from loquela.report.audit import audit_page, reached_measures
from loquela.report.briefly import briefly
from loquela.study.plan import Plan
from loquela.study.results import Results, SampleResult
from loquela.study.variables import variable_named
from loquela.study.workers import Progress, Workers
from loquela.workflows.arguments import listed
from loquela.workflows.known import check_tables
from loquela.workflows.measuring import measured
from loquela.workflows.people import CROSS, MOST_GROUPS
from loquela.workflows.result import Result, output_folder
from loquela.workflows.study_options import StudyOptions, settings_of


@dataclass(kw_only=True, repr=False)
class Audit(Result):
    """What `audit` returns."""

    confounded: bool
    findings: pd.DataFrame
    """A row for each probe of the recordings, and then for each covariate."""
    tainted_measures: list[str]
    verdict: Verdict
    """The rest of `audit.json`."""

    def __repr__(self) -> str:
        return f"Audit(verdict={self.verdict.verdict!r}, participants={self.verdict.participants})"

    def _shown(self) -> tuple[pd.DataFrame, None]:
        return self.findings.drop(columns="title"), None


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
        group: The column of groups, or several such as `"group,accent"`, which are crossed.
        participants: The ids of those to compare, such as a matched cohort; by default all.
        out: A folder for `audit.json` and the report; by default nothing is written.
        progress, options: As for `analyze`, but nothing is drafted.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: The study has no two groups of known participants.
    """
    root, folder = Path(study).expanduser(), output_folder(out)
    settings = replace(settings_of(root, options, transcribe=False), measures=(), first=None, by_activity=False)
    variables = check_tables(root)
    columns = [variable_named(variables, name) for name in listed(group, known=variables) or [group]]
    with measured(root, settings, progress, out=folder) as (plan, results, workers):
        labelled = _labelled(results, columns, participants)
        heard, unheard = hear(plan, [sample for sample, _ in labelled], workers)
    if not (units := units_of(labelled, heard)):
        remedy = f"Give each recording's participant, and 2 to {MOST_GROUPS} groups, in the study's tables."
        raise LoquelaError(f"The column {group} does not divide known participants into groups.", remedy, file=root)
    verdict = judge(units, *columns)
    kinds = (("recording", verdict.recording), ("covariate", verdict.covariates))
    rows = [(kind, *astuple(finding)) for kind, found in kinds for finding in found]
    result = Audit(
        summary=verdict.summary,
        cautions=[f"The groups are confounded with {found.title} ({found.detail})." for found in verdict.imbalances],
        problems=list(dict.fromkeys([*results.problems, *unheard, *results.unidentified])),
        confounded=verdict.confounded,
        findings=pd.DataFrame(rows, columns=["kind", *Finding.__struct_fields__]),
        tainted_measures=reached_measures(verdict),
        verdict=verdict,
    )
    if folder:
        page = audit_page(verdict, units, plan.title, briefly(result.problems))
        result._write(folder, page, {}, {"audit.json": audit_json(verdict)})
    return result


def grouped(plan: Plan, results: Results, workers: Workers, column: str) -> list[Unit]:
    """For a run that has read the sound, and so has named the files that cannot be."""
    labelled = _labelled(results, [column])
    return units_of(labelled, hear(plan, [sample for sample, _ in labelled], workers)[0])


def _labelled(
    results: Results, columns: Sequence[str], among: Collection[str] | None = None
) -> list[tuple[SampleResult, str]]:
    """Empty where the columns make no groups to compare."""
    samples = [s for s in results.samples if s.identified and (among is None or s.participant in among)]
    spelt = []
    for column in columns:
        cells = ["" if (cell := sample.variables[column]) is None else str(cell) for sample in samples]
        usual = usual_spellings(Counter(cells))
        spelt.append([cell and usual[meaning(cell)] for cell in cells])
    labelled = [(sample, CROSS.join(own)) for sample, *own in zip(samples, *spelt, strict=True) if all(own)]
    return labelled if 2 <= len({label for _, label in labelled}) <= MOST_GROUPS else []


def audit_json(verdict: Verdict) -> bytes:
    about = msgspec.to_builtins(verdict) | {"tainted_measures": reached_measures(verdict)}
    return msgspec.json.format(msgspec.json.encode(about), indent=2) + b"\n"

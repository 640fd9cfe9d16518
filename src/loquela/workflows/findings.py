"""What `analyze` adds to the measures: the audit, the comparison of groups, percentiles and change over time."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from markupsafe import Markup

from loquela.formats.tidy import DECIMALS, Cell, Tidy, read_csv
from loquela.measures.declaration import Measure
from loquela.study.inference import measure_columns, without_drafts
from loquela.study.plan import Plan
from loquela.study.results import Results
from loquela.study.workers import Workers

if TYPE_CHECKING:
    from loquela.prediction.norms import Norms

_NO_COVARIATES = ("group", "age", "date", "visit")
_CHANGE = "participant task measure from to value_from value_to change noise exceeds_noise".split()


@dataclass
class Findings:
    audit: Markup = field(default_factory=Markup)
    confounded: bool = False
    tainted: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    tables: dict[str, Tidy] = field(default_factory=dict)
    own: dict[str, list[Markup]] = field(default_factory=lambda: defaultdict(list))
    """Sections for each participant's page."""
    cautions: list[str] = field(default_factory=list)


def find(plan: Plan, results: Results, workers: Workers, norms: "Norms | None") -> Findings:
    """With norms, the percentiles join the results' measures."""
    found = Findings()
    if any(sample.result.channel for sample in results.samples) and len({p.group for p in results.participants}) > 1:
        _audit(found, plan, results, workers)
    if norms:
        from loquela.prediction import percentiles
        from loquela.report.progress import norms_section

        placed = percentiles.place(results, norms, plan.recipe, workers)
        results.parts.append(percentiles.enter(results, norms, placed))
        for id, own in placed.items():
            found.own[id].append(norms_section(norms, own))
        if refused := [why for own in placed.values() for one in own for why in one.refused]:
            why = max(refused, key=refused.count) if len(refused) < 1000 else refused[0]
            found.cautions.append(f"Some percentiles are missing. {why.cause} {why.remedy}")
    if any(participant.samples[1:] for participant in results.participants):
        _change(found, plan, results, workers)
    return found


def _audit(found: Findings, plan: Plan, results: Results, workers: Workers) -> None:
    from loquela.auditing.verdict import judge
    from loquela.report.audit import audit_section, reached_measures
    from loquela.workflows.audit import audit_json, grouped

    if units := grouped(plan, results, workers, "group"):
        verdict = judge(units, "group")
        found.audit, found.files["audit.json"] = audit_section(verdict, units, covariates=False), audit_json(verdict)
        found.confounded, found.tainted = verdict.confounded, reached_measures(verdict)
        found.cautions += [verdict.summary] * verdict.confounded


def _change(found: Findings, plan: Plan, results: Results, workers: Workers) -> None:
    from loquela.prediction.noise import courses
    from loquela.report.progress import change_section, when

    rows: list[list[Cell]] = []
    for id, own in courses(results.participants, plan.recipe, workers, allow_drafts=plan.settings.allow_drafts).items():
        found.own[id].append(change_section(own))
        for course in own:
            for step in course.steps:
                times = when(step.before.occasion), when(step.after.occasion)
                numbers = (
                    None if n is None else round(n, DECIMALS)
                    for n in (step.before.value, step.after.value, step.change, step.noise)
                )
                rows.append([id, step.before.occasion.task, course.measure.name, *times, *numbers, step.exceeds])
    found.tables |= {"change": Tidy(_CHANGE, rows)} if rows else {}


def comparison(
    results: Results, by_participant: bytes, text_columns: list[str], measures: list[Measure], tainted: list[str]
) -> Markup:
    if len({participant.group for participant in results.participants} - {""}) < 2:
        return Markup()
    from loquela.report.comparison import group_section

    frame = read_csv(by_participant, text_columns=text_columns)
    frame = frame if results.settings.allow_drafts else without_drafts(frame)[0]
    return group_section(
        frame,
        measures=measure_columns(frame),
        covariates=[name for name in results.variables if name not in _NO_COVARIATES and name in frame],
        labels={measure.name: measure.label for measure in measures},
        headlines=[measure.name for measure in measures if measure.headline],
        tainted=tainted,
    )

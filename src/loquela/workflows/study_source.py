"""A study as the source of a comparison: its table of participants, and the audit of its recordings."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from markupsafe import Markup

from loquela.auditing.verdict import NO_AUDIO, Verdict
from loquela.measures.families import FAMILIES
from loquela.problems import LoquelaError, Problem, counted
from loquela.report.audit import audit_section, reached_measures
from loquela.report.comparison import Audited
from loquela.study.study import Study
from loquela.study.workers import Progress
from loquela.workflows.analysis import Analysis
from loquela.workflows.analyze import analyze
from loquela.workflows.audit import audit
from loquela.workflows.study_options import StudyOptions


def analyzed(
    study: Path, out: Path | None, measures: Sequence[str], progress: Progress | None, options: StudyOptions
) -> tuple[Analysis, list[Problem]]:
    """Analyze a study through its cache, but leave its own results as they are: they may have other settings."""
    if out:
        Study.open(study).check_output(out)
    families = [name.lower() for name in measures]
    with TemporaryDirectory() as scratch:
        only = families if families and set(families) <= set(FAMILIES) else None
        analysis = analyze(study, out=scratch, measures=only, progress=progress, **options)
    count = analysis.run["counts"]["problems"]
    cause = f"Reading the study met {counted(count, 'problem')}."
    return analysis, [Problem("", None, cause, "loquela analyze lists them.")] * bool(count)


def audited(
    source: Path, grouping: Sequence[str], participants: Sequence[str], progress: Progress | None, options: StudyOptions
) -> Audited | None:
    """The audit of these participants in a study; for one of its tables, the audit that was written with it."""
    verdict, group = None, ",".join(grouping)
    if not source.is_dir():
        with suppress(OSError, msgspec.DecodeError):
            verdict = msgspec.json.decode(source.with_name("audit.json").read_bytes(), type=Verdict)
    elif any(recording.media for recording in Study.open(source).recordings):
        try:
            verdict = audit(source, group=group, participants=participants, progress=progress, **options).verdict
        except LoquelaError as error:
            caution = f"The recording conditions could not be audited. {error.problem.cause}"
            return Audited(Markup('<p class="note">{}</p>').format(caution), caution, frozenset())
    if verdict is None or verdict.column not in (group, *grouping) or verdict.verdict == NO_AUDIO:
        return None
    caution = verdict.summary if verdict.confounded else ""
    return Audited(audit_section(verdict, covariates=False), caution, frozenset(reached_measures(verdict)))

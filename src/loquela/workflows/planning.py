"""What every command that measures a study does first."""

from pathlib import Path

from loquela.study.drafting import draft_study
from loquela.study.plan import Plan
from loquela.study.settings import Settings
from loquela.study.study import Study
from loquela.study.workers import Progress, unheard


def planned(root: Path, settings: Settings, progress: Progress | None, *, out: Path | None = None) -> Plan:
    """Open a study and draft what has no transcript. `out` is checked before that, as drafting may take hours."""
    study, progress = Study.open(root), progress or unheard
    if out:
        study.check_output(out)
    if not settings.transcribe:
        return Plan(study, settings, progress)
    drafted = draft_study(study, settings, progress)
    if drafted.stored:
        return Plan(Study.open(root) if drafted.made else study, settings, progress, drafted.failed)
    return Plan(study, settings, progress, {**drafted.failed, **drafted.made})

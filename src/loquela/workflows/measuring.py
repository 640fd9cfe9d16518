"""A study's measures in memory, for the commands that build on them and write no tables of their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loquela.study.pipeline import run
from loquela.study.plan import Plan
from loquela.study.results import Results
from loquela.study.settings import Settings
from loquela.study.workers import Progress, Workers
from loquela.workflows.planning import planned


@contextmanager
def measured(
    root: Path, settings: Settings, progress: Progress | None, *, out: Path | None = None
) -> Iterator[tuple[Plan, Results, Workers]]:
    """Without the fitted measures, which a model must fit for itself."""
    plan = planned(root, settings, progress, out=out)
    with Workers(settings.jobs, plan.progress, settings.scheduler) as workers:
        yield plan, run(plan, workers, fit=False), workers

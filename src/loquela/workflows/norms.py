"""Age norms from a study's reference group."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from loquela.files import replace_file
from loquela.formats.tidy import DECIMALS
from loquela.prediction.norms import Norms, Stratum, fit_norms
from loquela.problems import UsageError, counted
from loquela.study.occasions import occasions_of
from loquela.study.workers import Progress
from loquela.transcript import format_age
from loquela.workflows.arguments import Names, some
from loquela.workflows.known import check_tables, known_people
from loquela.workflows.measuring import measured
from loquela.workflows.result import Result
from loquela.workflows.study_options import StudyOptions, settings_of

_PERCENTS = (10, 25, 50, 75, 90)


@dataclass(kw_only=True, repr=False)
class Normed(Result):
    """What `norms` returns."""

    norms: Norms

    @property
    def table(self) -> pd.DataFrame:
        """Each measure's percentiles at every half year of the reference group's ages."""
        rows = [
            (
                s.language,
                s.task,
                name,
                age,
                curve.people,
                *(round(float(curve.value_at(p, age)), DECIMALS) for p in _PERCENTS),
            )
            for s in self.norms.strata
            for name, curve in (s.curves | s.own_morphology).items()
            for age in range(-(-s.ages_months[0] // 6) * 6, s.ages_months[-1] + 1, 6)
        ]
        return pd.DataFrame(
            rows, columns=["language", "task", "measure", "age_months", "people", *(f"p{p}" for p in _PERCENTS)]
        )

    def __repr__(self) -> str:
        strata = [(s.language, s.task, s.people) for s in self.norms.strata]
        return f"Normed(group={self.norms.group!r}, strata={strata})"

    def _shown(self) -> tuple[pd.DataFrame, None]:
        return self.table, None

    def _names(self) -> list[str]:
        return ["table", "norms"]


def norms(
    study: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    reference: str | None = None,
    measures: Names | None = None,
    progress: Progress | None = None,
    **options: Unpack[StudyOptions],
) -> Normed:
    """Fit a smooth curve over age to each measure, apart for each language and task. `analyze` takes the file.

    Args:
        study: The folder with the reference group.
        out: The file to write; by default none.
        reference: The group to use, or `everyone`; by default the one named as typical, or everyone if there are none.
        measures, progress, options: As for `analyze`.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: There are too few participants with an age.
    """
    root, file = Path(study).expanduser(), None if out is None else Path(out).expanduser()
    if file and file.is_dir():
        raise UsageError("This is a folder.", "Name a file for the norms, such as norms.json.", file=file)
    settings = settings_of(root, options, measures=measures, reference=reference)
    check_tables(root)
    with measured(root, settings, progress) as (plan, results, workers):
        groups = sorted({person.group for person in results.participants} - {""})
        if groups[1:] and not results.reference and not settings.reference:
            raise UsageError(f"The study has several groups: {some(groups)}.", "Name the typical one with --reference.")
        known = [person for person in known_people(results, root) if results.reference in ("", person.group)]
        occasions = [occasion for person in known for occasion in occasions_of(person)]
        group = results.reference or (groups[0] if len(groups) == 1 else "")
        fitted = fit_norms(
            occasions, plan.recipe, workers, title=plan.title, group=group, allow_drafts=settings.allow_drafts
        )
    return Normed(
        summary="\n".join(_told(stratum, group) for stratum in fitted.strata),
        problems=results.problems + results.unidentified,
        backups=replace_file(file, fitted.encode()) if file else [],
        norms=fitted,
    )


def _told(stratum: Stratum, group: str) -> str:
    who = f"{counted(stratum.people, 'participant')}{f' of the group {group}' * bool(group)}"
    ages = f"{format_age(stratum.ages_months[0])} to {format_age(stratum.ages_months[-1])}"
    kind = ", ".join(filter(None, (stratum.language, stratum.task)))
    return f"Norms of {counted(len(stratum.curves), 'measure')} from {who}, aged {ages} ({kind})."

"""A participant's recordings of one day and task, and measuring them again under another recipe."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from loquela.formats.cells import meaning
from loquela.study.pooling import Measured
from loquela.study.recipe import Recipe
from loquela.study.results import Participant, SampleResult
from loquela.study.tasks import ParticipantTask, RecordingTask, SampleRef
from loquela.study.workers import Workers


@dataclass(frozen=True)
class Occasion:
    participant: Participant
    samples: list[SampleResult]
    references: list[SampleRef]
    date: str
    """As 2024-03-25; empty if not known."""
    age_months: float | None
    task: str
    """How the speech was elicited; empty if not known."""

    @property
    def language(self) -> str:
        return self.samples[0].target.language

    @property
    def status(self) -> str:
        return ", ".join(sorted({sample.result.status for sample in self.samples}))


def task_of(sample: SampleResult) -> str:
    """The tables' `task` or `activity`, else the activity in CHAT's @Types."""
    stated = (
        cell for name, cell in sample.variables.items() for wanted in ("task", "activity") if name.casefold() == wanted
    )
    return meaning(
        str(next(filter(None, stated), None) or sample.result.task or "prompted" * (sample.result.status == "prompt"))
    )


def _is_day(text: str) -> bool:
    """A date that could not be read stays as it was typed."""
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def occasions_of(participant: Participant) -> list[Occasion]:
    """The earliest first."""
    together = defaultdict(list)
    for sample, reference in zip(participant.samples, participant.references, strict=True):
        age, date = sample.variables["age_months"], str(sample.variables.get("date") or "")
        if sample.target.speaker:
            when = date if _is_day(date) else "", float(age) if isinstance(age, int | float) else None
            together[*when, task_of(sample), sample.target.language].append((sample, reference))
    found = [Occasion(participant, [s for s, _ in own], [r for _, r in own], *key[:3]) for key, own in together.items()]
    dated = all(occasion.date for occasion in found)
    return sorted(found, key=lambda occasion: (occasion.date * dated, occasion.age_months or 0, occasion.task))


def measure_again(stage: str, occasions: Sequence[Occasion], recipe: Recipe, workers: Workers) -> list[Measured]:
    """Tracks, alignments and parses come from the cache, as does all of it where the recipe is the same."""
    before = {reference.task.name: reference.task for occasion in occasions for reference in occasion.references}
    tasks = {name: RecordingTask.of(task.store, task.inputs, recipe) for name, task in before.items()}
    results = dict(zip(tasks, workers.run(stage, list(tasks.values()))[0], strict=True))
    again = [
        [
            (SampleRef(tasks[name], old.index, results[name].provisional), results[name].targets[old.index].measured)
            for old in occasion.references
            if old.index < len(results[name := old.task.name].targets)
        ]
        for occasion in occasions
    ]
    several = {index: ParticipantTask([ref for ref, _ in own]) for index, own in enumerate(again) if own[1:]}
    pooled = dict(zip(several, workers.run(stage, list(several.values()))[0], strict=True))
    return [pooled.get(index) or (own[0][1] if own else Measured()) for index, own in enumerate(again)]

"""Setting the task: which rows have a target and something to predict it from, and how they are split."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from loquela.formats.cells import meaning
from loquela.prediction.evaluation import Task
from loquela.prediction.features import Rows
from loquela.prediction.folds import stratified
from loquela.prediction.targets import Answers, Outcome, outcome_of
from loquela.problems import LoquelaError, Problem, UsageError, counted
from loquela.stats.arrays import Indices
from loquela.study.variables import variable_named

FEWEST_PEOPLE, FEWEST_IN_A_CLASS = 4, 2
MOST_ROWS = 200_000
_MANY_ROWS = 1000


def set_task(
    rows: Rows, answers: Answers, *, kind: str | None, levels: Sequence[str], folds: int | str | None
) -> tuple[Task, list[Problem]]:
    keys, measured = answers.keys(rows), rows.measured
    left_out = {
        f"no value of {answers.name}": sum(key is None for key in keys) * (rows.level != "utterance"),
        "no measure that can be used": int(
            sum(key is not None and not has for key, has in zip(keys, measured, strict=True))
        ),
    }
    remedy = "`loquela analyze` lists what is missing. The words of unchecked drafts are not used."
    problems = [
        Problem("", None, f"Left out for having {why}: {counted(count, rows.level)}.", remedy * ("measure" in why))
        for why, count in left_out.items()
        if count
    ]
    kept = np.array([index for index, key in enumerate(keys) if key and measured[index]], np.intp)
    if any(keys) and not len(kept):
        raise LoquelaError("No participant has a measure that can be used.", remedy)
    if len(kept) > MOST_ROWS:
        raise LoquelaError(f"There are over {MOST_ROWS:,} rows to learn from.", "Use --level participant or recording.")
    if answers.strangers:
        cause = f"Left out {counted(answers.strangers, 'row')} of the table that fit nothing in the study."
        problems.append(Problem("", None, cause, "Check its ids, and whether a transcript has changed since."))
    outcome = outcome_of(answers.name, [answers.cells[key] for index in kept if (key := keys[index])], kind, levels)
    people = rows.persons[kept]
    _check_size(outcome, people)
    return Task(rows, kept, outcome, _folds(rows, kept, outcome, folds)), problems


def _check_size(outcome: Outcome, people: Indices) -> None:
    if (count := len(set(people))) < FEWEST_PEOPLE:
        cause = f"{counted(count, 'participant')} cannot both teach a model and try it."
        raise LoquelaError(cause, f"It takes at least {FEWEST_PEOPLE}, and dozens for a result worth having.")
    sizes = Counter(int(label) for _, label in set(zip(people, outcome.values, strict=True)))
    for label, name in enumerate(outcome.classes):
        if sizes[label] < FEWEST_IN_A_CLASS:
            remedy = "Check its spelling, merge it with another, or empty the cell."
            raise LoquelaError(f"Only one participant has the class '{name}' of {outcome.name}.", remedy)


def _folds(rows: Rows, kept: Indices, outcome: Outcome, wanted: int | str | None) -> Indices:
    people, text = (
        rows.persons[kept],
        str(wanted if wanted is not None else 5 if len(kept) > _MANY_ROWS else 10).strip(),
    )
    if text.casefold() == "loo":
        return np.unique(people, return_inverse=True)[1].astype(np.intp)
    if text.lstrip("-").isdigit():
        if int(text) < 2:
            raise UsageError("There must be at least 2 folds.", "Leave --folds out for the default.")
        return stratified(people, outcome.values, int(text))
    column = variable_named(rows.results.variables, text, what="number of folds or column")
    sites = [{meaning(str(s.variables[column] or "")) for s in rows.people[person].samples} for person in people]
    for person, own in zip(people, sites, strict=True):
        if len(own) > 1 or "" in own:
            cause = f"{rows.people[person].id} has {'several values' if len(own) > 1 else 'no value'} of {column}."
            raise LoquelaError(cause, "To make folds of it, give each participant exactly one.")
    folds = np.unique([next(iter(own)) for own in sites], return_inverse=True)[1].astype(np.intp)
    if any(len(set(outcome.values[folds != fold])) < max(2, len(outcome.classes)) for fold in set(folds)):
        cause = f"Leaving out one {column} leaves no one of some class of {outcome.name} to learn from."
        raise LoquelaError(cause, f"The two are confounded: no model can tell {outcome.name} from {column} here.")
    return folds

"""From a plan to the measures of a study's recordings and participants."""

from collections import defaultdict
from typing import Any

from loquela.measures.declaration import Part
from loquela.problems import Problem
from loquela.study.fitting import FitTask, Member, reference_group
from loquela.study.inference import is_unchecked
from loquela.study.plan import Plan
from loquela.study.pooling import Gap, Measured
from loquela.study.results import Participant, RecordingResult, Results, SampleResult, Target
from loquela.study.starter import unidentified
from loquela.study.study import Recording, Study
from loquela.study.talk import merge_columns
from loquela.study.tasks import ParticipantTask, SampleRef
from loquela.study.variables import Describer
from loquela.study.workers import Workers


def run(plan: Plan, workers: Workers, *, fit: bool = True) -> Results:
    study, tasks, describer = plan.study, plan.tasks(), Describer(plan.study.roster)
    results, computed = workers.run("Measuring recordings", [task for _, task in tasks])
    samples: list[SampleResult] = []
    own: dict[str, list[SampleResult]] = defaultdict(list)
    references: dict[str, list[SampleRef]] = defaultdict(list)
    for (recording, task), result in zip(tasks, results, strict=True):
        for index, target in enumerate(result.targets):
            samples.append(sample := _sample(study, recording, result, target, describer))
            own[sample.participant].append(sample)
            references[sample.participant].append(SampleRef(task, index, result.provisional))
    several = {id: ParticipantTask(found) for id, found in references.items() if found[1:]}
    pooled = dict(zip(several, workers.run("Pooling participants", list(several.values()))[0], strict=True))
    describer.unify([sample.variables for sample in samples])
    participants = [
        Participant(
            id,
            found,
            describer.pooled(id, [sample.variables for sample in found]),
            pooled.get(id, found[0].target.measured),
            references[id],
        )
        for id, found in sorted(own.items())
    ]
    reference = reference_group((participant.group for participant in participants), plan.settings.reference)
    figures, unfinished = _fit(plan, participants, reference, workers) if fit else ({}, False)
    _drop_foreign_gaps(participants, plan.recipe.parts)
    plan.store.keep_only(source.content for source in plan.sources.values())
    problems = [*plan.problems, *describer.problems, *(p for result in results for p in result.problems)]
    return Results(
        title=plan.title,
        convention=plan.recipe.convention,
        morphology=plan.recipe.morphology,
        settings=plan.settings,
        parts=[
            part for part in plan.recipe.parts if any(part.suits(t.inputs.prompt, t.inputs.given) for _, t in tasks)
        ],
        reference=reference,
        variables=describer.columns,
        samples=samples,
        participants=participants,
        problems=problems + _unmatched(study, participants),
        passed_over=study.passed_over,
        unidentified=unidentified(samples),
        computed=computed,
        provisional=unfinished or any(result.provisional for result in results),
        figures=figures,
    )


def member(participant: Participant, reference: str, *, trust_drafts: bool) -> Member:
    """An unidentified speaker may be anyone, so they are in nobody's reference."""
    trusted = trust_drafts or not is_unchecked(participant.status)
    serves = participant.samples[0].identified and reference in ("", participant.group) and trusted
    return Member(participant.id, participant.group, serves, participant.references)


def _fit(plan: Plan, people: list[Participant], reference: str, workers: Workers) -> tuple[dict[str, Any], bool]:
    """Add the fitted measures to everyone's. Gives the models' figures, and whether any is worth another try."""
    drafts = plan.settings.allow_drafts
    tasks = [
        FitTask(part.name, [member(p, reference, trust_drafts=drafts or not part.word_based) for p in people])
        for part in plan.recipe.parts
        if part.fitter and any(part.name in person.measured.observed for person in people)
    ]
    fits, _ = workers.run("Comparing with the other participants", tasks)
    for fit in fits:
        for person, fitted in zip(people, fit.members, strict=True):
            _extend(person.measured, fitted.pooled)
            for sample, measured, columns in zip(person.samples, fitted.samples, fitted.columns, strict=True):
                if sample.target.measured is not person.measured:
                    _extend(sample.target.measured, measured)
                table = sample.result.utterances
                merge_columns(table, columns, len(table.get("speaker", ())))
    figures = {name: figure for fit in fits for name, figure in fit.figures.items()}
    return figures, any(fit.provisional for fit in fits)


def _drop_foreign_gaps(participants: list[Participant], parts: list[Part[Any]]) -> None:
    """A measure of another language is not missing."""
    limited = {measure.name: measure.languages for part in parts for measure in part.measures if measure.languages}
    for participant in participants:
        spoken = {sample.target.language for sample in participant.samples}
        foreign = {name for name, languages in limited.items() if spoken.isdisjoint(languages)}
        for measured in (participant.measured, *(sample.target.measured for sample in participant.samples)):
            measured.gaps = [
                Gap(gap.why, gap.family, own)
                for gap in measured.gaps
                if (own := [name for name in gap.measures if name not in foreign]) or not gap.measures
            ]


def _extend(measured: Measured, more: Measured) -> None:
    measured.values |= more.values
    measured.gaps += more.gaps
    measured.figures |= more.figures
    measured.cautions |= more.cautions


def _sample(
    study: Study, recording: Recording, result: RecordingResult, target: Target, describer: Describer
) -> SampleResult:
    rows = [row for row in recording.rows if row.cells.get("speaker", "") == target.asked] or recording.rows
    row = rows[0] if rows else None
    participant, stand_in = study.participant_of(recording, row), recording.id
    # Several targets in one recording are several people, whom neither its name nor a shared row tells apart.
    if len(result.targets) > 1 and not (row and row.cells.get("speaker") and row.cells.get("participant")):
        speaker = target.speaker.id if target.speaker else target.asked
        participant, stand_in = study.roster.listed(speaker), f"{recording.id}:{speaker}"
        row = row if row and row.cells.get("speaker") else None
    variables = describer.describe(participant or "", row, target, result.date)
    return SampleResult(recording, row, result, target, participant or stand_in, participant is not None, variables)


def _unmatched(study: Study, participants: list[Participant]) -> list[Problem]:
    roster, problems = study.roster, []
    measured = {participant.id for participant in participants}
    for id, row in roster.people.items():
        if id not in measured:
            remedy = "Begin their files' names with this id, or list the files in recordings.csv."
            problems.append(Problem(roster.participants.name, row.line, "The participant has no recording.", remedy))
    for participant in participants:
        file = str(participant.samples[0].recording.file.name)
        if participant.samples[0].identified and roster.people and participant.id not in roster.people:
            remedy = f"Add them to {roster.participants.name}. Ids are text: 007 is not 7."
            problems.append(Problem(file, None, "Its participant is not in the table of participants.", remedy))
    return problems

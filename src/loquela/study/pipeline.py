"""From an opened study to the measures of its recordings and participants."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from loquela.formats.tables import Row
from loquela.measures.families import parts_of
from loquela.problems import LoquelaError, Problem
from loquela.study.cache import Cache, FileHashes, code_version, digest
from loquela.study.discovery import File
from loquela.study.pooling import Measured
from loquela.study.settings import Settings
from loquela.study.study import Recording, Study
from loquela.study.tasks import ParticipantTask, RecordingResult, RecordingTask, Source, Target
from loquela.study.variables import Describer, Variables
from loquela.study.workers import Progress, Workers

STARTER = "recordings_to_fill_in"

_NAMED_MEASURES = 6
_UNIDENTIFIED = (
    "No table says whose recording this is, so it is measured as a participant of its own.",
    f"Fill in {STARTER}.csv from the results, and put it in the study as recordings.csv.",
)


@dataclass(frozen=True)
class SampleResult:
    """One target speaker in one recording."""

    recording: Recording
    row: Row | None
    """In `recordings.csv`."""
    result: RecordingResult
    target: Target
    participant: str
    identified: bool
    """False where nothing says who this is, and the recording's own id stands in."""
    variables: Variables


@dataclass(frozen=True)
class Participant:
    id: str
    samples: list[SampleResult]
    variables: Variables
    measured: Measured


@dataclass(frozen=True)
class Results:
    title: str
    convention: str
    settings: Settings
    variables: list[str]
    samples: list[SampleResult]
    participants: list[Participant]
    problems: list[Problem]
    """Files, rows and lines that could not be read as they stand."""
    passed_over: list[Problem]
    unidentified: list[Problem]
    """Recordings whose participant is not known."""
    missing: list[Problem]
    """Why values are missing."""
    computed: int
    """How many recordings were not in the cache."""
    failed: bool
    """Whether some recording is worth another try."""
    figures: dict[str, Any] = field(default_factory=dict)
    """What the fitted models give the study's report to draw."""

    @property
    def skipped(self) -> list[Problem]:
        return self.problems + self.passed_over + self.unidentified

    @property
    def recordings(self) -> list[SampleResult]:
        """One sample of each recording, which has several where it has several targets."""
        return list({sample.recording.id: sample for sample in self.samples}.values())

    @property
    def withheld(self) -> list[SampleResult]:
        """The samples with no value at all."""
        return [sample for sample in self.samples if not sample.target.measured.values]


class Plan:
    """The work that a study and its settings call for. Making one reads no transcript and decodes no sound."""

    def __init__(self, study: Study, settings: Settings, progress: Progress) -> None:
        self.study, self.settings, self._progress = study, settings, progress
        self.title = settings.title or study.root.resolve().name
        self._store = Cache.of(study.root)
        self._problems = list(study.problems)
        self.sources = self._hash_inputs()
        formats = {r.transcript.format if r.transcript else "" for r in study.recordings if r.transcript or r.prompt}
        self.convention = settings.convention or ("clan" if formats == {"cha"} else "salt")
        tasks = ((recording, self._task(recording)) for recording in study.recordings)
        self._tasks = [(recording, task) for recording, task in tasks if task]

    def _hash_inputs(self) -> dict[File, Source]:
        hashes, sources, files = FileHashes(self._store), {}, self.study.inputs
        try:
            for number, file in enumerate(files):
                self._progress("Checking files", number / len(files))
                try:
                    sources[file] = Source(str(file.name), file.path, hashes.of(file.path), file.path.stat().st_size)
                except LoquelaError as error:
                    self._problems.append(Problem(str(file.name), None, error.problem.cause, error.problem.remedy))
        finally:
            hashes.save()
        return sources

    def _task(self, recording: Recording) -> RecordingTask | None:
        settings = self.settings
        media, transcript = (
            self.sources.get(file) if file else None for file in (recording.media, recording.transcript)
        )
        if not transcript and (recording.transcript or not media):
            return None
        speakers = tuple(dict.fromkeys(filter(None, (row.cells.get("speaker") for row in recording.rows))))
        heard = not transcript or any(part.needs_audio for part in parts_of(settings.measures))
        return RecordingTask(
            self._store,
            media if heard else None,
            transcript,
            recording.prompt,
            recording.offset_s,
            speakers or (settings.speaker,),
            self.study.language_of(recording) or settings.language,
            self.convention,
            tuple(part.name for part in parts_of(settings.measures)),
            settings.exclude,
            one_voice=not settings.transcribe,
        )

    @property
    def key(self) -> str:
        """A hash of everything that the results depend on."""
        files = [(source.name, source.content) for source in self.sources.values()]
        tasks = [(recording.id, task.name) for recording, task in self._tasks]
        return digest(code_version(""), self.title, files, tasks, self._problems, self.study.passed_over)

    def run(self) -> Results:
        describer = Describer(self.study.roster)
        with Workers(self.settings.jobs, self._progress) as workers:
            results, computed = workers.run("Measuring recordings", [task for _, task in self._tasks])
            samples: list[SampleResult] = []
            people: dict[str, list[tuple[SampleResult, RecordingTask, int]]] = defaultdict(list)
            for (recording, task), result in zip(self._tasks, results, strict=True):
                for index, target in enumerate(result.targets):
                    samples.append(self._sample(recording, result, target, describer))
                    people[samples[-1].participant].append((samples[-1], task, index))
            several = {id: ParticipantTask([own[1:] for own in found]) for id, found in people.items() if found[1:]}
            pooled = dict(zip(several, workers.run("Pooling participants", list(several.values()))[0], strict=True))
        self._store.keep_only(source.content for source in self.sources.values())
        describer.unify([sample.variables for sample in samples])
        participants = []
        for id, found in sorted(people.items()):
            own = [sample for sample, _, _ in found]
            variables = describer.pooled(id, [sample.variables for sample in own])
            participants.append(Participant(id, own, variables, pooled.get(id, own[0].target.measured)))
        problems = [*self._problems, *describer.problems, *(p for result in results for p in result.problems)]
        problems += self._unmatched(participants)
        missing = [problem for sample in samples for problem in _explain_gaps(sample)]
        unidentified = [Problem(str(s.recording.file.name), None, *_UNIDENTIFIED) for s in samples if not s.identified]
        return Results(
            title=self.title,
            convention=self.convention,
            settings=self.settings,
            variables=describer.columns,
            samples=samples,
            participants=participants,
            problems=problems,
            passed_over=self.study.passed_over,
            unidentified=unidentified,
            missing=missing,
            computed=computed,
            failed=any(result.failed for result in results),
        )

    def _sample(
        self, recording: Recording, result: RecordingResult, target: Target, describer: Describer
    ) -> SampleResult:
        rows = [row for row in recording.rows if row.cells.get("speaker", "") == target.asked] or recording.rows
        row = rows[0] if rows else None
        participant, stand_in = self.study.participant_of(recording, row), recording.id
        # Several targets in one recording are several people, whom neither its name nor a shared row tells apart.
        if len(result.targets) > 1 and not (row and row.cells.get("speaker") and row.cells.get("participant")):
            speaker = target.speaker.id if target.speaker else target.asked
            participant, stand_in = self.study.roster.listed(speaker), f"{recording.id}:{speaker}"
            row = row if row and row.cells.get("speaker") else None
        variables = describer.describe(participant or "", row, target, result.date)
        return SampleResult(recording, row, result, target, participant or stand_in, participant is not None, variables)

    def _unmatched(self, participants: list[Participant]) -> list[Problem]:
        roster, problems = self.study.roster, []
        measured = {participant.id for participant in participants}
        for id, row in roster.people.items():
            if id not in measured:
                remedy = "Begin their files' names with this id, or list the files in recordings.csv."
                problems.append(
                    Problem(roster.participants.name, row.line, "The participant has no recording.", remedy)
                )
        for participant in participants:
            file = str(participant.samples[0].recording.file.name)
            if participant.samples[0].identified and roster.people and participant.id not in roster.people:
                remedy = f"Add them to {roster.participants.name}. Ids are text: 007 is not 7."
                problems.append(Problem(file, None, "Its participant is not in the table of participants.", remedy))
        return problems


def _explain_gaps(sample: SampleResult) -> list[Problem]:
    reasons = defaultdict(list)
    for gap in sample.target.measured.gaps:
        shown = ", ".join(gap.measures[:_NAMED_MEASURES])
        more = f" and {len(gap.measures) - _NAMED_MEASURES} more" * (len(gap.measures) > _NAMED_MEASURES)
        reasons[gap.why].append(shown + more if gap.measures else f"all {gap.family} measures")
    file = str(sample.recording.file.name)
    return [
        Problem(file, None, f"{why.cause} Missing: {', '.join(what)}.", why.remedy) for why, what in reasons.items()
    ]

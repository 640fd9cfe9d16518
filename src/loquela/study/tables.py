"""The results of a run as tidy tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, repeat

from msgspec.structs import astuple

from loquela.audio.tracks import Channel
from loquela.formats.tidy import NUMBER, Cell, Tidy
from loquela.measures.declaration import Measure
from loquela.study.results import Columns, RecordingResult, Results, SampleResult, Variables
from loquela.study.starter import STARTER, starter_table
from loquela.study.talk import OF_PHONES, OF_WORDS

_OF_UTTERANCES = ("speaker", "role", "start_s", "end_s", "times_estimated", "text", "sentence_type", "labels")
_IN_THE_CONTRACT = frozenset("mlu_morphemes f0_median_hz jitter_local_pct shimmer_local_pct hnr_db cpps_db".split())
_OF_CHECKED = {"partly checked": "checked"}
_TEXT = frozenset(
    "recording participant speaker role text sentence_type labels activity word transcript_status convention codec"
    " group file cause remedy phone morphology".split()
)


class Tabulator:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.measures = self._measures()

    def _measures(self) -> dict[Measure, str]:
        """Each measure with its family. Those of other languages, or of sound in a study with none, are left out."""
        people = self.results.participants
        observed = {name for participant in people for name in participant.measured.observed}
        spoken = {sample.target.language for sample in self.results.samples}
        return {
            measure: part.family
            for part in self.results.parts
            for measure in part.measures
            if measure.name in _IN_THE_CONTRACT
            or (
                (part.name in observed or not (part.needs_audio or part.needs_alignment or part.optional))
                and (not measure.languages or not spoken.isdisjoint(measure.languages))
            )
        }

    def tables(self) -> dict[str, Tidy]:
        problems = self.results.skipped + self.results.missing
        tables = {
            "by_participant": self._by_participant(),
            "by_recording": self._by_recording(),
            "by_utterance": self._by_utterance(),
            "by_word": self._by_unit(OF_WORDS, lambda result: result.words),
            "by_phone": self._by_unit(OF_PHONES, lambda result: result.phones),
            "dictionary": self._dictionary(),
            "problems": Tidy(["file", "line", "cause", "remedy"], map(astuple, problems)),
        }
        if self.results.settings.by_activity:
            tables["by_activity"] = self._by_activity()
        if self.results.unidentified:
            tables[STARTER] = starter_table(self.results.samples)
        return tables

    def text_columns(self) -> list[str]:
        """The columns that must not be read back as numbers: ids, and any variable with a value such as 007."""
        text = set(_TEXT)
        for sample in self.results.samples:
            for column, cell in sample.variables.items():
                if isinstance(cell, str) and (not NUMBER.fullmatch(cell) or (cell[0] == "0" and cell[1:2].isdigit())):
                    text |= {column, f"{column}_given"}
        return sorted(text - {measure.name for measure in self.measures} - set(Channel.__struct_fields__) | _TEXT)

    def _heading(self, before: Sequence[str], after: Sequence[str], variables: Sequence[str] = ()) -> list[str]:
        """The user's columns stand between ours, and give way where one has the same name."""
        ours = {*before, *after}
        return [*before, *(f"{n}_given" if n in ours else n for n in variables or self.results.variables), *after]

    def _cells(self, variables: Variables) -> list[Cell]:
        return [variables[name] for name in self.results.variables]

    def _by_participant(self) -> Tidy:
        names = [measure.name for measure in self.measures if measure.per_sample]
        about = ["identified", "recordings", "transcript_status", "convention", "morphology"]
        rows = (
            [
                participant.id,
                *self._cells(participant.variables),
                participant.samples[0].identified,
                len(participant.samples),
                participant.status,
                self.results.convention,
                self.results.morphology,
                *map(participant.measured.cell, names),
            ]
            for participant in self.results.participants
        )
        return Tidy(self._heading(["participant"], about + names), rows)

    def _by_activity(self) -> Tidy:
        names = [measure.name for measure in self.measures if measure.per_sample and not measure.fitted]
        variables = [name for name in self.results.variables if name != "activity"]
        rows = (
            [person.id, activity, *map(person.variables.get, variables), person.status, *map(values.get, names)]
            for person in self.results.participants
            for activity, values in sorted(person.measured.activities.items())
        )
        return Tidy(self._heading(["participant", "activity"], ["transcript_status", *names], variables), rows)

    def _by_recording(self) -> Tidy:
        names = [measure.name for measure in self.measures if measure.per_sample]
        facts = list(Channel.__struct_fields__) if any(s.result.channel for s in self.results.samples) else []

        def row(sample: SampleResult) -> list[Cell]:
            target, channel = sample.target, sample.result.channel
            heard = [getattr(channel, fact, None) for fact in facts]
            return [
                sample.recording.id,
                sample.participant,
                target.speaker.id if target.speaker else None,
                *self._cells(sample.variables),
                sample.identified,
                sample.result.status,
                self.results.convention,
                self.results.morphology,
                *map(target.measured.cell, names),
                *(round(fact, 3) if isinstance(fact, float) else fact for fact in heard),
                *[None if target.channel is None else target.channel + 1] * bool(facts),
            ]

        after = [
            "identified",
            "transcript_status",
            "convention",
            "morphology",
            *names,
            *facts,
            *["channel_used"] * bool(facts),
        ]
        return Tidy(self._heading(["recording", "participant", "speaker"], after), map(row, self.results.samples))

    def _recordings(self) -> Iterator[tuple[SampleResult, list[tuple[SampleResult, bool]]]]:
        """Each recording, and for each utterance whose sample it belongs with and whether that person said it."""
        for _, found in groupby(self.results.samples, key=lambda sample: sample.recording.id):
            samples = list(found)
            targets: dict[Cell, SampleResult] = {s.target.speaker.id: s for s in samples if s.target.speaker}
            speakers = samples[0].result.utterances.get("speaker", [])
            yield samples[0], [(targets.get(speaker, samples[0]), speaker in targets) for speaker in speakers]

    def _by_utterance(self) -> Tidy:
        names = [measure.name for measure in self.measures if measure.per_utterance]
        variables = [name for name in self.results.variables if name != "activity"]

        def rows() -> Iterator[list[Cell]]:
            for first, owners in self._recordings():
                table, id, status = first.result.utterances, first.recording.id, first.result.status
                said = zip(*(table.get(name, ()) for name in _OF_UTTERANCES), strict=True)
                statuses = (
                    "drafted" if drafted else _OF_CHECKED.get(status, status) for drafted in table.get("drafted", ())
                )
                values = zip(statuses, *(table.get(name) or repeat(None) for name in names), strict=False)
                given = {
                    sample.participant: [*(sample.variables[name] for name in variables), sample.identified]
                    for sample in _samples(owners)
                }
                for number, ((sample, is_target), cells, activity, measured) in enumerate(
                    zip(owners, said, table.get("activity", ()), values, strict=False)
                ):
                    activity = activity or sample.variables.get("activity")
                    yield [
                        id,
                        sample.participant,
                        number,
                        is_target,
                        *cells,
                        activity,
                        *given[sample.participant],
                        *measured,
                    ]

        before = ["recording", "participant", "utterance", "is_target", *_OF_UTTERANCES, "activity"]
        return Tidy(self._heading(before, ["identified", "transcript_status", *names], variables), rows())

    def _by_unit(self, names: Sequence[str], of: Callable[[RecordingResult], Columns]) -> Tidy:
        """Words, or phones."""

        def rows() -> Iterator[list[Cell]]:
            for first, owners in self._recordings():
                given = {
                    sample.participant: [*self._cells(sample.variables), sample.identified]
                    for sample in _samples(owners)
                }
                table, id, speakers = of(first.result), first.recording.id, first.result.utterances.get("speaker", [])
                for number, *cells in zip(*(table.get(name, ()) for name in ("utterance", *names)), strict=True):
                    assert isinstance(number, int)
                    sample, is_target = owners[number]
                    yield [
                        id,
                        sample.participant,
                        number,
                        speakers[number],
                        is_target,
                        *cells,
                        *given[sample.participant],
                    ]

        return Tidy(
            self._heading(["recording", "participant", "utterance", "speaker", "is_target", *names], ["identified"]),
            rows(),
        )

    def _dictionary(self) -> Tidy:
        worded = {measure.name for part in self.results.parts if part.word_based for measure in part.measures}
        rows: Iterable[list[Cell]] = (
            [
                measure.name,
                family,
                measure.unit,
                measure.definition,
                measure.reference,
                measure.label,
                measure.needs,
                " ".join(["participant", "recording"] * measure.per_sample + ["utterance"] * measure.per_utterance),
                measure.minimum,
                " ".join(measure.languages),
                measure.grows,
                measure.name in worded,
            ]
            for measure, family in self.measures.items()
        )
        columns = (
            "name family unit definition reference label needs levels minimum languages depends_on_length word_based"
        )
        return Tidy(columns.split(), rows)


def _samples(owners: list[tuple[SampleResult, bool]]) -> Iterable[SampleResult]:
    return {id(sample): sample for sample, _ in owners}.values()

"""The measures of a study as rows of features. No id, path or header gets in, nor a column unless named."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from loquela.audio.sound import Floats
from loquela.auditing.reach import reached, reached_by_gain
from loquela.formats.tidy import Cell
from loquela.measures.declaration import Applied, Measure, Missing, Part, Person
from loquela.stats.arrays import Indices, Mask
from loquela.study.fitting import apply
from loquela.study.inference import is_unchecked
from loquela.study.pipeline import member
from loquela.study.pooling import observations
from loquela.study.results import Participant, Results, SampleResult

LEVELS = ("participant", "recording", "utterance")
OF_SPEAKER = "speaker:"
"""Before the name of a feature that is the mean of all the speaker's rows."""
_OF_THE_TEXT = ("language", "interaction", "semantics")
"""Where the text was given to the speaker, these families describe the prompt."""


class Feature(Struct, frozen=True):
    name: str
    label: str
    family: str
    block: str
    """Features of a block share a weight, so that five hundred statistics of pitch do not drown ten of grammar."""
    of_channel: bool = False
    """The recording conditions can reach it."""
    of_gain: bool = False


class Row(NamedTuple):
    person: int
    sample: int | None = None
    utterance: int | None = None


@dataclass
class Rows:
    """Every row of some participants, whether or not it has a target."""

    results: Results
    people: list[Participant]
    level: str
    allow_drafts: bool
    families: Collection[str]
    rows: list[Row] = field(init=False)
    parts: list[Part[Any]] = field(init=False)
    features: list[Feature] = field(init=False)
    """Without the speakers' means."""
    _values: Floats = field(init=False)
    _evidence: dict[str, list[list[list[Any]]]] = field(init=False)
    """By part, person and sample."""

    def __post_init__(self) -> None:
        self.rows = [row for index, person in enumerate(self.people) for row in self._rows_of(index, person)]
        observed = {name for person in self.people for name in person.measured.observed}
        self.parts = [part for part in self.results.parts if part.name in observed and part.family in self.families]
        declared = [(part, m) for part in self.parts for m in part.measures if self._is_feature(m)]
        self.features = [
            _feature(part, measure, drafts=self.allow_drafts and self._any_draft) for part, measure in declared
        ]
        self._values = np.full((len(self.rows), len(declared)), np.nan, np.float32)
        self._column = {measure.name: column for column, (_, measure) in enumerate(declared)}
        fixed = [measure for _, measure in declared if not measure.fitted]
        columns = [self._column[measure.name] for measure in fixed]
        for index, row in enumerate(self.rows):
            self._values[index, columns] = np.array(self._cells(row, fixed), np.float32)
        self._barred = np.zeros(self._values.shape, bool)
        for part in self.parts:
            own = [self._column[measure.name] for measure in part.measures if measure.name in self._column]
            self._barred[np.ix_([not self._trusted(part, row) for row in self.rows], own)] = True
        self._evidence = {part.name: [] for part in self.parts if part.fitter}
        for person in self.people if self._evidence else ():
            wholes = [reference.observed().whole for reference in person.references]
            for part in self.parts:
                if part.fitter:
                    self._evidence[part.name].append([observations(part, [whole]) for whole in wholes])

    @cached_property
    def _any_draft(self) -> bool:
        return any(is_unchecked(person.status) for person in self.people)

    def _rows_of(self, index: int, person: Participant) -> list[Row]:
        if self.level == "participant":
            return [Row(index)]
        if self.level == "recording":
            return [Row(index, place) for place in range(len(person.samples))]
        return [
            Row(index, place, number)
            for place, sample in enumerate(person.samples)
            for number, speaker in enumerate(sample.result.utterances.get("speaker", ()))
            if sample.target.speaker and speaker == sample.target.speaker.id
        ]

    def _is_feature(self, measure: Measure) -> bool:
        # A fitted total is of all of a person's samples, and would tell how many they have.
        return not (measure.about_recording or (measure.fitted and measure.grows)) and (
            measure.per_utterance if self.level == "utterance" else measure.per_sample
        )

    def samples_of(self, row: Row) -> list[SampleResult]:
        samples = self.people[row.person].samples
        return samples if row.sample is None else [samples[row.sample]]

    def _cells(self, row: Row, measures: Sequence[Measure]) -> list[float | None]:
        samples = self.samples_of(row)
        if row.utterance is not None:
            table = samples[0].result.utterances
            return [_number(table[m.name][row.utterance]) if m.name in table else None for m in measures]
        if len(samples) == 1:
            return [samples[0].target.measured.values.get(measure.name) for measure in measures]
        # A total over a person's recordings would tell how many they have.
        pooled, each = self.people[row.person].measured.values, [sample.target.measured.values for sample in samples]
        return [
            _mean([own[m.name] for own in each if m.name in own])
            if m.grows or m.unit == "count"
            else pooled.get(m.name)
            for m in measures
        ]

    def _trusted(self, part: Part[Any], row: Row) -> bool:
        statuses = [sample.result.status for sample in self.samples_of(row)]
        if part.family in _OF_THE_TEXT and "prompt" in statuses:
            return False
        return self.allow_drafts or not part.word_based or not any(map(is_unchecked, statuses))

    @property
    def measured(self) -> Mask:
        """Which rows have any feature."""
        return np.asarray((~np.isnan(self._values) & ~self._barred).any(axis=1))

    @cached_property
    def persons(self) -> Indices:
        return np.array([row.person for row in self.rows], np.intp)

    @cached_property
    def ages_months(self) -> Floats:
        """NaN where unknown."""
        owners = (self.people[row.person] if row.sample is None else self.samples_of(row)[0] for row in self.rows)
        return np.array([_number(owner.variables["age_months"]) for owner in owners], np.float32)

    def add(self, features: Sequence[Feature], values: Floats) -> None:
        self.features += features
        self._values = np.hstack([self._values, values])
        self._barred = np.hstack([self._barred, np.zeros(values.shape, bool)])

    def _person(self, part: Part[Any], index: int, taught: bool, sample: int | None = None) -> Person[Any]:
        """Under a number, so that a stored model names nobody. One who is being tried has no group."""
        own, person = self._evidence[part.name][index], self.people[index]
        samples = [found for one in (own if sample is None else [own[sample]]) for found in one]
        serves = taught and self._trusted(part, Row(index))
        serves = serves and member(person, self.results.reference, trust_drafts=True).reference
        return Person(str(index) if taught else "", person.group if taught else "", samples, serves)

    def fit(self, taught: Collection[int]) -> dict[str, Any]:
        """The models of the fitted measures, from these people alone."""
        models: dict[str, Any] = {}
        for part in self.parts:
            people = [self._person(part, index, True) for index in sorted(taught)] if part.fitter else []
            if part.fitter and any(person.samples for person in people):
                model = part.fitter.fit([person for person in people if person.samples])
                models |= {} if isinstance(model, Missing) else {part.name: model}
        return models

    def matrix(self, models: Mapping[str, Any], taught: Collection[int] = ()) -> Floats:
        """A column for each of `all_features`, with the fitted measures as these models give them."""
        values = self._values.copy()
        for part in (part for part in self.parts if part.name in models):
            last, applied = None, Applied({})
            for index, row in enumerate(self.rows):
                if last != row[:2]:
                    person = self._person(part, row.person, row.person in taught, row.sample)
                    last, applied = row[:2], apply(part, models[part.name], person)
                cells: Mapping[str, object] = applied.values
                if row.utterance is not None:
                    columns = applied.columns[0] if applied.columns else {}
                    cells = {name: own[row.utterance] for name, own in columns.items() if row.utterance < len(own)}
                for name, cell in cells.items():
                    if name in self._column and (number := _number(cell)) is not None:
                        values[index, self._column[name]] = number
        values[self._barred | np.isinf(values)] = np.nan
        return values if self.level == "participant" else np.hstack([values, self._of_speakers(values)])

    def _of_speakers(self, values: Floats) -> Floats:
        starts = np.flatnonzero(np.diff(self.persons, prepend=-1))
        known = np.add.reduceat(~np.isnan(values), starts, dtype=np.float32)
        means = np.add.reduceat(np.nan_to_num(values), starts) / np.where(known, known, np.nan)
        return np.repeat(means, np.diff([*starts, len(values)]), axis=0).astype(np.float32)

    @property
    def all_features(self) -> list[Feature]:
        if self.level == "participant":
            return self.features
        means = (
            Feature(
                OF_SPEAKER + f.name,
                f"{f.label}, the speaker's mean",
                f.family,
                OF_SPEAKER + f.block,
                f.of_channel,
                f.of_gain,
            )
            for f in self.features
        )
        return [*self.features, *means]


def _feature(part: Part[Any], measure: Measure, *, drafts: bool) -> Feature:
    block = part.name + " over utterances" * bool(measure.base)
    of_channel = reached(part, measure) or (drafts and part.word_based)
    return Feature(measure.name, measure.label, part.family, block, of_channel, reached_by_gain(measure))


def _number(cell: object) -> float | None:
    return float(cell) if isinstance(cell, int | float | np.number) else None


def _mean(values: Sequence[Cell]) -> float | None:
    return float(np.mean(np.array(values, float))) if values else None

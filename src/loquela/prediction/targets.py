"""What is to be predicted, and the user's own columns as features."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loquela.audio.sound import Floats
from loquela.formats.cells import meaning, usual_spellings
from loquela.formats.frames import Frame
from loquela.formats.tidy import NUMBER
from loquela.prediction.features import Feature, Row, Rows
from loquela.prediction.renumbering import clues, find
from loquela.problems import LoquelaError, UsageError, choose
from loquela.study.results import Results
from loquela.study.variables import variable_named

KINDS = ("class", "score", "number")
COVARIATES = "covariates"
MOST_CLASSES = 30
_NO_LEVEL = frozenset({"excluded", "exclude", "unrated", "not rated", "unscorable", "cannot be rated", "제외"})
_MOST_LEVELS_OF_A_SCORE = 7

Key = tuple[str, str, int | None]
"""A participant, a recording or nothing, and an utterance or nothing."""


@dataclass(frozen=True)
class Answers:
    """The target as it was written, at the finest level at which it is given."""

    name: str
    cells: dict[Key, str]
    errors: dict[Key, float]
    """The standard errors of a listening study's scores."""
    recordings: dict[str, list[str]]
    """Each participant's, whether or not they have a value."""
    strangers: int = 0
    """How many rows of a table are of no person, recording or utterance in the study."""

    @classmethod
    def of_study(cls, results: Results, column: str) -> "Answers":
        name = variable_named(results.variables, column)
        cells: dict[Key, str] = {
            (s.participant, s.recording.id, None): str(cell)
            for s in results.samples
            if (cell := s.variables[name]) is not None
        }
        return cls(name, _answered(cells), {}, _recordings(results))

    @classmethod
    def of_table(cls, results: Results, frame: Frame, column: str) -> "Answers":
        frame = frame.target_rows()
        name, ids = frame.column(column), {id: frame.find(id) for id in ("participant", "recording", "utterance")}
        if not ids["recording"] and not ids["participant"]:
            remedy = "Give it a column `recording` or `participant`, as in the results."
            raise UsageError("The table does not say whose scores these are.", remedy, file=frame.file)
        columns = [frame.labels(id).tolist() if id else [None] * len(frame.data) for id in ids.values()]
        error = frame.find(f"{name}_se") or (frame.find("se") if name.casefold() == "score" else None)
        errors = frame.numbers(error).tolist() if error else [np.nan] * len(frame.data)
        said = {sample.recording.id: sample.result.utterances for sample in results.samples}
        owners = defaultdict(list)
        for sample in results.samples:
            owners[sample.recording.id].append(sample.participant)
        recordings, strangers = _recordings(results), 0
        cells: dict[Key, str] = {}
        found: dict[Key, float] = {}
        for line, who, recording, utterance, cell, se, clue in zip(
            frame.data.index, *columns, frame.labels(name), errors, clues(frame), strict=True
        ):
            if not isinstance(cell, str):
                continue
            if isinstance(recording, str):
                recording = recording if recording in owners else recording.rpartition(".")[0]
                who = owners[recording][0] if len(owners.get(recording, ())) == 1 else who
            if who not in (owners.get(recording, ()) if isinstance(recording, str) else recordings):
                strangers += 1
                continue
            recording, number = recording if isinstance(recording, str) else "", None
            if str(utterance).isdigit() and (number := find(int(utterance), clue, said.get(recording, {}))) is None:
                strangers += 1
                continue
            key = (str(who), recording, number)
            if cells.setdefault(key, cell) != cell:
                remedy = "Keep one row for each; `loquela ratings` combines several listeners' answers."
                raise LoquelaError(
                    "An earlier row gives the same item another value.", remedy, file=frame.file, line=frame.line(line)
                )
            found |= {} if np.isnan(se) else {key: se}
        return cls(name, _answered(cells), found, recordings, strangers)

    @property
    def level(self) -> str:
        if any(utterance is not None for _, _, utterance in self.cells):
            return "utterance"
        each = defaultdict(set)
        for (participant, _, _), cell in self.cells.items():
            each[participant].add(meaning(cell))
        whole = (
            (id, "", None) in self.cells
            or all((id, recording, None) in self.cells for recording in self.recordings[id])
            for id in each
        )
        return "participant" if all(whole) and all(len(own) == 1 for own in each.values()) else "recording"

    def keys(self, rows: Rows) -> list[Key | None]:
        """For each row, the key of its answer."""

        def key_of(row: Row) -> Key | None:
            id = rows.people[row.person].id
            tried = [(id, s.recording.id, u) for s in rows.samples_of(row) for u in (row.utterance, None)]
            return next((key for key in (*tried, (id, "", None)) if key in self.cells), None)

        return [key_of(row) for row in rows.rows]


def _recordings(results: Results) -> dict[str, list[str]]:
    return {person.id: [sample.recording.id for sample in person.samples] for person in results.participants}


def _answered(cells: dict[Key, str]) -> dict[Key, str]:
    return {key: cell for key, cell in cells.items() if cell and meaning(cell) not in _NO_LEVEL}


@dataclass(frozen=True)
class Outcome:
    name: str
    kind: str
    classes: list[str]
    """Empty unless the kind is `class`."""
    levels: dict[str, float]
    """The steps of an ordered score."""
    values: Floats
    """A number, or the index of a class."""


def outcome_of(name: str, cells: Sequence[str], kind: str | None, levels: Sequence[str]) -> Outcome:
    usual = usual_spellings(Counter(cells), sex=name == "sex")
    cells = [usual[meaning(cell, sex=name == "sex")] for cell in cells]
    distinct = sorted(set(cells))
    if len(distinct) < 2:
        raise LoquelaError(
            f"{name} has {'only one value' if cells else 'no value'} among the participants that could be used.",
            "Check the table, and that it names the study's files.",
        )
    if levels:
        steps = {level: float(step) for step, level in enumerate(levels, 1)}
        return Outcome(
            name,
            "score",
            [],
            steps,
            np.array([steps[choose(c, steps, what=f"level of {name}")] for c in cells], np.float32),
        )
    words = [cell for cell in distinct if not NUMBER.fullmatch(cell)]
    numbers = len(distinct) - len(words)
    if words and (kind in ("score", "number") or (not kind and numbers > max(2, len(words)))):
        remedy = "Empty that cell; or give the order of words with --levels, or --kind class."
        raise LoquelaError(f"{name} is to be a number, but holds '{words[0]}'.", remedy)
    if kind == "class" or (not kind and (words or numbers == 2 or name == "group")):
        if len(distinct) > MOST_CLASSES:
            raise UsageError(
                f"{name} has {len(distinct):,} different values, and a model can have {MOST_CLASSES} classes.",
                "Name a column of groups or scores.",
            )
        return Outcome(name, "class", distinct, {}, np.array([distinct.index(cell) for cell in cells], np.float32))
    values = np.array(cells, np.float64)
    whole = len(np.unique(values)) <= _MOST_LEVELS_OF_A_SCORE and not (values % 1).any()
    kind = kind or ("score" if whole else "number")
    steps = {f"{value:g}": float(value) for value in np.unique(values)} if kind == "score" else {}
    return Outcome(name, kind, [], steps, values.astype(np.float32))


def covariate_features(rows: Rows, columns: Sequence[str], needed: Sequence[str] = ()) -> tuple[list[Feature], Floats]:
    """A number stands for itself; words become one feature for each, and for each that a model's features name."""
    features, values = [], []
    for column in columns:
        cells = [
            (rows.people[row.person] if row.sample is None else rows.samples_of(row)[0]).variables.get(column)
            for row in rows.rows
        ]
        named = {name.partition("=")[2] for name in needed if name.startswith(f"given:{column}=")}
        known = sorted(named or {meaning(str(cell), sex=column == "sex") for cell in cells if cell is not None})
        words = [word for word in known if not NUMBER.fullmatch(word)]
        if words and (len(known) - len(words) > max(2, len(words)) or f"given:{column}" in needed):
            raise LoquelaError(
                f"The column {column} holds numbers, but also '{words[0]}'.", "Correct or empty that cell."
            )
        if not words and not named:
            features.append(Feature(f"given:{column}", column, COVARIATES, COVARIATES))
            values.append([np.nan if cell is None else float(cell) for cell in cells])
            continue
        for word in known[:MOST_CLASSES]:
            features.append(Feature(f"given:{column}={word}", f"{column} is {word}", COVARIATES, COVARIATES))
            values.append([np.nan if c is None else meaning(str(c), sex=column == "sex") == word for c in cells])
    return features, np.array(values, np.float32).reshape(len(features), len(rows.rows)).T

"""The clips of a running study, and how many ratings each has, is promised and still needs."""

import json
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from loquela.panels.allocation import Knowledge, neediest
from loquela.panels.database import Clip, Database
from loquela.panels.settings import Settings
from loquela.panels.trials import conduct_of, read_trials
from loquela.stats.arrays import Array
from loquela.stats.ratings.screening import Conduct
from loquela.stats.ratings.table import Table

_GIVEN_UP_AFTER = 5
"""So many listeners could not hear a clip, and fewer could."""


@dataclass(frozen=True)
class Counts:
    rated: Array
    promised: Array
    """With those that listeners who are at work will give."""
    inaudible: np.ndarray
    withheld: np.ndarray


class Pool:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self.clips = database.clips()
        self.items = [clip for clip in self.clips.values() if clip.expect is None]
        self.catches = [clip for clip in self.clips.values() if clip.expect is not None]
        self._places = {clip.id: place for place, clip in enumerate(self.items)}
        self.withheld: Collection[str] = ()
        self.conduct: dict[int, Conduct] = {}
        self.known = Knowledge(np.zeros(len(self.items)), np.zeros(len(self.items)))
        self.study_answers(database)

    def study_answers(self, database: Database) -> None:
        """Screen everyone and fit the model. That takes a while, so it may run on another thread and connection."""
        with database.transaction(write=False):
            trials = read_trials(database, self.clips)
            verdicts = dict(map(tuple, database.run("SELECT id, verdict FROM listeners")))
        for listener, conduct in conduct_of(trials).items():
            if conduct.trials > self.conduct.get(listener, Conduct(0)).trials:
                self.conduct[listener] = conduct
        kept = {id for id, verdict in verdicts.items() if verdict == "keep" or not (verdict or self.faults(id))}
        rows, ratings = defaultdict(list), np.zeros(len(self.items))
        for trial in trials:
            if trial.kind == "rating" and trial.listener in kept and trial.answers is not None:
                ratings[self._places[trial.clip]] += 1 / len(database.task.blocks)
                for name, score in trial.scores.items():
                    rows[name].append((self._places[trial.clip], trial.listener, score))
        shape = (len(self.items), max(verdicts, default=0) + 1)
        tables = [Table.of(item, rater, value, shape) for item, rater, value in (np.array(r).T for r in rows.values())]
        self.known = Knowledge.of(tables, ratings)

    def screen(self, listener: int) -> None:
        self.conduct |= conduct_of(read_trials(self.database, self.clips, listener))

    def faults(self, listener: int) -> str:
        return self.conduct.get(listener, Conduct(0)).faults(self.settings.fastest_ms)

    @property
    def idle_before(self) -> float:
        return time.time() - 60 * self.settings.idle_minutes

    def counts(self) -> Counts:
        """Work that was abandoned, or done by someone who is excluded, is not counted, and so is dealt out again."""
        rows = self.database.run(
            """SELECT clip, count(answers), total(answered IS NULL AND seen > ?1), count(answered) - count(answers)
            FROM steps JOIN listeners ON listener = id
            WHERE kind = 'trial' AND (verdict = 'keep' OR verdict = '' AND (
                state = 'working' AND seen > ?1 OR id NOT IN (SELECT value FROM json_each(?2))))
            GROUP BY clip""",
            self.idle_before,
            json.dumps([listener for listener in list(self.conduct) if self.faults(listener)]),
        )
        counts = np.zeros((len(self.items), 3))
        for clip, *found in rows:
            if clip in self._places:
                counts[self._places[clip]] = found
        rated, open_, unheard = counts.T / len(self.database.task.blocks)
        withheld = np.array([clip.id in self.withheld for clip in self.items], bool)
        return Counts(rated, rated + open_, (unheard >= _GIVEN_UP_AFTER) & (unheard > rated), withheld)

    def is_full(self) -> bool:
        counts = self.counts()
        promised = counts.promised[~counts.inaudible & ~counts.withheld]
        return bool(
            np.all(promised >= self.settings.minimum) and promised.sum() >= self.settings.ratings * len(promised)
        )

    def deal(self, rng: np.random.Generator) -> tuple[list[Clip], list[Clip]]:
        """A new listener's clips, and others to practise on, as far as there are others."""
        counts, settings = self.counts(), self.settings
        order = neediest(counts.promised, self.known, len(self.items), settings.minimum, rng)
        order = order[~counts.withheld[order]]
        order = order if counts.inaudible[order].all() else order[~counts.inaudible[order]]
        own, others = order[: settings.clips_per_listener], order[settings.clips_per_listener :]
        practice = [*rng.permutation(others), *rng.permutation(own)][
            : settings.practice * len(self.database.task.blocks)
        ]
        return [self.items[place] for place in own], [self.items[place] for place in practice]

"""One round of listening, read back from its folder and joined to its key."""

from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from loquela.panels.answers import Answers
from loquela.panels.consent import NO_CONSENT
from loquela.panels.database import Database
from loquela.panels.key import Keyed, key_path, read_key
from loquela.panels.settings import read_settings
from loquela.panels.trials import conduct_of, read_trials, reason_to_exclude
from loquela.panels.withholding import Withheld, recheck
from loquela.problems import Problem, counted
from loquela.stats.ratings.screening import Conduct


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Round:
    """`prefix` goes before the names of its questions and raters, where several rounds are scored together."""

    def __init__(self, folder: Path, key: Path | None = None, *, screen: bool = True) -> None:
        self.folder, self.prefix, self._screen = folder, "", screen
        with Database(folder) as database, database.transaction(write=False):
            self.task, self.clips = database.task, database.clips()
            trials = read_trials(database, self.clips)
            self._listeners = database.run("SELECT * FROM listeners")
        self._conduct, path = conduct_of(trials), key or key_path(folder)
        self.key = read_key(path, database.id) if key or path.exists() else None
        found = recheck(self.key, path) if self.key else Withheld()
        gone = {id for id, reason in found.clips.items() if reason == NO_CONSENT and id in self.clips}
        self._problems = found.problems
        if gone:
            cause = f"Consent has been withdrawn for {counted(len(gone), 'clip')}, whose ratings are left out."
            self._problems.append(Problem(str(folder), None, cause, "They stay in listening.db."))
        self.clips = {id: clip for id, clip in self.clips.items() if id not in gone}
        self.trials = [trial for trial in trials if trial.clip not in gone]
        self.keyed: dict[str, Keyed] = {c.id: c for c in self.key.clips if c.id in self.clips} if self.key else {}
        self.items = {id: self.keyed[id].item if id in self.keyed else id for id in self.clips}
        self._fastest_ms = read_settings(folder).fastest_ms

    def rater(self, listener: int) -> str:
        return f"{self.prefix}L{listener:04}"

    @cached_property
    def listeners(self) -> pd.DataFrame:
        rows = {}
        for row in self._listeners:
            own = self._conduct.get(row["id"], Conduct(0))
            reason = reason_to_exclude(row["state"], row["verdict"], own.faults(self._fastest_ms) * self._screen)
            rows[self.rater(row["id"])] = vars(own) | {
                "excluded": bool(reason),
                "reason": reason,
                "finished": row["state"] == "done",
                "platform": row["platform"],
                "external_id": row["external"],
                "session": row["session"],
                "consented": _moment(row["started"]),
                "minutes": round((row["seen"] - row["started"]) / 60, 1),
            }
        return pd.DataFrame(rows.values(), list(rows), None if rows else ["excluded", "reason"])

    @cached_property
    def log(self) -> pd.DataFrame:
        """Every trial that was answered, whether or not it counts."""
        questions, excluded = {q.id: q for q in self.task.questions}, self.listeners["excluded"].to_dict()
        rows: list[dict[str, Any]] = []
        for trial in self.trials:
            rater, words = self.rater(trial.listener), self.clips[trial.clip].words
            said = ((id, questions[id].in_words(answer, words)) for id, answer in (trial.answers or {}).items())
            rows.append(
                {"item": self.items[trial.clip], "rater": rater, "kind": trial.kind, "block": trial.block + 1}
                | {"position": trial.position, "answered": _moment(trial.answered), "plays": trial.plays}
                | {"response_ms": round(trial.response_ms), "heard": trial.answers is not None, "caught": trial.caught}
                | {"counts": trial.kind == "rating" and trial.answers is not None and not excluded[rater]}
                | {self.prefix + name: score for name, score in trial.scores.items()}
                | {f"{self.prefix}{id}_answer": text for id, text in said if text}
            )
        return pd.DataFrame(rows, columns=None if rows else ["item", "rater", "counts"])

    def answers(self) -> Answers:
        scales = {self.prefix + name: ends for name, ends in self.task.scales.items()}
        kept = self.log[self.log["counts"].astype(bool)].reindex(columns=["item", "rater", *scales])
        rows = kept.melt(["item", "rater"], var_name="question").dropna().astype({"value": float})
        people = {c.item: (c.participant, c.variables.get("group")) for c in self.keyed.values() if not c.catch}
        about = pd.DataFrame(people.values(), list(people), ["participant", "group"]) if people else pd.DataFrame()
        problems = list(self._problems)
        if self.key is None:
            cause = f"There is no key at {key_path(self.folder)}, so clips have only their opaque ids."
            problems.append(Problem("", None, cause, "Put it there, or name it with --key."))
        wanted = {self.items[clip.id] for clip in self.clips.values() if clip.expect is None}
        if unrated := len(wanted - set(rows["item"])):
            cause = f"{unrated:,} of {len(wanted):,} clips have no rating that counts, and so no score."
            problems.append(Problem(str(self.folder), None, cause, "Let more listeners take part."))
        bipolar = {name: ends for name, ends in scales.items() if ends and ends[0] < 0 < ends[1]}
        return Answers(rows, self.listeners, about, bipolar, problems)

    def marked_words(self) -> pd.DataFrame:
        """For each word of a clip, how many of the listeners who count chose it."""
        asked = [question.id for question in self.task.questions if question.type == "words"]
        rows = [
            (self.items[trial.clip], self.prefix + id, place, word.strip("()"), place in answer)
            for trial, counts in zip(self.trials, self.log["counts"], strict=True)
            for id in asked
            if counts and isinstance(answer := (trial.answers or {}).get(id), list)
            for place, word in enumerate(self.clips[trial.clip].words)
        ]
        marks = pd.DataFrame(rows, columns=["item", "question", "place", "word", "marked"])
        grouped = marks.groupby(["item", "question", "place", "word"])["marked"]
        return grouped.agg(ratings="size", marked="sum", share="mean").reset_index()

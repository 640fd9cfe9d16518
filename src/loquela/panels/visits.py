"""A listener's way through a study: consent, checks, practice and trials, one step at a time."""

import hashlib
import sqlite3
import time
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct

from loquela.panels import headphones
from loquela.panels.allocation import in_blocks
from loquela.panels.database import Database, sound_path
from loquela.panels.pool import Pool
from loquela.panels.questions import Answer
from loquela.panels.settings import Settings

MAX_LISTENERS = 100_000
_ATTEMPTS = 2
_CLOCK_SLACK = 0.9
Name = Annotated[str, Meta(max_length=100)]


class Refused(Exception):
    """A request that breaks the rules, with its HTTP status."""

    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


class Arrival(Struct, frozen=True, forbid_unknown_fields=True):
    consent: bool
    platform: Literal["", "prolific", "mturk"] = ""
    id: Name = ""
    session: Name = ""


class Reply(Struct, frozen=True, forbid_unknown_fields=True):
    position: int
    answers: dict[str, Answer] | None
    """`None` for "could not hear"."""
    plays: Annotated[int, Meta(ge=0, le=100_000)] = 0
    response_ms: Annotated[float, Meta(ge=0, le=1e10)] = 0


class _Step(NamedTuple):
    kind: str
    block: int = 0
    clip: str | None = None
    speaker: str = ""
    variant: int = 0


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Visits:
    """Every method takes the listener's own token, and none takes an id, so nobody can reach another's steps."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings, self.task = database, settings, database.task
        self.pool = Pool(database, settings)
        self.answers_stored = 0
        self._rng = np.random.default_rng()

    def _listener(self, token: str) -> sqlite3.Row:
        row: sqlite3.Row | None = self.database.one("SELECT * FROM listeners WHERE token = ?", _hash(token))
        if row is None:
            raise Refused(401, "unknown")
        return row

    def _step(self, listener: sqlite3.Row) -> sqlite3.Row:
        query = "SELECT * FROM steps WHERE listener = ? AND position = ?"
        row: sqlite3.Row = self.database.one(query, listener["id"], listener["position"])
        return row

    def is_open(self) -> bool:
        return self.database.state == "open" and not self.pool.is_full()

    def withhold(self, clips: Collection[str]) -> None:
        """These clips go to nobody from now on, not even to those who have been dealt them."""
        self.pool.withheld = clips
        with self.database.transaction():
            query = "DELETE FROM steps WHERE answered IS NULL AND clip IN (SELECT value FROM json_each(?))"
            self.database.run(query, msgspec.json.encode(list(clips)).decode())
            query = """SELECT id, position, seen FROM listeners WHERE state = 'working'
                AND NOT EXISTS (SELECT 1 FROM steps WHERE listener = id AND steps.position = listeners.position)"""
            for listener, position, seen in self.database.run(query):
                self._go_on(listener, position + 1, seen)

    def join(self, token: str, arrival: Arrival) -> dict[str, Any]:
        """Someone who comes back from a platform with the same id and session goes on, in any browser."""
        if not arrival.consent:
            raise Refused(403, "consent")
        database, hashed, external = self.database, _hash(token), arrival.id.strip() or None
        with database.transaction():
            query = "SELECT * FROM listeners WHERE token = ? OR platform = ? AND external = ? ORDER BY token != ?1"
            if known := database.one(query, hashed, arrival.platform, external):
                if known["token"] != hashed and not (
                    arrival.session and _hash(arrival.session) == _hash(known["session"])
                ):
                    raise Refused(409, "taken")
                database.run("UPDATE listeners SET token = ? WHERE id = ?", hashed, known["id"])
            elif not self.is_open() or (database.one("SELECT max(id) FROM listeners")[0] or 0) >= MAX_LISTENERS:
                raise Refused(403, "closed")
            else:
                database.run(
                    "INSERT INTO listeners (token, platform, external, session, consent, started, seen)"
                    " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)",
                    *(hashed, arrival.platform, external, arrival.session, _hash(self.settings.consent), time.time()),
                )
                self._go_on(self._listener(token)["id"], 0)
        return self.current(token)

    def current(self, token: str) -> dict[str, Any]:
        """All that the listener's browser is told. A catch trial looks like any other."""
        listener = self._listener(token)
        if listener["state"] == "done":
            return {"kind": "done", "code": self.settings.completion_code}
        if listener["state"] != "working":
            return {"kind": "stopped", "code": self.settings.stopped_code}
        step = self._step(listener)
        done, total = self.database.one(
            "SELECT count(answered), count(*) FROM steps WHERE listener = ? AND kind = ?"
            " AND (kind != 'practice' OR block = ?)",
            *(listener["id"], step["kind"], step["block"]),
        )
        size = {"headphones": headphones.TRIALS, "quiz": 1}.get(step["kind"], total)
        shown = {name: step[name] for name in ("kind", "position", "block", "speaker")}
        words = self.pool.clips[step["clip"]].words if step["clip"] else ()
        return shown | {"words": words, "done": done % size, "total": size, "again": total > size}

    def sound(self, token: str, position: int, part: int) -> bytes | Path:
        """Only that of the step in hand."""
        listener = self._listener(token)
        step = self._step(listener)
        parts = 0 if step is None else 1 if step["kind"] == "headphones" else self.task.parts * bool(step["clip"])
        if position != listener["position"] or not 0 <= part < parts:
            raise Refused(404, "no such sound")
        if step["fetched"] is None and part == parts - 1:
            query = "UPDATE steps SET fetched = ? WHERE listener = ? AND position = ?"
            self.database.run(query, time.time(), listener["id"], position)
        return (
            sound_path(self.database.folder, step["clip"], part) if step["clip"] else headphones.tones(step["variant"])
        )

    def answer(self, token: str, reply: Reply) -> dict[str, Any]:
        """The answer is committed when this returns. One that is sent again changes nothing."""
        with self.database.transaction():
            listener = self._listener(token)
            if listener["state"] == "working" and reply.position >= listener["position"]:
                self._check(self._step(listener), reply)
                answers = None if reply.answers is None else msgspec.json.encode(reply.answers).decode()
                self.database.run(
                    "UPDATE steps SET answered = ?, answers = ?, plays = ?, response_ms = ?"
                    " WHERE listener = ? AND position = ?",
                    *(time.time(), answers, reply.plays, reply.response_ms, listener["id"], reply.position),
                )
                self._go_on(listener["id"], reply.position + 1)
                self.answers_stored += 1
        return self.current(token)

    def _check(self, step: sqlite3.Row, reply: Reply) -> None:
        if reply.position != step["position"]:
            raise Refused(409, "That step has not been reached.")
        clip = self.pool.clips.get(step["clip"])
        seconds = clip.seconds if clip else headphones.SECONDS * (step["kind"] == "headphones")
        if reply.answers is None:
            if not seconds:
                raise Refused(422, "There is nothing to hear.")
            return
        played = reply.plays and step["fetched"] and abs(time.time() - step["fetched"]) >= _CLOCK_SLACK * seconds
        if seconds and not played:
            raise Refused(409, "The clip has not been played.")
        if clip:
            asked = self.task.blocks[step["block"]].asked(clip.words)
            valid = {q.id: q.accepts(reply.answers.get(q.id), len(clip.words)) for q in asked}
        else:
            valid = {id: isinstance(reply.answers.get(id), float | int) for id in self._right_answers(step)}
        if not all(valid.values()) or reply.answers.keys() != valid.keys():
            raise Refused(422, "The answers do not fit the questions.")

    def _right_answers(self, step: sqlite3.Row) -> dict[str, int]:
        if step["kind"] == "headphones":
            return {"tone": headphones.softest(step["variant"])}
        return {f"quiz{n}": item.answer - 1 for n, item in enumerate(self.task.quiz) if step["kind"] == "quiz"}

    def _go_on(self, listener: int, position: int, seen: float | None = None) -> None:
        """Move to the first step from a position on, and plan the next stage where the last has ended."""
        database, state = self.database, "working"
        query = "SELECT position FROM steps WHERE listener = ? AND position >= ? ORDER BY position LIMIT 1"
        if step := database.one(query, listener, position):
            position = step["position"]
        else:
            planned = self._next_stage(listener)
            if isinstance(planned, str):
                state = planned
                self.pool.screen(listener)
            else:
                rows = [(listener, place, *step) for place, step in enumerate(planned, position)]
                database.run_each("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL, NULL, NULL)", rows)
        query = "UPDATE listeners SET position = ?, state = ?, seen = ? WHERE id = ?"
        database.run(query, position, state, seen or time.time(), listener)

    def _next_stage(self, listener: int) -> list[_Step] | str:
        """Further steps, or the state in which the listener ends."""
        past = self.database.run("SELECT * FROM steps WHERE listener = ? ORDER BY position", listener)
        if past and past[-1]["kind"] == "trial":
            return "done"
        tones = [_Step("headphones", variant=int(variant)) for variant in self._rng.permutation(headphones.TRIALS)]
        checks = [(tones, headphones.NEEDED)] * self.settings.headphones + [([_Step("quiz")], 1)] * bool(self.task.quiz)
        for steps, needed in checks:
            taken = [step for step in past if step["kind"] == steps[0].kind]
            right = [
                msgspec.json.decode(s["answers"] or "null") == self._right_answers(s) for s in taken[-len(steps) :]
            ]
            if sum(right) < needed:
                return steps if len(taken) < _ATTEMPTS * len(steps) else steps[0].kind
        return self._trials() or "done"

    def _trials(self) -> list[_Step]:
        """Listeners take turns in which block they start with."""
        rng, blocks, steps = self._rng, self.task.blocks, []
        clips, practice = self.pool.deal(rng)
        if not clips:
            return []
        started = "SELECT count(DISTINCT listener) FROM steps WHERE kind = 'trial'"
        first = self.database.one(started)[0] if len(blocks) > 1 else 0
        # Catch trials recur in every block, as the other clips do.
        usable = [clip for clip in self.pool.catches if clip.id not in self.pool.withheld]
        shuffled = [usable[place] for place in rng.permutation(len(usable))]
        for turn in range(len(blocks)):
            block = (first + turn) % len(blocks)
            scored = {name for question in blocks[block].questions for name in question.scales}
            catches = [clip for clip in shuffled if scored & set(clip.expect or ())][: self.settings.catches]
            steps += [_Step("intro", block)] * (len(blocks) > 1 or not self.task.quiz)
            steps += [_Step("practice", block, clip.id, clip.speaker) for clip in practice[turn :: len(blocks)]]
            steps += [_Step("trial", block, clip.id, speaker) for clip, speaker in in_blocks(clips + catches, rng)]
        return steps

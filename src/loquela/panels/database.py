"""The database of a listening study. It knows clips only by opaque ids."""

import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct

from loquela.panels.questions import Range, Task
from loquela.problems import LoquelaError, UsageError
from loquela.stored import refuse_newer

FILE_NAME = "listening.db"
CLIPS = "clips"
FORMAT = 1
_APPLICATION = 0x4C51_4C53

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE study (
    id TEXT NOT NULL, task TEXT NOT NULL,
    link TEXT NOT NULL, secret TEXT NOT NULL,
    state TEXT NOT NULL                 -- preview, open or closed
);
CREATE TABLE clips (id TEXT PRIMARY KEY, clip TEXT NOT NULL, approved INTEGER) WITHOUT ROWID;
CREATE TABLE listeners (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,         -- a hash
    platform TEXT NOT NULL, external TEXT, session TEXT NOT NULL,
    consent TEXT NOT NULL,              -- a hash of the text that was agreed to
    started REAL NOT NULL, seen REAL NOT NULL,
    position INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'working',  -- or done, or the check that stopped them: headphones or quiz
    verdict TEXT NOT NULL DEFAULT '',   -- the owner's: keep or exclude
    UNIQUE (platform, external)
);
CREATE TABLE steps (
    listener INTEGER NOT NULL, position INTEGER NOT NULL,
    kind TEXT NOT NULL,                 -- headphones, quiz, intro, practice or trial
    block INTEGER NOT NULL, clip TEXT, speaker TEXT NOT NULL,
    variant INTEGER NOT NULL,           -- which order of tones
    fetched REAL, answered REAL,
    answers TEXT,                       -- JSON; NULL once answered means "could not hear"
    plays INTEGER, response_ms REAL,
    PRIMARY KEY (listener, position)
) WITHOUT ROWID;
"""


class Clip(Struct, frozen=True):
    id: str
    words: tuple[str, ...] = ()
    speaker: str = ""
    """Their age and sex, as listeners are told them."""
    stratum: int = 0
    """Clips of speakers of like age and sex share one."""
    seconds: float = 0.0
    expect: dict[str, Range] | None = None
    """Of a catch trial, the answers that pass."""


def sound_path(folder: Path, clip: str, part: int) -> Path:
    return folder / CLIPS / f"{clip}-{part}.flac"


def create_database(folder: Path, task: Task, clips: Sequence[Clip], *, approved: bool) -> str:
    """Returns the study's id."""
    id = secrets.token_hex(8)
    study = (id, _json(task), secrets.token_hex(8), secrets.token_urlsafe(24), "open" if approved else "preview")
    rows = sorted((clip.id, _json(clip), approved or None) for clip in clips)
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection, connection:
        connection.executescript(_SCHEMA)
        connection.execute("INSERT INTO study VALUES (?, ?, ?, ?, ?)", study)
        connection.executemany("INSERT INTO clips VALUES (?, ?, ?)", rows)
    return id


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / FILE_NAME
        if not path.is_file():
            raise UsageError(
                "This is not a listening study.", "Make one with: loquela listen create STUDY", file=folder
            )
        try:
            self._connection = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            if self.one("PRAGMA application_id")[0] != _APPLICATION:
                raise sqlite3.DatabaseError("it is not a listening database")
            refuse_newer(self.one("PRAGMA user_version")[0], FORMAT, path)
            self.id, task, self.link, self.secret = self.one("SELECT id, task, link, secret FROM study")
        except sqlite3.Error as error:
            remedy = "Copy the whole folder again, to a place where you may write."
            raise LoquelaError(f"The database cannot be read: {error}.", remedy, file=path) from error
        self.task = msgspec.json.decode(task, type=Task)

    def prepare_to_write(self) -> None:
        """A commit then survives the death of the process, and what is deleted is overwritten."""
        try:
            for setting in (
                "journal_mode = WAL",
                "synchronous = NORMAL",
                "wal_autocheckpoint = 10000",
                "secure_delete = ON",
            ):
                self.run(f"PRAGMA {setting}")
        except sqlite3.Error as error:
            remedy = "Put the folder on a local disk where you may write."
            raise LoquelaError(f"The database cannot be written: {error}.", remedy, file=self.folder) from error

    def flush(self) -> None:
        """Make the commits so far survive a power cut too. Any thread may call it."""
        with suppress(FileNotFoundError), (self.folder / f"{FILE_NAME}-wal").open("r+b") as log:
            os.fsync(log.fileno())

    def run(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self._connection.execute(sql, values).fetchall()

    def run_each(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def one(self, sql: str, *values: object) -> Any:
        """The first row, or `None`."""
        return next(iter(self.run(sql, *values)), None)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._connection:
            yield

    @property
    def state(self) -> str:
        return str(self.one("SELECT state FROM study")[0])

    def clips(self) -> dict[str, Clip]:
        return {id: msgspec.json.decode(clip, type=Clip) for id, clip in self.run("SELECT id, clip FROM clips")}

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

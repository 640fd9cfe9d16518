"""The SQLite file.

A revision lists pieces: the header, the choices, and one for each utterance. Revisions share the pieces that did not
change, so an edit writes a few hundred bytes and any revision loads as fast as the newest.
"""

import hashlib
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from loquela.problems import LoquelaError
from loquela.stored import refuse_newer
from loquela.study.database.document import Choices, Document, Line, status_of
from loquela.study.database.revisions import Loaded, Revision, Work
from loquela.transcript import Transcript

T = TypeVar("T")

FILE_NAME = "loquela.db"
FORMAT_VERSION = 1
AS_FOUND, DRAFTED_BY = "As it was before any correction", "Drafted by"
"""The summaries of the revisions from which people's work begins. They are stored, so they keep their wording."""
_APPLICATION_ID = int.from_bytes(b"LoqS")
_TABLES = {
    "pieces": "hash BLOB NOT NULL UNIQUE, data BLOB NOT NULL",
    "revisions": "recording TEXT NOT NULL, hash TEXT NOT NULL, author TEXT NOT NULL, time TEXT NOT NULL,"
    " summary TEXT NOT NULL, status TEXT NOT NULL, utterances INTEGER NOT NULL, drafted INTEGER NOT NULL,"
    " choices INTEGER NOT NULL, pieces BLOB NOT NULL",
    "entries": "topic TEXT NOT NULL, key TEXT NOT NULL, value TEXT, author TEXT NOT NULL, time TEXT NOT NULL",
}
_REVISION = "id, recording, hash, author, time, summary, status, utterances, drafted"


class Stale(Exception):
    """The recording has a newer revision than the one that an edit began from."""


def _parts(document: Document) -> list[object]:
    return [document.choices, document.header, *document.lines]


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Database:
    """Safe to share between threads. Reading never creates the file; a write is on the disk when it returns."""

    def __init__(self, study: Path) -> None:
        self.path = study / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, msgspec.DecodeError, json.JSONDecodeError, zlib.error, KeyError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if isinstance(error, sqlite3.OperationalError) and name != "SQLITE_ERROR":
                remedy = "Check that you may write to the folder, that the disk has room and that no program locks it."
                raise LoquelaError(f"The study's database cannot be used: {error}.", remedy, file=self.path) from error
            remedy = "It holds your corrections and labels: restore it from a backup. Move it away to do without them."
            raise LoquelaError("The study's database is damaged.", remedy, file=self.path) from error

    def _open(self, *, create: bool) -> sqlite3.Connection | None:
        """`None` while nothing has been stored."""
        if self._connection is None and (create or self.path.exists()):
            # Not mode=ro, in which SQLite cannot undo the half-written commit of a killed process. A rollback
            # journal rather than WAL keeps the study one file, which can be copied and may lie on a network drive.
            address = f"{self.path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
            self._connection = sqlite3.connect(address, 20, uri=True, isolation_level=None, check_same_thread=False)
            self._connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA trusted_schema = OFF")
        if self._connection is None:
            return None
        application, version, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise LoquelaError("The file is not a Loquela study database.", "Rename or move it.", file=self.path)
        refuse_newer(version, FORMAT_VERSION, self.path)
        return self._connection if tables or create else None

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._guard():
            connection = self._open(create=False)
            return connection.execute(query, values).fetchall() if connection else []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._guard():
            connection = self._open(create=True)
            assert connection is not None
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                    _create(connection)
                yield connection

    def _pieces(self, ids: Sequence[int]) -> list[tuple[bytes, bytes]]:
        query = "SELECT id, hash, data FROM pieces WHERE id IN (SELECT value FROM json_each(?))"
        sound = {id: (hash, data) for id, hash, data in self._rows(query, json.dumps(ids)) if _hash(data) == hash}
        return [sound[id] for id in ids]

    def works(self, only: str | None = None) -> dict[str, Work]:
        """Of every recording that has a revision, or of one."""
        query = f"""SELECT {_REVISION}, pieces, edited, (SELECT pieces FROM revisions WHERE id = begun) FROM revisions
            JOIN (SELECT max(id) AS id, max(author != '') AS edited,
                max(iif(author = '' AND (summary = ?1 OR summary LIKE ?2), id, 0)) AS begun
                FROM revisions WHERE ?3 IS NULL OR recording = ?3 GROUP BY recording) USING (id)"""
        works = {}
        with self._guard():
            for *fields, pieces, edited, begun in self._rows(query, AS_FOUND, f"{DRAFTED_BY} %", only):
                (_, chosen), (_, header) = self._pieces((ids := _unpack_ids(pieces))[:2])
                choices = msgspec.msgpack.decode(chosen, type=Choices)
                same = begun and ids[1:] == _unpack_ids(begun)[1:] and not (choices.names or choices.target)
                format = msgspec.msgpack.decode(header, type=Transcript).format
                works[fields[1]] = Work(Revision(*fields), choices, format, bool(edited), bool(edited and not same))
        return works

    def history(self, recording: str, *, limit: int = -1) -> list[Revision]:
        """The newest first."""
        query = f"SELECT {_REVISION} FROM revisions WHERE recording = ? ORDER BY id DESC LIMIT ?"
        return [Revision(*row) for row in self._rows(query, recording, limit)]

    def newest(self, recording: str) -> int | None:
        return next((revision.id for revision in self.history(recording, limit=1)), None)

    def last_change(self, summary: str = "%") -> float:
        """When a person last made an entry, or a revision whose summary is `LIKE` this, in seconds since 1970."""
        query = """SELECT max(time) FROM revisions WHERE author != '' AND summary LIKE ?1
            UNION SELECT max(time) FROM entries WHERE ?1 = '%'"""
        times = (datetime.fromisoformat(time).timestamp() for (time,) in self._rows(query, summary) if time)
        return max(times, default=0.0)

    def load(self, revision: int) -> Loaded:
        with self._guard():
            rows = self._rows(f"SELECT {_REVISION}, pieces FROM revisions WHERE id = ?", revision)
            if not rows:
                raise LoquelaError(f"There is no revision {revision}.")
            *fields, packed = rows[0]
            ids = _unpack_ids(packed)
            hashes, data = zip(*self._pieces(ids), strict=True)
            document = Document(
                msgspec.msgpack.decode(data[1], type=Transcript),
                tuple(map(msgspec.msgpack.Decoder(Line).decode, data[2:])),
                msgspec.msgpack.decode(data[0], type=Choices),
            )
        return Loaded(Revision(*fields), document, list(zip(ids, hashes, strict=True)))

    def commit(self, recording: str, document: Document, *, after: Loaded | None, author: str, summary: str) -> Loaded:
        """Add a revision, or raise `Stale` unless `after` is the recording's newest."""
        known = dict(zip(map(id, _parts(after.document)), after.pieces, strict=True)) if after else {}
        drafted = sum(line.utterance.drafted for line in document.lines)
        counts = status_of(document.header.format, len(document.lines), drafted), len(document.lines), drafted
        with self._writing() as connection:
            if self.newest(recording) != (after.revision.id if after else None):
                raise Stale(recording)
            pieces = [known.get(id(part)) or _put(connection, part) for part in _parts(document)]
            fields = recording, _hash(b"".join(hash for _, hash in pieces)).hex(), author, _now(), summary, *counts
            row = connection.execute(
                "INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*fields, pieces[0][0], _pack_ids([id for id, _ in pieces])),
            ).lastrowid
        assert row is not None
        return Loaded(Revision(row, *fields), document, pieces)

    def enter(self, topic: str, key: Sequence[str], value: object, *, author: str) -> None:
        """Add an entry, which takes the place of earlier ones with its key. `msgspec.UNSET` withdraws them."""
        text = None if value is msgspec.UNSET else msgspec.json.encode(value).decode()
        with self._writing() as connection:
            connection.execute(
                "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", (topic, json.dumps(key), text, author, _now())
            )

    def all_entries(self, topic: str, type: type[T]) -> list[T]:
        """Also those that were replaced, the oldest first."""
        with self._guard():
            rows = self._rows("SELECT value FROM entries WHERE topic = ? AND value IS NOT NULL ORDER BY id", topic)
            return [msgspec.json.decode(text, type=type) for (text,) in rows]

    def entries(self, topic: str, type: type[T]) -> dict[tuple[str, ...], T]:
        with self._guard():
            rows = self._rows("SELECT key, value, max(id) FROM entries WHERE topic = ? GROUP BY key", topic)
            return {tuple(json.loads(key)): msgspec.json.decode(text, type=type) for key, text, _ in rows if text}


def _create(connection: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")
        for change in ("UPDATE", "DELETE"):
            connection.execute(
                f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table}"
                " BEGIN SELECT RAISE(ABORT, 'rows are never changed'); END"
            )
    connection.execute("CREATE INDEX by_recording ON revisions (recording, id, author)")
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _put(connection: sqlite3.Connection, part: object) -> tuple[int, bytes]:
    data = msgspec.msgpack.encode(part, enc_hook=float)  # NumPy's numbers
    hash = _hash(data)
    connection.execute("INSERT OR IGNORE INTO pieces VALUES (NULL, ?, ?)", (hash, data))
    return connection.execute("SELECT id FROM pieces WHERE hash = ?", (hash,)).fetchone()[0], hash


def _pack_ids(ids: Sequence[int]) -> bytes:
    """Neighbours mostly differ by one, so their differences compress to almost nothing."""
    return zlib.compress(msgspec.msgpack.encode([after - before for before, after in pairwise([0, *ids])]))


def _unpack_ids(data: bytes) -> list[int]:
    return list(accumulate(msgspec.msgpack.decode(zlib.decompress(data), type=list[int])))

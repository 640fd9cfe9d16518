"""One recording that is being worked on: its current document, and who changed what since a page last looked."""

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from loquela.files import read_bytes
from loquela.problems import LoquelaError
from loquela.study.database import AS_FOUND, Choices, Database, Document, Loaded, Stale
from loquela.study.study import Recording
from loquela.study.transcripts import interpret, language_of, read_source
from loquela.transcript import Transcript
from loquela.workbench.editing.base import changed
from loquela.workbench.editing.carrying import as_seen
from loquela.workbench.editing.masking import keep_masked
from loquela.workbench.editing.reverting import differing, placeless

_REMEMBERED_STEPS = 400
_KEYS_PER_REVISION = 2**20
_SPEAKERS, _CHOICES = -1, -2


class Conflict(Exception):
    """What an edit would change was changed elsewhere after its page last saw it."""


class Step(NamedTuple):
    version: int
    document: Document
    tab: str
    """The page that made it; empty for the aligner, and for the state in which the recording was found."""


def source_hash(recording: Recording) -> str:
    return hashlib.sha256(read_bytes(recording.transcript.path)).hexdigest() if recording.transcript else ""


def _touched(before: Document, after: Document, keys: set[int]) -> set[int]:
    header = {_SPEAKERS} if placeless(before.header) != placeless(after.header) else set()
    return keys | header | ({_CHOICES} if before.choices != after.choices else set())


def _reworded(before: Document, after: Document) -> set[int]:
    """Labels are each annotator's own, so they are in nobody's way."""
    old, new = ({line.key: line.utterance for line in document.lines} for document in (before, after))
    keys = differing(before, after)
    return {key for key in keys if key not in old or key not in new or as_seen(old[key]) != as_seen(new[key])}


class Desk:
    """A version is the number of a revision or, while the file is all there is, a negative number from its hash."""

    def __init__(self, database: Database, recording: Recording, stated_language: str) -> None:
        self.database, self.recording, self.stated_language = database, recording, stated_language
        self.lock = threading.RLock()
        self.steps: deque[Step] = deque(maxlen=_REMEMBERED_STEPS)
        self.source = ""
        self.edited = False
        self.answered: dict[str, tuple[int, int | None]] = {}
        """Each page's last edit and its revision, so that one that is sent again is not made twice."""
        self._loaded: Loaded | None = None
        self._state: object = None

    @property
    def version(self) -> int:
        return self.steps[-1].version

    @property
    def document(self) -> Document:
        return self.steps[-1].document

    @property
    def outdated(self) -> bool:
        """Whether the transcript file has changed under a person's edits."""
        return self.edited and self.source not in ("", self.document.choices.source)

    @property
    def next_key(self) -> int:
        highest = max((line.key for line in self.document.lines), default=0)
        return max(highest + 1, self.version * _KEYS_PER_REVISION)

    def _current_state(self) -> object:
        file = None
        with suppress(OSError):
            status = self.recording.transcript.path.stat() if self.recording.transcript else None
            file = status and (self.recording.transcript, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return file, self.recording.prompt, self.stated_language

    def refresh(self) -> None:
        """Take in what other programs did to the database or the transcript file."""
        with self.lock:
            newest, state = self.database.newest(self.recording.id), self._current_state()
            if state == self._state and newest == (self._loaded and self._loaded.revision.id):
                return
            self.source = source_hash(self.recording)
            work = self.database.works(self.recording.id).get(self.recording.id)
            self.edited = bool(work and work.edited)
            if newest != (self._loaded and self._loaded.revision.id):
                self._loaded = self.database.load(newest) if newest else None
            if work and self._loaded and work.stands(self.source):
                step = Step(self._loaded.revision.id, self._loaded.document, "")
            else:
                choices = replace(work.choices if work else Choices(), source=self.source)
                step = Step(-1 - int(self.source[:10] or "0", 16), replace(self.from_file(), choices=choices), "")
            self.language = language_of(step.document.transcript, self.stated_language)
            if not self.steps or step.version != self.version:
                self.steps.clear()
                seen = self.edited and step.version > 0
                self.steps.append(step if seen else step._replace(document=self.interpreted(step.document)))
            self._state = state

    def from_file(self, first_key: int = 1) -> Document:
        file = self.recording.transcript
        transcript = read_source(file.path if file else None, self.recording.prompt) or Transcript((), ())
        return Document.of(transcript, Choices(self.source), first_key=first_key)

    def interpreted(self, document: Document) -> Document:
        """With the fillers and repetitions that the measures would find, so that a person sees and can undo them."""
        found = interpret(document.transcript, self.language).utterances
        utterances = {line.key: utterance for line, utterance in zip(document.lines, found, strict=True)}
        return changed(document, None, lambda line: replace(line, utterance=utterances[line.key]))

    def at(self, version: int) -> Document | None:
        return next((step.document for step in reversed(self.steps) if step.version == version), None)

    def revision(self, id: int) -> Document:
        if (known := self.at(id)) is not None:
            return known
        loaded = self.database.load(id)
        if loaded.revision.recording != self.recording.id:
            raise LoquelaError("That revision is of another recording.")
        return loaded.document

    def before(self, id: int) -> Document:
        """The document that a revision was made from."""
        earlier = [revision.id for revision in self.database.history(self.recording.id) if revision.id < id]
        if not earlier:
            raise LoquelaError("There is nothing before that revision.")
        return self.revision(earlier[0])

    def _changed_elsewhere(self, base: int, tab: str) -> set[int]:
        steps, keys = list(self.steps), set[int]()
        while steps[-1].version != base:
            if len(steps) == 1:
                raise Conflict
            step, before = steps.pop(), steps[-1].document
            if step.tab not in ("", tab):
                keys |= _touched(before, step.document, _reworded(before, step.document))
        return keys

    def change(
        self,
        edit: Callable[[Document], Document],
        summary: str,
        *,
        author: str = "",
        tab: str = "",
        base: int | None = None,
        named: Sequence[int] = (),
    ) -> int | None:
        """Store an edit of the version `base`, and give its revision unless it changed nothing. Raises `Conflict`."""
        with self.lock:
            self.refresh()
            before = self.document
            elsewhere = set() if base is None else self._changed_elsewhere(base, tab)
            if elsewhere.intersection(named):
                raise Conflict
            after = keep_masked(before, edit(before), self.recording.offset_s)
            touched = _touched(before, after, differing(before, after))
            if touched & elsewhere:
                raise Conflict
            if not touched:
                return None
            if after.header.format == "prompt" and [n.utterance.text for n in after.lines] != [
                line.utterance.text for line in before.lines
            ]:
                after = replace(after, header=replace(after.header, format="txt"))  # now it is what was said
            try:
                if self.version < 0:
                    self._commit(before, "", AS_FOUND, "")
                self._commit(after, author, summary, tab)
            except Stale:
                raise Conflict from None
            self.edited |= bool(author)
            if not self.language.code:
                self.language = language_of(after.transcript, self.stated_language)
            return self.version

    def _commit(self, document: Document, author: str, summary: str, tab: str) -> None:
        id = self.recording.id
        self._loaded = self.database.commit(id, document, after=self._loaded, author=author, summary=summary)
        self.steps.append(Step(self._loaded.revision.id, document, tab))

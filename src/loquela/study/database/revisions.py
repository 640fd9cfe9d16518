"""What the database says of a revision, apart from its content."""

from msgspec import Struct

from loquela.study.database.document import Choices, Document


class Revision(Struct, frozen=True):
    id: int
    recording: str
    hash: str
    """Of everything that it holds."""
    author: str
    """Empty where no person made it."""
    time: str
    summary: str
    status: str
    utterances: int
    drafted: int


class Work(Struct, frozen=True):
    """A recording's newest revision, without its utterances."""

    revision: Revision
    choices: Choices
    format: str
    edited: bool
    """Whether a person has made any revision."""
    corrected: bool
    """Whether they changed the transcript, and not only the pitch track or what is silenced."""

    @property
    def draftable(self) -> bool:
        """Whether a new draft would take the place of nobody's words."""
        return not self.format or not self.edited

    def stands(self, source: str) -> bool:
        """Whether it is the transcript to use, given the hash of the recording's file. A bare draft yields to one."""
        return self.corrected or source in ("", self.choices.source)

    def outdated(self, source: str) -> bool:
        """Whether the file has changed under a person's edits, so that they must choose."""
        return self.corrected and source not in ("", self.choices.source)


class Loaded(Struct, frozen=True):
    revision: Revision
    document: Document
    pieces: list[tuple[int, bytes]]
    """The id and hash of the choices, the header and each line."""

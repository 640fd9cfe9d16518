"""What every edit has, and the ways in which edits put a document back together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from loquela.formats.limits import MAX_UTTERANCE_TOKENS
from loquela.language import Language
from loquela.problems import LoquelaError
from loquela.study.database import Document, Line, Scheme
from loquela.transcript import Utterance

MAX_NAME = 80

Style = Literal["salt", "chat"]
Text = Annotated[str, Meta(max_length=20_000)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Index = Annotated[int, Meta(ge=0, le=10**8)]
Seconds = Annotated[float, Meta(ge=0, le=10**6)]


@dataclass(frozen=True)
class Context:
    author: str
    language: Language
    scheme: Scheme
    style: Style = "chat"
    offset_s: float = 0.0
    """What to add to the transcript's times to get the media's. The page knows only the media's."""
    next_key: int = 1
    """No line has had this key, or any above it."""


class Edit(Struct, frozen=True, tag_field="do"):
    summary: ClassVar[str]
    """For the history. It quotes nobody."""

    def apply(self, document: Document, context: Context) -> Document:
        raise NotImplementedError

    @property
    def named(self) -> Sequence[int]:
        """The keys of the lines that the user was looking at."""
        return ()


class OfLine(Edit, frozen=True):
    key: int

    @property
    def named(self) -> Sequence[int]:
        return (self.key,)


class OfLines(Edit, frozen=True):
    keys: list[int]

    @property
    def named(self) -> Sequence[int]:
        return self.keys


def place_of(document: Document, key: int) -> int:
    for place, line in enumerate(document.lines):
        if line.key == key:
            return place
    raise LoquelaError("That utterance is no longer in the transcript.")


def with_lines(document: Document, lines: Iterable[Line]) -> Document:
    """Other lines. Comments and clock readings stay before the same utterance, or the next that is left."""
    lines, header = tuple(lines), document.header
    if header.notes or header.anchors:
        places = {line.key: place for place, line in enumerate(lines)}
        moved = [len(lines)]
        for line in reversed(document.lines):
            moved.append(places.get(line.key, moved[-1]))
        moved[-1] = 0  # headers stay at the top
        notes = tuple(replace(note, before=moved[-1 - note.before]) for note in header.notes)
        anchors = tuple(replace(anchor, before=moved[-1 - anchor.before]) for anchor in header.anchors)
        if (notes, anchors) != (header.notes, header.anchors):
            header = replace(header, notes=notes, anchors=anchors)
    return Document(header, lines, document.choices)


def spliced(document: Document, start: int, stop: int, lines: Iterable[Line]) -> Document:
    return with_lines(document, (*document.lines[:start], *lines, *document.lines[stop:]))


def changed(document: Document, keys: Iterable[int] | None, change: Callable[[Line], Line]) -> Document:
    """Change these lines, or all. One that comes out the same stays the same object, and is not stored again."""
    wanted = None if keys is None else set(keys)

    def result(line: Line) -> Line:
        new = change(line) if wanted is None or line.key in wanted else line
        return line if new is line or new == line else new

    return replace(document, lines=tuple(map(result, document.lines)))


def amended(line: Line, **fields: object) -> Line:
    return replace(line, utterance=replace(line.utterance, **fields))


def check_size(parts: Iterable[Utterance]) -> None:
    """Of what is to be one utterance. A longer one could be exported, but not read again."""
    if sum(len(part.tokens) + len(part.marks) for part in parts) > MAX_UTTERANCE_TOKENS:
        raise LoquelaError(f"An utterance can hold {MAX_UTTERANCE_TOKENS:,} words and codes.", "Break it up.")


def tidy_name(name: str, what: str) -> str:
    if not (name := " ".join(name.split())) or not name.isprintable():
        raise LoquelaError(f"The {what} needs a name.")
    if len(name) > MAX_NAME:
        raise LoquelaError(f"The {what}'s name is longer than {MAX_NAME} characters.")
    return name

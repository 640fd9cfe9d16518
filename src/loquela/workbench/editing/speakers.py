"""Edits of a transcript's speakers."""

from typing import ClassVar

from msgspec.structs import replace

from loquela.problems import LoquelaError
from loquela.study.database import Document
from loquela.transcript import Note, Role, Speaker
from loquela.workbench.editing.base import Context, Edit, Name, amended, changed, tidy_name
from loquela.workbench.editing.lines import with_speaker


def _speaker(document: Document, id: str) -> Speaker:
    if all(speaker.id != id for speaker in document.header.speakers):
        raise LoquelaError("That speaker is no longer in the transcript.")
    return document.header.speaker(id)


def reassigned(document: Document, ids: dict[str, str]) -> Document:
    return changed(document, None, lambda n: amended(n, speaker=ids[old]) if (old := n.utterance.speaker) in ids else n)


def _renamed_header(note: Note, old: str, new: str) -> Note:
    """CHAT names a speaker in the third field of `@ID`, and in headers such as `@Birth of CHI`."""
    if note.name.lower() == "@id" and (fields := note.text.split("|"))[2:] and fields[2].strip() == old:
        return replace(note, text="|".join([*fields[:2], new.replace("|", "/"), *fields[3:]]))
    kind, _, whose = note.name.partition(" of ")
    return replace(note, name=f"{kind} of {new}") if whose.strip() == old else note


def renamed(document: Document, old: str, new: str) -> Document:
    """A name that another speaker has makes the two one."""
    header, choices = document.header, document.choices
    taken = any(speaker.id == new for speaker in header.speakers)
    speakers = tuple(replace(s, id=new) if s.id == old else s for s in header.speakers if s.id != old or not taken)
    own = {note: other for note in header.notes if (other := _renamed_header(note, old, new)) != note}
    notes = tuple(own.get(note, note) for note in header.notes if not (taken and note in own))
    return Document(
        replace(header, speakers=speakers, notes=notes),
        reassigned(document, {old: new}).lines,
        replace(choices, target=new) if choices.target == old else choices,
    )


class AddSpeaker(Edit, frozen=True, tag="add_speaker"):
    summary: ClassVar[str] = "Added a speaker"
    name: Name

    def apply(self, document: Document, context: Context) -> Document:
        return with_speaker(document, tidy_name(self.name, "speaker"))


class RenameSpeaker(Edit, frozen=True, tag="rename"):
    summary: ClassVar[str] = "Renamed a speaker"
    speaker: Name
    name: Name

    def apply(self, document: Document, context: Context) -> Document:
        old, new = _speaker(document, self.speaker).id, tidy_name(self.name, "speaker")
        return document if old == new else renamed(document, old, new)


class SwapSpeakers(Edit, frozen=True, tag="swap"):
    """Each gets the other's utterances, and keeps their own name and role."""

    summary: ClassVar[str] = "Swapped two speakers"
    first: Name
    second: Name

    def apply(self, document: Document, context: Context) -> Document:
        first, second = _speaker(document, self.first).id, _speaker(document, self.second).id
        return reassigned(document, {first: second, second: first})


class SetRole(Edit, frozen=True, tag="role"):
    summary: ClassVar[str] = "Set a speaker's role"
    speaker: Name
    role: Role | None

    def apply(self, document: Document, context: Context) -> Document:
        old = _speaker(document, self.speaker)
        new = old if old.role is self.role else replace(old, role=self.role, title="")
        speakers = tuple(new if speaker is old else speaker for speaker in document.header.speakers)
        return replace(document, header=replace(document.header, speakers=speakers))


class ChooseTarget(Edit, frozen=True, tag="target"):
    summary: ClassVar[str] = "Chose whom to measure"
    speaker: Name

    def apply(self, document: Document, context: Context) -> Document:
        chosen = _speaker(document, self.speaker).id
        speakers = tuple(
            replace(s, target=s.id == chosen, doubt="", title=s.title if s.target == (s.id == chosen) else "")
            for s in document.header.speakers
        )
        header = replace(document.header, speakers=speakers)
        return Document(header, document.lines, replace(document.choices, target=chosen))

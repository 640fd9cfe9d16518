"""A whole transcript and its speakers."""

from enum import StrEnum
from html import escape
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from loquela.problems import Problem, counted
from loquela.transcript.utterance import Utterance

_ROWS_SHOWN = 12


class Role(StrEnum):
    CHILD = "child"
    ADULT = "adult"


class Speaker(Struct, frozen=True):
    """What a transcript says about one of its speakers."""

    id: str
    role: Role | None = None
    target: bool = False
    """The transcript names this speaker as the one studied."""
    title: str = ""
    """The role in the transcript's own words: `Target_Child`, `Examiner`."""
    name: str = ""
    age_months: float | None = None
    sex: str = ""
    group: str = ""
    language: str = ""
    doubt: str = ""
    """Why a speaker whom we told apart by voice may not be who we say. Such a one is not measured unasked."""


class Anchor(Struct, frozen=True):
    """A loose clock reading, taken before the utterance with this index. Never an utterance's time."""

    before: int
    time: float


class Note(Struct, frozen=True):
    """A header or comment line, carried through, that stands before the utterance with this index."""

    before: int
    name: str
    text: str


class Transcript(Struct, frozen=True):
    """Utterances in order, with the speakers and what else the file said."""

    utterances: tuple[Utterance, ...]
    speakers: tuple[Speaker, ...]
    format: str = ""
    """What it was read from: `cha`, `slt`, `textgrid`, `eaf`, `txt`, `srt`, `vtt`, `prompt` or `draft`."""
    language: str = ""
    """As the file wrote it."""
    media: str = ""
    date: str = ""
    """The day of the recording, as the file wrote it."""
    anchors: tuple[Anchor, ...] = ()
    notes: tuple[Note, ...] = ()
    problems: tuple[Problem, ...] = ()
    """Lines that were not read as they stand."""

    def __repr__(self) -> str:
        return f"<Transcript: {self._outline()}>"

    def _outline(self) -> str:
        speakers = ", ".join(speaker.id + " (target)" * speaker.target for speaker in self.speakers)
        problems = f"; {counted(len(self.problems), 'problem')}" if self.problems else ""
        return f"{counted(len(self.utterances), 'utterance')} by {speakers or 'nobody'}{problems}"

    def _repr_html_(self) -> str:
        shown = [(f"{u.span.start:.2f}" if u.span else "", u.speaker, u.text) for u in self.utterances[:_ROWS_SHOWN]]
        shown += [("", "", "…")] * (len(self.utterances) > _ROWS_SHOWN)
        rows = ("".join(f'<td style="text-align:left">{escape(cell)}</td>' for cell in row) for row in shown)
        head = "".join(f'<th style="text-align:left">{name}</th>' for name in ("start_s", "speaker", "text"))
        return f"<p>{escape(self._outline())}</p><table>{''.join(f'<tr>{row}</tr>' for row in (head, *rows))}</table>"

    def speaker(self, id: str) -> Speaker:
        return next(speaker for speaker in self.speakers if speaker.id == id)

    def shift(self, seconds: float) -> Self:
        """On a clock that shows so much more. What then lies before its start has no times."""
        if not seconds:
            return self
        anchors = tuple(Anchor(a.before, a.time + seconds) for a in self.anchors if a.time + seconds >= 0)
        return replace(self, utterances=tuple(u.shift(seconds) for u in self.utterances), anchors=anchors)

    def said_by(self, speaker: str) -> list[Utterance]:
        return [utterance for utterance in self.utterances if utterance.speaker == speaker]

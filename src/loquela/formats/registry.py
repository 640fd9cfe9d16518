"""The transcript formats: what reads each, what writes it, and what it cannot hold."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from loquela.files import read_text
from loquela.formats.chat.conformance import check_media_name
from loquela.formats.chat.reader import read_chat
from loquela.formats.chat.writer import write_chat
from loquela.formats.elan import is_elan_export, read_elan, read_elan_export, write_elan
from loquela.formats.rttm import write_rttm
from loquela.formats.salt.entry import AffixRule
from loquela.formats.salt.file import read_salt, write_salt
from loquela.formats.subtitles import read_subtitles
from loquela.formats.text import has_speaker_prefixes, read_text_transcript, write_text
from loquela.formats.textgrid import read_textgrid, write_textgrid
from loquela.problems import LoquelaError, choose
from loquela.transcript import MAZES, Label, Transcript, Utterance

MAX_LINE_CHARACTERS = 1_000_000
MAX_UTTERANCE_TOKENS = 3_000

_DETAILS: dict[str, Callable[[Utterance], object]] = {
    "words": lambda utterance: utterance.words,
    "untimed utterances": lambda utterance: not utterance.span,
    "parts of speech and dependencies": lambda utterance: any(morph.pos for morph in utterance.morphology),
    "SALT's roots and bound morphemes": lambda utterance: any(m.affixes and not m.pos for m in utterance.morphology),
    "word times": lambda utterance: any(token.span for token in utterance.tokens),
    "dependent tiers": lambda utterance: any(name not in ("mor", "gra", "wor") for name, _ in utterance.tiers),
    "activities": lambda utterance: utterance.activity,
    "the kind of each maze": lambda utterance: any(mark.label in MAZES - {Label.MAZE} for mark in utterance.marks),
    "CHAT's spelling codes": lambda utterance: any(token.notation or token.form for token in utterance.tokens),
}
_HEADERS = "headers, such as age, sex and language"
_ANNOTATION = ("parts of speech and dependencies", "word times", "dependent tiers", "activities")
_IN_PROSE = (*_ANNOTATION, "SALT's roots and bound morphemes", _HEADERS)
_IN_TIERS = tuple(detail for detail in _IN_PROSE if detail not in ("word times", "activities"))


@dataclass(frozen=True)
class Format:
    extension: str
    read: Callable[[str], Transcript] | None
    write: Callable[[Transcript, AffixRule | None], str] | None = None
    cannot_hold: tuple[str, ...] = ()

    def losses(self, transcript: Transcript) -> list[str]:
        """What of this transcript would be lost in this format."""
        described = transcript.language or any(s.age_months or s.sex or s.group for s in transcript.speakers)
        return [
            detail
            for detail in self.cannot_hold
            if (described if detail == _HEADERS else any(map(_DETAILS[detail], transcript.utterances)))
        ]


def _reader_of_txt(text: str) -> Callable[[str], Transcript] | None:
    """The reader for a `.txt` that holds another format, as SALT's and ELAN's exports do."""
    if re.search(r"^@Begin|^\*\w+:\t", text[:2000], re.MULTILINE):
        return read_chat
    if re.match(r"\s*\$ ?[^\W\d]", text[:2000]):
        return read_salt
    return read_elan_export if is_elan_export(text) else None


FORMATS = {
    "cha": Format(".cha", read_chat, lambda t, _: write_chat(t), ("SALT's roots and bound morphemes",)),
    "slt": Format(".slt", read_salt, write_salt, (*_ANNOTATION, "the kind of each maze", "CHAT's spelling codes")),
    "eaf": Format(".eaf", read_elan, lambda t, _: write_elan(t), _IN_TIERS),
    "textgrid": Format(".TextGrid", read_textgrid, lambda t, _: write_textgrid(t), _IN_TIERS),
    "vtt": Format(".vtt", lambda text: read_subtitles(text, "vtt")),
    "srt": Format(".srt", lambda text: read_subtitles(text, "srt")),
    "txt": Format(
        ".txt", lambda text: (_reader_of_txt(text) or read_text_transcript)(text), lambda t, _: write_text(t), _IN_PROSE
    ),
    "rttm": Format(".rttm", None, lambda t, _: write_rttm(t), ("words", "untimed utterances", *_IN_PROSE)),
}
"""By name, the richest first."""

READABLE = [name for name, format in FORMATS.items() if format.read]
WRITABLE = [name for name, format in FORMATS.items() if format.write]


def format_name(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def read_file(path: Path) -> Transcript:
    """The transcript in a file, as it stands, in the format that its extension names."""
    read = FORMATS[choose(format_name(path), READABLE, what="transcript extension", file=path)].read
    assert read is not None
    text = read_text(path)
    try:
        if not text.strip():
            raise LoquelaError("The file is empty.", "Restore it from a backup, or remove it.")
        for number, line in enumerate(text.split("\n") if len(text) > MAX_LINE_CHARACTERS else (), 1):
            if len(line) > MAX_LINE_CHARACTERS and not line.lstrip().startswith("<"):
                raise LoquelaError(
                    f"The line has over {MAX_LINE_CHARACTERS:,} characters.", "Break it up.", line=number
                )
        transcript = read(text)
        for utterance in transcript.utterances:
            if len(utterance.tokens) + len(utterance.marks) > MAX_UTTERANCE_TOKENS:
                cause = f"An utterance has over {MAX_UTTERANCE_TOKENS:,} words and codes."
                raise LoquelaError(cause, "Break it into sentences.", line=utterance.line)
    except LoquelaError as error:
        raise LoquelaError(error.problem.cause, error.problem.remedy, file=path, line=error.problem.line) from error
    problems = [*transcript.problems, *(check_media_name(transcript, path, text) if transcript.format == "cha" else ())]
    return replace(transcript, problems=tuple(replace(problem, file=str(path)) for problem in problems))


def is_transcript(path: Path) -> bool:
    """Whether a `.txt` file shows, by its content alone, that it is a transcript."""
    try:
        text = read_text(path)
    except LoquelaError:
        return False
    return _reader_of_txt(text) is not None or has_speaker_prefixes(text[:100_000])

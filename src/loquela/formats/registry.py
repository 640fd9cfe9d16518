"""The transcript formats. The rest of Loquela learns all that it needs of a format from its entry here."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from loquela.files import read_text
from loquela.formats import limits, losses
from loquela.formats.chat.conformance import check_media_name
from loquela.formats.chat.reader import is_chat, media_of_chat, read_chat
from loquela.formats.chat.writer import write_chat
from loquela.formats.elan import is_elan_export, media_of_elan, read_elan, read_elan_export, write_elan
from loquela.formats.rttm import write_rttm
from loquela.formats.salt.entry import AffixRule
from loquela.formats.salt.file import is_salt, read_salt, write_salt
from loquela.formats.subtitles import is_subtitles, read_subtitles
from loquela.formats.text import has_speaker_prefixes, read_text_transcript, write_text
from loquela.formats.textgrid import is_textgrid, read_textgrid, write_textgrid
from loquela.problems import LoquelaError, Problem, choose, counted
from loquela.transcript import Transcript


@dataclass(frozen=True)
class Format:
    extension: str
    read: Callable[[str], Transcript] | None
    write: Callable[[Transcript, AffixRule | None], str] | None = None
    cannot_hold: tuple[losses.Detail, ...] = ()
    recognise: Callable[[str], bool] | None = None
    """Whether a `.txt` is really in this format."""
    media: Callable[[str], str] | None = None
    """The recording that a file names."""
    timed: bool = False
    """It is made of times, so `export` takes those that a transcript lacks from the aligner."""
    xml: bool = False
    """Its lines may be of any length."""

    def losses(self, transcript: Transcript) -> list[str]:
        """What of this transcript would be lost in this format."""
        return [name for name, has in self.cannot_hold if has(transcript)]


def _read_txt(text: str) -> Transcript:
    return read_elan_export(text) if is_elan_export(text) else read_text_transcript(text)


FORMATS = {
    "cha": Format(".cha", read_chat, lambda t, _: write_chat(t), (losses.SLASHES,), is_chat, media_of_chat),
    "slt": Format(".slt", read_salt, write_salt, losses.IN_SALT, is_salt),
    "eaf": Format(
        ".eaf", read_elan, lambda t, _: write_elan(t), losses.IN_TIERS, media=media_of_elan, timed=True, xml=True
    ),
    "textgrid": Format(
        ".TextGrid", read_textgrid, lambda t, _: write_textgrid(t), losses.IN_TIERS, is_textgrid, timed=True
    ),
    "vtt": Format(".vtt", lambda text: read_subtitles(text, "vtt")),
    "srt": Format(".srt", lambda text: read_subtitles(text, "srt"), recognise=is_subtitles),
    "txt": Format(".txt", _read_txt, lambda t, _: write_text(t), losses.IN_PROSE),
    "rttm": Format(
        ".rttm", None, lambda t, _: write_rttm(t), (losses.WORDS, losses.UNTIMED, *losses.IN_PROSE), timed=True
    ),
}
"""By name, which is the extension in small letters; the richest first."""

READABLE = [name for name, format in FORMATS.items() if format.read]
WRITABLE = [name for name, format in FORMATS.items() if format.write]


def format_name(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def format_of(path: Path, text: str) -> str:
    """The format that a file's extension names, unless it is a `.txt` that holds another."""
    name = format_name(path)
    held = (other for other, format in FORMATS.items() if name == "txt" and format.recognise and format.recognise(text))
    return next(held, name)


def read_file(path: Path) -> Transcript:
    """The transcript in a file, as it stands."""
    choose(format_name(path), READABLE, what="transcript extension", file=path)
    text = read_text(path)
    format = FORMATS[format_of(path, text)]
    assert format.read is not None
    try:
        if not text or text.isspace():
            raise LoquelaError("The file is empty.", "Restore it from a backup, or remove it.")
        if text.startswith("{\\rtf"):
            raise LoquelaError("The file is rich text (RTF), despite its extension.", "Save it as plain text.")
        if not format.xml:
            limits.check_lines(text)
        transcript = format.read(text)
        limits.check_transcript(transcript)
    except LoquelaError as error:
        raise LoquelaError(error.problem.cause, error.problem.remedy, file=path, line=error.problem.line) from error
    problems = (replace(problem, file=str(path)) for problem in _problems(transcript, path, text))
    return replace(transcript, problems=tuple(problems))


def _problems(transcript: Transcript, path: Path, text: str) -> Iterator[Problem]:
    yield from transcript.problems[: limits.MAX_PROBLEMS]
    if more := transcript.problems[limits.MAX_PROBLEMS :]:
        cause = f"The file has {counted(len(more), 'more problem')}."
        yield Problem("", more[0].line, cause, "Check that it is in the format that its extension names.")
    if transcript.format == "cha":
        yield from check_media_name(transcript, path, text)


def media_named_in(path: Path) -> str:
    """The recording that a transcript says it belongs to, if it does."""
    with suppress(LoquelaError):
        if media := FORMATS[format_name(path)].media:
            return media(read_text(path))
    return ""


def is_transcript(path: Path) -> bool:
    """Whether a `.txt` file shows, by its content alone, that it is a transcript."""
    try:
        text = read_text(path)[:100_000]
    except LoquelaError:
        return False
    return format_of(path, text) != "txt" or is_elan_export(text) or has_speaker_prefixes(text)

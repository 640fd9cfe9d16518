"""Plain text, with or without `Speaker:` prefixes."""

import re
from bisect import bisect_left
from itertools import pairwise

from msgspec.structs import replace

from loquela.formats.clock import CLOCK, format_span, parse_clock, parse_span
from loquela.formats.dialogue import read_lines
from loquela.formats.prefixes import NAME, Line, is_label, is_like_name, split_prefix, take_prefixes, without_list_marks
from loquela.formats.prose import is_finished, write_prose
from loquela.formats.speakers import speakers_of
from loquela.problems import Problem
from loquela.transcript import Anchor, Note, Transcript

_SPAN = re.compile(rf"\[({CLOCK} ?(?:-->|[-–]) ?{CLOCK})\]")
_STAMP = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,6})?"
_LEADING_SPAN = re.compile(rf"^(?:({_STAMP}) ?(?:-->|[-–\t]) ?({_STAMP})|(\d+[.,]\d+)\t(\d+[.,]\d+))(?=\s|$)")
_TURN_HEAD = re.compile(rf"(?:[\[(]?({_STAMP})[\])]?\s+)?({NAME})(?(1)|\s+[\[(]?({_STAMP})[\])]?)")
_CREDIT = re.compile(r"Transcribed by https?://\S+")
_TIMESTAMP = re.compile(r"[\[(#](\d{1,3}(?::\d\d){1,2}(?:[.,]\d+)?)(?:-\d)?[\])#]|^(\d{1,3}(?::\d\d){1,2})(?=\s|$)")
_HEADING = re.compile(
    r"title|date|time|name|age|sex|gender|group|language|id|file|recording|transcriber|transcript|location|duration"
    r"|notes?|comments?|context|activity|task|dob|titel|datum|alter|sprache|titre|âge|langue|날짜|이름|나이|제목",
    re.IGNORECASE,
)
_WRAPPED_LENGTH = 55
_LONGEST_TITLE = 3


def read_text_transcript(text: str) -> Transcript:
    lines, notes, stamps = _lines(text)
    lines = take_prefixes(lines)
    first = next((index for index, line in enumerate(lines) if line.speaker), 0)
    first *= not any(line.span for line in lines[:first])
    problems = []
    if first > _LONGEST_TITLE:
        cause = "The lines from here to the first speaker's prefix have none, and were read as an unnamed speaker's."
        problems.append(
            Problem("", lines[0].number, cause, "Give them a prefix, or remove them if they are not speech.")
        )
        first = 0
    notes += [Note(0, "=", line.text) for line in lines[:first]]
    lines = lines[first:]
    punctuated = any(is_finished(line.text) for line in lines)
    continues = [
        not line.speaker
        and not line.span
        and (not before.text or (punctuated and not is_finished(before.text) and _wraps(before, line)))
        for before, line in zip([*lines[:1], *lines], lines, strict=False)
    ]
    utterances = read_lines(lines, continues)
    numbers = [utterance.line or 0 for utterance in utterances]
    anchors = [Anchor(bisect_left(numbers, number), time) for number, time in stamps]
    return Transcript(
        tuple(utterances),
        speakers_of(utterances),
        "txt",
        anchors=tuple(anchors),
        notes=tuple(notes),
        problems=tuple(problems),
    )


def _wraps(before: Line, line: Line) -> bool:
    return line.number == before.number + 1 and (len(before.text) >= _WRAPPED_LENGTH or bool(before.speaker))


def _lines(text: str) -> tuple[list[Line], list[Note], list[tuple[int, float]]]:
    """The lines of talk; the headings, such as `Date: ...`; and the time stamps, by line number."""
    lines, notes, stamps = [], [], []
    rows = {number: row for number, raw in enumerate(text.split("\n"), 1) if (row := raw.strip())}
    rows = dict(zip(rows, without_list_marks(list(rows.values())), strict=True))
    rows |= _turn_heads(rows)
    cast = _cast(rows)
    for number, row in rows.items():
        row = _LEADING_SPAN.sub(lambda times: f"[{'-'.join(filter(None, times.groups()))}]", row)
        found = _SPAN.search(row)
        line = Line(number, _SPAN.sub(" ", row).strip(), parse_span(found[1]) if found else None)
        if stamp := _TIMESTAMP.search(line.text):
            after = not line.text[stamp.end() :].strip() and stamp.start() > 0
            stamps.append((number + after, parse_clock(stamp[1] or stamp[2]) or 0.0))
            line = replace(line, text=_TIMESTAMP.sub(" ", line.text).strip())
        if number in cast or _is_heading(line.text):
            notes.append(Note(0, "=", line.text))
        elif line.text:
            lines.append(line)
    return lines, notes, stamps


def _is_heading(row: str) -> bool:
    return bool((_HEADING.fullmatch(split_prefix(row)[0]) and row[0] != "[") or _CREDIT.fullmatch(row))


def _cast(rows: dict[int, str]) -> set[int]:
    """Lines such as `Child: Tim Smith` among the headings at the top, which say who is who."""
    names, last_heading = dict[int, str](), 0
    for number, row in rows.items():
        prefix, rest = split_prefix(row)
        if (names or last_heading) and number - 1 not in rows:
            break
        if _is_heading(row):
            last_heading = number
        elif prefix and is_like_name(rest) and not is_finished(rest):
            names[number] = rest
        elif prefix or number > _LONGEST_TITLE:
            break
    return {number for number, name in names.items() if last_heading and (number < last_heading or " " in name)}


def _turn_heads(rows: dict[int, str]) -> dict[int, str]:
    """As prefixes, the lines of only a name and a time that transcription services put above each turn."""
    heads = {
        number: found
        for (number, row), (_, below) in pairwise(rows.items())
        if len(row) < 80 and (found := _TURN_HEAD.fullmatch(row)) and is_like_name(found[2])
        if not (is_finished(row) or _HEADING.fullmatch(found[2]) or _TIMESTAMP.match(below) or split_prefix(below)[0])
    }
    names = [found[2] for found in heads.values()]
    if len(set(names)) == len(names) and not any(map(is_label, names)):
        return {}
    return {number: f"[{found[1] or found[3]}] [{found[2].strip()}]:" for number, found in heads.items()}


def has_speaker_prefixes(text: str) -> bool:
    """Whether a text file reads like a conversation, as opposed to notes or a word list."""
    lines = take_prefixes(_lines(text)[0])
    named = [line.speaker for line in lines if line.speaker]
    worded = any(line.speaker and line.text for line in lines)  # else a name takes a line of its own
    if any(is_label(speaker) and len(speaker) > 1 for speaker in set(named)):
        return 5 * len(named) >= len(lines)
    return len(named) > len(set(named)) and 2 * len(named) >= len(lines) + worded


def _prefix(speaker: str) -> str:
    """In brackets, unless it is sure to be read as a speaker."""
    plain = re.fullmatch(r"\w{1,30}", speaker) and not speaker[0].islower() and not _HEADING.fullmatch(speaker)
    return speaker if plain else f"[{speaker}]"


def write_text(transcript: Transcript) -> str:
    return "".join(
        f"{_prefix(utterance.speaker)}: {write_prose(utterance)}"
        + (f" [{format_span(utterance.span)}]\n" if utterance.span else "\n")
        for utterance in transcript.utterances
    )

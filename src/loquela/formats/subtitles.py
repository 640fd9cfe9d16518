"""SubRip (`.srt`) and WebVTT (`.vtt`) subtitles."""

import html
import re
from itertools import groupby, pairwise

from loquela.formats.clock import CLOCK, parse_span
from loquela.formats.dialogue import read_lines
from loquela.formats.prefixes import Line, take_prefixes
from loquela.formats.prose import is_finished
from loquela.formats.speakers import UNNAMED, speakers_of
from loquela.problems import LoquelaError, Problem
from loquela.transcript import Span, Speaker, Transcript

_TIMING = re.compile(rf"\s*({CLOCK})\s*(?:[-–—]{{1,2}} ?>|→)\s*({CLOCK})(?!\S)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
_STYLE = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}", re.IGNORECASE)
_NEW_VOICE = re.compile(r"(?:[-–—]|>>)\s*(?=\S)")
_LONGEST_GAP_S = 1.0


def read_subtitles(text: str, format: str) -> Transcript:
    lines, problems, several_voices = _cues(text, webvtt=text.lstrip().startswith("WEBVTT"))
    lines = take_prefixes(_without_rolling(lines))
    punctuated = any(is_finished(line.text) for line in lines)
    continues = [
        line.span == before.span or (punctuated and not is_finished(before.text) and _runs_on(before, line))
        for before, line in zip([*lines[:1], *lines], lines, strict=False)
    ]
    utterances = read_lines(lines, continues)
    speakers = speakers_of(utterances)
    if several_voices and [speaker.id for speaker in speakers] == [UNNAMED]:
        speakers += (Speaker("others"),)
        cause = "Dashes show that several people speak, but the subtitles do not say who."
        problems.append(Problem("", None, cause, "Begin each subtitle with its speaker, as in 'Child: ...'."))
    return Transcript(tuple(utterances), speakers, format, problems=tuple(problems))


def is_subtitles(text: str) -> bool:
    """Whether a text begins as subtitles do, with times on a line of their own."""
    rows = [row.strip() for row in text[:2000].split("\n") if row.strip()]
    return rows[:1] == ["WEBVTT"] or (rows[:1] == ["1"] and bool(rows[1:] and _TIMING.fullmatch(rows[1])))


def _without_rolling(lines: list[Line]) -> list[Line]:
    """Automatic captions roll up: each begins with the line that ended the one before. It was said only once."""
    cues = [list(cue) for _, cue in groupby(lines, lambda line: line.span)]
    again = {
        cue[0].number
        for before, cue in pairwise(cues)
        if cue[0].text == before[-1].text and (a := before[-1].span) and (b := cue[0].span) and b.start <= a.end
    }
    rolling = 2 * len(again) > len(cues) and any(cue[1:] and cue[0].number in again for cue in cues)
    return [line for line in lines if line.number not in again] if rolling else lines


def _runs_on(before: Line, line: Line) -> bool:
    """Whether a sentence that one subtitle left open goes on in the next."""
    if before.span is None or line.span is None:
        return False
    return not line.text[:1].isupper() and line.span.start - before.span.end <= _LONGEST_GAP_S


def _cues(text: str, *, webvtt: bool) -> tuple[list[Line], list[Problem], bool]:
    """In WebVTT an empty line ends a cue, since notes and names may follow. SubRip has only numbers there."""
    lines: list[Line] = []
    problems: list[Problem] = []
    span: Span | None = None
    began, several_voices = 0, False
    rows = [row for row in enumerate(text.split("\n"), 1) if webvtt or row[1].strip()]
    for (number, row), (_, following) in pairwise([*rows, (0, "")]):
        if (timing := _TIMING.match(row)) or "-->" in row:
            span, began = parse_span(f"{timing[1]}-{timing[2]}") if timing else None, number
            if span is None:
                cause = "The subtitle's times are not 'start --> end' in order; its words are kept, untimed."
                problems.append(Problem("", number, cause, "Correct the times."))
        elif not row.strip() or (row.strip().isdigit() and ("-->" in following or _TIMING.match(following))):
            began *= not webvtt or (bool(row) and number == began + 1)
        elif began:
            pieces = ["", *_VOICE.split(row)]
            for voice, styled in zip(pieces[::2], pieces[1::2], strict=True):
                said = html.unescape(_STYLE.sub("", styled)).strip()
                if dash := _NEW_VOICE.match(said):
                    said, several_voices = said[dash.end() :], True
                if said or voice:
                    lines.append(Line(number, said, span, html.unescape(voice).strip()))
    if not lines and not webvtt:
        raise LoquelaError("The file holds no subtitles.", "Check that it is the right file.", line=1)
    return lines, problems, several_voices

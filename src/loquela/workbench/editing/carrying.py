"""Changing an utterance's tokens, and carrying its times, marks and annotators' labels over."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import TypeVar

from msgspec.structs import replace

from loquela.study.database import Line, Reading, Tag
from loquela.transcript import MAZES, Kind, Mark, Span, Token, Utterance
from loquela.workbench.editing.base import check_size

Scoped = TypeVar("Scoped", Mark, Tag)
Moves = Sequence[Sequence[int]]
"""For each old token, the indices of the tokens that took its place."""

_PROSE_TIERS = ("com", "act", "sit", "add", "exp", "gpx", "par", "spa", "cod", "err", "eng")


def moved(scopes: Iterable[Scoped], moves: Moves) -> tuple[Scoped, ...]:
    """Marks or tags on the new tokens. One whose tokens have all gone goes too."""
    kept = []
    for scope in scopes:
        if not scope.stop:
            kept.append(scope)
        elif indices := [index for old in range(scope.start, scope.stop) for index in moves[old]]:
            kept.append(replace(scope, start=min(indices), stop=max(indices) + 1))
    return tuple(dict.fromkeys(kept))


def moved_readings(readings: Iterable[Reading], moves: Moves) -> tuple[Reading, ...]:
    return tuple(replace(reading, tags=moved(reading.tags, moves)) for reading in readings)


def match(old: Sequence[Token], new: Sequence[Token]) -> Moves:
    """Which new tokens stand for each old one."""
    moves: list[Sequence[int]] = []
    before, after = ([token.text.casefold() for token in tokens] for tokens in (old, new))
    for _, a, a_stop, b, b_stop in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        one_for_one = a_stop - a == b_stop - b
        moves += [[b + step] if one_for_one else range(b, b_stop) for step in range(a_stop - a)]
    return moves


def reworded(utterance: Utterance, tokens: Iterable[Token], marks: Iterable[Mark]) -> Utterance:
    """Other words, without what described the old ones. Having no line in a file tells the measures to parse them."""
    tiers = tuple(tier for tier in utterance.tiers if tier[0] in _PROSE_TIERS)
    return replace(
        utterance, tokens=tuple(tokens), marks=tuple(marks), morphology=(), tiers=tiers, unaligned="", line=None
    )


def substituted(line: Line, start: int, stop: int, tokens: Sequence[Token]) -> Line:
    """These tokens in place of those from `start` up to `stop`."""
    old, growth = line.utterance.tokens, len(tokens) - (stop - start)
    inside = [[index] if not growth else range(start, start + len(tokens)) for index in range(start, stop)]
    moves = [*([index] for index in range(start)), *inside, *([index + growth] for index in range(stop, len(old)))]
    utterance = reworded(line.utterance, (*old[:start], *tokens, *old[stop:]), moved(line.utterance.marks, moves))
    check_size([utterance])
    return Line(line.key, utterance, moved_readings(line.readings, moves), line.assigned)


def retyped(line: Line, new: Utterance, shown: Utterance | None) -> Line:
    """A line as someone typed it. `shown` is how its text read before they changed it: what they left alone stays."""
    old, tokens = line.utterance, list(new.tokens)
    moves = match(old.tokens, tokens)
    as_shown = shown.tokens if shown and len(shown.tokens) == len(old.tokens) else old.tokens
    for token, before, indices in zip(old.tokens, as_shown, moves, strict=True):
        if len(indices) == 1 and (typed := tokens[indices[0]]).text.casefold() == token.text.casefold():
            tokens[indices[0]] = token if typed == before else replace(typed, span=token.span, phones=token.phones)
    marks = new.marks
    if shown and as_shown is shown.tokens and set(moved(shown.marks, moves)) == set(marks):
        marks = moved(old.marks, moves)
    elif shown and as_shown is shown.tokens:
        marks = tuple(_mazes_kept_apart(marks, moved(shown.marks, moves), moved(old.marks, moves)))
    if (tuple(tokens), marks) == (old.tokens, old.marks) and new.ending is old.ending:
        slashes = new.morphology if shown and new.morphology != shown.morphology else old.morphology
        return replace(line, utterance=replace(old, morphology=slashes))
    terminator = old.terminator if shown and (shown.ending, shown.terminator) == (new.ending, new.terminator) else None
    utterance = replace(
        reworded(old, tokens, marks),
        ending=new.ending,
        terminator=new.terminator if terminator is None else terminator,
        morphology=new.morphology,
    )
    return Line(line.key, utterance, moved_readings(line.readings, moves), line.assigned)


def _mazes_kept_apart(typed: Iterable[Mark], shown: Sequence[Mark], old: Sequence[Mark]) -> Iterator[Mark]:
    """SALT writes neighbouring mazes in one pair of brackets. Where nobody moved those, they stay several."""
    for mark in typed:
        untouched = mark.label in MAZES and any(m.label in MAZES and m.indices == mark.indices for m in shown)
        inside = [m for m in old if m.label in MAZES and mark.start <= m.start and m.stop <= mark.stop]
        yield from inside if untouched and len(inside) > 1 else [mark]


def joined(first: Line, second: Line) -> Line:
    """Two utterances as one, which is checked only if both were."""
    a, b, size = first.utterance, second.utterance, len(first.utterance.tokens)
    later = [[size + index] for index in range(len(b.tokens))]
    readings = {reading.annotator: reading for reading in first.readings}
    for reading in moved_readings(second.readings, later):
        own = readings.get(reading.annotator, reading)
        tags = tuple(dict.fromkeys(own.tags + reading.tags))
        readings[reading.annotator] = Reading(own.annotator, min(own.offered, reading.offered), tags)
    spans = [span for span in (a.span, b.span) if span]
    both = replace(a, tiers=a.tiers + b.tiers)
    slashes = [*a.morphology, *(replace(m, token=m.token + size) for m in b.morphology if m.token is not None)]
    slashed = all(not u.words or (u.morphology and not u.morphology[0].pos) for u in (a, b))
    utterance = replace(
        reworded(both, a.tokens + b.tokens, dict.fromkeys(a.marks + moved(b.marks, later))),
        morphology=tuple(morph for morph in slashes if not morph.pos) if slashed else (),
        ending=b.ending,
        terminator=b.terminator,
        span=Span.around(spans) if spans else None,
        estimated=a.estimated or b.estimated or len(spans) == 1,
        drafted=a.drafted or b.drafted,
    )
    return Line(first.key, utterance, tuple(readings.values()), first.assigned)


def cut(line: Line, places: Sequence[int], first_key: int) -> list[Line]:
    """A line in parts, cut before each of these tokens. Each part has the labels of the whole utterance."""
    whole, edges = line.utterance, [0, *places, len(line.utterance.tokens)]
    spans, sure = spans_of_parts(whole, edges)
    parts = []
    for number, (start, stop) in enumerate(pairwise(edges)):
        moves = [[index - start] if start <= index < stop else [] for index in range(len(whole.tokens))]
        slashes = (m for m in whole.morphology if not m.pos and m.token is not None and start <= m.token < stop)
        utterance = replace(
            reworded(
                replace(whole, tiers=()) if number else whole, whole.tokens[start:stop], moved(whole.marks, moves)
            ),
            morphology=tuple(replace(morph, token=(morph.token or 0) - start) for morph in slashes),
            span=spans[number],
            estimated=whole.estimated or not sure,
        )
        key = first_key + number - 1 if number else line.key
        parts.append(Line(key, utterance, moved_readings(line.readings, moves), line.assigned))
    return parts


def spans_of_parts(whole: Utterance, edges: Sequence[int]) -> tuple[list[Span | None], bool]:
    """From the words' times, and whether those were known; else the time is shared out by letters."""
    if not whole.span:
        return [None] * (len(edges) - 1), True
    spoken = [[token for token in whole.tokens[start:stop] if token.vocal] for start, stop in pairwise(edges)]
    gaps = [(a[-1].span, b[0].span) for a, b in pairwise(spoken) if a and b]
    known = [time for a, b in gaps if a and b for time in (min(a.end, b.start), b.start)]
    times = [whole.span.start, *known, whole.span.end]
    if len(known) == 2 * (len(spoken) - 1) and times == sorted(times):
        return [Span(*pair) for pair in zip(times[::2], times[1::2], strict=True)], True
    letters = [0, *accumulate(1 + sum(len(token.text) + 1 for token in part) for part in spoken)]
    times = [round(whole.span.start + whole.span.duration * count / letters[-1], 3) for count in letters[1:-1]]
    times = [min(max(time, whole.span.start), whole.span.end) for time in times]
    return [Span(*pair) for pair in pairwise([whole.span.start, *times, whole.span.end])], False


def without_mazes(marks: Iterable[Mark], start: int, stop: int) -> tuple[Mark, ...]:
    return tuple(mark for mark in marks if mark.label not in MAZES or mark.stop <= start or mark.start >= stop)


def as_seen(utterance: Utterance) -> object:
    """An utterance apart from what the aligner adds, which is nobody's edit."""
    tokens = tuple(replace(token, span=None, phones=()) for token in utterance.tokens)
    return replace(utterance, tokens=tokens, unaligned="", span=None if utterance.estimated else utterance.span)


def spoken(utterance: Utterance) -> list[str]:
    """What there is to align."""
    return [token.text.casefold() for token in utterance.tokens if token.vocal or token.kind is Kind.EVENT]

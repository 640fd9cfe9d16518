"""Keeping the times of words up with edits. The aligner's revisions have no author, and are in nobody's way."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate

from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.language import language_named
from loquela.problems import LoquelaError
from loquela.study.cache import pack, unpack
from loquela.study.database import Document, Line
from loquela.transcript import Span, Transcript, Utterance
from loquela.workbench.background import Background, report
from loquela.workbench.bench import Bench
from loquela.workbench.desk import Desk
from loquela.workbench.editing.base import amended, changed
from loquela.workbench.editing.carrying import joined, spans_of_parts, spoken

SUMMARY = "Aligned"
_HEARD_PAST_END_S = 30


def to_realign(before: Document, after: Document) -> list[int]:
    """The timed lines in which an edit changed what was said or when."""
    old = {line.key: line.utterance for line in before.lines}

    def stale(new: Utterance, known: Utterance | None) -> bool:
        if new is known or not new.span or not new.words:
            return False
        untimed = any(token.vocal and not token.span for token in new.tokens)
        return known is None or spoken(known) != spoken(new) or (known.span != new.span and untimed)

    return [line.key for line in after.lines if stale(line.utterance, old.get(line.key))]


def _runs(lines: Iterable[Line]) -> list[list[Line]]:
    """Parts of one utterance whose time was shared out by guess are aligned together."""
    runs: list[list[Line]] = []
    for line in lines:
        last, own = runs[-1][-1].utterance if runs else None, line.utterance
        if last and last.estimated and own.estimated and last.span and own.span and last.span.end == own.span.start:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _aligned(packed: bytes, sound: Recorded, language: str, offset_s: float) -> bytes:
    """In the background."""
    from loquela.recognition.alignment import align

    if (known := language_named(language)) is None:
        raise LoquelaError("The language is not known, so words cannot be aligned.", "Enter it under Details.")
    transcript = unpack(packed, Transcript)
    return pack(align(transcript, sound, known, offset_s=offset_s, advance=lambda share: report("Aligning", share)))


def _align(bench: Bench, desk: Desk, background: Background, transcript: Transcript) -> Sequence[Utterance]:
    offset_s, utterances = desk.recording.offset_s, transcript.utterances
    end_s = max(u.span.end + offset_s + _HEARD_PAST_END_S if u.span else math.inf for u in utterances)
    sound = bench.playable(desk.recording).recorded(end_s)
    return unpack(
        background.call(_aligned, pack(transcript), sound, desk.language.code, offset_s), Transcript
    ).utterances


def _store(desk: Desk, found: dict[int, tuple[Utterance, Utterance]], summary: str, author: str = "") -> int | None:
    """Each line's utterance as it was given to the aligner and as it came back. One that changed since is left."""

    def timed(line: Line) -> Line:
        now, (given, aligned) = line.utterance, found[line.key]
        if (now.tokens, now.span) != (given.tokens, given.span):
            return line
        tokens = now.tokens if aligned.unaligned else aligned.tokens
        return amended(line, tokens=tokens, span=aligned.span, estimated=aligned.estimated, unaligned=aligned.unaligned)

    return desk.change(lambda document: changed(document, found, timed), summary, author=author)


def realign(bench: Bench, desk: Desk, keys: Iterable[int]) -> None:
    """Align these lines within their own times."""
    wanted, document = set(keys), desk.document
    runs = _runs(line for line in document.lines if line.key in wanted and line.utterance.span)
    if not runs:
        return
    wholes = [reduce(joined, run).utterance for run in runs]
    bare = (
        replace(u, estimated=False, tokens=tuple(replace(t, span=None, phones=()) for t in u.tokens)) for u in wholes
    )
    transcript = replace(document.header, utterances=tuple(bare), anchors=(), notes=())
    found = {}
    for run, whole in zip(runs, _align(bench, desk, bench.aligner, transcript), strict=True):
        edges = [0, *accumulate(len(line.utterance.tokens) for line in run)]
        spans, sure = spans_of_parts(whole, edges)
        for line, span, start, stop in zip(run, spans, edges, edges[1:], strict=False):
            own, tokens = line.utterance, whole.tokens[start:stop]
            if len(run) == 1 and own.estimated and (times := [token.span for token in tokens if token.span]):
                span = Span.around(times)
            found[line.key] = (
                own,
                replace(own, tokens=tokens, span=span if sure else own.span, unaligned=whole.unaligned),
            )
    _store(desk, found, SUMMARY)


def align_whole(bench: Bench, desk: Desk, background: Background, author: str) -> int | None:
    """Times for a transcript that has none, or only some."""
    document = desk.document
    transcript = replace(document.header, utterances=tuple(line.utterance for line in document.lines))
    if not transcript.utterances:
        return None
    aligned = _align(bench, desk, background, transcript)
    found = {line.key: (line.utterance, new) for line, new in zip(document.lines, aligned, strict=True)}
    return _store(desk, found, "Found the times of the words", author)


def time_words(bench: Bench, desk: Desk, lines: Sequence[Line], author: str) -> None:
    """Before masking: with the words' own times, no more than the name has to be silenced."""
    if any(not line.utterance.span for line in lines):
        align_whole(bench, desk, bench.aligner, author)
    else:
        realign(bench, desk, (n.key for n in lines if not all(t.phones for t in n.utterance.tokens if t.vocal)))

"""A document as the page is shown it. Times are on the media file's clock."""

from typing import Any

from loquela.formats.tables import first_filled
from loquela.study.database import Document, Line, status_of
from loquela.study.targets import choose_targets
from loquela.transcript import MAZES, Kind, Label, Span, Token, Utterance
from loquela.workbench.bench import Bench
from loquela.workbench.desk import Desk
from loquela.workbench.editing.reverting import differing

Json = dict[str, Any]

DOUBTFUL_BELOW = 0.5
_SHOWN_AS_STYLE = MAZES | {Label.ASIDE}


def _times(span: Span | None, offset_s: float) -> list[float] | None:
    return [round(span.start + offset_s, 3), round(span.end + offset_s, 3)] if span else None


def _word(token: Token, index: int, utterance: Utterance, offset_s: float) -> list[object]:
    """Text, style classes, times and target: rows rather than objects, since an hour has ten thousand."""
    styles = [token.kind.value]
    for mark in utterance.marks:
        if mark.start <= index < mark.stop:
            styles.append(
                "maze" if mark.label in _SHOWN_AS_STYLE else "error" if mark.label is Label.ERROR else "coded"
            )
    unsure = token.confidence is not None and token.confidence < DOUBTFUL_BELOW
    if token.masked:
        styles.append("masked")
    elif utterance.drafted and (unsure or token.kind is Kind.UNTRANSCRIBED):
        styles.append("doubtful")
    text, target = (token.target or token.text, "") if token.masked else (token.text, token.target)
    return [text, " ".join(styles), _times(token.span, offset_s), target]


def line_view(line: Line, author: str, offset_s: float) -> Json:
    """It holds no other annotator's labels."""
    utterance = line.utterance
    own = next((reading for reading in line.readings if reading.annotator == author), None)
    return {
        "key": line.key,
        "speaker": utterance.speaker,
        "span": _times(utterance.span, offset_s),
        "estimated": utterance.estimated,
        "drafted": utterance.drafted,
        "assigned": line.assigned,
        "activity": utterance.activity,
        "ending": utterance.ending,
        "words": [_word(token, index, utterance, offset_s) for index, token in enumerate(utterance.tokens)],
        "codes": [mark.note or mark.label for mark in utterance.marks if not mark.stop and mark.note != "+<"],
        "unaligned": utterance.unaligned,
        "reading": own and {"offered": own.offered, "tags": own.tags},
    }


def wanted_speaker(bench: Bench, desk: Desk, document: Document) -> str:
    return document.choices.target or first_filled(desk.recording.rows, "speaker") or bench.settings.speaker


def document_view(bench: Bench, desk: Desk, *, since: int | None, author: str, blind: bool) -> Json:
    """The lines that are not as they were in the version `since`: all, where that is unknown."""
    with desk.lock:
        document, version, outdated = desk.document, desk.version, desk.outdated
        earlier = None if since is None else desk.at(since)
    if earlier is document:
        return {"version": version, "outdated": outdated}
    keys = differing(earlier, document) if earlier else None
    lines = [line for line in document.lines if keys is None or line.key in keys]
    header, offset_s = document.header, desk.recording.offset_s
    targets = choose_targets(document.transcript, wanted_speaker(bench, desk, document))
    drafted = sum(line.utterance.drafted for line in document.lines)
    return {
        "version": version,
        "outdated": outdated,
        "whole": earlier is None,
        "format": header.format,
        "status": status_of(header.format, len(document.lines), drafted) if document.lines else "none",
        "language": desk.language.code,
        "speakers": [{"id": s.id, "role": s.role, "doubt": s.doubt} for s in header.speakers],
        "targets": [speaker.id for speaker in targets] if isinstance(targets, list) else [],
        "order": [line.key for line in document.lines],
        "lines": [line_view(line, author, offset_s) for line in lines],
        "masks": [_times(mask, 0) for mask in document.choices.masks],
        "names": [] if blind else document.choices.names,
        "pitch_edits": document.choices.pitch_edits if not earlier or earlier.choices != document.choices else None,
        "problems": [] if blind else [str(problem.line or "") + f": {problem.cause}" for problem in header.problems],
    }

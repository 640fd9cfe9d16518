"""Reading and editing one recording's transcript, and its history."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, ClassVar, Literal

from fastapi import APIRouter, HTTPException, Response
from msgspec import Meta, Struct
from msgspec.structs import replace

from loquela.problems import LoquelaError
from loquela.serving import decoded, json_response
from loquela.study.database import Document
from loquela.workbench import aligning
from loquela.workbench.bench import Bench
from loquela.workbench.desk import Desk
from loquela.workbench.editing import annotating, lines, masking, sources, speakers, words
from loquela.workbench.editing.base import Context, Edit, Index, Style
from loquela.workbench.editing.notation import write_typed
from loquela.workbench.editing.reverting import restored, reverted
from loquela.workbench.routes.common import SIGHTED, Author, Blind, Body, OpenBench, OpenDesk
from loquela.workbench.views import Json, document_view

router = APIRouter(prefix="/api/r/{code}")

_TEXTS_AT_ONCE = 200
_DIFFERENCES_SHOWN = 200


class Revert(Edit, frozen=True, tag="revert"):
    summary: ClassVar[str] = "Undid or redid a change"
    revision: Index


class Restore(Edit, frozen=True, tag="restore"):
    summary: ClassVar[str] = "Restored an earlier revision"
    revision: Index


class ChooseSource(Edit, frozen=True, tag="source"):
    summary: ClassVar[str] = "Chose between the changed file and the corrections"
    keep: Literal["file", "corrected"]


Annotation = annotating.SetLabel | annotating.SetRead | annotating.CorrectParse | lines.SetActivity


class Sent(Struct):
    edit: (
        Annotation
        | Revert
        | Restore
        | ChooseSource
        | words.Retype
        | words.MarkWords
        | words.ReplaceAll
        | lines.Insert
        | lines.Delete
        | lines.Split
        | lines.Merge
        | lines.Check
        | lines.SetSpeaker
        | lines.Retime
        | speakers.AddSpeaker
        | speakers.RenameSpeaker
        | speakers.SwapSpeakers
        | speakers.SetRole
        | speakers.ChooseTarget
        | masking.MaskNames
        | masking.MaskWords
        | masking.Silence
        | annotating.SetPitch
    )
    base: int
    """The version that the user saw."""
    tab: Annotated[str, Meta(min_length=1, max_length=80)]
    number: int
    """Counts a page's edits."""
    since: int | None = None
    """The version that the page has now."""
    style: Style = "chat"


def _texts(desk: Desk, keys: set[int] | None, style: str) -> dict[int, str]:
    document = desk.document
    chosen: Style = "chat" if style == "chat" or (not style and document.header.format == "cha") else "salt"
    return {
        line.key: write_typed(line.utterance, chosen, desk.language, document.header.format)
        for line in document.lines
        if keys is None or line.key in keys
    }


def _view(bench: Bench, desk: Desk, since: int | None, style: str, author: str, blind: bool) -> Json:
    with desk.lock:
        view = document_view(bench, desk, since=since, author=author, blind=blind)
        if 0 < len(shown := view.get("lines", ())) <= _TEXTS_AT_ONCE:
            texts = _texts(desk, {line["key"] for line in shown}, style)
            view["lines"] = [line | {"text": texts[line["key"]]} for line in shown]
    return view


@router.get("")
def read(
    bench: OpenBench, desk: OpenDesk, author: Author, blind: Blind, since: int | None = None, style: str = ""
) -> Response:
    return json_response(_view(bench, desk, since, style, author, blind))


@router.get("/texts")
def texts(desk: OpenDesk, style: str = "") -> Response:
    return json_response(_texts(desk, None, style))


def _as_function(edit: Edit, desk: Desk, context: Context) -> Callable[[Document], Document]:
    match edit:
        case Revert(revision):
            return lambda now: reverted(now, desk.before(revision), desk.revision(revision))
        case Restore(revision):
            return lambda now: restored(now, desk.interpreted(desk.revision(revision)), context.author)
        case ChooseSource("file"):
            return lambda now: sources.carried_over(now, desk.interpreted(desk.from_file(desk.next_key)))
        case ChooseSource():
            return lambda now: replace(now, choices=replace(now.choices, source=desk.source))
    return lambda now: edit.apply(now, context)


def _realign_quietly(bench: Bench, desk: Desk, keys: list[int]) -> None:
    """Without the aligner the edit stands all the same, and `analyze` says what is missing."""
    with suppress(LoquelaError):
        aligning.realign(bench, desk, keys)


@router.post("/edits")
def change(bench: OpenBench, desk: OpenDesk, body: Body, author: Author, blind: Blind) -> Response:
    """It answers once the edit is on the disk."""
    sent = decoded(body, Sent)
    edit, heard = sent.edit, desk.recording.media is not None
    own = isinstance(edit, Revert) and any((s.version, s.tab) == (edit.revision, sent.tab) for s in list(desk.steps))
    if blind and not (own or isinstance(edit, Annotation)):
        raise HTTPException(401, "A blind session cannot change the transcript.")
    if isinstance(edit, ChooseSource) and not desk.outdated:
        raise LoquelaError("There is nothing to choose: the transcript file has not changed.")
    if heard and isinstance(edit, masking.MaskNames | masking.MaskWords):
        with suppress(LoquelaError):  # more is silenced without the words' times
            aligning.time_words(bench, desk, edit.lines(desk.document), author)
    with desk.lock:
        number, revision = desk.answered.get(sent.tab, (None, None))
        if number != sent.number:
            before, offset_s = desk.document, desk.recording.offset_s
            context = Context(author, desk.language, bench.scheme, sent.style, offset_s, desk.next_key)
            apply = _as_function(edit, desk, context)
            revision = desk.change(apply, edit.summary, author=author, tab=sent.tab, base=sent.base, named=edit.named)
            desk.answered[sent.tab] = sent.number, revision
            wholesale = isinstance(edit, Revert | Restore | ChooseSource | masking.MaskNames | masking.MaskWords)
            if heard and not wholesale and (keys := aligning.to_realign(before, desk.document)):
                bench.later.submit(_realign_quietly, bench, desk, keys)
        return json_response(_view(bench, desk, sent.since, sent.style, author, blind) | {"revision": revision})


@router.get("/history", dependencies=SIGHTED)
def history(bench: OpenBench, code: str) -> Response:
    revisions = bench.database.history(bench.recording(code).id)
    return json_response(
        [revision for revision in revisions if revision.author or revision.summary != aligning.SUMMARY]
    )


@router.get("/differences", dependencies=SIGHTED)
def differences(desk: OpenDesk, revision: int | None = None) -> Response:
    """Between the current version and a revision or, without one, the transcript file."""
    other = desk.interpreted(desk.from_file() if revision is None else desk.revision(revision))
    blocks = [(old, new) for same, old, new in sources.blocks(other, desk.document) if not same]
    changes = [[list(map(sources.describe, side)) for side in block] for block in blocks[:_DIFFERENCES_SHOWN]]
    return json_response({"changes": changes, "count": len(blocks)})

"""What takes a model or a while: transcribing, aligning, separating voices, finding names, measuring."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Response
from msgspec import Meta, Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.files import keep_copy
from loquela.problems import LoquelaError, counted
from loquela.serving import decoded, json_response
from loquela.study.cache import Cache, CachedMemory, FileHashes, pack, unpack
from loquela.study.database import Document, Line
from loquela.study.settings import NORMS_NAME
from loquela.transcript import Span, Transcript
from loquela.workbench import aligning, linguist, live, norming
from loquela.workbench.background import Background, report
from loquela.workbench.editing.base import Seconds, amended, changed
from loquela.workbench.editing.lines import span_of
from loquela.workbench.routes.common import SIGHTED, Author, Body, OpenBench, OpenDesk
from loquela.workbench.views import wanted_speaker

router = APIRouter(prefix="/api", dependencies=SIGHTED)

Done = tuple[str, int | None]


@router.get("/jobs")
def jobs(bench: OpenBench) -> Response:
    return json_response(sorted(bench.jobs.latest.values(), key=lambda job: job.id))


@router.delete("/jobs/{id}")
def stop(bench: OpenBench, id: int) -> Response:
    bench.jobs.stop(id)
    return json_response({})


def _transcribe(root: Path, recording: str, speakers: int | None) -> None:
    from loquela.workflows.transcribe import transcribe

    transcribe(root, recordings=[recording], speakers=speakers, progress=report)


class _Drafting(Struct):
    speakers: Annotated[int, Meta(ge=1)] | None = None


@router.post("/r/{code}/transcribe")
def draft(bench: OpenBench, code: str, body: Body) -> Response:
    recording, speakers = bench.recording(code), decoded(body, _Drafting).speakers

    def work(background: Background) -> Done:
        bench.playable(recording)  # ready by the time the draft is
        background.call(_transcribe, bench.root, recording.id, speakers)
        bench.rescan()
        return "", None

    return json_response(bench.jobs.add("transcribe", code, work))


@router.post("/r/{code}/align")
def align(bench: OpenBench, code: str, author: Author) -> Response:
    def work(background: Background) -> Done:
        return "The times were found.", aligning.align_whole(bench, bench.desk(code), background, author)

    bench.playable(bench.recording(code))
    return json_response(bench.jobs.add("align", code, work))


def _separate(root: Path, media: Path, packed: bytes, examples: Mapping[str, Sequence[Span]]) -> list[str]:
    from loquela.recognition.speakers.separation import separate_again

    store = Cache.of(root)
    memory = CachedMemory(store, FileHashes(store).of(media))
    return separate_again(Recorded.open(media), unpack(packed, Transcript), examples, memory)


@router.post("/r/{code}/separate")
def separate(bench: OpenBench, desk: OpenDesk, code: str, body: Body, author: Author) -> Response:
    """Only unchecked utterances that nobody has touched meanwhile change their speaker."""
    sent, document, offset_s = (
        decoded(body, dict[str, list[tuple[Seconds, Seconds]]]),
        desk.document,
        desk.recording.offset_s,
    )
    examples = {s.id: [span_of(*span) for span in sent[s.id]] for s in document.header.speakers if sent.get(s.id)}
    if len(examples) < 2:
        raise LoquelaError("Fewer than two voices have an example.", "Mark a few seconds of each.")
    drafts = [line for line in document.lines if line.utterance.drafted and line.utterance.span and not line.assigned]
    if not drafts:
        raise LoquelaError("Every utterance is checked, and so keeps its speaker.", "Uncheck those to be given anew.")
    media = bench.playable(desk.recording).media
    on_media = (replace(u, span=u.span and u.span.shift(offset_s)) for u in (line.utterance for line in drafts))
    packed = pack(replace(document.header, utterances=tuple(on_media)))

    def work(background: Background) -> Done:
        speakers = background.call(_separate, bench.root, media, packed, examples)
        found = {
            n.key: (n.utterance, new) for n, new in zip(drafts, speakers, strict=True) if new != n.utterance.speaker
        }

        def reassign(now: Document) -> Document:
            def given(line: Line) -> Line:
                own, (heard, speaker) = line.utterance, found[line.key]
                untouched = own.drafted and not line.assigned and (own.speaker, own.span) == (heard.speaker, heard.span)
                known = any(other.id == speaker for other in now.header.speakers)
                return amended(line, speaker=speaker) if untouched and known else line

            return changed(now, found, given)

        revision = bench.desk(code).change(reassign, "Separated the voices again", author=author, tab="separation")
        return f"{counted(len(found), 'utterance')} went to another speaker.", revision

    return json_response(bench.jobs.add("separate", code, work))


@router.get("/r/{code}/names")
def names(bench: OpenBench, desk: OpenDesk) -> Response:
    return json_response(bench.words.call(linguist.names, pack(desk.document), desk.language.code))


@router.get("/r/{code}/measures")
def measures(bench: OpenBench, desk: OpenDesk, checked: bool = False) -> Response:
    document = desk.document
    speaker = wanted_speaker(bench, desk, document)
    packed = bench.words.call(live.headlines, pack(document), bench.recipe, speaker, desk.stated_language, checked)
    return json_response(unpack(packed, live.Headlines))


def _analyze(root: Path) -> None:
    from loquela.workflows.analyze import analyze

    analyze(root, progress=report, **norming.options(root))


@router.post("/analyze")
def analyze(bench: OpenBench) -> Response:
    def work(background: Background) -> Done:
        began = time.time()
        background.call(_analyze, bench.root)
        bench.analysed = began, time.time()
        return "", None

    return json_response(bench.jobs.add("analyze", "", work))


@router.post("/norms")
def make_norms(bench: OpenBench, body: Body) -> Response:
    reference = decoded(body, str)
    norming.check_free(bench.root)

    def work(background: Background) -> Done:
        background.call(norming.make, bench.root, reference)
        return "", None

    return json_response(bench.jobs.add("norms", "", work))


@router.delete("/norms")
def set_norms_aside(bench: OpenBench) -> Response:
    norming.check_free(bench.root)
    if (path := bench.root / NORMS_NAME).is_file():
        keep_copy(path)
        path.unlink()
    return json_response({})

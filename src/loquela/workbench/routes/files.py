"""What can be taken away: the results of the analysis, transcripts, annotations and masked sound."""

import struct
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, StreamingResponse

from loquela.audio.sound import RATE
from loquela.formats.registry import WRITABLE
from loquela.problems import choose
from loquela.serving import json_response
from loquela.study.outputs import MANIFEST
from loquela.study.settings import FILE_NAME, NORMS_NAME
from loquela.workbench import downloads, norming
from loquela.workbench.bench import Bench, Unknown
from loquela.workbench.routes.common import SIGHTED, OpenBench, OpenDesk, attachment

router = APIRouter(dependencies=SIGHTED)

# A report is shown inside our page, to be printed from there. Whoever wrote the file, it runs and loads nothing.
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; sandbox allow-same-origin allow-modals allow-downloads"
)
_BLOCK = 60 * RATE


def _made_at(bench: Bench) -> float:
    """The time up to which the results know of changes; 0 where there are none."""
    manifest, (began, ended) = bench.root / bench.settings.out / MANIFEST, bench.analysed
    written = manifest.stat().st_mtime if manifest.is_file() else 0
    return written if written > ended or not written else began


def _unmasked(bench: Bench) -> bool:
    """Whether the results may hold a name that has been masked since."""
    return 0 < _made_at(bench) < bench.database.last_change("Masked %")


def _results(bench: Bench) -> dict[str, Path]:
    """The files of the output folder that really lie in the study."""
    folder, root = bench.root / bench.settings.out, bench.root.resolve()
    patterns = ("report.html", "participants/*.html", "*.csv", "run.json")
    paths = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    if not _made_at(bench) or _unmasked(bench):
        return {}
    return {p.relative_to(folder).as_posix(): p for p in paths if p.is_file() and p.resolve().is_relative_to(root)}


@router.get("/api/results")
def describe(bench: OpenBench) -> Response:
    study, files, made = bench.rescan(), _results(bench), _made_at(bench)
    norms = bench.root / bench.settings.norms if bench.settings.norms else None
    inputs = [*(file.path for file in study.inputs), bench.root / FILE_NAME, *bench.root.glob(f"{NORMS_NAME}*")]
    changed = max([bench.database.last_change(), *(path.stat().st_mtime for path in inputs if path.exists())])
    pages = [name for name in files if name.endswith(".html")]
    described = {
        "pages": pages,
        "tables": [name for name in files if name not in pages],
        "time": made,
        "stale": bool(files) and changed > made,
        "unmasked": _unmasked(bench),
        "norms": norms and norming.describe(norms),
    }
    return json_response(described)


@router.get("/results/{name:path}")
def result(bench: OpenBench, name: str) -> Response:
    if name not in (files := _results(bench)):
        raise Unknown("The results have no such file.")
    return FileResponse(files[name], headers={"content-security-policy": _REPORT_POLICY})


@router.get("/api/r/{code}/download/wav")
def masked_sound(bench: OpenBench, desk: OpenDesk) -> Response:
    playable, masks = bench.playable(desk.recording), desk.document.choices.masks
    count = round(playable.duration_s(exact=True) * RATE)

    def blocks() -> Iterator[bytes]:
        size = min(2 * count, 2**32 - 37)
        yield struct.pack(
            "<4sI8sIHHIIHH4sI", b"RIFF", 36 + size, b"WAVEfmt ", 16, 1, 1, RATE, 2 * RATE, 2, 16, b"data", size
        )
        for start in range(0, count, _BLOCK):
            yield playable.samples(start, min(start + _BLOCK, count), masks).tobytes()

    name = f"{PurePosixPath(desk.recording.id).name}.wav"
    return StreamingResponse(blocks(), media_type="audio/wav", headers=attachment(name))


@router.get("/api/download/{format}")
@router.get("/api/r/{code}/download/{format}")
def download(bench: OpenBench, format: str, code: str = "") -> Response:
    format = choose(format, [*WRITABLE, "conllu", *downloads.TABLES], what="format")
    name, data, note = bench.words.call(
        downloads.written, bench.root, bench.recording(code).id if code else None, format
    )
    return Response(data, media_type="application/octet-stream", headers=attachment(name, note))

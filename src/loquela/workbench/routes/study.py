"""Making or opening a study, its list of recordings, and what is entered about them."""

from contextlib import suppress
from pathlib import Path

import msgspec
from fastapi import APIRouter, Request, Response
from msgspec import Struct
from starlette.concurrency import run_in_threadpool

from loquela.formats.dates import Calendar
from loquela.formats.registry import WRITABLE
from loquela.formats.tables import TABLE_FORMATS, first_filled
from loquela.language import LANGUAGES, language_named
from loquela.problems import LoquelaError
from loquela.serving import decoded, json_response
from loquela.study.cache import digest
from loquela.study.current import current_work
from loquela.study.database import Choices, Details, Document
from loquela.study.database.entries import DETAILS, SCORE
from loquela.study.study import Recording, Study
from loquela.transcript import Transcript, parse_age
from loquela.workbench import uploads
from loquela.workbench.bench import Bench, code_of
from loquela.workbench.desk import source_hash
from loquela.workbench.routes.common import SIGHTED, Author, Blind, Body, OpenBench
from loquela.workbench.views import Json

router = APIRouter()

_EXAMPLE_NAME = "Synthetic example"
_PROBLEMS_SHOWN = 100


def _home() -> Path:
    """Not under Documents, which many computers copy to a cloud."""
    return Path.home() / "Loquela"


def _known(study: Study, recording: Recording) -> dict[str, str]:
    """What was entered or, failing that, stands in the tables."""
    participant = study.participant_of(recording, next(iter(recording.rows), None)) or ""
    rows = (*recording.rows, study.roster.people.get(participant))
    known = {name: first_filled(rows, name) for name in Details.__struct_fields__}
    months, language = first_filled(rows, "age_months"), language_named(known["language"])
    age = known["age"] or (months and f"{months} months")
    return known | {"participant": participant, "age": age, "language": language.code if language else ""}


def _listed(study: Study, recording: Recording, *, blind: bool) -> Json:
    code, work = code_of(recording.id), current_work(study, recording)
    unrevised = "typed" if recording.transcript else "prompt" if recording.prompt else "none"
    listed = {
        "code": code,
        "media": recording.media is not None,
        "status": work.revision.status if work and work.format else unrevised,
        "utterances": work.revision.utterances if work else 0,
        "drafted": work.revision.drafted if work else 0,
    }
    if blind:
        return listed | {"name": f"Recording {code[:6].upper()}", "known": {}}
    outdated = False
    with suppress(LoquelaError):
        outdated = bool(work and work.outdated(source_hash(recording)))
    return listed | {
        "name": recording.id,
        "files": [str(file.name) for file in (recording.media, recording.transcript) if file],
        "edited": bool(work and work.edited),
        "outdated": outdated,
        "entered": study.saved.details.get(recording.id, Details()),
        "known": _known(study, recording),
    }


@router.get("/api/study")
def describe(request: Request, blind: Blind) -> Response:
    state = request.app.state
    if (bench := state.bench) is None:
        studies = sorted(path.name for path in _home().glob("[!.]*/") if path.name != _EXAMPLE_NAME and not blind)
        return json_response({"open": False, "login": state.login, "home": str(_home()), "studies": studies})
    study = bench.rescan()
    recordings = [_listed(study, recording, blind=blind) for recording in study.recordings]
    described = {
        "open": True,
        "blind": blind,
        "login": state.login,
        "identity": digest(bench.root, blind),
        "scheme": study.saved.scheme,
        "languages": {language.code: language.name for language in LANGUAGES},
    }
    if blind:  # in the order of their codes, since that of their names may be that of the groups
        return json_response(
            described | {"title": "Annotation", "recordings": sorted(recordings, key=lambda r: r["code"])}
        )
    described |= {
        "title": bench.title,
        "folder": str(bench.root).encode(errors="replace").decode(),
        "recordings": recordings,
        "orphans": study.saved.orphans({recording.id for recording in study.recordings}),
        "problems": [str(problem) for problem in (study.problems + study.passed_over)[:_PROBLEMS_SHOWN]],
        "has_tables": bool(study.tables),
        "limits": uploads.LIMITS,
        "table_formats": list(TABLE_FORMATS),
        "writable": list(WRITABLE),
        "blind_token": state.tokens.blind,
    }
    return json_response(described)


class _Opening(Struct):
    name: str = ""
    folder: str = ""
    example: bool = False


@router.post("/api/study", dependencies=SIGHTED)
def open_study(request: Request, body: Body) -> Response:
    """Only while no study is open: a launch serves one folder."""
    from loquela.workflows.demo import copy_example

    if request.app.state.bench is not None:
        raise LoquelaError("A study is already open.", "Start Loquela again for another.")
    wanted = decoded(body, _Opening)
    try:
        if wanted.folder:
            root = Path(wanted.folder.strip().strip('"')).expanduser()
        else:
            root = _home() / (_EXAMPLE_NAME if wanted.example else uploads.checked_name(wanted.name.strip()))
            root.mkdir(parents=True, exist_ok=True)
        if wanted.example and not wanted.folder:
            copy_example(root)
        request.app.state.bench = Bench(root.resolve())
    except (OSError, ValueError, RuntimeError) as error:
        raise LoquelaError(f"The folder cannot be used: {error}.") from error
    return json_response({})


@router.put("/api/files/{name}", dependencies=SIGHTED)
async def upload(bench: OpenBench, name: str, request: Request) -> Response:
    await uploads.receive(bench, name, int(request.headers.get("content-length", 0)), request.stream())
    await run_in_threadpool(bench.rescan)
    return json_response({})


def _details(body: bytes) -> Details:
    details = Details(*(" ".join(text.split()) for text in msgspec.structs.astuple(decoded(body, Details))))
    if details.age and parse_age(details.age) is None:
        raise LoquelaError(f"“{details.age}” cannot be read as an age.", "Write 4;6, 72 or 30 months.")
    if details.date and not Calendar(()).read(details.date):
        raise LoquelaError(f"“{details.date}” cannot be read as a date.", "Write 2024-03-25.")
    if any(len(text) > 200 for text in msgspec.structs.astuple(details)):
        raise LoquelaError("A detail is longer than 200 characters.")
    return details


@router.post("/api/details", dependencies=SIGHTED)
def check_details(body: Body) -> Response:
    """Asked before a long upload, rather than found out after it."""
    return json_response(_details(body))


@router.put("/api/r/{code}/details", dependencies=SIGHTED)
def enter_details(bench: OpenBench, code: str, body: Body, author: Author) -> Response:
    recording, details = bench.recording(code), _details(body)
    if len(recording.rows) > 1:
        raise LoquelaError("This recording has several target speakers.", "Enter their details in recordings.csv.")
    if details != bench.study.saved.details.get(recording.id, Details()):
        bench.database.enter(DETAILS, [recording.id], details, author=author)
        bench.rescan()
    return json_response(details)


@router.post("/api/r/{code}/adopt", dependencies=SIGHTED)
def adopt(bench: OpenBench, code: str, body: Body, author: Author) -> Response:
    """Give a recording the work that was done on it under another name."""
    study, database = bench.rescan(), bench.database
    old, new, saved = decoded(body, str), bench.recording(code).id, study.saved
    if old not in saved.orphans({r.id for r in study.recordings}) or (new in saved.works and saved.works[new].edited):
        raise LoquelaError("Those corrections cannot be given to this recording.")
    work = database.load(saved.works[old].revision.id)
    after = database.load(saved.works[new].revision.id) if new in saved.works else None
    database.commit(new, work.document, after=after, author=author, summary="Taken over from its earlier name")
    if old in saved.details and new not in saved.details:
        database.enter(DETAILS, [new], saved.details[old], author=author)
    for scale, scores in saved.scores.get(old, {}).items():
        for rater, score in scores.items():
            database.enter(SCORE, [new, scale, rater], [score], author=author)
            database.enter(SCORE, [old, scale, rater], msgspec.UNSET, author=author)
    nothing = Document(Transcript((), ()), (), Choices())
    database.commit(old, nothing, after=work, author=author, summary="Given to the recording's new name")
    return json_response({})

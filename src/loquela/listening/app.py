"""The routes. Each runs on the event loop and does its database work in one go, so the database has one writer."""

import asyncio
import logging
import re
import secrets
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from loquela.listening.chores import keep_fitting, keep_withholding
from loquela.listening.flushing import Flusher
from loquela.listening.limits import Limit
from loquela.panels.database import sound_path
from loquela.panels.oversight import Oversight
from loquela.panels.visits import Arrival, Refused, Reply, Visits
from loquela.problems import LoquelaError
from loquela.serving import HEADERS, Guard, decoded, json_response

MAX_REQUEST_BYTES = 64 * 1024
_STATIC = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css"}
# Mechanical Turk shows the page in a frame, and takes the finished work as a form.
_POLICY = (
    HEADERS["content-security-policy"]
    .replace("frame-ancestors 'none'", "frame-ancestors https://*.mturk.com")
    .replace("form-action 'self'", "form-action https://*.mturk.com")
)
Body = TypeVar("Body")


class _Decision(msgspec.Struct, forbid_unknown_fields=True):
    clip: str
    approved: bool


class _Verdict(msgspec.Struct, forbid_unknown_fields=True):
    listener: Annotated[int, msgspec.Meta(ge=0, le=2**62)]
    verdict: Literal["", "keep", "exclude"]


async def _body(request: Request, kind: type[Body]) -> Body:
    try:
        return decoded(await request.body(), kind)
    except (LoquelaError, ClientDisconnect) as error:
        raise Refused(422, str(error)) from error


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _sound(found: bytes | Path) -> Response:
    if isinstance(found, Path) and not found.is_file():
        raise Refused(404, "no such sound")
    # Not a file response, whose date and tag would tell clips apart.
    return Response(found if isinstance(found, bytes) else found.read_bytes(), media_type="audio/flac")


def make_app(visits: Visits) -> ASGIApp:
    """The app takes the database over, and closes it when it stops."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        chores = [asyncio.create_task(chore(visits)) for chore in (keep_fitting, keep_withholding)]
        yield
        for chore in chores:
            chore.cancel()
        visits.database.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    by_address = Limit(per_second=1000, burst=10_000)

    @app.exception_handler(Refused)
    async def refused(_: Request, error: Refused) -> Response:
        return json_response({"detail": error.reason}, error.status)

    @app.exception_handler(sqlite3.OperationalError)
    async def unwritable(_: Request, error: sqlite3.OperationalError) -> Response:
        logging.getLogger("uvicorn.error").error("The database failed, and listeners are waiting: %s", error)
        return json_response({"detail": "The answer cannot be stored now."}, 503)

    _listener_routes(app, visits, by_address)
    _owner_routes(app, Oversight(visits), by_address)
    files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}

    @app.get("/static/{name}")
    async def static(request: Request) -> Response:
        by_address.take(_address(request))
        if not (path := files.get(request.path_params["name"])):
            raise Refused(404, "no such file")
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix])

    @app.get("/")
    async def root() -> Response:
        return PlainTextResponse("This is a listening study. Please open the whole link that you were given.")

    return Guard(app, max_bytes=MAX_REQUEST_BYTES)


def _listener_routes(app: FastAPI, visits: Visits, by_address: Limit) -> None:
    base, task, settings = f"/{visits.database.link}", visits.task, visits.settings
    by_listener, arrivals = Limit(per_second=10, burst=200), Limit(per_second=0.2, burst=500)
    flusher = Flusher(visits.database.flush)
    quiz = [{"id": f"quiz{n}", "prompt": item.prompt, "options": item.options} for n, item in enumerate(task.quiz)]
    study = {name: getattr(task, name) for name in ("language", "instructions", "blocks", "parts", "page")}
    study |= {"title": settings.title, "consent": settings.consent, "quiz": quiz}

    def token(request: Request) -> str:
        by_address.take(_address(request))
        if not re.fullmatch(r"[0-9a-f]{32,64}", found := _bearer(request)):
            raise Refused(401, "unknown")
        by_listener.take(found)
        return found

    @app.post(base + "/answer")
    async def answer(request: Request) -> Response:
        step = visits.answer(token(request), await _body(request, Reply))
        await flusher.wait()
        return json_response(step)

    @app.get(base + "/sound/{position:int}/{part:int}")
    async def sound(request: Request) -> Response:
        return _sound(visits.sound(token(request), request.path_params["position"], request.path_params["part"]))

    @app.get(base + "/step")
    async def step(request: Request) -> Response:
        return json_response(visits.current(token(request)))

    @app.post(base + "/join")
    async def join(request: Request) -> Response:
        arrivals.take(_address(request))
        return json_response(visits.join(token(request), await _body(request, Arrival)))

    @app.get(base + "/study")
    async def about(request: Request) -> Response:
        by_address.take(_address(request))
        return json_response(study)

    @app.get(base + "/")
    async def page(request: Request) -> Response:
        by_address.take(_address(request))
        return FileResponse(_STATIC / "listener.html", headers={"content-security-policy": _POLICY})


def _owner_routes(app: FastAPI, oversight: Oversight, by_address: Limit) -> None:
    database = oversight.database

    def allow(request: Request) -> None:
        by_address.take(_address(request))
        if not secrets.compare_digest(_bearer(request).encode(), database.secret.encode()):
            raise Refused(401, "Open the whole owner's link that `loquela listen serve` printed.")

    @app.get("/owner/")
    async def page() -> Response:
        return FileResponse(_STATIC / "owner.html")

    @app.get("/owner/overview")
    async def overview(request: Request) -> Response:
        allow(request)
        return json_response(oversight.overview())

    @app.get("/owner/sound/{clip}/{part:int}")
    async def sound(request: Request) -> Response:
        allow(request)
        clip, pool = request.path_params["clip"], oversight.visits.pool
        if clip not in pool.clips or clip in pool.withheld or request.path_params["part"] > 1:
            raise Refused(404, "no such sound")
        return _sound(sound_path(database.folder, **request.path_params))

    @app.post("/owner/decide")
    async def decide(request: Request) -> Response:
        allow(request)
        decision = await _body(request, _Decision)
        oversight.decide(decision.clip, decision.approved)
        return json_response({})

    @app.post("/owner/open")
    async def set_open(request: Request) -> Response:
        allow(request)
        oversight.set_open(await _body(request, bool))
        return json_response(oversight.overview())

    @app.post("/owner/verdict")
    async def judge(request: Request) -> Response:
        allow(request)
        verdict = await _body(request, _Verdict)
        oversight.judge(verdict.listener, verdict.verdict)
        return json_response(oversight.overview())

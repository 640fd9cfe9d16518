"""The web application: its routes, its static files and how it reports errors."""

import getpass
import mimetypes
from contextlib import suppress
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from loquela.problems import LoquelaError
from loquela.serving import Guard, json_response
from loquela.study.database import FILE_NAME
from loquela.workbench import uploads
from loquela.workbench.access import Access, Tokens
from loquela.workbench.bench import Bench, Unknown
from loquela.workbench.desk import Conflict
from loquela.workbench.routes import annotation, files, sound, study, transcript, work

MAX_REQUEST_BYTES = 4 * 2**20
_STATIC = Path(__file__).with_name("static")


class _Static(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        """Their addresses hold the launch's token, so a browser may keep them."""
        response = super().file_response(*args, **kwargs)
        response.headers["cache-control"] = "private, max-age=86400, immutable"
        return response


def create_app(bench: Bench | None, tokens: Tokens) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which browsers will not run
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.bench, app.state.tokens, app.state.login = bench, tokens, _login()
    for module in (sound, transcript, work, study, annotation, files):
        app.include_router(module.router)
    app.mount("/static", _Static(directory=_STATIC))
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), response_model=None)
    for kind in (LoquelaError, Conflict, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    return app


def guarded(app: FastAPI, tokens: Tokens) -> ASGIApp:
    return Guard(Access(app, tokens), max_bytes=_limit)


def _limit(path: str) -> int:
    _, upload, name = path.partition("/api/files/")
    return uploads.limit_of(name) if upload else MAX_REQUEST_BYTES


def _login() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "User"


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, Conflict):
        detail = "This was changed in another tab meanwhile, so your change was not made. Look at it, and try again."
        return json_response({"detail": detail}, 409)
    if not isinstance(error, LoquelaError):
        return json_response({"detail": "The request cannot be used."}, 400)
    problem = error.problem
    # An edit that the database could not take is not wrong: the page keeps it, and sends it again.
    status = 404 if isinstance(error, Unknown) else 503 if Path(problem.file).name == FILE_NAME else 400
    return json_response(
        {"detail": f"{problem.cause} {problem.remedy}" if request.scope["blind"] else str(error)}, status
    )

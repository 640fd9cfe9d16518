"""What the routes ask of a request, and how they answer."""

from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import Depends, HTTPException, Request

from loquela.workbench.bench import Bench, Unknown
from loquela.workbench.desk import Desk
from loquela.workbench.editing.base import MAX_NAME


async def _bench(request: Request) -> Bench:
    bench: Bench | None = request.app.state.bench
    if bench is None:
        raise Unknown("No study is open.")
    return bench


async def _author(request: Request) -> str:
    name = " ".join(unquote(request.headers.get("x-author", "")).split())[:MAX_NAME]
    return name or str(request.app.state.login)


async def _blind(request: Request) -> bool:
    return bool(request.scope["blind"])


async def _body(request: Request) -> bytes:
    return await request.body()


async def refuse_blind(request: Request) -> None:
    if request.scope["blind"]:
        raise HTTPException(401, "A blind session cannot do this.")


OpenBench = Annotated[Bench, Depends(_bench)]
Author = Annotated[str, Depends(_author)]
Blind = Annotated[bool, Depends(_blind)]
Body = Annotated[bytes, Depends(_body)]
SIGHTED = [Depends(refuse_blind)]


def _desk(bench: OpenBench, code: str) -> Desk:
    return bench.desk(code)


OpenDesk = Annotated[Desk, Depends(_desk)]


def attachment(name: str, note: str = "") -> dict[str, str]:
    """The headers of a download. `note` is for the page to show."""
    return {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}", "x-note": quote(note)}

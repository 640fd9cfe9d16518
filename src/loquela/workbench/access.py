"""Who may ask. Every address begins with a token that is made at launch, and only this computer's pages get in.

The token is not a cookie, because browsers send cookies to every port of a host.
"""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send


def _token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Tokens:
    full: str = field(default_factory=_token)
    blind: str = field(default_factory=_token)
    """For annotators, who must see neither the groups nor one another's labels."""


class Access:
    """Middleware that takes the token off the path, and notes in `scope["blind"]` which one it was."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self.app, self.tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            token, slash, rest = scope["path"].removeprefix("/").partition("/")
            full, blind = (secrets.compare_digest(token.encode(), t.encode()) for t in vars(self.tokens).values())
            if refusal := _refusal(scope, known=full or blind) or (not slash and RedirectResponse(f"/{token}/")):
                await refusal(scope, receive, send)
                return
            scope = {**scope, "path": f"/{rest}", "blind": blind}
        await self.app(scope, receive, send)


def _refusal(scope: Scope, *, known: bool) -> Response | None:
    headers, port = Headers(scope=scope), scope["server"][1]
    host = headers.get("host", "")
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        return PlainTextResponse("Loquela answers only at 127.0.0.1.", 403)
    # A link from another site may open the page, which then belongs to us; nothing else may come from there.
    foreign = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site") and headers.get("sec-fetch-dest") != "document"
    )
    if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("Loquela answers only its own page.", 403)
    if not known:
        return PlainTextResponse("This link has expired. Open the one that `loquela review` printed last.", 403)
    return None

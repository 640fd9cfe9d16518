"""What the two web apps share: starting a server, JSON, security headers and a limit on the size of requests."""

import errno
import html
import ipaddress
import os
import socket
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

import msgspec
import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from loquela.problems import LoquelaError, UsageError

T = TypeVar("T")

LOOPBACK = "127.0.0.1"
HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def decoded(body: bytes, type: type[T]) -> T:
    """A request's JSON."""
    try:
        return msgspec.json.decode(body, type=type)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise LoquelaError(f"The request cannot be used: {error}.") from error


def link_html(url: str, text: str) -> str:
    """For a notebook."""
    return f'<a href="{html.escape(url)}" target="_blank" rel="noreferrer">{html.escape(text)}</a>'


class Guard:
    """Middleware that refuses a body of more than `max_bytes`, and adds those of `HEADERS` that a route has not set.

    `max_bytes` may be a function of the path. Bodies are not held here, so an upload can be streamed to disk.
    """

    def __init__(self, app: ASGIApp, *, max_bytes: int | Callable[[str], int]) -> None:
        self.app = app
        self.max_bytes = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        limit = self.max_bytes(scope["path"]) if callable(self.max_bytes) else self.max_bytes
        # The HTTP parser holds a body to its declared length, so refusing bodies without one makes the limit whole.
        if "transfer-encoding" in headers:
            return json_response({"detail": "The request must state its length."}, 411)
        if int(headers.get("content-length", 0)) > limit:
            return json_response({"detail": f"The request is larger than the limit of {limit:,} bytes."}, 413)
        return None


class Server:
    """An app that is being served from a thread of this process. It answers as soon as the constructor returns.

    Port 0 takes any free port, and `None` takes `usual_port` if that is free.
    """

    def __init__(self, app: ASGIApp, *, host: str = LOOPBACK, port: int | None = None, usual_port: int = 0) -> None:
        listener = _bind(host, port, usual_port)
        address, self.port = listener.getsockname()[:2]
        self.is_loopback = ipaddress.ip_address(address).is_loopback
        name = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{self.port}"
        # No access log: links carry secrets.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=3, ws="none"
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                listener.close()
                raise LoquelaError("The server did not start.", "The lines above give the cause.")
            time.sleep(0.005)

    def wait(self) -> None:
        """Serve until Ctrl+C, then stop."""
        try:
            while self._thread.is_alive():
                time.sleep(0.2)
        except KeyboardInterrupt:
            self.stop()

    def stop(self) -> None:
        """Finish the requests in hand and free the port."""
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _bind(host: str, port: int | None, usual_port: int) -> socket.socket:
    wanted = usual_port if port is None else port
    if not 0 <= wanted <= 65535:
        raise UsageError(f"{wanted} is not a port.", "Choose one from 1024 to 65535, or 0 for any free one.")
    # asyncio turns off Nagle's algorithm, which delays small replies by 40 ms, only on sockets marked as TCP.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, wanted))
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno != errno.EADDRINUSE:
            cause = f"Cannot listen on {host}, port {wanted}: {error.strerror}."
            raise LoquelaError(cause, "Check the address, and choose a port above 1023.") from error
        if port is None:
            return _bind(host, 0, 0)
        raise LoquelaError(f"Port {port} is in use.", "Stop the program that has it, or choose another.") from error
    return listener

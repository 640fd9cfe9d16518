import httpx
import pytest
from fastapi import FastAPI, Request, Response

from loquela.problems import LoquelaError, UsageError
from loquela.serving import Guard, Server


@pytest.fixture(scope="module")
def server():
    app = FastAPI()

    @app.post("/{name}")
    async def length(request: Request):
        return Response(str(len(await request.body())), headers={"cache-control": "private"})

    with Server(Guard(app, max_bytes=lambda path: 100 if path == "/upload" else 10)) as running:
        yield running


def test_it_binds_to_loopback_and_adds_headers_that_the_route_has_not_set(server):
    reply = httpx.post(f"{server.url}/a", content=b"x" * 10, trust_env=False)
    assert server.is_loopback
    assert reply.text == "10"
    assert reply.headers["cache-control"] == "private"
    assert "default-src 'self'" in reply.headers["content-security-policy"]


def test_large_bodies_and_those_of_unknown_length_are_refused(server):
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        assert client.post("/a", content=b"x" * 11).status_code == 413
        assert client.post("/upload", content=b"x" * 11).status_code == 200
        assert client.post("/a", content=iter([b"x"])).status_code == 411


def test_a_taken_port_is_an_error_only_when_it_was_asked_for(server):
    with pytest.raises(LoquelaError, match=f"Port {server.port} is in use"):
        Server(FastAPI(), port=server.port)
    with Server(FastAPI(), usual_port=server.port) as other:
        assert other.port != server.port
    with pytest.raises(UsageError, match="not a port"):
        Server(FastAPI(), port=70000)

"""A real server, on loopback."""

import asyncio
import json
import secrets
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from listeners import QUICK, create, key_of, tone_study

import loquela
from loquela.listening.flushing import Flusher
from loquela.listening.limits import Limit
from loquela.panels.visits import Refused
from loquela.serving import decoded

TEXT = QUICK + 'version = "text"\nquestion = [{ id = "q", prompt = "?" }]\n'


@contextmanager
def listener(link, token=None):
    headers = {"authorization": f"Bearer {token or secrets.token_hex(16)}"}
    with httpx.Client(base_url=link, headers=headers, trust_env=False, timeout=60) as client:
        yield client


def begin(client):
    client.post("join", json={"consent": True})
    return client.post("answer", json={"position": 0, "answers": {}}).json()


def test_nothing_that_a_listener_gets_tells_who_speaks(study):
    catch = 'catch = [{ recording = "P01", expect = "high" }]'
    made = create(study(tone_study(2, ["one", "two"])), QUICK + catch)
    replies = []
    with loquela.serve_listening(made.folder, port=0) as server, listener(server.link) as client:
        client.event_hooks["response"] = [replies.append]
        step = begin(client)
        client.get("study")
        while "position" in step:
            assert client.get(f"sound/{step['position']}/0").content.startswith(b"fLaC")
            assert client.get(f"sound/{step['position'] + 1}/0").status_code == 404
            step = client.post("answer", json={"position": step["position"], "answers": None}).json()
    seen = "".join(f"{dict(r.headers)} {r.text if 'json' in r.headers['content-type'] else ''}" for r in replies)
    telling = ("P01", "P02", "ASD", ".wav", "catch", "expect", "etag", "modified", *key_of(made))
    assert [word for word in telling if word in seen] == []


def test_listeners_and_the_owner_are_kept_apart(study):
    made = create(study(tone_study(1)), TEXT)
    with (
        loquela.serve_listening(made.folder, port=0) as server,
        listener(server.link) as one,
        listener(server.link) as two,
    ):
        assert server.url.startswith("http://127.0.0.1:")
        begin(one)
        assert (
            two.get("step").status_code
            == two.post("answer", json={"position": 1, "answers": {"q": 0}}).status_code
            == 401
        )
        two.post("join", json={"consent": True})
        assert two.post("answer", json={"position": 1, "answers": {"q": 0}, "listener": 1}).status_code == 422
        assert (one.get("step").json()["position"], two.get("step").json()["position"]) == (1, 0)
        for path in ("owner/overview", f"owner/sound/{next(iter(key_of(made)))}/0"):
            assert one.get(f"{server.url}/{path}").status_code == 401
        assert one.post(f"{server.url}/owner/open", json=False).status_code == 401
        for path in ("listening.db", "static/..%2Fapp.py", "0123456789abcdef/study", "docs", "openapi.json"):
            assert one.get(f"{server.url}/{path}").status_code == 404
        with listener(f"{server.url}/owner/", server.owner_link.partition("#")[2]) as owner:
            assert owner.post("open", json=False).json()["working"] == 2
        assert one.post("answer", json={"position": 1, "answers": {"q": 0}}).status_code == 200
        with listener(server.link) as late:
            assert late.post("join", json={"consent": True}).json() == {"detail": "closed"}


def test_bad_requests_are_refused(study):
    made = create(study(tone_study(1)), TEXT)
    with loquela.serve_listening(made.folder, port=0) as server, listener(server.link) as client:
        begin(client)
        huge = json.dumps({"position": 10**30, "answers": {"q": 0}}).encode()
        bodies = (b"", b"\xff", b"[" * 60_000, b'{"position":1,"answers":{"q":NaN}}', b'{"position":1,"answers":null}')
        assert [client.post("answer", content=body).status_code for body in bodies] == [422] * 5
        assert client.post("answer", content=huge).status_code == 409
        assert client.post("answer", content=b" " * 65_537).status_code == 413
        assert client.get("step").json()["position"] == 1


def test_a_notebook_shows_what_was_made_and_both_links(study):
    made = create(study(tone_study(1)), TEXT)
    assert "Made 6 clips of 1 participant" in made._repr_html_() and "serve_listening" in made._repr_html_()
    with loquela.serve_listening(made.folder, port=0) as server:
        assert all(f'href="{link}"' in server._repr_html_() for link in (server.link, server.owner_link))


def test_deeply_nested_json_is_refused_like_any_other():
    with pytest.raises(loquela.LoquelaError, match="cannot be used"):
        decoded(b"[" * 30_000 + b"]" * 30_000, list)


def test_the_rate_limit_allows_a_burst_and_then_a_trickle(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("loquela.listening.limits.time", type("Clock", (), {"monotonic": lambda: now[0]}))
    limit = Limit(per_second=2, burst=4)
    for allowed in (4, 2):
        for _ in range(allowed):
            limit.take("a")
        with pytest.raises(Refused, match="Too many"):
            limit.take("a")
        limit.take("b")
        now[0] += 1


def test_answers_share_a_flush_but_never_one_that_began_before_them():
    written, flushed = [], []

    async def answer(flusher, number):
        written.append(number)
        await flusher.wait()
        assert number in flushed[-1]

    async def many():
        flusher = Flusher(lambda: flushed.append(list(written)))
        await asyncio.gather(*(answer(flusher, number) for number in range(20)))

    with ThreadPoolExecutor() as thread:  # Playwright may have a loop running on this one
        thread.submit(asyncio.run, many()).result()
    assert len(flushed) == 2


def test_an_acknowledged_answer_survives_a_killed_server(study):
    made, token = create(study(tone_study(1)), TEXT), secrets.token_hex(16)
    command = [sys.executable, "-m", "loquela", "listen", "serve", str(made.folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with listener(process.stdout.readline().split()[-1], token) as client:
                begin(client)
                for position in (1, 2, 3):
                    client.post(
                        "answer", json={"position": position, "answers": {"q": position - 1}}
                    ).raise_for_status()
        finally:
            process.kill()
    with loquela.serve_listening(made.folder, port=0) as server, listener(server.link, token) as client:
        assert client.post("answer", json={"position": 3, "answers": {"q": 0}}).json()["position"] == 4
    assert loquela.export_listening(made.folder).trials["q"].tolist() == [1, 2, 3]


def test_a_consent_that_is_withdrawn_while_the_study_runs_stops_the_clips(study, monkeypatch):
    monkeypatch.setattr("loquela.listening.chores._EVERY_S", 0.02)
    root = study(tone_study(2) | {"participants.csv": "participant,consent\nP01,yes\nP02,yes\n"})
    made = create(root, TEXT)
    with loquela.serve_listening(made.folder, port=0) as server, listener(server.link) as client:
        assert begin(client)["kind"] == "trial"
        (root / "participants.csv").write_text("participant,consent\nP01,no\nP02,withdrawn\n")
        for _ in range(3000):
            if (step := client.get("step").json())["kind"] != "trial":
                break
            time.sleep(0.02)
        assert step["kind"] == "done"
        with listener(server.link) as other:
            assert other.post("join", json={"consent": True}).json() == {"detail": "closed"}

"""How long ratings take to score, and how a served study bears 300 listeners and being killed."""

import argparse
import asyncio
import json
import random
import secrets
import sqlite3
import subprocess
import tempfile
import time
import warnings
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from harness import LOQUELA, print_table
from msgspec.structs import replace

import loquela
from loquela.panels import flac
from loquela.panels.database import Database
from loquela.panels.settings import read_settings
from loquela.panels.visits import Arrival, Reply, Visits

LISTENERS, TRIALS, CLIP_S = 300, 16, 1.0


def simulated(items: int, raters: int, each: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(items), each)
    rater = (rng.integers(raters, size=items)[item] + np.tile(np.arange(each), items) * (1 + item % 7)) % raters
    heard = rng.normal(size=items)[item] + rng.normal(0, 0.5, raters)[rater] + rng.normal(size=len(item))
    scores = {"likert": np.clip(np.round(3 + heard), 1, 5).astype(int), "binary": (heard > 0) * 1}
    return pd.DataFrame({"item": np.char.add("clip", item.astype(str)), "rater": rater, **scores})


def timed(work: object, *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def scoring(scratch: Path) -> None:
    rows = []
    for items, raters in ((200, 20), (200_000, 5000)):
        table = simulated(items, raters, 5)
        table.to_csv(scratch / "ratings.csv", index=False)
        for score in ("likert", "binary"):
            options = ["--item", "item", "--rater", "rater", "--score", score, "--out", scratch / score]
            command = [LOQUELA, "ratings", scratch / "ratings.csv", *options]
            whole = timed(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
            loquela.ratings(table.head(50), item="item", rater="rater", score=score)
            rows.append(
                [
                    f"{len(table):,}",
                    score,
                    f"{whole:.1f} s",
                    f"{timed(loquela.ratings, table, item='item', rater='rater', score=score):.2f} s",
                ]
            )
    print_table(["Ratings", "Answers", "Command", "Python"], rows)
    from statsmodels.formula.api import mixedlm

    table = simulated(200, 20, 5).assign(everyone=1)
    model = mixedlm("likert ~ 1", table, groups="everyone", vc_formula={n: f"0 + C({n})" for n in ("item", "rater")})
    with warnings.catch_warnings(action="ignore"):
        print(f"statsmodels' crossed random intercepts on the 1,000 ratings: {timed(model.fit):.2f} s\n")


def rate_all(folder: Path) -> None:
    """Fill a listening study whose questions have options, with simulated listeners and no server."""
    rng, truth = random.Random(0), {}
    with Database(folder) as database:
        database.run("PRAGMA synchronous = OFF")
        visits = Visits(database, replace(read_settings(folder), headphones=False))
        while visits.is_open():
            step = visits.join(token := secrets.token_hex(16), Arrival(consent=True))
            while "position" in step:
                row = visits._step(visits._listener(token))
                answers = {} if row["clip"] else visits._right_answers(row)
                for question in visits.task.blocks[step["block"]].asked(step["words"]) if row["clip"] else ():
                    heard = truth.setdefault((row["clip"], question.id), rng.random()) + rng.gauss(0, 0.25)
                    answers[question.id] = round(min(max(heard, 0), 1) * (len(question.options) - 1))
                query = "UPDATE steps SET fetched = 1 WHERE listener = ? AND position = ?"  # heard long ago
                database.run(query, row["listener"], row["position"])
                step = visits.answer(token, Reply(step["position"], answers, 1, 1500))


class Listener:
    """Speaks HTTP by hand, since a client library would take more of the machine than the server does."""

    def __init__(self, link: str) -> None:
        self.address, self.token, self.stream = urlsplit(link), secrets.token_hex(16), None
        self.acknowledged: dict[int, int] = {}
        self.times: list[float] = []
        self.retries = 0

    async def request(self, path: str, body: object = None) -> bytes:
        """Sends until it is answered, as the page does."""
        data = b"" if body is None else json.dumps(body).encode()
        head = f"{'POST' if data else 'GET'} {self.address.path}{path} HTTP/1.1\r\nhost: {self.address.netloc}\r\n"
        message = f"{head}authorization: Bearer {self.token}\r\ncontent-length: {len(data)}\r\n\r\n".encode() + data
        while True:
            start = time.perf_counter()
            try:
                self.stream = self.stream or await asyncio.open_connection(self.address.hostname, self.address.port)
                self.stream[1].write(message)
                headers = (await self.stream[0].readuntil(b"\r\n\r\n")).decode()
                reply = await self.stream[0].readexactly(int(headers.split("content-length: ")[1].split()[0]))
            except (OSError, asyncio.IncompleteReadError):
                self.stream, self.retries = None, self.retries + 1
                await asyncio.sleep(random.uniform(0.3, 2))
                continue
            assert headers.split()[1] == "200", (headers, reply)
            self.times += [time.perf_counter() - start] * (path == "answer")
            return reply

    async def take_part(self) -> None:
        await asyncio.sleep(random.uniform(0, 5))
        step = json.loads(await self.request("join", {"consent": True, "id": self.token}))
        while "position" in step:
            position, answers = step["position"], {}
            if step["kind"] == "trial":
                await self.request(f"sound/{position}/0")
                answers = {"q": random.randrange(3)}
            await asyncio.sleep(CLIP_S + random.uniform(0.3, 1.7))
            reply = {"position": position, "answers": answers, "plays": 1, "response_ms": 1000}
            step = json.loads(await self.request("answer", reply))
            self.acknowledged |= {position: answers["q"]} if answers else {}


async def crowd(folder: Path) -> list[Listener]:
    def serve(port: int) -> subprocess.Popen:
        return subprocess.Popen(
            [LOQUELA, "listen", "serve", folder, "--port", str(port)], stdout=subprocess.PIPE, text=True
        )

    server = serve(0)
    try:
        link = server.stdout.readline().split()[-1]
        listeners = [Listener(link) for _ in range(LISTENERS)]
        working = asyncio.gather(*(listener.take_part() for listener in listeners))
        await asyncio.sleep(18)
        server.kill()
        server.wait()
        server = serve(urlsplit(link).port)
        await working
    finally:
        server.terminate()
        server.wait()
    return listeners


def serving(scratch: Path) -> None:
    (clips := scratch / "clips").mkdir()
    for number in range(400):
        noise = np.random.default_rng(number).normal(0, 0.1, round(16_000 * CLIP_S)).astype(np.float32)
        (clips / f"{number}.flac").write_bytes(flac.encode(noise, 16_000))
    settings = f"headphones = false\npractice = 0\nratings = 20\nclips_per_listener = {TRIALS}\n"
    (scratch / "design.toml").write_text(settings + 'question = [{ id = "q", prompt = "?" }]')
    command = [LOQUELA, "listen", "create", clips, "--out", scratch / "study", "--design", scratch / "design.toml"]
    subprocess.run([*command, "--approved"], check=True, stdout=subprocess.DEVNULL)
    listeners = asyncio.run(crowd(scratch / "study"))
    with closing(sqlite3.connect(scratch / "study/listening.db")) as database:
        query = (
            "SELECT external, steps.position, answers FROM steps JOIN listeners ON listener = id WHERE kind = 'trial'"
        )
        stored = {(who, position, json.loads(answers)["q"]) for who, position, answers in database.execute(query)}
    given = {(one.token, position, answer) for one in listeners for position, answer in one.acknowledged.items()}
    times = 1000 * np.concatenate([listener.times for listener in listeners])
    rows = [
        ["Answer time: median, 95%, 99%", ", ".join(f"{ms:.0f} ms" for ms in np.quantile(times, (0.5, 0.95, 0.99)))],
        ["Answers within 100 ms", f"{np.mean(times < 100):.1%}"],
        ["Requests sent again after the kill", sum(listener.retries for listener in listeners)],
        ["Ratings acknowledged, lost, stored besides", f"{len(given):,}, {len(given - stored)}, {len(stored - given)}"],
    ]
    print_table([f"{LISTENERS} listeners at once", ""], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("scoring", "serving"))
    with tempfile.TemporaryDirectory() as temporary:
        {"scoring": scoring, "serving": serving}[parser.parse_args().part](Path(temporary))

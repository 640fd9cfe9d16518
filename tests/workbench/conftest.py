import itertools
import time
from urllib.parse import quote

import httpx
import pytest

import loquela
from loquela.workbench.bench import code_of


class Tab:
    """What a page does, without the page."""

    tabs = itertools.count()

    def __init__(self, url, recording="a", author="R1", style="chat"):
        headers = {"x-author": quote(author)}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=300, verify=False, trust_env=False)
        self.path, self.style = f"api/r/{code_of(recording)}", style
        self.id, self.numbers, self.version = f"tab{next(self.tabs)}", itertools.count(), None

    def get(self, path="", **params):
        response = self.http.get(self.path + path, params=params)
        assert response.status_code == 200, response.text
        return response

    def look(self):
        self.view = self.get(style=self.style).json()
        self.version = self.view["version"]
        return self.view

    @property
    def texts(self):
        return [f"{line['speaker']}: {line['text']}" for line in self.look()["lines"]]

    def key(self, place):
        return self.look()["order"][place]

    def send(self, do, **edit):
        base = self.look()["version"] if self.version is None else self.version
        body = {"base": base, "tab": self.id, "number": next(self.numbers), "style": self.style}
        return self.http.post(f"{self.path}/edits", json={"edit": {"do": do, **edit}, **body})

    def do(self, do, **edit):
        response = self.send(do, **edit)
        assert response.status_code == 200, response.text
        self.version = response.json()["version"]
        return response.json()["revision"]

    def scheme(self, labels=(), scales=()):
        before = self.http.get("api/scheme").json()["scheme"]
        labels = [{"name": "", "title": title, "scope": scope} for title, scope in labels]
        return self.http.put(
            "api/scheme", json={"before": before, "labels": before["labels"] + labels, "scales": scales}
        )

    def finish_jobs(self):
        while any(job["state"] in ("waiting", "running") for job in self.http.get("api/jobs").json()):
            time.sleep(0.1)
        return self.http.get("api/jobs").json()


@pytest.fixture
def tab():
    return Tab


@pytest.fixture
def serve(study):
    """Starts a real server on a study with these files."""
    started = []

    def start(files):
        root = study(files)
        root.mkdir(exist_ok=True)
        started.append(loquela.review(root, port=0, open=False))
        started[-1].root = root
        return started[-1]

    yield start
    for workbench in started:
        workbench.stop()


@pytest.fixture
def open_page(browser):
    """Opens a tab. Any script error, and any request to another address, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1360, "height": 860}), []
    context.set_default_timeout(240_000)

    def open(url, recording=None, script=None):
        page, origin = context.new_page(), url.rsplit("/", 2)[0]
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: origin in request.url or faults.append(request.url))
        if script:
            page.add_init_script(script)
        page.goto(url + (f"#/r/{code_of(recording)}" if recording else ""))
        return page

    yield open
    context.close()
    assert faults == []

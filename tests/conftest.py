import os
import shutil

import pytest
from hypothesis import settings
from platformdirs import user_cache_path

import loquela

# Models are fetched once and shared between runs, unlike the rest of the user's cache.
os.environ.setdefault("LOQUELA_MODELS", str(user_cache_path("loquela") / "models"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=120, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_user_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "user-cache"))


@pytest.fixture
def study(tmp_path):
    """Writes files into a study folder, and returns the folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "study" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "study"

    return write


@pytest.fixture
def analyze(study):
    return lambda files, **options: loquela.analyze(study(files), **options)


@pytest.fixture
def measure(analyze):
    """The one row of by_recording."""

    def run(files, **options):
        table = analyze(files, **options).by_recording
        assert len(table) == 1
        return table.iloc[0]

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return loquela.demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)

"""The tutorials, run as they are written. Simulated listeners stand in for people."""

import ast
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from listeners import Listener, key_of, visiting
from playwright.sync_api import expect
from signals import encoded
from typer.testing import CliRunner

import loquela
from loquela.audio.recorded import Recorded
from loquela.cli import app
from loquela.panels.oversight import Oversight

ROOT = Path(__file__).parents[1]


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/tutorials" / name).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def here(demo, tmp_path, monkeypatch):
    """A working folder in which the example study is already measured."""
    shutil.copytree(demo.folder.parent, tmp_path / "study")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def listen(folder, monkeypatch):
    """They find the even-numbered children, the delayed group, more atypical."""
    clips, rng = key_of(SimpleNamespace(folder=folder)), np.random.default_rng(0)

    def rate(clip, question):
        delayed = int(clips[clip]["participant"][1:]) % 2 == 0
        return int(np.clip(round(2 * delayed + rng.normal(0, 0.5)), 0, len(question.options) - 1))

    with monkeypatch.context() as patch, visiting(folder, patch) as visits:
        owner = Oversight(visits)
        for clip in clips:
            owner.decide(clip, True)
        owner.set_open(True)
        for _ in range(7):
            Listener(visits).work(rate)


def test_the_prosody_study(here, monkeypatch):
    for line in "".join(blocks("prosody-study.md", "sh")).splitlines():
        if line.startswith("loquela listen serve"):
            listen(here / "listening", monkeypatch)
        else:
            done = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
            assert done.exit_code == 0, done.output
    effects = pd.read_csv("rate/anova.csv", index_col=0).p
    assert effects["group"] < 0.05 < effects["activity"]
    assert pd.read_csv("heard/comparisons.csv").set_index("measure").p["atypical"] < 0.01
    predicted = pd.read_csv("predicted.csv")
    assert len(predicted) == pd.read_csv("study/results/by_utterance.csv").is_target.sum()
    assert predicted.groupby(predicted.participant.str[1:].astype(int) % 2).prediction.mean().diff()[1] < -0.3


def test_the_notebook(here, monkeypatch):
    names = {}
    for cell in blocks("notebook.md", "python"):
        if "server.stop()" in cell:
            names["server"].stop()
            listen(here / "listening", monkeypatch)
        *before, last = ast.parse(cell).body
        exec(compile(ast.Module(before, []), "cell", "exec"), names)
        shown = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
        assert shown is None or isinstance(shown, pd.Series) or "<table" in shown._repr_html_()
    assert names["trained"].score > 0.3


def test_the_therapist(demo, tmp_path, browser):
    (root := tmp_path / "Clinic").mkdir()
    (root / "loquela.toml").write_text('model = "tiny"\nmeasures = ["language", "prosody"]\n')
    page = browser.new_page(viewport={"width": 1360, "height": 860})
    page.set_default_timeout(240_000)
    expect.set_options(timeout=240_000)
    with loquela.review(root, port=0, open=False) as workbench:
        for visit, source, age, date in (("first", "S02", "4;6", "2025-01-10"), ("second", "S01", "5;0", "2025-07-10")):
            sound = Recorded.open(demo.folder.parent / f"{source}.opus").read().resampled(48_000)
            (video := tmp_path / f"{visit}.mp4").write_bytes(encoded(sound.samples, "mp4", "aac", video_lead_s=0))
            page.goto(workbench.url)
            page.locator("input[type=file]").set_input_files(video)
            for label, value in (("Participant", "C1"), ("Age", age), ("Date", date), ("Task", "narrative")):
                page.get_by_label(label, exact=label == "Age").fill(value)
            page.get_by_label("Language").select_option("English")
            page.get_by_role("button", name="Add", exact=True).click()
            expect(page.locator(".state").last).to_contain_text(re.compile("Drafted|failed"))
            page.get_by_role("link", name=visit).click()
            page.wait_for_selector(".row.current")
            page.locator(".when").first.click()
            for key in (*["Shift+ArrowDown"] * 60, "c"):
                page.keyboard.press(key)
            expect(page.locator(".heading .badge")).to_have_text("Checked")
        page.get_by_role("link", name="Results").click()
        page.get_by_role("button", name="Norms").click()
        page.get_by_label("A file of norms").set_input_files(ROOT / "tests/stored/norms-1.json")
        page.get_by_role("button", name="Use these norms").click()
        page.get_by_role("button", name="Run the analysis").click()
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text("Change over time")
        assert "percentile" in report.locator(".card", has_text="Utterance length in words").first.inner_text()
    page.close()
    assert pd.read_csv(root / "results/by_recording.csv").f0_median_hz.between(250, 340).tolist() == [True, True]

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
from typer.testing import CliRunner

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
        while visits.is_open():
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

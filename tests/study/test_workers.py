import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from cohorts import speech
from signals import wav

import loquela
from loquela.study.workers import Workers, unheard


def make_task(number, fatal):
    class Task:  # a local class travels to the workers by value
        cost_s = 1.0

        def cached(self):
            return None

        def crashed(self):
            return "lost"

        def run(self, advance):
            if fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return number

    return Task()


def test_a_task_that_kills_its_process_costs_only_itself():
    with Workers(2, unheard) as workers:
        results, _ = workers.run("", [make_task(number, number == 3) for number in range(12)])
    assert results == [0, 1, 2, "lost", *range(4, 12)]


def test_a_cluster_gives_the_local_tables_even_if_a_worker_is_killed(study, cluster, tmp_path, monkeypatch):
    rng, (address, workers) = np.random.default_rng(0), cluster
    files = {f"P{n % 5}_{n}.wav": wav(speech(rng)) for n in range(20)} | {"bad.wav": b"no sound"}
    root = study(files | {"participants.csv": "participant\n" + "\n".join(f"P{n}" for n in range(5))})
    options = {"transcribe": False, "measures": "prosody"}

    def kill_one(stage, share):
        if stage == "Measuring recordings" and share > 0.2 and workers[0].poll() is None:
            workers[0].kill()
            time.sleep(0.1)

    monkeypatch.chdir(root.parent)
    spread = loquela.analyze("study", scheduler=address, out=tmp_path / "spread", progress=kill_one, **options)
    assert workers[0].poll() is not None
    (root / ".loquela").rename(tmp_path / "old cache")
    local = loquela.analyze(root, jobs=1, out=tmp_path / "local", **options)
    assert local.computed == 21
    for file in local.folder.glob("*.csv"):
        assert (spread.folder / file.name).read_bytes() == file.read_bytes()


def test_a_scheduler_that_is_not_there_is_named(study, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("loquela.study.cluster._CONNECT_S", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(loquela.LoquelaError, match="No dask scheduler answers"):
            loquela.analyze(study({"a.txt": "CHI: hi\nMOT: hello"}), scheduler=address)


FATAL = """
import os, signal
from loquela.audio.media import Media
opened = Media.__init__
Media.__init__ = lambda self, path: os.kill(os.getpid(), signal.SIGKILL) if path.stem == "fatal" else opened(self, path)
"""


def test_a_recording_that_killed_the_command_is_kept_out_of_its_process_from_then_on(study, tmp_path):
    rng = np.random.default_rng(0)
    root = study({f"{name}.wav": wav(speech(rng)) for name in ("fatal", "good")})
    (tmp_path / "sitecustomize.py").write_text(FATAL)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-m", "loquela", "analyze", root, "--no-transcribe", "--measures", "prosody"]
    runs = [subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(3)]
    assert [run.returncode for run in runs] == [-signal.SIGKILL, 0, 0]
    assert "fatal.wav: The process died" in runs[2].stdout
    assert pd.read_csv(root / "results/by_recording.csv").recording.tolist() == ["good"]


def test_a_lone_recording_gives_the_same_on_threads(study, tmp_path, monkeypatch):
    monkeypatch.setattr("loquela.study.tracking.PIECE_S", 2)
    rng = np.random.default_rng(1)
    root, tables = study({"long.wav": wav(*(speech(rng) for _ in range(6)))}), []
    for jobs in (1, 3):
        done = loquela.analyze(root, transcribe=False, measures="prosody", jobs=jobs, out=tmp_path / str(jobs))
        (root / ".loquela").rename(tmp_path / f"cache {jobs}")
        tables.append((done.computed, (done.folder / "by_recording.csv").read_bytes()))
    assert tables[0] == tables[1] and done.by_recording.duration_s[0] > 4

"""The command, as a process of its own, when the computer lets it down."""

import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from cohorts import speech
from signals import wav

import loquela
import loquela.cli

OPTIONS = ("--no-transcribe", "--measures", "prosody", "--jobs", "1")
posix = pytest.mark.skipif(os.name != "posix", reason="it uses POSIX signals and limits")


@pytest.fixture
def root(study):
    rng = np.random.default_rng(0)
    return study({f"우리 아이/P {n} ü.wav": wav(speech(rng)) for n in range(30)})


def start(root, *more, **options):
    command = [sys.executable, "-m", "loquela", "analyze", root, *OPTIONS, *more]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def tables(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.csv")}


def expected(root, tmp_path, **options):
    return tables(
        loquela.analyze(root, transcribe=False, measures="prosody", out=tmp_path / "expected", **options).folder
    )


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("once", [".loquela/cache/*-evidence", "results/*.csv"])
def test_a_run_that_is_stopped_goes_on_to_the_same_results(root, tmp_path, stop, once):
    process = start(root, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while process.poll() is None and not any(root.glob(once)):
        time.sleep(0.005)
    process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate()[1]
    again = loquela.analyze(root, transcribe=False, measures="prosody")
    assert again.computed < 30
    assert again.backups == []
    (root / ".loquela").rename(tmp_path / "old cache")
    assert tables(again.folder) == expected(root, tmp_path)


def test_two_runs_at_once_leave_the_results_of_one(root, tmp_path):
    runs = [start(root), start(root, "--convention", "clan")]
    assert [(run.communicate()[1].count("Error"), run.returncode) for run in runs] == [(0, 0)] * 2
    assert tables(root / "results") in (expected(root, tmp_path), expected(root, tmp_path, convention="clan"))
    assert list(root.rglob("*.bak")) == []


@posix
def test_a_full_disk_is_named_and_costs_no_earlier_result(root):
    import resource

    before = tables(loquela.analyze(root, transcribe=False, measures="prosody").folder)

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    process = start(root, "--convention", "clan", preexec_fn=fill)
    said = process.communicate()[1]
    assert (process.returncode, "disk space" in said, "Traceback" in said) == (1, True, False)
    assert tables(root / "results") == before
    assert list(root.rglob("*.partial")) == []


def test_a_fault_of_ours_is_one_line(monkeypatch):
    monkeypatch.setattr(loquela, "demo", lambda *_, **__: {}["what someone said"])
    monkeypatch.setattr(sys, "argv", ["loquela", "demo"])
    monkeypatch.delenv("LOQUELA_DEBUG", raising=False)
    with pytest.raises(SystemExit, match=r"^Error: Loquela failed \(KeyError in test_mishaps.py:\d+\)"):
        loquela.cli.main()


@posix
def test_workers_do_not_outlive_a_run_that_is_killed(tmp_path):
    script = """if True:
        import time
        from loquela.study.workers import Workers, unheard

        class Endless:
            cost_s = 100
            cached = lambda self: None
            run = lambda self, advance: (print("working", flush=True), time.sleep(100))

        with Workers(2, unheard) as workers:
            workers.run("", [Endless(), Endless()])
    """
    process = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert process.stdout.readline().startswith(b"working")
    process.kill()
    process.communicate(timeout=60)  # the pipe closes when the last process that holds it has ended


TALK = {"P1.txt": "Child: the dog ran.\nMother: yes."}
QUICK = {"measures": "interaction", "jobs": 1}


@pytest.mark.parametrize("damage", ["cut off", "garbage", "folders", ".loquela", ".loquela/cache"])
def test_a_damaged_cache_costs_only_time(study, tmp_path, damage):
    root = study(TALK)
    before = tables(loquela.analyze(root, out=tmp_path / "before", **QUICK).folder)
    for entry in (root / ".loquela/cache").iterdir():
        data = entry.read_bytes()
        entry.unlink()
        entry.mkdir() if damage == "folders" else entry.write_bytes(data[:-1] if damage == "cut off" else data[::-1])
    if damage.startswith("."):
        shutil.rmtree(root / damage)
        (root / damage).write_text("a file where a folder should be")
    assert tables(loquela.analyze(root, **QUICK).folder) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_names_that_an_old_archive_left_in_another_encoding(study):
    odd = os.fsdecode("한 Köln".encode("cp949", "ignore"))
    root = study({f"{odd}/{odd}.txt": TALK["P1.txt"]}) / odd
    assert loquela.analyze(root, **QUICK).by_recording.recording.tolist() == ["%C7%D1 Kln"]

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback."""
    distributed, dask, file = (
        pytest.importorskip("distributed"),
        Path(sys.executable).with_name("dask"),
        tmp_path / "s.json",
    )
    shared = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    started = [
        subprocess.Popen([dask, *command, *shared], cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with distributed.Client(scheduler_file=str(file), set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()

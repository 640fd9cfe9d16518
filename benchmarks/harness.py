"""What the benchmarks share: their argument, scratch copies of the data, timed commands, and tables."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

LOQUELA = str(Path(sys.executable).with_name("loquela"))


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks.md")
    return parser.parse_args().data


@contextmanager
def copy_of(folder: Path) -> Iterator[Path]:
    """A writable copy with no cache, so that a first run is cold and the data stays untouched."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, folder.name)
        for path in folder.rglob("*"):
            if path.is_file():
                target = copy / path.relative_to(folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        yield copy


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The most that all its processes held together, looked at five times a second."""
    last_line: str


def timed(command: Sequence[object], folder: Path, **environment: str) -> Timing:
    """Run a command in a folder."""
    start, held, done = time.perf_counter(), [0], threading.Event()
    words, pipe = list(map(str, command)), subprocess.PIPE
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment  # as where Loquela is installed
    process = psutil.Popen(words, cwd=folder, stdout=pipe, stderr=pipe, text=True, env=environment)

    def watch() -> None:
        while not done.wait(0.2):
            with suppress(psutil.Error):
                held.append(sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    output, errors = process.communicate()
    seconds = time.perf_counter() - start
    done.set()
    if process.returncode:
        sys.exit(f"Failed: {' '.join(words)}\n{errors}")
    return Timing(seconds, max(held) / 2**20, output.rstrip().rpartition("\n")[2])


def print_row(row: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, row)) + " |", flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print_row(row)
    print()

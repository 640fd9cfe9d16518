"""Processes for slow work, so that the server stays quick and a job can be stopped.

Each reads pickled calls from its parent and answers them in turn. It ends when the parent does, however that ends.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, ParamSpec, TypeVar

from loquela.pretrained import store
from loquela.problems import LoquelaError, fault
from loquela.study.workers import Progress, unheard

P = ParamSpec("P")
T = TypeVar("T")

_answers: IO[bytes] | None = None
_answering = threading.Lock()


class Background:
    """One process, started on first use. Calls wait for their turn."""

    def __init__(self, *, nice: int = 10) -> None:
        self.on_progress: Progress = unheard
        self._nice = nice
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._turn:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({self._nice})"],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,  # Ctrl+C is for the server
                )
            process = self._process
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps((function, args, kwargs)))
                process.stdin.flush()
                while (answer := pickle.load(process.stdout))[0] == "progress":
                    self.on_progress(*answer[1])
            except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
                remedy = "Try again. If the computer is short of memory, close other programs first."
                raise LoquelaError("The work was stopped before it was done.", remedy) from error
        if answer[0] == "problem":
            raise LoquelaError(*answer[1])
        result: T = answer[1]
        return result

    def stop(self) -> None:
        if process := self._process:
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()
            try:
                process.wait(2)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def report(stage: str, share: float) -> None:
    """In the background: tell the server how far the work has come."""
    _answer("progress", (stage, share))


def explained(error: Exception) -> LoquelaError:
    """For the page. One that we did not foresee is printed whole."""
    if isinstance(error, LoquelaError):
        return error
    traceback.print_exception(error)
    return LoquelaError(f"Loquela failed at this ({fault(error)}).", "Please report it.")


def _answer(kind: str, value: object) -> None:
    with _answering:
        if _answers:
            _answers.write(pickle.dumps((kind, value)))
            _answers.flush()


def serve(nice: int) -> None:
    global _answers
    _answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not get among the answers
    if hasattr(os, "nice"):
        os.nice(nice)
    store.on_download.append(lambda text: report(text.rstrip("."), 0))
    calls: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        function, args, kwargs = calls.get()
        try:
            _answer("result", function(*args, **kwargs))
        except Exception as error:
            problem = explained(error).problem
            _answer("problem", (problem.cause, problem.remedy))


def _listen(calls: "queue.Queue[Any]") -> None:
    with os.fdopen(os.dup(0), "rb") as stream:
        try:
            while True:
                calls.put(pickle.load(stream))
        except EOFError:
            pass
        except Exception:
            traceback.print_exc()
    if hasattr(os, "killpg"):
        os.killpg(0, 9)  # its own session: this process and any workers that it started
    os._exit(0)

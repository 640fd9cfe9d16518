"""Tasks in processes on this computer. One that kills its process costs only itself."""

import atexit
import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, nullcontext
from multiprocessing.queues import SimpleQueue
from typing import Any

# Unlike the standard library's pool, loky's does not import the caller's script again, so any script works.
import loky

from loquela.study.workers import Task, cores_for, perform, result_of_crash

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ROOM_FOR_MODELS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
"""loky takes 300 MB of growth for a leak, and would restart a worker for having loaded a model."""
_AHEAD = 4
"""How many tasks wait for each process, so that short ones leave no gaps."""
_reports: "SimpleQueue[tuple[int, float]]"

Numbered = list[tuple[int, Task[Any]]]


def _start_worker(reports: "SimpleQueue[tuple[int, float]]", parent: int) -> None:
    global _reports
    _reports = reports
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops us
    atexit.register(gc.freeze)  # the parent waits for our exit, which would look through every model's objects
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, which would hold their models for ever."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A process that starts meanwhile inherits this, so Ctrl-C cannot break into its imports."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _run_in_worker(index: int, task: Task[Any], cores: int) -> Any:
    return perform(task, lambda share: _reports.put((index, share)), cores)


class Processes:
    def __init__(self, jobs: int | None) -> None:
        self._most, self._jobs = cores_for(jobs), 0
        self._executor: Any = None

    def close(self, *, abruptly: bool) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=abruptly)
        self._executor = None

    def run(self, tasks: Numbered, advance: Callable[[int, float], None]) -> Iterator[tuple[int, Any]]:
        if self._jobs < min(self._most, len(tasks)):
            self.close(abruptly=False)
            self._jobs = min(self._most, len(tasks))
        waiting = tasks[::-1]
        while waiting:
            suspects: Numbered = []
            yield from self._until_broken(waiting, suspects, advance)
            # A death takes the whole pool with it. Alone, the innocent finish, and so may one that lacked memory.
            for suspect in suspects:
                guilty: Numbered = []
                yield from self._until_broken([suspect], guilty, advance)
                yield from ((index, result_of_crash(task)) for index, task in guilty)

    def _until_broken(
        self, waiting: Numbered, unfinished: Numbered, advance: Callable[[int, float], None]
    ) -> Iterator[tuple[int, Any]]:
        """Take tasks from the end of `waiting`. If a process dies, those that were under way go to `unfinished`."""
        if starting := not self._executor:
            self._reports = loky.backend.get_context().SimpleQueue()
            self._executor = loky.ProcessPoolExecutor(
                self._jobs,
                initializer=_start_worker,
                initargs=(self._reports, os.getpid()),
                env=_ONE_THREAD | _ROOM_FOR_MODELS,
            )
        running: dict[Future[Any], tuple[int, Task[Any]]] = {}
        try:
            while waiting or running:
                while waiting and len(running) < _AHEAD * self._jobs:
                    with _deaf_to_interrupts() if starting else nullcontext():  # the first task starts the processes
                        future = self._executor.submit(_run_in_worker, *waiting[-1], self._most // self._jobs)
                    running[future], starting = waiting.pop(), False
                for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    result = future.result()
                    yield running.pop(future)[0], result
                while not self._reports.empty():
                    advance(*self._reports.get())
        except BrokenExecutor:
            unfinished += [*running.values()] or [waiting.pop()]
            self.close(abruptly=True)

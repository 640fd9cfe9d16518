"""Tasks on a dask.distributed cluster whose workers see the study under the same path."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from loquela.problems import LoquelaError, UsageError
from loquela.study.cache import measurer_version
from loquela.study.workers import Task, one_thread, perform, result_of_crash

_CONNECT_S = 10
_ONE_AT_A_TIME = threading.Lock()
"""The aligner and the parsers keep state, so a worker that was given several threads still runs one task."""


def _run_on_worker(task: Task[Any], version: str, shared: Path | None) -> Any:
    if measurer_version() != version:
        raise LoquelaError("A worker of the cluster runs another version of Loquela.", "Install the same one on all.")
    if shared and not shared.is_dir():
        remedy = "Put the study on a file system that every worker has under the same path."
        raise LoquelaError("A worker of the cluster cannot see this folder.", remedy, file=shared)
    with _ONE_AT_A_TIME, one_thread():
        return perform(task, lambda _: None)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            remedy = 'Install Loquela with its extra: pip install ".[cluster]".'
            raise UsageError("--scheduler needs dask.distributed.", remedy) from error
        self._distributed: Any = distributed
        try:
            self._client = self._distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            remedy = "Give the address that `dask scheduler` prints, such as tcp://node1:8786."
            raise LoquelaError(f"No dask scheduler answers at {address}.", remedy) from error

    def close(self, *, abruptly: bool) -> None:
        self._client.close()

    def run(
        self, tasks: list[tuple[int, Task[Any]]], advance: Callable[[int, float], None]
    ) -> Iterator[tuple[int, Any]]:
        """The scheduler gives a dead worker's tasks to another, and gives up on one that has killed several."""
        version, running = measurer_version(), {}
        for place, (index, task) in enumerate(tasks):
            store = getattr(task, "store", None)
            if store and not place:
                store.folder.mkdir(parents=True, exist_ok=True)
            arguments = task, version, store and store.folder
            running[self._client.submit(_run_on_worker, *arguments, pure=False, priority=-place)] = index, task
        for future in self._distributed.as_completed(list(running), loop=self._client.loop):
            index, task = running.pop(future)
            try:
                result = future.result()
            except self._distributed.KilledWorker:
                result = result_of_crash(task)
            except (CancelledError, self._distributed.comm.CommClosedError) as error:
                remedy = "Start it again and run the same command: what was finished is kept."
                raise LoquelaError("The connection to the dask scheduler was lost.", remedy) from error
            future.release()
            yield index, result

"""Running tasks on every core or on a cluster, taking from the cache what is already there."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from typing import Any, Protocol, Self, TypeVar

from loquela.garbage import few_collections
from loquela.problems import LoquelaError
from loquela.threads import on_cores

Result = TypeVar("Result", covariant=True)
Progress = Callable[[str, float], None]
"""Hears the name of the current stage, and the share of it that is done."""

_WORTH_PROCESSES_S = 2.5


def unheard(_stage: str, _share: float) -> None:
    """The `Progress` of a caller who gave none."""


class Task(Protocol[Result]):
    """One that also has `crashed()` gives that result where it kills its process; any other ends the run.

    One that is `risky` never runs in the caller's own process.
    """

    @property
    def cost_s(self) -> float:
        """A rough guess at how long it takes."""

    def cached(self) -> Result | None: ...

    def run(self, advance: Callable[[float], None], /) -> Result: ...


class Pool(Protocol):
    def run(
        self, tasks: list[tuple[int, Task[Any]]], advance: Callable[[int, float], None]
    ) -> Iterator[tuple[int, Any]]:
        """Each task's number and result, as they finish."""

    def close(self, *, abruptly: bool) -> None: ...


def result_of_crash(task: Task[Result]) -> Result:
    if not hasattr(task, "crashed"):
        remedy = "Run again with fewer --jobs; what was finished is kept."
        raise LoquelaError("A worker process died, perhaps for lack of memory.", remedy)
    result: Result = task.crashed()
    return result


def one_thread() -> AbstractContextManager[object]:
    """A matrix product's last digits depend on how many threads share it, and results must not depend on `--jobs`."""
    import_module("scipy.linalg")  # only a library that is loaded can be limited
    from threadpoolctl import threadpool_limits

    limited: AbstractContextManager[object] = threadpool_limits(1, user_api="blas")
    return limited


def perform(task: Task[Result], advance: Callable[[float], None], cores: int = 1) -> Result:
    """What it leaves behind is collected once, afterwards."""
    with few_collections(), on_cores(cores):
        result = task.run(advance)
        gc.collect(1)
    return result


def cores_for(jobs: int | None) -> int:
    import loky

    return jobs or int(loky.cpu_count())


def _in_this_process(
    tasks: dict[int, Task[Any]], advance: Callable[[int, float], None], cores: int
) -> Iterator[tuple[int, Any]]:
    with one_thread():
        for index, task in tasks.items():
            yield index, perform(task, partial(advance, index), cores)


class Workers:
    """A context manager. Processes start only once there is enough work to pay for them."""

    def __init__(self, jobs: int | None, progress: Progress, scheduler: str = "") -> None:
        self._jobs, self._progress, self._scheduler = jobs, progress, scheduler
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._pool:
            self._pool.close(abruptly=error is not None)

    def run(self, stage: str, tasks: Sequence[Task[Result]]) -> tuple[list[Result], int]:
        """Every task's result in order, and how many had to be computed. A task caches its own result as it ends."""
        results, computed = {}, 0
        for index, result, fresh in self.each(stage, tasks):
            results[index] = result
            computed += fresh
        return [results[index] for index in range(len(tasks))], computed

    def each(self, stage: str, tasks: Sequence[Task[Result]]) -> Iterator[tuple[int, Result, bool]]:
        """Each task's index and result as soon as it is there, and whether it had to be computed."""
        waiting = {}
        for index, task in enumerate(tasks):
            if (found := task.cached()) is None:
                waiting[index] = task
            else:
                yield index, found, False
        costs = {index: task.cost_s for index, task in waiting.items()}
        total, shares, done = sum(costs.values()), dict.fromkeys(waiting, 0.0), 0.0

        def advance(index: int, share: float) -> None:
            nonlocal done
            done += costs[index] * max(0.0, share - shares[index])
            shares[index] = max(share, shares[index])
            self._progress(stage, done / total)

        if not waiting:
            return
        self._progress(stage, 0)
        quicker = len(waiting) > 1 and self._jobs != 1 and (self._pool or total > _WORTH_PROCESSES_S)
        if self._scheduler or quicker or any(getattr(task, "risky", False) for task in waiting.values()):
            finished = self._started().run(sorted(waiting.items(), key=lambda i: -costs[i[0]]), advance)
        else:
            finished = _in_this_process(waiting, advance, cores_for(self._jobs))
        for index, result in finished:
            yield index, result, True
            advance(index, 1)

    def _started(self) -> Pool:
        if self._pool is None and self._scheduler:
            from loquela.study.cluster import Cluster

            self._pool = Cluster(self._scheduler)
        elif self._pool is None:
            from loquela.study.processes import Processes

            self._pool = Processes(self._jobs)
        return self._pool

"""Threads, for the cores that are left over where there are fewer recordings than cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST = 4
"""Each holds the memory of a piece of work."""
_cores = ContextVar("cores", default=1)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """No result may depend on the count."""
    token = _cores.set(count)
    try:
        yield
    finally:
        _cores.reset(token)


def cores() -> int:
    return _cores.get()


def threads_for(pieces: int) -> int:
    return max(1, min(cores(), pieces, MOST))


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in order. It pays where the work is done outside Python."""
    if (count := threads_for(len(items))) == 1:
        yield from map(work, items)
    else:
        with ThreadPoolExecutor(count) as threads:
            yield from threads.map(work, items)

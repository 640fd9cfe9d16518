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
_share = ContextVar("share", default=(1, 1))


@contextmanager
def on_cores(count: int, *, at_once: int = MOST) -> Iterator[None]:
    """No result may depend on either number."""
    token = _share.set((count, min(at_once, MOST)))
    try:
        yield
    finally:
        _share.reset(token)


def cores() -> int:
    return _share.get()[0]


def threads_for(pieces: int) -> int:
    return max(1, min(pieces, *_share.get()))


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in order. It pays where the work is done outside Python."""
    if (count := threads_for(len(items))) == 1:
        yield from map(work, items)
    else:
        with ThreadPoolExecutor(count) as threads:
            yield from threads.map(work, items)

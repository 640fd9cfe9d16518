"""Waiting for the disk once for many answers. A flush takes some milliseconds, too long to do one for each."""

import asyncio
from collections.abc import Callable


class Flusher:
    def __init__(self, flush: Callable[[], None]) -> None:
        self._flush, self._turn = flush, asyncio.Lock()
        self._asked = self._done = 0

    async def wait(self) -> None:
        """Returns once all that was written before the call is on the disk."""
        ticket = self._asked = self._asked + 1
        async with self._turn:
            if self._done < ticket:
                covered = self._asked
                await asyncio.to_thread(self._flush)
                self._done = covered

"""What a running study does by itself: it refits the model of the ratings, and follows the study's consent."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator

from loquela.panels.database import Database
from loquela.panels.visits import Visits
from loquela.panels.withholding import withheld_now
from loquela.problems import LoquelaError

_EVERY_S = 5
_log = logging.getLogger("uvicorn.error")


async def _rounds() -> AsyncIterator[None]:
    """A chore takes at most a twentieth of the time."""
    took = 0.0
    while True:
        await asyncio.sleep(max(_EVERY_S, 20 * took))
        start = time.monotonic()
        yield
        took = time.monotonic() - start


async def keep_fitting(visits: Visits) -> None:
    def refit() -> None:
        with Database(visits.database.folder) as database:
            visits.pool.study_answers(database)
            database.run("PRAGMA wal_checkpoint")  # so that a copy of the main file alone is hardly behind

    fitted = 0
    async for _ in _rounds():
        if fitted != visits.answers_stored:
            fitted = visits.answers_stored
            try:
                await asyncio.to_thread(refit)
            except Exception:
                _log.exception("The standard errors could not be brought up to date.")


async def keep_withholding(visits: Visits) -> None:
    """While a table cannot be read, what was withheld stays so."""
    applied, failure = set(visits.pool.withheld), ""
    async for _ in _rounds():
        try:
            found = await asyncio.to_thread(withheld_now, visits.database.folder, visits.database.id)
            if found.clips.keys() != applied:
                visits.withhold(found.clips.keys())
                applied = set(found.clips)
                _log.warning(" ".join(map(str, found.problems)) or "No clip is withheld any more.")
        except Exception as error:
            if failure != (failure := str(error)):
                _log.error("Consent could not be checked. %s", error, exc_info=not isinstance(error, LoquelaError))

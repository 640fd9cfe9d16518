"""What the owner of a listening study does and sees: approving the clips, progress, and verdicts on listeners."""

from typing import Any

import numpy as np

from loquela.panels.database import sound_path
from loquela.panels.pool import Pool
from loquela.panels.trials import reason_to_exclude
from loquela.panels.visits import Refused, Visits
from loquela.stats.ratings.screening import Conduct

_LISTENERS_SHOWN = 2000


class Oversight:
    def __init__(self, visits: Visits) -> None:
        self.visits, self.database = visits, visits.database

    def overview(self) -> dict[str, Any]:
        database, state = self.database, self.database.state
        about = {"state": state, "title": self.visits.settings.title, "parts": database.task.parts}
        if state != "preview":
            return about | {"link": database.link} | self._progress()
        clips = self.visits.pool.clips
        return about | {
            "clips": [
                {"id": id, "words": clips[id].words, "catch": bool(clips[id].expect), "approved": approved}
                for id, approved in database.run("SELECT id, approved FROM clips")
                if id not in self.visits.pool.withheld
            ]
        }

    def _progress(self) -> dict[str, Any]:
        pool, settings = self.visits.pool, self.visits.settings
        counts = pool.counts()
        rated = counts.rated[~counts.withheld]
        rows = self.database.run("SELECT * FROM listeners ORDER BY id DESC")
        listeners = []
        for row in rows:
            conduct = pool.conduct.get(row["id"], Conduct(0))
            idle = row["state"] == "working" and row["seen"] < pool.idle_before
            state = "left" if idle else row["state"]
            faults = pool.faults(row["id"]) if state != "working" else ""
            listeners.append(
                {name: row[name] for name in ("id", "external", "verdict", "seen")}
                | {name: getattr(conduct, name) for name in ("trials", "catches", "caught", "median_ms")}
                | {"state": state, "reason": reason_to_exclude(state, row["verdict"], faults)}
            )
        return {
            "ratings": int(rated.sum()),
            "wanted": settings.ratings * len(rated),
            "minimum": settings.minimum,
            "full": pool.is_full(),
            "inaudible": int(counts.inaudible.sum()),
            "withheld": int(counts.withheld.sum()),
            "spread": np.bincount(rated.astype(int)).tolist(),
            "working": sum(listener["state"] == "working" for listener in listeners),
            "finished": sum(listener["state"] == "done" and not listener["reason"] for listener in listeners),
            "excluded": sum(bool(listener["reason"]) for listener in listeners),
            "listeners": listeners[:_LISTENERS_SHOWN],
            "code": settings.completion_code,
        }

    def decide(self, clip: str, approved: bool) -> None:
        if self.database.state != "preview":
            raise Refused(409, "The study has been opened, so its clips are fixed.")
        self.database.run("UPDATE clips SET approved = ? WHERE id = ?", approved, clip)

    def set_open(self, wanted: bool) -> None:
        """Opening deletes every clip that was not approved. Those at work when the study closes may finish."""
        database = self.database
        if database.state != "preview":
            database.run("UPDATE study SET state = ?", "open" if wanted else "closed")
        elif wanted:
            approved = {row["id"] for row in database.run("SELECT id FROM clips WHERE approved")}
            if not any(clip.id in approved for clip in self.visits.pool.items):
                raise Refused(409, "No clip has been approved.")
            for clip in self.visits.pool.clips.keys() - approved:
                for part in range(database.task.parts):
                    sound_path(database.folder, clip, part).unlink(missing_ok=True)
            with database.transaction():
                database.run("DELETE FROM clips WHERE approved IS NOT 1")
                database.run("UPDATE study SET state = 'open'")
            database.run("VACUUM")
            database.run("PRAGMA wal_checkpoint(TRUNCATE)")
            withheld, self.visits.pool = self.visits.pool.withheld, Pool(database, self.visits.settings)
            self.visits.withhold(withheld)

    def judge(self, listener: int, verdict: str) -> None:
        self.database.run("UPDATE listeners SET verdict = ? WHERE id = ?", verdict, listener)

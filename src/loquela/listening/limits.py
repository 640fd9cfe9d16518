"""Limits on how often requests may come."""

import time
from dataclasses import dataclass, field

from loquela.panels.visits import Refused

_MOST_KEYS = 50_000


@dataclass
class Limit:
    """A token bucket for each key: `burst` requests at once, and then `per_second`."""

    per_second: float
    burst: int
    _full_at: dict[str, float] = field(default_factory=dict)

    def take(self, key: str) -> None:
        now = time.monotonic()
        full_at = max(now, self._full_at.pop(key, now))
        allowed = full_at - now <= (self.burst - 1) / self.per_second
        self._full_at[key] = full_at + allowed / self.per_second
        if len(self._full_at) > _MOST_KEYS:
            del self._full_at[next(iter(self._full_at))]  # the longest unused
        if not allowed:
            raise Refused(429, "Too many requests. Wait a moment.")

"""Which raters to leave out, and why."""

import math
from dataclasses import dataclass
from functools import cache

LEVEL = 0.01
FASTEST_MS = 250.0
_ENOUGH_TRIALS = 8


@cache
def pass_mark(catches: int) -> int:
    """How many catch trials must be right: more than guessing gives at p < 0.01, as 16 of 20, and at most 80%."""
    tail, term, mark = 0, 1, catches + 1
    while (tail := tail + term) * round(1 / LEVEL) < 2**catches:
        mark -= 1
        term = term * mark // (catches - mark + 1)
    return min(mark, math.ceil(0.8 * catches))


@dataclass(frozen=True)
class Conduct:
    """What is known of how one rater worked."""

    trials: int
    catches: int = 0
    caught: int = 0
    """Catch trials answered rightly."""
    unheard: int = 0
    median_ms: float = math.nan

    def faults(self, fastest_ms: float = FASTEST_MS) -> str:
        """The reasons to leave the rater out; empty where there is none."""
        reasons = []
        if self.caught < (mark := pass_mark(self.catches)):
            reasons.append(f"{self.caught} of {self.catches} catch trials were right, and {mark} are needed.")
        if 2 * self.unheard > self.trials:
            reasons.append(f"{self.unheard} of {self.trials} clips were not heard.")
        if self.trials >= _ENOUGH_TRIALS and self.median_ms < fastest_ms:
            reasons.append(f"The median answer took {self.median_ms:.0f} ms, and at least {fastest_ms:.0f} are needed.")
        return " ".join(reasons)

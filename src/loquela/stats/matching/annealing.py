"""The default search. It anneals within a limit on losses, and tightens the limit after each success."""

import numpy as np

from loquela.stats.arrays import Mask
from loquela.stats.matching.evaluator import Evaluator
from loquela.stats.matching.problem import Counts

_NANOSECONDS = 6e8
"""The work for one attempt on 100 participants, by the evaluator's estimate. It grows slowly with their number."""
_FEWEST_SWEEPS, _MOST_SWEEPS = 10, 6000
"""Bounds on the steps of one attempt, for each participant."""
_NEAR, _FAR, _AFRESH = (0.05, 0.005), (0.22, 0.025), (0.4, 0.04)
"""The first and last temperatures of a run, in units of what one participant typically does to a score."""
_RUNS = ((0.02, _NEAR), (0.08, _NEAR), *[(0.12, _FAR)] * 6, (0.18, _NEAR))
_LAST_RUNS, _FEW_PEOPLE = ((0.11, _AFRESH), (0.11, _FAR)) * 7, 400
"""More runs for the last participant to be saved, where there are so few that they cost little."""


class Annealer:
    def __init__(self, evaluator: Evaluator, *, effort: float = 1) -> None:
        self.evaluator, self.problem = evaluator, evaluator.problem
        people = max(len(evaluator.free), 1)
        steps = _NANOSECONDS * (people / 100) ** 0.2 / evaluator.cost
        self.steps = effort * np.clip(steps, _FEWEST_SWEEPS * people, _MOST_SWEEPS * people)
        self.closest, self._least = np.ones(len(self.problem.group), bool), np.inf

    def attempt(
        self, keep: Mask, total: int, most: Counts, share: float, ratio: float = 1, *, last: bool = False
    ) -> Mask | None:
        """A short run near `keep`, then longer and hotter ones that may end anywhere."""
        for part, heat in _RUNS + _LAST_RUNS * (last and len(self.evaluator.free) <= _FEW_PEOPLE):
            steps = int(part * share * self.steps) + 20
            keep, left = self.evaluator.anneal(keep, total=total, most=most, steps=steps, heat=heat, ratio=ratio)
            if not left:
                return keep
            if left < self._least:
                self.closest, self._least = keep, left
        return None

    def first_match(self) -> Mask | None:
        """Allow ever more losses, so that the first match is not far from the largest."""
        keep, most, limit = self.closest, self.problem.most, self.problem.most_in_all
        people, total = len(self.evaluator.free), 0
        while total < limit:
            total = min(limit, total + 1 + total // 6)
            steps = int(min(4 * people + 200, 20 * total + 200))
            keep, left = self.evaluator.anneal(keep, total=total, most=most, steps=steps, heat=_NEAR)
            if not left:
                return keep
        return self.attempt(keep, limit, most, 1)

    def keep_most(self, keep: Mask) -> None:
        """Strides halve when they fail, and the last one, of a single participant, gets the whole effort."""
        stride = max(1, int((~keep).sum()) // 16)
        while stride:
            self.evaluator.offer(keep)
            if (total := int((~keep).sum()) - stride) < 0 and stride == 1:
                return
            better = self.attempt(keep, max(total, 0), self.problem.most, 1 if stride == 1 else 0.1, last=stride == 1)
            keep, stride = (keep, stride // 2) if better is None else (better, stride)

    def share_losses(self) -> None:
        """Move losses away from the protected groups, and then towards the proportions."""
        most = self.problem.most.copy()
        for group in self.problem.prefer:
            while self._improve(most, group):
                pass
            most[group] = self.problem.losses(self.evaluator.best()[0])[group]
        while any(self._improve(*option) for option in self._transfers(most)):
            pass

    def _transfers(self, most: Counts) -> list[tuple[Counts, int]]:
        """The limits under which one loss may pass from one group to another that can better spare it."""
        losses, one = self.problem.losses(self.evaluator.best()[0]), np.eye(len(most), dtype=np.int64)
        options = [
            (rank, to, source)
            for source in np.flatnonzero(losses)
            for to in np.flatnonzero(losses < most)
            if (rank := self.problem.rank(losses - one[source] + one[to])) < self.problem.rank(losses)
        ]
        return [(losses + one[to], int(source)) for _, to, source in sorted(options)[:4]]

    def _improve(self, most: Counts, group: int) -> bool:
        (keep,) = self.evaluator.best()
        losses, most = self.problem.losses(keep), most.copy()
        most[group] = losses[group] - 1
        better = self.attempt(keep, int(losses.sum()), most, 0.3) if losses[group] else None
        return better is not None and self.evaluator.offer(better)

    def raise_ratio(self, solutions: int) -> None:
        """Among matches with the same losses, look for higher p, and for as many matches as are wanted."""
        stride = 0.16
        while stride > 0.004:
            (keep,) = self.evaluator.best()
            losses, ratio = self.problem.losses(keep), self.evaluator.ratio(keep) * (1 + stride)
            reachable = losses.any() and ratio * self.evaluator.needed.max() < 1
            better = self.attempt(keep, int(losses.sum()), losses, 0.06, ratio) if reachable else None
            if better is None:
                stride /= 3
            else:
                self.evaluator.offer(better)
        for _ in range(4 * (solutions - 1)):
            if len(self.evaluator.matches) < solutions:
                losses = self.problem.losses(self.evaluator.best()[0])
                start = self.evaluator.random.random(len(keep)) < 0.5
                if (other := self.attempt(start, int(losses.sum()), losses, 0.2)) is not None:
                    self.evaluator.offer(other)

    def search(self, solutions: int) -> None:
        if (keep := self.first_match()) is not None:
            self.keep_most(keep)
            self.share_losses()
            self.raise_ratio(solutions)

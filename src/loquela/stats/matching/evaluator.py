"""The one evaluator that every search method uses. It sets up the sums, runs the walks, and keeps the best matches."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from scipy import special

from loquela.stats.arrays import Array, Mask
from loquela.stats.balance import EXACT_KS_UP_TO, Kind
from loquela.stats.distributions import anderson_darling_sf, harmonic_sums
from loquela.stats.matching import walks
from loquela.stats.matching.problem import Counts, Matching
from loquela.stats.matching.statistics import DF_STEPS, STEPS, Sums

_STEPS_AT_ONCE = 2**14
_SUBSETS_AT_ONCE = 2**18
_LISTED_AT_ONCE = 2**12


def _scores(sf: Callable[[Array], Array]) -> Array:
    """A table's rows. Where p is too small to compute, the score goes on in proportion to the statistic."""
    places = np.arange(STEPS) / STEPS
    values = places / (1 - places)
    p = np.atleast_2d(sf(values))
    scores = -special.ndtri(p.clip(1e-12, 1) / 2)
    last = (p > 1e-12).sum(axis=1, keepdims=True) - 1
    return np.asarray(np.where(p > 1e-12, scores, np.take_along_axis(scores, last, 1) * values / values[last]))


@cache
def _table(kind: Kind, groups: int, levels: int) -> Array:
    """The scores by the root of a statistic. For the exact tests that is the root of -2 ln p."""
    df = groups - 1
    if kind is Kind.anderson_darling:
        return _scores(lambda x: anderson_darling_sf(x * x, df))
    if kind is Kind.chi_square:
        return _scores(lambda x: special.chdtrc(df * np.arange(1, max(levels, 2))[:, None], x * x))
    if kind in (Kind.welch_t, Kind.levene):
        from scipy.interpolate import CubicSpline

        inverses = np.linspace(0, 1, 33) ** 1.5
        known = _scores(lambda x: special.fdtrc(df, 1 / np.maximum(inverses, 1e-8)[:, None], x * x))
        return np.asarray(CubicSpline(inverses, known)(np.arange(DF_STEPS + 1) / DF_STEPS))
    return _scores(lambda x: np.array([np.exp(-x * x / 2), special.kolmogorov(x)]))


class Evaluator:
    def __init__(self, problem: Matching, *, seed: int = 0) -> None:
        self.problem, self.random = problem, np.random.default_rng(seed)
        self.matches: dict[bytes, tuple[tuple[float, ...], float, Mask]] = {}
        """The matches seen so far that have the best rank, each with that rank and its smallest p / alpha."""
        tests = sorted(problem.tests, key=lambda test: test.kind)
        self.needed = np.array([test.needed for test in tests])
        people, groups = len(problem.group), len(problem.most)
        found = [np.unique(np.nan_to_num(row, nan=np.nanmin(row)), return_inverse=True) for row in problem.values]
        value = np.zeros((len(found), max(len(levels) for levels, _ in found)))
        for scaled, (own, places) in zip(value, found, strict=True):
            scaled[: len(own)] = (own - np.median(own[places])) / (own[places].std() or 1)
        rows = np.zeros((len(tests), 5 + groups), np.int64)
        self._reads = np.zeros((len(tests), groups), bool)
        tables: dict[tuple[Kind, int, int], int] = {}
        self.cost = 60.0
        """Roughly the nanoseconds of one evaluation, by which searches share out their work without a clock."""
        for row, reads, test in zip(rows, self._reads, tests, strict=True):
            levels, k = len(found[test.variable][0]), len(test.groups)
            key = (test.kind, k, levels * (test.kind is Kind.chi_square))
            start = tables.setdefault(key, sum(len(_table(*other)) for other in tables))
            row[: 5 + k] = [int(test.kind), test.variable, levels, start, k, *test.groups]
            reads[list(test.groups)] = True
            self.cost += self._cost(test.kind, levels, problem.sizes[list(test.groups)])
        self._optional = any(test.kind not in (Kind.welch_t, Kind.anderson_darling) for test in tests) or None
        self._sums = Sums(
            tests=rows,
            tables=np.concatenate([*(_table(*key) for key in tables), np.zeros((1, STEPS))]),
            group=problem.group,
            level=np.array([places for _, places in found], np.int64),
            value=value,
            size=np.zeros(groups, np.int64),
            moments=np.zeros((len(found), groups, 2)),
            counts=np.zeros((len(found), groups, value.shape[1]), np.int64),
            by_size=np.column_stack([special.gammaln(np.arange(people + 1) + 1), harmonic_sums(people)]),
            scratch=np.zeros((2, people + 2)),
        )
        self.free = np.flatnonzero(((problem.most > 0) & self._reads.any(axis=0))[problem.group])
        """The participants who may be dropped."""

    @staticmethod
    def _cost(kind: Kind, levels: int, sizes: Counts) -> float:
        if kind is Kind.kolmogorov_smirnov and sizes.prod() < 2 * EXACT_KS_UP_TO:
            return 3.0 * int(sizes.prod())
        return (
            20 if kind is Kind.welch_t else 40 + (4 * int(sizes.min()) if kind is Kind.fisher else levels * len(sizes))
        )

    def _load(self, keep: Mask) -> Sums:
        sums = self._sums
        group, level = sums.group[keep], sums.level[:, keep]
        variables, groups, levels = sums.counts.shape
        cells = (np.arange(variables)[:, None] * groups + group) * levels + level
        sums.size[:] = np.bincount(group, minlength=groups)
        sums.counts[:] = np.bincount(cells.ravel(), minlength=sums.counts.size).reshape(sums.counts.shape)
        sums.moments[:] = sums.counts @ np.stack([sums.value, sums.value**2], axis=2)
        return sums

    def subsets(
        self, keep: Mask, size: int, *, floor: float = 0, climb: bool = False, among: Counts | None = None
    ) -> Iterator[tuple[Counts, Array]]:
        """In batches, the ways to drop `size` more whose smallest p / alpha reaches `floor`, with that ratio."""
        candidates = self.free[keep[self.free]] if among is None else among
        chosen, more = np.arange(size), size <= len(candidates)
        fewest = self.problem.sizes - self.problem.most
        while more:
            room = _LISTED_AT_ONCE if size else 1
            found, ratios = np.zeros((room, size), np.int64), np.zeros(room)
            arguments = (candidates, chosen, fewest, float(floor), climb, _SUBSETS_AT_ONCE, found, ratios)
            count, more = walks.scan(self._load(keep), self._optional, self.needed, *arguments)
            if count:
                floor = ratios[count - 1] * (1 - 1e-9) if climb else floor
                yield found[:count], ratios[:count]

    def ratio(self, keep: Mask) -> float:
        """The smallest p / alpha, margins included: at least 1 for a match. It is 0 if a group has lost too many."""
        return next((float(ratios[0]) for _, ratios in self.subsets(keep, 0)), 0.0)

    def anneal(
        self, keep: Mask, *, total: int, most: Counts, steps: int, heat: tuple[float, float], ratio: float = 1
    ) -> tuple[Mask, float]:
        """Look for a subset within these losses whose p / alpha all reach `ratio`, cooling from one heat to the other.

        Returns where it ended, and by how much the scores are still too high: 0 on success.
        """
        if not len(self.free):
            return keep, 1.0
        free = self.random.permutation(self.free)
        out = free[~keep[free]]
        place = (self.problem.group[out, None] == np.arange(len(most))).cumsum(axis=0).T
        out = out[place[self.problem.group[out], np.arange(len(out))] <= most[self.problem.group[out]]][:total]
        order, dropped = np.concatenate([out, np.setdiff1d(free, out)]), len(out)
        limits = -special.ndtri(np.minimum(self.needed * ratio * (1 + 1e-9), 1) / 2)
        fewest, excess = self.problem.sizes - most, np.zeros((2, len(limits)))
        hottest = heat[0] / np.sqrt(self.problem.sizes.mean())
        cooling, taken, left = (heat[1] / heat[0]) ** (1 / steps), 0, 1.0
        while taken < steps and left:
            chances = self.random.random((min(_STEPS_AT_ONCE, steps - taken, 256 + 2 * taken), 4))
            sums, temperature = self._load(without(np.ones_like(keep), order[:dropped])), hottest * cooling**taken
            arguments = (order, dropped, total, fewest, chances, temperature, cooling, excess, self._reads)
            dropped, count, left = walks.anneal(sums, self._optional, limits, *arguments)
            taken += count
        return without(np.ones_like(keep), order[:dropped]), left

    def offer(self, keep: Mask, ratio: float | None = None) -> bool:
        """Keep a subset if it is a match that ranks with the best. Returns whether it ranks above all before it."""
        ratio = self.ratio(keep) if ratio is None else ratio
        rank = self.problem.rank(self.problem.losses(keep))
        best = next((entry[0] for entry in self.matches.values()), (np.inf,))
        if ratio < 1 or rank > best or rank[0] > self.problem.most_in_all:
            return False
        if rank < best:
            self.matches.clear()
        self.matches[keep.tobytes()] = rank, ratio, keep
        return rank < best

    def best(self, count: int = 1) -> list[Mask]:
        """The best matches, by their smallest p / alpha."""
        return [keep for _, _, keep in sorted(self.matches.values(), key=lambda entry: -round(entry[1], 9))[:count]]


def without(keep: Mask, people: Counts) -> Mask:
    keep = keep.copy()
    keep[people] = False
    return keep

"""The searches of Kiss 2017 section 5.3. Each offers what it finds to the evaluator."""

import math
from collections import Counter

import numpy as np

from loquela.problems import LoquelaError
from loquela.stats.arrays import Mask
from loquela.stats.matching.evaluator import Evaluator, without
from loquela.stats.matching.problem import Counts

MOST_SUBSETS = 2 * 10**9
"""What a search may be asked to try, at an effort of 1."""
_DRAWS = 10_000
_EQUAL = 1 - 1e-9


def _everyone(evaluator: Evaluator) -> Mask:
    return np.ones(len(evaluator.problem.group), bool)


def check_work(subsets: int, effort: float) -> None:
    if subsets > MOST_SUBSETS * effort:
        cause = f"This method would have to try over {MOST_SUBSETS * effort:,.0f} subsets."
        raise LoquelaError(cause, "Use the default method, or raise --effort.")


def random(evaluator: Evaluator, effort: float) -> None:
    """Keep each participant with a chance that falls from 1 to next to nothing."""
    free, everyone = evaluator.free, _everyone(evaluator)
    for chance in np.linspace(1, len(evaluator.problem.most) / len(everyone), int(_DRAWS * effort) + 1):
        out = free[evaluator.random.random(len(free)) > chance]
        if not evaluator.matches or len(out) <= (~evaluator.best()[0]).sum():
            evaluator.offer(without(everyone, out))


def lda(evaluator: Evaluator) -> None:
    """From the group that is most over its share, drop whichever end of Fisher's discriminant helps more."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    problem, keep = evaluator.problem, _everyone(evaluator)
    values = np.where(np.isnan(problem.values), np.nanmean(problem.values, axis=1, keepdims=True), problem.values).T
    place = values[:, 0]
    if any(np.ptp(values[problem.group == group], axis=0).any() for group in range(len(problem.most))):
        projected = LinearDiscriminantAnalysis(n_components=1).fit_transform(values, problem.group)
        place = projected[:, 0] if projected.size else place
    order = evaluator.free[np.argsort(place[evaluator.free], kind="stable")]
    while not evaluator.offer(keep) and (~keep).sum() < problem.most_in_all:
        losses = problem.losses(keep)
        groups = [group for group in np.unique(problem.group[order]) if losses[group] < problem.most[group]]
        if not groups:
            return
        group = max(groups, key=lambda group: (problem.sizes - losses)[group] / problem.shares[group])
        members = order[keep[order] & (problem.group[order] == group)]
        keep = max((without(keep, members[[end]]) for end in (0, -1)), key=evaluator.ratio)


def _best_sets(evaluator: Evaluator, keep: Mask, size: int) -> tuple[list[Counts], float]:
    """The sets of this size whose removal gives the highest p / alpha, and that ratio."""
    batches = list(evaluator.subsets(keep, size, climb=True))
    top = max((float(ratios.max()) for _, ratios in batches), default=0)
    return [one for sets, ratios in batches for one in sets[ratios >= top * _EQUAL]], top


def _highest(evaluator: Evaluator, keep: Mask, sets: list[Counts]) -> list[Counts]:
    ratios = [evaluator.ratio(without(keep, one)) for one in sets]
    return [one for one, ratio in zip(sets, ratios, strict=True) if ratio >= max(ratios) * _EQUAL]


def look_ahead(evaluator: Evaluator, steps: int, *, by_votes: bool, effort: float) -> None:
    """Find the best sets of `steps` participants to drop, and drop one member. One step is the greedy search.

    The member is the one in most of the sets, or else the one whom the best ever smaller subsets lead to.
    """
    check_work(math.comb(len(evaluator.free) + 1, steps + 1), effort)
    keep = _everyone(evaluator)
    evaluator.offer(keep)
    while not evaluator.matches and (room := evaluator.problem.most_in_all - int((~keep).sum())) > 0:
        sets: list[Counts] = []
        for size in range(1, min(steps, room) + 1):
            found, top = _best_sets(evaluator, keep, size)
            sets = found[:100] or sets
            if top >= 1:
                return _offer_all(evaluator, keep, size)
        if not sets:
            return None
        if by_votes:
            votes = Counter(np.concatenate(sets).tolist())
            sets = _highest(evaluator, keep, [np.array([one]) for one, n in votes.items() if n == max(votes.values())])
        while len(sets[0]) > 1:
            sets = _highest(evaluator, keep, [np.delete(one, place) for one in sets for place in range(len(one))])
        options = [without(keep, one) for one in (evaluator.random.permutation(sets) if steps > 1 else sets)]
        keep = min(options, key=lambda option: evaluator.problem.rank(evaluator.problem.losses(option)))
    return None


def _offer_all(evaluator: Evaluator, keep: Mask, size: int) -> None:
    """Of the matches with `size` fewer, offer the best hundred in each batch for each way to share out the losses."""
    problem = evaluator.problem
    for sets, ratios in evaluator.subsets(keep, size, floor=1):
        order = np.argsort(-ratios, kind="stable")
        _, kinds = np.unique(np.sort(problem.group[sets[order]], axis=1), axis=0, return_inverse=True)
        for kind in range(kinds.max() + 1):
            for index in order[kinds == kind][:100]:
                evaluator.offer(without(keep, sets[index]), float(ratios[index]))


def subsets_up_to(evaluator: Evaluator, dropped: int) -> int:
    """How many subsets drop at most so many; counting stops once that is past any limit."""
    total = 0
    for size in range(dropped + 1):
        if (total := total + math.comb(len(evaluator.free), size)) > 10**18:
            break
    return total


def exhaustive(evaluator: Evaluator, most: int) -> None:
    """Try every subset, from the largest down, until one size has a match or `most` are dropped."""
    for size in range(most + 1):
        _offer_all(evaluator, _everyone(evaluator), size)
        if evaluator.matches and (~evaluator.best()[0]).sum() <= size:
            return

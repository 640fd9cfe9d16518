"""Running a search, proving its answer where that is quick, and saying why there is none."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from loquela.stats.arrays import Mask
from loquela.stats.matching import heuristics
from loquela.stats.matching.annealing import Annealer
from loquela.stats.matching.evaluator import Evaluator
from loquela.stats.matching.problem import Matching, Test

_PROOF_NANOSECONDS = 1e9


@dataclass(frozen=True)
class Outcome:
    matches: list[Mask]
    """Equally good in size and in how the losses are shared; the highest p / alpha first."""
    proven: bool
    """Whether every larger subset was tried; with no match, every subset."""
    in_the_way: list[Test] = field(default_factory=list)
    alone: bool = False
    """Whether the tests in the way cannot be met even when the other criteria are left out."""


def search(
    problem: Matching,
    *,
    method: str = "anneal",
    solutions: int = 1,
    lookahead: int = 2,
    effort: float = 1,
    seed: int = 0,
) -> Outcome:
    evaluator = Evaluator(problem, seed=seed)
    if method in ("anneal", "exhaustive"):  # the latter learns from it how far it has to go
        Annealer(evaluator, effort=effort).search(solutions)
    elif method == "random":
        heuristics.random(evaluator, effort)
    elif method == "lda":
        heuristics.lda(evaluator)
    else:
        steps = 1 if method == "greedy" else lookahead
        heuristics.look_ahead(evaluator, steps, by_votes=method == "lookahead-votes", effort=effort)
    dropped = int((~evaluator.best()[0]).sum()) if evaluator.matches else problem.most_in_all
    quick = effort * _PROOF_NANOSECONDS / evaluator.cost
    if method == "exhaustive":
        heuristics.check_work(heuristics.subsets_up_to(evaluator, dropped), effort)
    proven = False
    if method == "exhaustive" or (method == "anneal" and heuristics.subsets_up_to(evaluator, dropped) <= quick):
        heuristics.exhaustive(evaluator, dropped)
        proven = True
    elif method == "anneal" and evaluator.matches and heuristics.subsets_up_to(evaluator, dropped - 1) <= 2 * quick:
        heuristics.exhaustive(evaluator, dropped - 1)
        proven = True
    alphas = np.array([test.alpha for test in problem.tests])
    confirmed = (keep for keep in evaluator.best(len(evaluator.matches)) if (problem.p_values(keep) >= alphas).all())
    matches = list(islice(confirmed, solutions))
    return Outcome(matches, proven) if matches else _obstacle(problem, proven and not evaluator.matches)


def _closest(problem: Matching) -> list[Test]:
    """The tests that still fail where annealing comes nearest to a match; none if it finds one."""
    annealer = Annealer(Evaluator(problem), effort=0.3)
    if annealer.evaluator.offer(annealer.closest) or annealer.first_match() is not None:
        return []
    ratios = problem.p_values(annealer.closest) / [test.alpha for test in problem.tests]
    return [problem.tests[index] for index in np.argsort(ratios)[: max(1, int((ratios < 1).sum()))]]


def _obstacle(problem: Matching, proven: bool) -> Outcome:
    alone = []
    for variable in range(len(problem.values)):
        alone += _closest(replace(problem, tests=tuple(test for test in problem.tests if test.variable == variable)))
    return Outcome([], proven, alone or _closest(problem), alone=bool(alone))

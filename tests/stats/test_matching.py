from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from loquela.stats.balance import CATEGORICAL, Kind, p_value
from loquela.stats.matching import problem as matching
from loquela.stats.matching.evaluator import Evaluator
from loquela.stats.matching.search import search
from loquela.workflows.criteria import tests_of as made

DEFAULT = (Kind.welch_t, Kind.anderson_darling)


def problem(group, values, kinds=DEFAULT, alpha=0.2):
    sizes, values = np.bincount(group), np.atleast_2d(values).astype(float)
    tests = []
    for variable, row in enumerate(values):
        categories = len(set(row)) if kinds[0] in CATEGORICAL else None
        tests += made(variable, tuple(range(len(sizes))), kinds, alpha, categories=categories)
    return matching.Matching(group, values, tuple(tests), sizes - 2, int((sizes - 2).sum()), (), sizes / sizes.sum())


def shifted(seed, sizes, shift, variables=2):
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, (np.random.default_rng(seed).normal(size=(variables, len(group))) + shift * group).round(1)


def test_welch_against_scipy():
    a, b = np.random.default_rng(0).normal(size=(2, 9)) * [[1], [3]]
    assert p_value(Kind.welch_t, [a[:6], b]) == pytest.approx(stats.ttest_ind(a[:6], b, equal_var=False).pvalue)


@pytest.mark.parametrize("kind", Kind)
def test_constant_groups_are_alike_only_if_equal(kind):
    ones = np.ones(3)
    assert (p_value(kind, [ones, ones]), p_value(kind, [ones, 9 * ones])) == (1, 0)


@pytest.mark.parametrize("kind", Kind)
@settings(max_examples=25)
@given(st.integers(0, 10**6), st.lists(st.sampled_from([2, 3, 5, 12, 30, 130]), min_size=2, max_size=4), st.booleans())
def test_running_sums_give_scipys_p(kind, seed, sizes, coarse):
    """After any drops, with few and many ties."""
    group, values = shifted(seed, sizes, 0.1, 1)
    values = (
        values > 0 if kind is Kind.fisher else values.round() if coarse or kind is Kind.chi_square else 1e6 + values
    )
    whole = problem(group, values, (kind,))
    evaluator = Evaluator(whole)
    keep = np.ones(len(group), bool)
    keep[[np.flatnonzero(group == one)[0] for one, size in enumerate(sizes) if size > 2]] = False
    assert evaluator.ratio(keep) * evaluator.needed[0] == pytest.approx(whole.p_values(keep).min(), abs=2e-5)


def brute_force(whole):
    """The best rank and ratio, from SciPy's tests alone."""
    people = len(whole.group)
    for size in range(people):
        subsets = [~np.isin(np.arange(people), out) for out in combinations(range(people), size)]
        allowed = [keep for keep in subsets if (whole.losses(keep) <= whole.most).all()]
        found = [(whole.rank(whole.losses(k)), -p) for k in allowed if (p := whole.p_values(k).min()) >= 0.2]
        if found:
            return min(found)
    return None


@pytest.mark.parametrize("method", ["anneal", "exhaustive"])
@pytest.mark.parametrize(("seed", "prefer"), [(1, ()), (2, (0,)), (5, (1,))])
def test_the_proven_optimum_is_that_of_brute_force(method, seed, prefer):
    whole = replace(problem(*shifted(seed, [6, 7], 1), kinds=(Kind.welch_t,)), prefer=prefer)
    outcome = search(whole, method=method)
    (keep,), (rank, p) = outcome.matches, brute_force(whole)
    assert outcome.proven and not keep.all()
    assert (whole.rank(whole.losses(keep)), whole.p_values(keep).min()) == (rank, pytest.approx(-p))


@pytest.mark.parametrize("seed", range(3))
def test_annealing_reaches_the_optimum_without_the_proof(seed):
    from loquela.stats.matching.annealing import Annealer

    whole = problem(*shifted(seed, [11, 12], 0.8))
    evaluator = Evaluator(whole)
    Annealer(evaluator).search(1)
    (exact,) = search(whole, method="exhaustive").matches
    assert whole.rank(whole.losses(evaluator.best()[0])) == whole.rank(whole.losses(exact))


@pytest.mark.parametrize("method", ["random", "lda", "greedy", "lookahead", "lookahead-votes"])
def test_kisss_searches_find_a_match_that_annealing_equals_or_beats(method):
    whole = problem(*shifted(3, [20, 25, 22], 0.3))
    (keep,), (best,) = search(whole, method=method, effort=0.3).matches, search(whole, effort=0.3).matches
    assert whole.p_values(keep).min() >= 0.2 and keep.sum() <= best.sum() < len(keep)


def test_several_equally_good_matches():
    whole = problem(*shifted(4, [40, 40], 0.5, 1))
    matches = search(whole, solutions=4, effort=0.3).matches
    assert len({keep.tobytes() for keep in matches}) == 4
    assert len({whole.rank(whole.losses(keep)) for keep in matches}) == 1
    smallest = [whole.p_values(keep).min() for keep in matches]
    assert min(smallest) >= 0.2 and smallest[0] >= max(smallest) - 1e-3

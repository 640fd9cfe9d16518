import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.metrics import pairwise_distances, silhouette_score
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.oneway import anova_oneway

from loquela.stats.groups import oneway
from loquela.stats.groups.correlation import spearman
from loquela.stats.groups.effects import effect_sizes
from loquela.stats.groups.manova import fifty_fifty
from loquela.stats.groups.monte_carlo import permutation_test
from loquela.stats.groups.sample import Sample
from loquela.stats.groups.subgroups import find_subgroups, silhouette_of
from loquela.stats.groups.unequal import welch
from loquela.stats.ranks import ranks

GROUP = np.repeat([0, 1, 2], [9, 14, 20])
RANDOM = np.random.default_rng(0)
AGE = RANDOM.normal(size=43) + GROUP
VALUES = (RANDOM.normal(size=(43, 4)) * (1 + GROUP[:, None] / 2) + 0.6 * AGE[:, None]).round(1) + 1e4
VALUES[[0, 5, 30], 1] = VALUES[1:9, 2] = np.nan
SAMPLE = Sample.of(VALUES, GROUP, 3)
RANKED = oneway.fit(Sample.of(ranks(SAMPLE.values), GROUP, 3))


def split(column):
    groups = [VALUES[(one == GROUP) & ~np.isnan(VALUES[:, column]), column] for one in range(3)]
    return [values for values in groups if len(values) > 1]


@pytest.mark.parametrize("column", range(3))
def test_one_way_tests_against_their_peers(column):
    groups, model = split(column), oneway.fit(SAMPLE)
    normality, variance, own = oneway.normality(model), oneway.equal_variance(SAMPLE, model), welch(SAMPLE, model)
    pairs = [
        (oneway.anova(model).p, stats.f_oneway(*groups).pvalue),
        (oneway.kruskal(RANKED).p, stats.kruskal(*groups).pvalue),
        (own.p, anova_oneway(groups).pvalue),
        (own.pair_p[2], stats.ttest_ind(*groups[-2:], equal_var=False).pvalue),
        (normality, stats.shapiro(np.concatenate([values - values.mean() for values in groups])).pvalue),
        (variance, stats.levene(*groups).pvalue),
    ]
    assert [ours[column] for ours, _ in pairs] == pytest.approx([theirs for _, theirs in pairs], rel=1e-5)


def test_dunns_z_from_its_textbook_formula():
    ranked, ties = stats.rankdata(VALUES[:, 0]), np.unique(VALUES[:, 0], return_counts=True)[1]
    variance = (43 * 44 / 12 - (ties**3 - ties).sum() / (12 * 42)) * (1 / 9 + 1 / 20)
    z = (ranked[GROUP == 0].mean() - ranked[GROUP == 2].mean()) / np.sqrt(variance)
    assert oneway.kruskal(RANKED).pair_statistic[1, 0] == pytest.approx(z)


def test_covariates_against_least_squares():
    sample = Sample.of(VALUES, GROUP, 3, AGE[:, None])
    data = pd.DataFrame({"y": VALUES[:, 1], "g": GROUP, "age": AGE}).dropna()
    full, tested = smf.ols("y ~ C(g) + age", data).fit(), oneway.anova(oneway.fit(sample))
    assert tested.p[1] == pytest.approx(full.compare_f_test(smf.ols("y ~ age", data).fit())[1])
    assert tested.pair_statistic[:2, 1] == pytest.approx(-full.tvalues.iloc[1:3].to_numpy())
    a, b, _ = split(1)
    sd = np.sqrt((a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2))
    assert effect_sizes(sample, replicates=0)[0][0, 1] == pytest.approx(-full.params.iloc[1] / sd)


def test_johansens_test_is_welchs_where_the_covariate_says_nothing():
    idle = Sample.of(VALUES, GROUP, 3, np.ones((43, 1)))
    plain, adjusted = (welch(sample, oneway.fit(sample)) for sample in (SAMPLE, idle))
    np.testing.assert_allclose([adjusted.p, *adjusted.pair_p], [plain.p, *plain.pair_p], rtol=1e-6)


def test_permutations_against_the_exact_test():
    values, group = np.array([1, 4, 2, 8, 5, 7, 9, 6.5, 12]), np.repeat([0, 1], [4, 5])
    exact = stats.permutation_test(
        (values[:4], values[4:]), lambda a, b: stats.ttest_ind(a, b, equal_var=False).pvalue, alternative="less"
    )
    found = permutation_test(Sample.of(np.c_[values, values, 0 * values], group, 2), count=20_000, families=[[0, 1]])
    assert [found.p[0], found.familywise[1], found.joint[0]] == pytest.approx([exact.pvalue] * 3, abs=0.006)
    assert np.isnan(found.p[2])


@pytest.mark.parametrize("adjusted", [False, True])
def test_permutations_under_the_null_with_gaps(adjusted):
    random = np.random.default_rng(1)
    values = random.normal(size=(43, 600)) + adjusted * 2 * AGE[:, None]
    values[random.random((43, 6)).repeat(100, axis=1) < 0.3 * (GROUP[:, None] == 2)] = np.nan
    sample = Sample.of(values, GROUP, 3, AGE[:, None] if adjusted else None)
    found = permutation_test(sample, count=400)
    assert 0.025 < (found.p < 0.05).mean() < 0.075
    assert np.abs(found.p - welch(sample, oneway.fit(sample)).p).mean() < 0.03
    assert (found.familywise >= found.p).all()


def test_a_measures_p_does_not_depend_on_the_others():
    few, many = (Sample.of(VALUES[:, [1] * count], GROUP, 3, AGE[:, None]) for count in (1, 9))
    assert permutation_test(few, count=300).p[0] == permutation_test(many, count=300).p[0]


def test_intervals_of_d_cover_the_truth():
    group = np.repeat([0, 1], [8, 13])
    values = np.random.default_rng(2).normal(size=(21, 800)) - 0.8 * group[:, None]
    d, low, high = effect_sizes(Sample.of(values, group, 2), replicates=500)
    assert 0.92 < ((low < 0.8) & (high > 0.8)).mean() < 0.98
    assert d[0] == pytest.approx(stats.ttest_ind(values[:8], values[8:]).statistic * np.sqrt(1 / 8 + 1 / 13))


def test_fifty_fifty_is_ordinary_manova_of_two_measures_and_anova_of_one():
    values, members, ones = np.random.default_rng(3).normal(size=(43, 2)), np.eye(3)[GROUP], np.ones((43, 1))
    theirs = MANOVA(values, np.c_[ones, members[:, 1]]).mv_test().results["x1"]["stat"]["Pr > F"].iloc[0]
    assert fifty_fifty(values, members[:, 1:2], ones).p == pytest.approx(theirs)
    assert fifty_fifty(VALUES[:, :1], members, ones).p == pytest.approx(stats.f_oneway(*split(0)).pvalue)


def test_fifty_fifty_with_more_measures_than_participants():
    random, members, ones = np.random.default_rng(4), np.eye(3)[GROUP], np.ones((43, 1))
    draws = [
        random.normal(size=(43, 3)) @ random.normal(size=(3, 60)) + random.normal(size=(43, 60)) for _ in range(200)
    ]
    assert stats.kstest([fifty_fifty(values, members, ones).p for values in draws], "uniform").pvalue > 0.01
    assert fifty_fifty(draws[0] + 2 * GROUP[:, None], members, ones).p < 0.001


def test_spearman_against_scipy():
    n, rho, p = spearman(VALUES, AGE.round())
    assert (n[1], rho[1], p[1]) == pytest.approx((40, *stats.spearmanr(VALUES[:, 1], AGE.round(), nan_policy="omit")))


def test_the_silhouette_against_scikit_learn():
    points, cut = np.c_[AGE, VALUES[:, 0] - 1e4], np.r_[3, GROUP[1:]]
    assert silhouette_of(pairwise_distances(points), cut) == pytest.approx(silhouette_score(points, cut))


def test_subgroups_are_found_where_they_are_and_not_elsewhere():
    noise = np.random.default_rng(5).normal(size=(18, 6))
    truth = np.arange(18) >= 11
    found = find_subgroups(noise + 5 * truth[:, None])
    assert (found.cluster == truth).all() and found.stability.min() > 0.9 and found.p < 0.05
    assert find_subgroups(noise).p > 0.05

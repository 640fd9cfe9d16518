import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from loquela.stats.corrections import adjust
from loquela.stats.distributions import anderson_darling_sf, tukey_critical, tukey_sf
from loquela.stats.resampling import bootstrap_weights, monte_carlo_p, percentile_interval


def test_anderson_and_darlings_own_percentage_points():
    np.testing.assert_allclose(anderson_darling_sf([1.933, 2.492], 1), [0.10, 0.05], atol=5e-5)


@pytest.mark.parametrize("df", [1, 3, 29])
def test_the_limit_law_against_draws_from_it(df):
    j = np.arange(1, 41)
    draws = np.random.default_rng(df).chisquare(df, (40_000, 40)) @ (1 / (j * (j + 1))) + df / 41
    shares = np.array([0.9, 0.5, 0.2, 0.01])
    np.testing.assert_allclose(anderson_darling_sf(np.quantile(draws, 1 - shares), df), shares, atol=0.007)
    assert (np.diff(anderson_darling_sf(np.linspace(df, 200, 500), df)) < 0).all()


@pytest.mark.parametrize(("means", "df"), [(2, 7), (3, 1), (3, 2.5), (4, 20), (12, 108.3), (40, 5000)])
def test_tukey_against_scipy(means, df):
    t = np.array([0.2, 2, 3.5, 5])
    np.testing.assert_allclose(tukey_sf(t, means, df), stats.studentized_range.sf(t * 2**0.5, means, df), rtol=3e-4)
    assert stats.studentized_range.sf(tukey_critical(means, df) * 2**0.5, means, df) == pytest.approx(0.05, rel=3e-4)


@pytest.mark.parametrize(("ours", "theirs"), [("fdr", "fdr_bh"), ("by", "fdr_by"), ("holm",) * 2, ("bonferroni",) * 2])
def test_corrections_pass_over_missing_tests(ours, theirs):
    p = np.random.default_rng(0).random(30).round(2) ** 3
    np.testing.assert_allclose(adjust([np.nan, *p], ours), [np.nan, *multipletests(p, method=theirs)[1]])


def test_the_observed_statistic_counts_and_rounding_breaks_no_tie():
    assert monte_carlo_p(0.1 + 0.2, [0.3, 0.2, 0.1]) == 0.5


def test_a_bootstrap_interval_of_a_mean():
    values = np.random.default_rng(0).normal(size=400)
    ends = percentile_interval(bootstrap_weights(len(values), 2000) @ values / len(values))
    np.testing.assert_allclose(ends, stats.ttest_1samp(values, 0).confidence_interval(), atol=0.01)

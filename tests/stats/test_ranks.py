import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from loquela.stats.normality import shapiro_p
from loquela.stats.ranks import ranks


@given(st.lists(st.sampled_from([-1.5, 0, 1, 2, np.inf, np.nan]), min_size=1, max_size=12))
def test_ranks_against_scipy(values):
    columns = np.column_stack([values, values[::-1]]).astype(float)
    np.testing.assert_array_equal(ranks(columns), stats.rankdata(columns, axis=0, nan_policy="omit"))
    np.testing.assert_array_equal(ranks(columns[:, 0]), ranks(columns)[:, 0])


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 40, 3000])
def test_shapiro_wilk_against_scipy(n):
    values = np.random.default_rng(n).normal(size=(n, 6))
    values[:, 3:] = np.exp(values[:, 3:] / 3).round(2)
    np.testing.assert_allclose(shapiro_p(values), stats.shapiro(values, axis=0).pvalue, rtol=1e-4, atol=1e-7)

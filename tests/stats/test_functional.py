import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import make_smoothing_spline

from loquela.problems import LoquelaError, UsageError
from loquela.stats.functional import Basis, principal_components
from loquela.workflows.functional import functional_pca

TIMES = np.linspace(0, 1, 61)
WAVES = np.sqrt(2) * np.array([np.sin(2 * np.pi * TIMES), np.cos(2 * np.pi * TIMES)])
COLUMNS = {"curve": "id", "time": "t", "value": "y"}


def long(curves, times=TIMES, **columns):
    rows = {"id": np.repeat([f"c{n}" for n in range(len(curves))], len(times)), "t": np.tile(times, len(curves))}
    return pd.DataFrame(rows | {"y": np.ravel(curves)} | {k: np.repeat(v, len(times)) for k, v in columns.items()})


def test_with_a_knot_at_each_point_it_is_scipys_weighted_smoothing_spline():
    rng, basis = np.random.default_rng(0), Basis(14, 2, 7)
    times, values, weights = basis.grid(12), rng.normal(size=12), rng.uniform(0.2, 3, 12)
    ours = basis.at(basis.grid(50)) @ basis.smooth(times, values, roughness=0.05, weights=weights)
    np.testing.assert_allclose(ours, make_smoothing_spline(times, values, weights, 0.05)(basis.grid(50)), atol=1e-9)


def test_known_components_and_scores_are_recovered():
    scores = np.array([[3, 1], [3, -1], [-3, 1], [-3, -1]])
    found = functional_pca(long(5 * TIMES + scores @ WAVES), **COLUMNS, components=2, roughness=1e-9)
    assert found.variance["variance"].tolist() == pytest.approx([9, 1], rel=1e-3)
    assert found.variance["share"].tolist() == pytest.approx([0.9, 0.1], rel=1e-3)
    np.testing.assert_allclose(found.scores[["pc1", "pc2"]], scores * [-1, 1], atol=0.01)
    np.testing.assert_allclose(found.curves["mean"], 5 * found.curves["time"], atol=1e-6)
    assert found._repr_html_().count("Component ") == 2


def test_varimax_finds_separate_bumps_in_the_order_of_time():
    bumps = np.exp(-(((TIMES - np.array([[0.8], [0.2], [0.5]])) / 0.08) ** 2))
    mixed = np.random.default_rng(0).normal(size=(50, 3)) @ [[1, 0.8, 0.5], [0, 1, -0.6], [0.3, 0, 1]]
    found = functional_pca(long(mixed @ bumps), **COLUMNS, splines=30, rotate=True, outlier_sd=None)
    peaks = found.curves.set_index("time")[["rc1", "rc2", "rc3"]].idxmax()
    assert peaks.tolist() == pytest.approx([0.2, 0.5, 0.8], abs=0.011)
    assert np.corrcoef(found.scores["rc1"], mixed[:, 1])[0, 1] > 0.999


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_components_are_orthonormal_and_rotation_keeps_the_variance(seed, count):
    basis, curves = Basis(8), np.random.default_rng(seed).normal(size=(12, 8))
    plain = principal_components(basis, curves, count)
    for found in (plain, plain.rotated()):
        np.testing.assert_allclose(found.shapes @ basis.gram @ found.shapes.T, np.eye(count), atol=1e-9)
        np.testing.assert_allclose(found.scores(curves).var(axis=0), found.variances, rtol=1e-8)
        assert found.variances.sum() == pytest.approx(plain.variances.sum())


def test_a_small_group_weighs_as_much_as_a_large_one():
    table = long([WAVES[0]] * 18 + [-WAVES[0]] * 2, g=["a"] * 18 + ["b"] * 2)
    found = functional_pca(table, **COLUMNS, group="g", components=1)
    assert found.curves["mean"].abs().max() < 1e-9
    assert not found.scores["outlier"].any()


def test_an_outlier_shapes_nothing():
    curves = np.linspace(-1, 1, 30)[:, None] * WAVES[0]
    found = functional_pca(long([*curves, 40 * WAVES[1]]), **COLUMNS, components=1)
    assert found.scores["outlier"].tolist() == [False] * 30 + [True]
    pd.testing.assert_frame_equal(found.curves, functional_pca(long(curves), **COLUMNS, components=1).curves)


def test_landmarks_part_height_from_timing():
    rng = np.random.default_rng(0)
    places, heights = rng.uniform(0.3, 0.7, 30), rng.uniform(0.7, 1.3, 30)
    table = long(heights[:, None] * np.exp(-(((TIMES - places[:, None]) / 0.1) ** 2)), 10 + 2 * TIMES)
    marks = {f"c{number}": [10 + 2 * place] for number, place in enumerate(places)}
    loose, tied = (functional_pca(table, **COLUMNS, landmarks=given).scores["pc1"] for given in (None, marks))
    assert abs(np.corrcoef(loose, heights)[0, 1]) < 0.4
    assert abs(np.corrcoef(tied, heights)[0, 1]) > 0.98
    with pytest.raises(UsageError, match="c3 needs 1 rising landmarks between 10 and 12"):
        functional_pca(table, **COLUMNS, landmarks=marks | {"c3": [0.5]})


def test_empty_values_are_bridged_and_empty_curves_named():
    table = long(np.arange(6)[:, None] * TIMES)
    table.loc[(table["id"] == "c0") | table["t"].between(0.3, 0.6), "y"] = np.nan
    found = functional_pca(table, **COLUMNS, components=1)
    assert np.diff(found.scores["pc1"]).tolist() == pytest.approx([3**-0.5] * 4)
    assert "c0 has fewer than two points" in found.problems[0].cause
    with pytest.raises(LoquelaError, match="5 components need more than 5 curves"):
        functional_pca(table, **COLUMNS, components=5)

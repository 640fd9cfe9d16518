import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn.decomposition import PCA

from loquela.stats.ratings import aspects, classical
from loquela.stats.ratings.hierarchical import hierarchical
from loquela.stats.ratings.icc import icc, variance_components
from loquela.stats.ratings.logistic import irt
from loquela.stats.ratings.reliability import krippendorff, panel_curve, spearman, split_half
from loquela.stats.ratings.screening import Conduct, pass_mark
from loquela.stats.ratings.summary import summarise
from loquela.stats.ratings.table import Table, correlation

_ = np.nan
SHROUT_AND_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def panel(items=600, raters=40, each=4, *, seed=0):
    """Sparse ratings by raters of known offset, scale and noise; and the mean that all of them would give."""
    rng = np.random.default_rng(seed)
    level, offset = rng.normal(size=items), rng.normal(0, 0.5, raters)
    scale, noise = rng.lognormal(0, 0.25, raters), rng.lognormal(-0.2, 0.3, raters)
    item, rater = np.repeat(np.arange(items), each), np.argsort(rng.random((items, raters)))[:, :each].ravel()
    value = offset[rater] + scale[rater] * level[item] + noise[rater] * rng.normal(size=len(item))
    return Table.of(item, rater, value), offset.mean() + scale.mean() * level, (offset, scale, noise)


@pytest.mark.parametrize("top", [4, 5])
def test_a_rater_who_is_always_a_point_higher_has_that_offset(top):
    truth = np.random.default_rng(0).integers(1, top + 1, 40)
    found = hierarchical(Table.from_matrix(np.minimum(5, truth[:, None] + [1, 0, 0, 0, 0])))
    assert found.raters["offset"] == pytest.approx([1, 0, 0, 0, 0], abs=0.1)


def test_items_that_the_lenient_rater_happened_to_get_are_not_raised():
    rng = np.random.default_rng(1)
    truth = rng.integers(1, 5, 200)
    matrix = np.where(np.argsort(rng.random((200, 6))) < 2, truth[:, None] + (np.arange(6) == 0), _)
    table, theirs = Table.from_matrix(matrix), ~np.isnan(matrix[:, 0])
    errors = [found.score - truth for found in (classical.mean(table), hierarchical(table))]
    assert [error[theirs].mean() - error[~theirs].mean() for error in errors] == pytest.approx([0.5, 0], abs=0.06)


def test_the_model_recovers_raters_and_its_intervals_hold():
    table, truth, true_raters = panel(2000)
    found = hierarchical(table)
    for name, true in zip(("offset", "scale", "noise"), true_raters, strict=True):
        assert correlation(found.raters[name], true) > 0.9
    assert np.mean(np.abs(found.score - truth) < 1.96 * found.se) == pytest.approx(0.95, abs=0.02)
    assert np.polyfit(truth, found.score, 1) == pytest.approx([1, 0], abs=0.04)


def test_careless_raters_get_no_weight():
    table, truth, _raters = panel()
    random = np.random.default_rng(0).integers(1, 6, len(table))
    values = np.select([table.rater < 6, table.rater < 8], [random, 4], np.clip(np.round(3 + table.value), 1, 5))
    table = Table.of(table.item, table.rater, values)
    model, kiss, mean = (method(table) for method in (hierarchical, classical.kiss, classical.mean))
    assert model.raters["weight"][:8].max() < 0.25
    assert correlation(model.score, truth) > correlation(kiss.score, truth) > correlation(mean.score, truth)


@pytest.mark.parametrize("shared", [0, 2])
def test_a_difference_between_clinics_that_have_their_own_raters_is_kept(shared):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=200) + 1.5 * (np.arange(200) < 100)
    matrix = truth[:, None] + [0.2, -0.2, 0.2, -0.2] + rng.normal(0, 0.6, (200, 4))
    matrix[shared:100, 2:] = matrix[100:, :2] = _
    score = hierarchical(Table.from_matrix(matrix)).score
    assert score[:100].mean() - score[100:].mean() == pytest.approx(truth[:100].mean() - truth[100:].mean(), abs=0.15)


def test_the_binary_model_beats_the_proportion():
    table, truth, _raters = panel(each=5)
    table = Table.of(table.item, table.rater, table.value > 0)
    found = hierarchical(table)
    assert (found.score > 0).all() and (found.score < 1).all()
    assert spearman(found.score, truth) > spearman(classical.mean(table).score, truth)


def test_the_classical_scores_by_hand():
    table = Table.from_matrix([[1, 1, 3], [1, 2, 3], [2, 3, _], [3, 3, 3]])
    assert classical.mean(table).score == pytest.approx([5 / 3, 2, 2.5, 3])
    assert classical.mean(table).se[:3] == pytest.approx([stats.sem([1, 1, 3]), stats.sem([1, 2, 3]), 0.5])
    assert classical.vote(table).score == pytest.approx([1, _, _, 3], nan_ok=True)
    assert classical.rounded_mean(table).score.tolist() == [2, 2, 3, 3]
    z = stats.zscore([[1, 1], [1, 2], [2, 3], [3, 3]], ddof=1).mean(axis=1)
    assert classical.z_scores(table).score == pytest.approx(z)


def test_kiss_reaches_the_fixed_point_of_his_figure():
    matrix = np.random.default_rng(0).normal(size=(50, 1)) + np.random.default_rng(1).normal([0, 1, 2], 0.7, (50, 3))
    found = classical.kiss(Table.from_matrix(matrix))
    bias, competence = found.raters["bias"], found.raters["competence"]
    assert found.score == pytest.approx(np.average(matrix - bias, axis=1, weights=competence))
    assert competence == pytest.approx([np.corrcoef(column, found.score)[0, 1] for column in matrix.T], abs=1e-3)
    assert np.diff(bias) == pytest.approx(np.diff(matrix.mean(axis=0)))


def test_irt_maximises_the_marginal_likelihood():
    rng = np.random.default_rng(0)
    answers = rng.random((4, 400)) < special.expit(
        np.outer([1, 1.5, 0.8, 1.2], rng.normal(size=400)) + np.c_[[1, 0, -1, 0]]
    )
    nodes, weights = np.polynomial.hermite_e.hermegauss(41)

    def deviance(values):
        logits = values[:4, None] * nodes + values[4:, None]
        return -special.logsumexp(answers.T @ logits - np.logaddexp(0, logits).sum(axis=0), axis=1, b=weights).sum()

    best, found = optimize.minimize(deviance, np.ones(8)).x, irt(Table.from_matrix(answers))
    assert [*found.items["discrimination"], *found.items["intercept"]] == pytest.approx(best, abs=2e-3)


def test_irt_stays_finite_with_few_raters_and_unanimous_items():
    found = irt(Table.from_matrix([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]]))
    assert np.isfinite(found.se).all() and np.abs(found.score).max() < 6
    assert (np.diff(found.score) < 0).all()


def test_the_iccs_of_shrout_and_fleiss():
    found = icc(Table.from_matrix(SHROUT_AND_FLEISS))
    assert [one.value for one in found] == pytest.approx([0.17, 0.29, 0.71, 0.44, 0.62, 0.91], abs=0.005)
    assert [end for one in found[:3] for end in (one.low, one.high)] == pytest.approx(
        [-0.133, 0.723, 0.019, 0.761, 0.342, 0.946], abs=0.001
    )


def test_reml_equals_the_mean_squares_of_a_complete_table():
    between, raters, error = 11.2417, 32.4861, 1.0194
    expected = [(between - error) / 4, (raters - error) / 6, error]
    assert variance_components(Table.from_matrix(SHROUT_AND_FLEISS)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("items", "raters"), [(600, 40), (3000, 450)])
def test_in_a_sparse_table_k_is_the_number_of_ratings_of_an_item(items, raters):
    table, truth, _raters = panel(items, raters)
    of_the_mean = icc(table)[4]
    assert of_the_mean.raters == pytest.approx(4)
    assert of_the_mean.value == pytest.approx(correlation(classical.mean(table).score, truth) ** 2, abs=0.03)


def test_the_alphas_of_krippendorffs_example():
    observers = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    ]
    expected = {"nominal": 0.743, "ordinal": 0.815, "interval": 0.849, "ratio": 0.797}
    assert krippendorff(Table.from_matrix(np.transpose(observers))) == pytest.approx(expected, abs=0.001)


def test_halves_and_panels_follow_from_the_variances():
    rng = np.random.default_rng(0)
    table = Table.from_matrix(rng.normal(size=(1500, 1)) + rng.normal(size=(1500, 8)))
    assert split_half(table, np.zeros(8)) == pytest.approx(4 / 5, abs=0.02)
    curve = panel_curve(table)
    assert [panel.listeners for panel in curve] == [1, 2, 3, 4, 5, 7]
    assert curve[0].rho == pytest.approx(0.75, abs=0.03)
    assert summarise(table).listeners_for(0.85) == 6


def test_sixteen_of_twenty_is_the_pass_mark():
    assert [pass_mark(n) for n in (0, 1, 5, 10, 20)] == [0, 1, 4, 8, 16]
    assert stats.binom.sf(pass_mark(100) - 1, 100, 0.5) < 0.01 < stats.binom.sf(pass_mark(100) - 2, 100, 0.5)
    assert Conduct(60, 20, 16, 30, 900).faults() == ""
    assert "15 of 20 catch" in Conduct(60, 20, 15).faults()
    assert "31 of 60 clips" in Conduct(60, unheard=31).faults()
    assert "90 ms" in Conduct(60, median_ms=90).faults()


def test_components_and_discriminants():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(40), 10)
    scores = aspects.standardised(rng.normal(size=(400, 4)) + np.outer(person % 2, [3, 0, 0, 0]))
    loadings, shares = aspects.components(scores)
    assert shares == pytest.approx(PCA().fit(scores).explained_variance_ratio_)
    assert np.abs(loadings.T) == pytest.approx(np.abs(PCA().fit(scores).components_))
    assert aspects.discriminants(scores, person % 2).argmax() == 0
    assert aspects.held_out_recall(scores, person % 2, person) == pytest.approx(stats.norm.cdf(1.5), abs=0.04)


def test_speakers_who_only_differ_from_each_other_give_discriminants_at_chance():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(20), 10)
    scores = aspects.standardised(rng.normal(size=(20, 19))[person] + rng.normal(0, 0.1, (200, 19)))
    assert aspects.held_out_recall(scores, person % 2, person) < 0.72


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=20))
@pytest.mark.filterwarnings("error")
def test_any_small_table_gets_scores_on_its_scale_in_any_order(rows):
    table = Table.of(*np.transpose(rows))
    score = summarise(table).scores.score
    assert (np.isfinite(score) == (table.per_item > 0)).all()
    assert min(row[2] for row in rows) <= np.nanmin(score) <= np.nanmax(score) <= max(row[2] for row in rows)
    assert hierarchical(Table.of(*np.transpose(rows[::-1]))).score == pytest.approx(score, nan_ok=True)

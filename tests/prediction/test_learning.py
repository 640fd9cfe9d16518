import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as peer
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVR

from loquela.prediction import metrics, published, ridge
from loquela.prediction.folds import balanced_weights, stratified
from loquela.prediction.learning import LEARNERS, Learned, learn
from loquela.prediction.lesson import Lesson
from loquela.prediction.predictors import Scaler, floats
from loquela.prediction.renumbering import Clue, find
from loquela.study.cache import pack, unpack


def made(seed, classes, count=90):
    rng = np.random.default_rng(seed)
    features = floats(rng.normal(size=(count, 12)))
    if not classes:
        return features, floats(5 + 2 * features[:, 0] - features[:, 1] + rng.normal(0, 0.5, count))
    outcome = np.minimum(np.arange(count) % (classes + 1), classes - 1)
    features[np.arange(count), outcome] += 3
    return features, floats(outcome)


@pytest.mark.parametrize(("name", "classes"), [(n, c) for n in LEARNERS for c in (0, 2, 3) if c or LEARNERS[n].numbers])
def test_every_model_learns_a_plain_signal_and_survives_storage(name, classes):
    model = learn(LEARNERS[name], *made(0, classes), classes, np.arange(90), np.zeros(12, int))
    features, truth = made(1, classes)
    score = (metrics.recall if classes else metrics.correlation)(truth, model(features), np.ones((1, 90)))
    assert score[0] > 0.8
    np.testing.assert_array_equal(unpack(pack(model), Learned)(features), model(features))


def test_probabilities_come_true_about_as_often_as_they_say():
    rng = np.random.default_rng(0)
    outcome = floats(np.arange(4000) % 2)
    features = floats(rng.normal(size=(4000, 5)) + outcome[:, None] * [1.2, 0, 0, 0, 0])
    model = learn(LEARNERS["default"], features[:300], outcome[:300], 2, np.arange(300), np.zeros(5, int))
    true = 1 / (1 + np.exp(-1.2 * (features[300:, 0] - 0.6)))
    assert np.abs(model(features[300:])[:, 1] - true).mean() < 0.06


def test_a_measure_that_one_class_lacks_does_not_give_it_away():
    features, outcome = floats(np.random.default_rng(0).normal(size=(40, 3))), floats(np.arange(40) < 8)
    features[:8, 1] = np.nan
    assert learn(LEARNERS["default"], features, outcome, 2, np.arange(40), np.zeros(3, int)).columns == [0, 2]


def test_measures_are_taken_relative_to_age_only_where_age_does_not_give_the_class_away():
    rng, outcome = np.random.default_rng(0), floats(np.arange(400) % 2)
    ages = floats(rng.uniform(40, 120, 400))
    features = floats(rng.normal(0, 0.3, (400, 4)) + (4 * np.log(ages) - outcome)[:, None] * [1, 0, 0, 0])

    def recall(ages):
        model = learn(
            LEARNERS["default"], features[:100], outcome[:100], 2, np.arange(100), np.zeros(4, int), ages[:100]
        )
        return metrics.recall(outcome[100:], model(features[100:], ages[100:]), np.ones((1, 300)))[0]

    assert recall(ages) > 0.9
    assert recall(floats(50 + 40 * outcome + rng.normal(0, 3, 400))) < 0.7


def test_our_kernel_models_predict_as_scikit_learn_does():
    features, outcome = made(0, 0)
    outcome, (others, _) = outcome - outcome.mean(), made(1, 0)
    lesson = Lesson(features, outcome, 0, np.arange(90), np.zeros(12, int))
    expected = SVR(C=1, gamma=0.25 / 12).fit(features, outcome).predict(others)
    np.testing.assert_allclose(published.rbf_svm(lesson)[0](others)[:, 0], expected, atol=0.01)
    (ours,) = ridge.radial(lesson, floats(np.full(12, 0.4)), [0.01])
    expected = KernelRidge(alpha=0.9, kernel="rbf", gamma=0.16).fit(features, outcome).predict(others)
    assert np.corrcoef(ours(others)[:, 0], expected)[0, 1] > 0.995


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_metrics_agree_with_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth, weights = floats(np.arange(30) % classes), rng.integers(1, 4, (1, 30)).astype(float)
    chances = floats(rng.dirichlet(np.ones(classes), 30))
    recall = peer.balanced_accuracy_score(truth, chances.argmax(axis=1), sample_weight=weights[0])
    assert metrics.recall(truth, chances, weights)[0] == pytest.approx(recall)
    tied = chances.round(1)
    areas = [peer.roc_auc_score(truth == c, tied[:, c], sample_weight=weights[0]) for c in range(classes)]
    assert metrics.auc(truth, tied, weights)[0] == pytest.approx(areas[1] if classes == 2 else np.mean(areas))
    r = np.corrcoef(*(np.repeat(values, weights[0].astype(int)) for values in (truth, chances[:, 0])))[0, 1]
    assert metrics.correlation(truth, chances, weights)[0] == pytest.approx(r, abs=1e-6)


def test_more_rows_of_the_same_people_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    truth = floats(rng.normal(size=20))
    guess = floats(truth + rng.normal(size=20))[:, None]
    once = metrics.estimate(metrics.correlation, truth, guess, np.arange(20))
    again = metrics.estimate(metrics.correlation, truth.repeat(30), guess.repeat(30, axis=0), np.arange(20).repeat(30))
    assert again == pytest.approx(once, abs=1e-5)


def test_a_perfect_score_of_few_people_is_not_certain():
    truth = floats(np.arange(10) % 2)
    assert metrics.estimate(metrics.recall, truth, floats(np.eye(2)[truth.astype(int)]), np.arange(10)).low < 0.75


@given(st.lists(st.integers(0, 30), min_size=4), st.integers(2, 10))
def test_folds_keep_people_whole_and_classes_even(people, count):
    people = np.array(people)
    folds = stratified(people, floats(people % 2), count)
    assert all(len(set(folds[people == person])) == 1 for person in people)
    each = dict(zip(people, folds, strict=True))
    for label in (0, 1):
        sizes = np.bincount([fold for person, fold in each.items() if person % 2 == label], minlength=folds.max() + 1)
        assert np.ptp(sizes) <= 1
    weights = balanced_weights(people, people % 2)
    assert len(set(people % 2)) == 1 or weights[people % 2 == 0].sum() == pytest.approx(weights.sum() / 2, rel=1e-4)


@given(st.lists(st.floats(-1e6, 1e6, width=32) | st.just(np.nan), min_size=2, max_size=30))
def test_scaled_features_are_finite_and_keep_their_order(values):
    column = floats(values)[:, None]
    scaled = Scaler.fit(column)(column)[:, 0]
    assert np.isfinite(scaled).all()
    assert (np.diff(scaled[np.argsort(column[:, 0])][: (~np.isnan(column)).sum()]) >= -1e-5).all()


@pytest.mark.parametrize(
    ("number", "clue", "now"),
    [
        (0, ("yeah.", 0.5), 0),
        (0, ("yeah.", 2.5), 2),
        (1, ("he sad", 1.5), 1),
        (1, ("yes.", np.nan), None),
        (5, ("", 9), None),
    ],
)
def test_an_utterance_is_found_again_by_its_time(number, clue, now):
    utterances = {"text": ["yes.", "we sat.", "yes."], "start_s": [0.0, 1.0, 2.0], "end_s": [0.9, 1.9, 2.9]}
    assert find(number, Clue(*clue), utterances) == now

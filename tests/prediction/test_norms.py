from pathlib import Path

import numpy as np
import pytest
from cohorts import story, table
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import causes
from scipy import stats

import loquela
from loquela.prediction.curves import fit_curve
from loquela.prediction.norms import read_norms

STORED = Path(__file__).parents[1] / "stored"
NARRATIVE = ["@Types:\tcross, narrative, TD"]


def wordiness(years):
    return 0.1 * years - 0.1


def reference_files():
    rng = np.random.default_rng(0)
    ages = np.linspace(4, 8, 48).round(2)
    rows = [{"participant": f"R{n}", "age": age, "group": "DLD" if n % 12 == 5 else "TD"} for n, age in enumerate(ages)]
    files = {
        f"R{n}.cha": story(rng, wordiness(age) + rng.normal(0, 0.06), 30 + n % 20, headers=NARRATIVE)
        for n, age in enumerate(ages)
    }
    return files | {"participants.csv": table(rows)}


@pytest.fixture(scope="module")
def norms(tmp_path_factory):
    root = tmp_path_factory.mktemp("reference")
    for name, text in reference_files().items():
        (root / name).write_text(text, "utf-8")
    made = loquela.norms(root, out=root / "norms.json", measures="language")
    assert (made.norms.group, made.norms.strata[0].people, made.norms.strata[0].first) == ("TD", 44, 30)
    assert not any(word in (root / "norms.json").read_text() for word in ("R1", "frog"))
    return root / "norms.json"


def child(share, utterances=40, seed=1, **options):
    return story(np.random.default_rng(seed), share, utterances, **{"headers": NARRATIVE} | options)


def test_the_same_speech_is_high_for_a_young_child_and_low_for_an_old_one(analyze, norms):
    files = {
        "young.cha": child(0.5, age="4;03."),
        "middle.cha": child(0.5, age="6;00."),
        "old.cha": child(0.5, age="7;09."),
    }
    analysis = analyze(files, norms=norms, measures="language")
    found = analysis.by_participant.set_index("participant").mlu_words_percentile
    assert found["old"] < 15 < found["middle"] < 85 < found["young"]
    assert "Beside the norms" in (analysis.folder / "participants/old.html").read_text("utf-8")


def test_a_short_sample_leaves_more_doubt_and_length_does_not_buy_vocabulary(analyze, norms):
    long = child(0.5, 400, age="6;00.")
    files = {"short.cha": child(0.5, 12, age="6;00."), "usual.cha": child(0.5, 40, age="6;00."), "long.cha": long}
    analysis = analyze(files, norms=norms, measures="language")
    found = analysis.by_recording.set_index("recording")
    width = found.mlu_words_percentile_high - found.mlu_words_percentile_low
    assert width["long"] < width["short"] - 20
    assert found.word_tokens_percentile["long"] == found.word_tokens_percentile["usual"]
    assert np.isnan(found.word_tokens_percentile["short"])
    assert "from 30 utterances" in causes(analysis)


@pytest.mark.parametrize(
    ("about", "options", "reason"),
    [
        ({"age": "2;06."}, {}, "too few people of this age"),
        ({"age": ""}, {}, "age is not known"),
        ({"language": "deu"}, {}, "norms are for en"),
        ({"headers": ["@Types:\tlong, toyplay, TD"]}, {}, "another task (narrative)"),
        ({}, {"convention": "salt"}, "as CLAN does"),
    ],
)
def test_no_percentile_outside_the_reference(analyze, norms, about, options, reason):
    analysis = analyze({"a.cha": child(0.5, **about)}, norms=norms, measures="language", **options)
    assert analysis.by_recording.filter(like="_percentile").isna().all(axis=None)
    assert reason in causes(analysis)


def test_norms_of_format_1_still_place_a_child(measure):
    assert (
        measure(
            {"a.cha": child(0.1, age="7;00.")}, norms=STORED / "norms-1.json", measures="language"
        ).mlu_words_percentile
        < 5
    )


def test_too_few_people_unknown_groups_and_wrong_files_are_refused(study, tmp_path):
    root = study(
        {f"P{n}.cha": child(0.5, 3) for n in range(4)}
        | {"participants.csv": "participant,group\nP0,a\nP1,a\nP2,b\nP3,b"}
    )
    with pytest.raises(loquela.UsageError, match="--reference"):
        loquela.norms(root, measures="language")
    with pytest.raises(loquela.LoquelaError, match="there are 2"):
        loquela.norms(root, measures="language", reference="A")
    with pytest.raises(loquela.LoquelaError, match="holds no norms"):
        loquela.analyze(root, norms=root / "participants.csv")


def test_a_real_change_exceeds_the_noise_and_another_sample_does_not(analyze):
    visits = {"2024-01-10": 0.3, "2024-03-10": 0.3, "2024-09-10": 0.8}
    files = {f"{n}.cha": child(share, 60, seed=n) for n, share in enumerate(visits.values())}
    rows = [{"file": f"{n}.cha", "participant": "P", "date": date} for n, date in reversed(list(enumerate(visits)))]
    analysis = analyze(files | {"recordings.csv": table(rows)}, measures="language")
    steps = analysis.change.query("measure == 'mlu_words'")
    assert steps[["from", "to", "exceeds_noise"]].to_numpy().tolist() == [
        ["2024-01-10", "2024-03-10", False],
        ["2024-03-10", "2024-09-10", True],
        ["2024-01-10", "2024-09-10", True],
    ]
    lengths = analysis.by_utterance.groupby("recording").words
    assert steps.noise.iloc[0] == pytest.approx(2.2 * np.hypot(*lengths.sem()[:2]), rel=0.5)
    assert "a rise beyond the noise" in (analysis.folder / "participants/P.html").read_text("utf-8")


def test_percentiles_follow_a_known_skewed_law():
    rng = np.random.default_rng(0)
    ages = rng.uniform(36, 120, 600)
    curve = fit_curve(np.exp(rng.normal(0.6 * np.log(ages), 0.3)), ages, np.arange(600))
    for age in (42, 70, 110):
        for percent in (10, 50, 90):
            true = np.exp(stats.norm.ppf(percent / 100, 0.6 * np.log(age), 0.3))
            assert curve.percentile(true, age) == pytest.approx(percent, abs=5)
            assert curve.value_at(percent, age) == pytest.approx(true, rel=0.06)


def test_a_tenth_of_new_people_fall_below_the_tenth_percentile_of_small_norms():
    rng, below = np.random.default_rng(0), []
    for _ in range(60):
        ages = rng.uniform(48, 96, 70)
        values = rng.gamma(6, ages / 60)
        curve = fit_curve(values[:30], ages[:30], np.arange(30))
        below += [curve.percentile(value, age) < 10 for value, age in zip(values[30:], ages[30:], strict=True)]
    assert np.mean(below) == pytest.approx(0.1, abs=0.025)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.floats(-50, 50), st.floats(0, 50))
def test_a_higher_value_never_has_a_lower_percentile(seed, value, more):
    rng = np.random.default_rng(seed)
    curve = fit_curve(rng.poisson(4, 40).astype(float), rng.uniform(30, 90, 40), np.arange(40) // 2)
    assert 0 < curve.percentile(value, 60) <= curve.percentile(value + more, 60) < 100


def test_dates_that_cannot_be_read_order_nothing(analyze):
    files = {
        "a.cha": child(0.3, 6),
        "b.cha": child(0.6, 6),
        "recordings.csv": "file,participant,date\na.cha,P,2024-03\nb.cha,P,2024-09",
    }
    assert analyze(files, measures="language").change is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-9], "damaged"),
        (lambda data: data.replace(b'"residuals":[-', b'"residuals":[', 1), "damaged"),
        (lambda data: data.replace(b'"middle":[', b'"middle":[],"was":[', 1), "damaged"),
        (lambda data: b'{"a":' + b"[" * 10**5, "damaged"),
        (lambda data: data.replace(b'"format":1', b'"format":2'), "Upgrade"),
    ],
)
def test_damaged_or_newer_norms_are_refused(tmp_path, change, message):
    (tmp_path / "norms.json").write_bytes(change((Path(__file__).parents[1] / "stored/norms-1.json").read_bytes()))
    with pytest.raises(loquela.LoquelaError, match=message):
        read_norms(tmp_path / "norms.json")

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import recorded_groups, speech, story, table
from msgspec.structs import replace
from samples import chat
from signals import wav

import loquela
from loquela.prediction.features import Rows
from loquela.study.database import Choices, Database, Document, LabelType, Reading, Scheme, Tag

STORED = Path(__file__).parents[1] / "stored"
QUICK = {"measures": "language", "folds": 4}


def stories(seed=0, size=12, columns=lambda n: {}, **options):
    rng = np.random.default_rng(seed)
    rows = [{"participant": f"P{n}", "group": ("TD", "DLD")[n % 2], **columns(n)} for n in range(2 * size)]
    files = {f"P{n}.cha": story(rng, (0.7, 0.3)[n % 2], 15, **options) for n in range(2 * size)}
    return files | {"participants.csv": table(rows)}


def elsewhere(tmp_path, files):
    for name, content in files.items():
        (tmp_path / "new").mkdir(exist_ok=True)
        (tmp_path / "new" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "new"


def test_a_model_is_evaluated_stored_and_applied_to_new_children(study, tmp_path):
    trained = loquela.train(study(stories()), target="Group", out=tmp_path / "model", **QUICK)
    written = json.loads((tmp_path / "model/metrics.json").read_text())
    assert (written["score"] > 0.85, written["auc"] > 0.95, written["confounded"]) == (True, True, False)
    right = trained.predictions.actual == trained.predictions.prediction
    assert written["score"] == pytest.approx(right.groupby(trained.predictions.actual).mean().mean(), abs=1e-4)
    new = stories(seed=1, size=4) | {"old.cha": story(np.random.default_rng(0), 0.7, age="15;00.")}
    found = loquela.predict(tmp_path / "model", elsewhere(tmp_path, new), out=tmp_path / "p.csv").set_index("recording")
    assert list(pd.read_csv(tmp_path / "p.csv")) == [
        "recording",
        "participant",
        "prediction",
        "p_DLD",
        "p_TD",
        "outside",
    ]
    assert [found.prediction[f"P{n}"] for n in range(8)] == ["TD", "DLD"] * 4
    assert "age is outside 4;06 to 4;06" in found.outside["old"]
    assert not any(b"P1" in file.read_bytes() for file in (tmp_path / "model").glob("model[._][jc]*"))


def test_random_labels_for_people_with_many_clips_score_chance(study):
    rng = np.random.default_rng(0)
    labels = {f"label{k}": rng.permutation(np.arange(20) % 2) for k in range(4)}
    rows = [
        {"file": f"{n}.wav", "participant": n % 20, **{k: "xy"[v[n % 20]] for k, v in labels.items()}}
        for n in range(200)
    ]
    files = {f"{n}.wav": wav(speech(rng, hertz=150 + 9 * (n % 20), syllables=3)) for n in range(200)}
    root = study(files | {"recordings.csv": table(rows)})
    options = {"measures": "prosody", "transcribe": False, "level": "recording", "folds": 5}
    found = [loquela.train(root, target=name, **options) for name in labels]
    assert np.mean([one.score for one in found]) < 0.62
    assert (found[0].predictions.groupby("participant").fold.nunique() == 1).all()


def test_a_diagnosis_in_paths_headers_or_other_columns_is_never_a_feature(study):
    rng, files, rows = np.random.default_rng(0), {}, []
    for n in range(24):
        group = ("TD", "SLI")[n % 2]
        text = story(rng, 0.5, 15, headers=[f"@Types:\tcross, narrative, {group}", f"@Comment:\t{group} child"])
        files[f"{group}/{group}{n}.cha"] = text.replace("4;06.||", f"4;06.||{group}", 1)
        rows.append({"participant": f"{group}{n}", "code": n % 2 + rng.random() / 9})
    root = study(files | {"participants.csv": table(rows)})
    assert loquela.train(root, target="group", **QUICK).score < 0.72
    assert loquela.train(root, target="group", covariates="code", **QUICK).score > 0.85


def test_fitted_measures_never_learn_from_the_people_being_tried(study, monkeypatch):
    taught, fit = [], Rows.fit
    monkeypatch.setattr(
        Rows, "fit", lambda rows, people: taught.append({rows.people[n].id for n in people}) or fit(rows, people)
    )
    trained = loquela.train(study(stories(size=6)), target="group", measures="semantics", folds=3)
    tried = [set(own) for _, own in trained.predictions.groupby("fold").participant]
    assert [seen & own for seen, own in zip(taught, tried, strict=False)] == [set()] * 3
    assert len(taught) == 4


@pytest.mark.parametrize("slowed", [False, True])
def test_a_confound_is_kept_out_and_a_real_difference_is_still_found(study, slowed):
    def second(rng):
        return wav(speech(rng, hum=0.01, syllable_s=0.32 if slowed else 0.2))

    root = study(recorded_groups(size=16, second=second))
    trained = loquela.train(root, target="group", measures="timing,spectrum", transcribe=False, folds=4)
    assert trained.metrics["confounded"]
    assert trained.metrics["tainted"]["score"] > 0.9
    assert trained.metrics["baselines"]["silence only"]["score"] > 0.9
    assert trained.score > 0.9 if slowed else trained.score < 0.7


def test_excluded_is_missing_and_words_can_be_ordered(study):
    severity = ("1", "3", "1", "3", "2", "excluded")
    root = study(stories(columns=lambda n: {"severity": severity[n % 6], "word": ("Mild", "severe")[n % 2]}))
    trained = loquela.train(root, target="severity", **QUICK)
    assert (trained.metrics["kind"], trained.metrics["participants"], trained.score > 0.6) == ("score", 20, True)
    assert set(trained.predictions.nearest_level) <= {"1", "2", "3"}
    assert loquela.train(root, target="word", levels="mild,severe", **QUICK).score > 0.7


def test_ratings_of_utterances_come_from_a_listening_study(study, tmp_path):
    root = study(stories(size=6))
    said = loquela.analyze(root, measures="language").by_utterance
    rated = said[["recording", "utterance"]].assign(
        score=said.words + np.random.default_rng(0).normal(0, 1, len(said)), se=1.0
    )
    trained = loquela.train(root, target="score", table=rated[::2], out=tmp_path / "model", **QUICK)
    assert (trained.metrics["level"], len(trained.predictions)) == ("utterance", 90)
    assert 0.75 < trained.score < trained.metrics["ceiling"] + 0.05
    assert "DLD against TD" in trained.report.read_text("utf-8")
    assert len(loquela.predict(tmp_path / "model", root)) == 180


def test_a_rating_follows_its_utterance_when_the_transcript_is_corrected(study):
    def transcript(*first):
        return chat(*first, *(f"CHI: {'very ' * n}{noun} ." for n, noun in enumerate(["dog", "cat", "bird", "fish"])))

    people = {"participants.csv": table([{"participant": f"P{n}"} for n in range(4)])}
    root = study(people | {f"P{n}.cha": transcript() for n in range(4)})
    rated = loquela.analyze(root, measures="language").by_utterance[["recording", "utterance", "text", "words"]]
    (root / "P0.cha").write_text(transcript("CHI: look ."))
    (root / "P1.cha").write_text(transcript().replace("dog", "no idea").replace("fish", "dish"))
    trained = loquela.train(root, target="words", kind="number", table=rated, **QUICK)
    found = trained.predictions.groupby("recording")[["utterance", "actual"]].agg(list)
    assert found.loc["P0"].tolist() == [[1, 2, 3, 4], [1, 2, 3, 4]] and found["actual"]["P1"] == [2, 3, 4]
    assert "1 row of the table" in trained.problems[0].cause


def test_folds_by_site_and_leaving_one_out(study):
    root = study(stories(size=5, columns=lambda n: {"site": "ABC"[n % 3], "clinic": "AB"[n % 2]}))
    assert loquela.train(root, target="group", measures="language", folds="site").metrics["folds"] == 3
    assert loquela.train(root, target="group", measures="language", folds="loo").metrics["folds"] == 10
    with pytest.raises(loquela.LoquelaError, match="confounded"):
        loquela.train(root, target="group", measures="language", folds="clinic")


def test_it_refuses_to_guess_who_the_participants_are(study):
    files = {name: text for name, text in stories(size=3).items() if name.endswith(".cha")}
    with pytest.raises(loquela.LoquelaError, match="who speaks"):
        loquela.train(study(files), target="sex", **QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "gruop"}, "Did you mean group"),
        ({"target": "iq"}, "holds 'n/k'"),
        ({"target": "rare"}, "Only one participant"),
    ],
)
def test_wrong_targets_are_named(study, options, message):
    root = study(stories(size=3, columns=lambda n: {"iq": 90 + n if n else "n/k", "rare": "xy"[n == 0]}))
    with pytest.raises(loquela.LoquelaError, match=message):
        loquela.train(root, **options, **QUICK)


def test_the_report_keeps_users_text_as_text(study, tmp_path, browser):
    root = study(stories(size=4, columns=lambda n: {"<i>kind": ("<img src=x>", "=1+1")[n % 2]}))
    trained = loquela.train(root, target="<i>kind", out=tmp_path / "model", **QUICK)
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto(trained.report.as_uri())
    assert (page.locator("img, i").count(), page.inner_text("h1")) == (0, "A model of <i>kind")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.close()
    assert ",=1+1" not in (tmp_path / "model/predictions.csv").read_text("utf-8")


def test_a_model_of_format_1_still_predicts(study):
    found = loquela.predict(STORED / "model-1", study(stories(seed=5, size=3))).set_index("recording")
    assert [found.prediction[f"P{n}"] for n in range(6)] == ["TD", "DLD"] * 3


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.weights", lambda data: data[:-5], "damaged"),
        ("model.json", lambda data: data.replace(b'"format": 1', b'"format": 99'), "Upgrade"),
        ("model.json", lambda _: b"{", "damaged"),
        ("model.json", lambda _: b'{"a":' + b"[" * 10**5, "damaged"),
        ("model.json", lambda data: data.replace(b'"word_tfidf",', b""), "damaged"),
        ("model.json", lambda data: data.replace(b'"convention"', b'"counting"'), "damaged"),
        ("model.json", lambda data: data + b" " * 2**24, "larger than 16 MB"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, file, change, message):
    model = shutil.copytree(STORED / "model-1", tmp_path / "model")
    (model / file).write_bytes(change((model / file).read_bytes()))
    with pytest.raises(loquela.LoquelaError, match=message):
        loquela.predict(model, tmp_path)


def two_visits(columns):
    rng = np.random.default_rng(0)
    rows = [{"file": f"P{n // 2}_{n % 2}.cha", "participant": f"P{n // 2}", **columns(n)} for n in range(12)]
    return {row["file"]: story(rng, 0.5, 6) for row in rows} | {"recordings.csv": table(rows)}


def test_a_recording_without_a_score_gets_none(study):
    root = study(two_visits(lambda n: {"rated": "excluded" if n % 2 else n / 4}))
    assert loquela.train(root, target="rated", **QUICK).predictions.recording.str.endswith("_0").all()
    scores = pd.DataFrame(
        {"recording": ["P0_9", *(f"P{n}_0.cha" for n in range(1, 6))], "participant": "P0", "x": range(6)}
    )
    trained = loquela.train(root, target="x", table=scores, **QUICK)
    assert trained.predictions.participant.tolist() == [f"P{n}" for n in range(1, 6)]
    assert "1 row of the table" in str(trained.problems)


def test_a_score_that_changes_between_visits_is_still_audited(study):
    root = study(two_visits(lambda n: {"mmse": 18 + n, "iq": "<70" if n == 3 else 90 + n}))
    assert loquela.train(root, target="mmse", **QUICK).metrics["audit"] == "no audio"
    with pytest.raises(loquela.LoquelaError, match="also '<70'"):
        loquela.train(root, target="mmse", covariates="iq", **QUICK)


def test_a_model_that_a_confound_leaves_empty_names_no_class(study, tmp_path):
    root = study(recorded_groups(second=lambda rng: wav(speech(rng, hum=0.01))))
    trained = loquela.train(
        root, target="group", measures="spectrum", transcribe=False, folds=3, out=tmp_path / "model"
    )
    assert (trained.score, trained.predictions.prediction.isna().all()) == (0.5, True)
    with pytest.raises(loquela.LoquelaError, match="no features"):
        loquela.predict(tmp_path / "model", root)


def test_embeddings_can_be_added(study):
    root = study(recorded_groups(size=4, second=lambda rng: wav(speech(rng, hertz=420))))
    options = {"measures": "language", "transcribe": False, "folds": 2}
    assert (
        loquela.train(root, target="group", extra="speech_embedding", **options).metrics["families"][
            "speech_embedding"
        ]["auc"]
        > 0.9
    )


def test_sentence_embeddings_tell_what_is_talked_about(study, tmp_path):
    files = stories(size=4)
    files |= {f"P{n}.cha": files[f"P{n}.cha"].replace("sits", "dies") for n in range(1, 8, 2)}
    trained = loquela.train(study(files), target="group", extra="sentence_embedding", out=tmp_path / "model", **QUICK)
    assert trained.metrics["families"]["sentence_embedding"]["auc"] == 1
    found = loquela.predict(tmp_path / "model", elsewhere(tmp_path, {"new.cha": files["P1.cha"]}))
    assert found["prediction"].tolist() == ["DLD"] and found["outside"].isna().all()


def test_annotators_labels_are_features_only_on_request(study, tmp_path):
    root = study(stories(size=4))
    with Database(root) as database:
        database.enter("scheme", (), Scheme((LabelType("echo", "Echo", "utterance", number=1),)), author="R1")
        for n in range(8):
            document = Document.of(loquela.read_transcript(root / f"P{n}.cha"), Choices())
            tags = [(Tag("echo"),) * (place < n % 3 + 8 * (n % 2)) for place in range(15)]
            lines = [replace(a, readings=(Reading("R1", 1, b),)) for a, b in zip(document.lines, tags, strict=True)]
            database.commit(f"P{n}", replace(document, lines=tuple(lines)), after=None, author="R1", summary="Read")
    assert "labels" not in loquela.train(root, target="group", **QUICK).metrics["families"]
    trained = loquela.train(root, target="group", extra="labels", out=tmp_path / "model", **QUICK)
    assert trained.metrics["families"]["labels"]["auc"] == 1
    assert "label_echo_pct" in json.loads((tmp_path / "model/model.json").read_text())["features"]
    assert loquela.predict(tmp_path / "model", root)["prediction"].tolist() == ["TD", "DLD"] * 4

import csv
import io

import pytest
from samples import chat
from sklearn.metrics import cohen_kappa_score

import loquela

SCALE = {"name": "", "title": "Severity", "levels": ["mild", "moderate", "severe"]}


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_annotators_are_blind_to_each_other_and_their_labels_become_measures(serve, tab):
    workbench = serve({"a.cha": chat(*["CHI: he goed home now ."] * 12, "EXA: yes .")})
    lead, one, two = tab(workbench.url), tab(workbench.blind_url, author="A"), tab(workbench.blind_url, author="B")
    assert lead.scheme([("Echolalia", "utterance"), ("=Tense", "word")], [SCALE]).status_code == 200
    answers = {one: [1, 1, 1, 1, 0, 0, 0, 0, 0, 0], two: [1, 1, 1, 0, 1, 0, 0, 0, 0, 0]}
    keys = two.look()["order"]
    for page, own in answers.items():
        for key, given in zip(keys, own, strict=False):
            page.do("label", key=key, tag={"label": "echolalia"}) if given else page.do("read", key=key)
    one.do("label", key=keys[0], tag={"label": "tense", "start": 1, "stop": 2})
    assert "tense" not in two.get().text + lead.get().text
    for page, score in ((one, 2), (two, 2), (lead, 3)):
        assert page.http.put(f"{page.path}/scores/severity", json={"score": score}).status_code == 200
    assert one.http.put(f"{one.path}/scores/severity", json={"score": 4}).status_code == 400
    assert lead.get("/scores").json() == {"severity": 3}

    echolalia, tense = lead.http.get("api/agreement").json()["labels"]
    assert (echolalia["units"], echolalia["percent"], tense["units"], tense["given"]) == (10, 80, 40, 1)
    # With equal margins Cohen's kappa is Scott's pi, from which alpha follows.
    assert echolalia["alpha"] == pytest.approx(1 - (1 - cohen_kappa_score(*answers.values())) * 19 / 20)

    row = loquela.analyze(workbench.root, measures="language").by_recording.iloc[0]
    assert (row["label_echolalia_pct"], row["label_tense_per_100_words"], float(row["severity"])) == (40, 1.25, 2)
    (found,) = (row for row in table(lead.get("/download/labels")) if row["label"] == "tense")
    assert (found["annotator"], found["utterance"], found["first_word"], found["words"]) == ("A", "0", "1", "goed")
    assert [row["combined"] for row in table(lead.http.get("api/download/scores"))] == ["2"] * 3

    lead.look()
    lead.do("restore", revision=1)
    assert one.look()["lines"][0]["reading"]["tags"]


def test_a_corrected_parse_is_kept_and_exported_as_conllu(serve, tab):
    page = tab(serve({"a.cha": chat("CHI: &-um he's <a a> [/] a doggy [: dog] .", "CHI: xxx .")}).url)
    page.scheme([("Odd", "span")])
    page.do("label", key=1, tag={"label": "odd", "start": 4, "stop": 6})
    morphs = page.get("/parse/1").json()
    assert [morph["text"] for morph in morphs] == ["he", "'s", "a", "dog"]
    fields = {"lemma": "be", "pos": "VERB", "features": "Tense=Pres Number=Sing", "head": 0, "relation": "root"}
    page.do("parse", key=1, morphs=morphs, index=1, **fields)
    lines = page.get("/download/conllu").text.splitlines()
    rows = [line.split("\t") for line in lines if line[:1].isdigit()]
    assert "# text = he's a dog" in lines
    assert {len(row) for row in rows} == {10}
    assert [row[:2] for row in rows] == [["1-2", "he's"], ["1", "he"], ["2", "'s"], ["3", "a"], ["4", "dog"]]
    assert rows[2][2:8] == ["be", "VERB", "_", "Number=Sing|Tense=Pres", "0", "root"]
    assert [row[6] for row in rows].count("0") == 1
    assert rows[4][9] == "Labels=R1:odd|Said=doggy"


def test_a_scheme_cannot_spoil_answers_or_columns(serve, tab):
    page = tab(serve({"a.cha": chat("CHI: hi .")}).url)
    assert "Two labels" in page.scheme([("Odd one", "word"), ("odd-one", "span")]).text
    assert "something else" in page.scheme(scales=[SCALE | {"title": "Age"}]).text
    page.scheme(scales=[SCALE])
    page.http.put(f"{page.path}/scores/severity", json={"score": 3})
    assert "range cannot change" in page.scheme(scales=[SCALE | {"lowest": 0}]).text
    stale = {"before": {}, "labels": [], "scales": []}
    assert page.http.put("api/scheme", json=stale).status_code == 409

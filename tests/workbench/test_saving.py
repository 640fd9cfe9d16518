import csv
import io
import time
from concurrent.futures import ThreadPoolExecutor

from samples import chat

import loquela

TALK = chat("CHI: the dog ran . 0-2", "EXA: and then ? 2-3", "CHI: he fell down . 3-5")


def test_looking_stores_nothing(serve, tab):
    workbench = serve({"a.cha": TALK})
    assert tab(workbench.url).texts == ["CHI: the dog ran .", "EXA: and then ?", "CHI: he fell down ."]
    assert [path.name for path in workbench.root.iterdir()] == ["a.cha"]


def test_analyze_and_export_use_the_current_revision_and_any_can_be_restored(serve, tab, tmp_path):
    workbench = serve({"a.cha": TALK})
    page = tab(workbench.url, author="김 R")
    page.do("retype", key=page.key(0), text="the big brown dog ran")
    assert loquela.analyze(workbench.root, measures="language").by_recording["mlu_words"][0] == 4
    (file,) = loquela.export(workbench.root, format="txt", out=tmp_path / "out").files
    assert "the big brown dog ran" in file.read_text("utf-8")
    assert page.get("/download/txt").content == file.read_bytes()
    assert (workbench.root / "a.cha").read_text() == TALK
    edit, original = page.get("/history").json()
    assert (edit["author"], original["author"]) == ("김 R", "")
    assert edit["time"].startswith(time.strftime("%Y", time.gmtime()))
    page.do("restore", revision=original["id"])
    assert page.texts[0] == "CHI: the dog ran ."
    page.do("restore", revision=edit["id"])
    assert page.texts[0] == "CHI: the big brown dog ran"


def test_two_tabs_share_a_transcript_but_never_overwrite_each_other(serve, tab):
    workbench = serve({"a.cha": TALK})
    one, two = tab(workbench.url), tab(workbench.url)
    first, last = one.key(0), two.key(2)
    mine = one.do("retype", key=first, text="one .")
    assert two.send("retype", key=first, text="two .").status_code == 409
    assert two.send("replace", find="one", text="x").status_code == 409
    assert two.send("merge", keys=two.view["order"][:2]).status_code == 409
    two.do("retype", key=last, text="other .")
    assert one.texts == ["CHI: one .", "EXA: and then ?", "CHI: other ."]
    undone = one.do("revert", revision=mine)
    assert two.texts == ["CHI: the dog ran .", "EXA: and then ?", "CHI: other ."]
    two.do("retype", key=first, text="two .")
    one.look()
    assert "changed since" in one.send("revert", revision=undone).text


def test_two_servers_on_one_study_do_not_overwrite_each_other(serve, tab):
    one, two = tab(serve({"a.cha": TALK}).url), tab(serve({}).url)
    key = two.key(0)
    one.do("retype", key=key, text="one .")
    assert two.send("retype", key=key, text="two .").status_code == 409
    assert two.texts[0] == "CHI: one ."


def test_edits_sent_at_once_are_all_kept(serve, tab):
    workbench = serve({"a.cha": chat(*["CHI: old ."] * 12)})
    pages = [tab(workbench.url) for _ in range(12)]
    keys = [page.key(place) for place, page in enumerate(pages)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda page, key: page.do("retype", key=key, text=f"new{key} ."), pages, keys))
    assert pages[0].texts == [f"CHI: new{key} ." for key in keys]


def test_an_edit_whose_answer_was_lost_is_made_once(serve, tab):
    page = tab(serve({"a.cha": TALK}).url)
    page.numbers = iter([7, 7])
    assert page.do("insert", after=None, speaker="CHI", text="hi") == page.do(
        "insert", after=None, speaker="CHI", text="hi"
    )
    assert len(page.texts) == 4


def test_a_changed_file_is_followed_until_there_are_edits_and_then_the_user_chooses(serve, tab):
    workbench = serve({"a.cha": TALK})
    page, file = tab(workbench.url), workbench.root / "a.cha"
    key = page.key(0)
    file.write_text(TALK.replace("dog", "horse"))
    assert page.send("retype", key=key, text="stale .").status_code == 409
    assert page.texts[0] == "CHI: the horse ran ."
    page.scheme([("Odd", "utterance")])
    page.do("label", key=page.key(2), tag={"label": "odd"})
    page.do("mask_words", key=key, start=1, stop=2)
    corrected = page.do("retype", key=page.key(1), text="corrected ?")

    file.write_text(TALK.replace("dog ran", "horse ran away"))
    assert page.look()["outdated"]
    assert "has changed since" in " ".join(loquela.analyze(workbench.root, measures="language").problems["cause"])
    assert page.get("/differences").json()["changes"][0][1][1] == "EXA: corrected ?"
    chosen = page.do("source", keep="file")
    assert page.texts[:2] == ["CHI: the Name@z:masked ran away .", "EXA: and then ?"]
    assert page.view["lines"][2]["reading"]["tags"] == [{"label": "odd", "start": 0, "stop": 0}]
    assert not page.view["outdated"]
    page.do("revert", revision=chosen)
    assert page.look()["outdated"]
    page.do("source", keep="corrected")
    assert not page.look()["outdated"]
    assert page.get("/differences", revision=corrected).json()["count"] == 0


def test_corrections_follow_a_renamed_recording(serve, tab):
    workbench = serve({"a.cha": TALK})
    page = tab(workbench.url)
    page.do("retype", key=page.key(0), text="kept .")
    (workbench.root / "a.cha").rename(workbench.root / "b.cha")
    assert page.http.get("api/study").json()["orphans"] == ["a"]
    renamed = tab(workbench.url, "b")
    assert renamed.http.post(f"{renamed.path}/adopt", json="a").status_code == 200
    assert renamed.texts[0] == "CHI: kept ."
    assert page.http.get("api/study").json()["orphans"] == []


def test_entered_details_reach_the_results(serve, tab):
    workbench = serve({"a.cha": TALK})
    page = tab(workbench.url)
    assert "as an age" in page.http.put(f"{page.path}/details", json={"age": "soon"}).text
    page.http.put(f"{page.path}/details", json={"participant": "007", "age": "6;3", "group": "=TD"})
    row = loquela.analyze(workbench.root, measures="language").by_participant.iloc[0]
    assert (row["participant"], row["age_months"], row["group"]) == ("007", 75, "=TD")


def test_live_measures_equal_those_of_analyze_and_lead_to_their_utterances(serve, tab):
    rows = ["CHI: the dogs ran .", "%mor: det|the noun|dog-Plur verb|run-Fin-Ind-Past-S3-irr ."] * 9
    workbench = serve({"a.cha": chat(*rows, "CHI: I want xxx .", "EXA: good .")})
    page = tab(workbench.url)
    page.do("retype", key=page.key(0), text="(the) the two big cats are jumping")
    live = {measure["name"]: measure for measure in page.get("/measures").json()["measures"]}
    analysed = loquela.analyze(workbench.root, measures="language").by_recording.iloc[0]
    assert all(analysed[name] == measure["value"] for name, measure in live.items() if measure["value"] is not None)
    assert [value for _, value in live["mlu_words"]["behind"]] == [6, *[3] * 8]
    assert live["mlu_morphemes"]["value"] == round((8 + 8 * 4) / 9, 6)
    page.do("check", keys=page.look()["order"][1:], checked=False)
    checked = page.get("/measures", checked=True).json()
    assert (checked["measures"][0]["value"], checked["drafted"]) == (6, 0)
    assert page.look()["status"] == "partly checked"
    table = csv.DictReader(io.StringIO(page.get("/download/labels").content.decode("utf-8-sig")))
    assert list(table) == []

import sqlite3
from collections import Counter
from contextlib import closing
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from listeners import QUICK, SENTENCES, Listener, create, key_of, recording, tone_study, visiting

import loquela
from loquela.panels.allocation import Knowledge, neediest
from loquela.panels.visits import Arrival, Refused, Reply
from loquela.stats.ratings.table import Table

LIKERT = 'question = [{ id = "q", prompt = "?", options = ["1", "2", "3", "4", "5"] }]\n'
CATCHES = "catch = [" + ", ".join(f'{{ recording = "P01", utterance = {n}, expect = "high" }}' for n in (0, 1)) + "]\n"


def always(answer):
    return lambda _clip, _question: answer


@pytest.fixture
def make(study):
    return lambda design=QUICK + LIKERT, **options: create(study(tone_study()), design, **options)


def test_clips_are_dealt_evenly_until_the_study_is_full(make, monkeypatch):
    with visiting(make(QUICK + LIKERT + "clips_per_listener = 8\nratings = 3").folder, monkeypatch) as visits:
        listeners = [Listener(visits) for _ in range(9)]
        with pytest.raises(Refused, match="closed"):
            Listener(visits)
        rated = [listener.work(always(2)).rated for listener in listeners]
    assert set(Counter(clip for own in rated for clip in own).values()) == {3}
    assert {len(set(own)) for own in rated} == {8}


def test_speakers_of_like_age_and_sex_come_together_in_a_random_order(make, monkeypatch):
    with visiting(make().folder, monkeypatch) as visits:
        orders = [Listener(visits).work(always(2)).rated for _ in range(2)]
        assert [len(list(groupby(visits.pool.clips[clip].speaker for clip in own))) for own in orders] == [2, 2]
    assert orders[0] != orders[1]


def test_abandoned_work_goes_back_and_can_still_be_resumed(make, monkeypatch):
    with visiting(make(QUICK + LIKERT + "clips_per_listener = 24\nratings = 1").folder, monkeypatch) as visits:
        gone = Listener(visits).work(always(2), stop_after=4)
        assert not visits.is_open()
        visits.clock.now += 31 * 60
        assert visits.is_open()
        assert Counter(visits.pool.counts().promised) == {0: 20, 1: 4}
        assert len(gone.work(always(2)).rated) == 24


@pytest.mark.parametrize(("answer", "ms", "reason"), [(0, 900, "0 of 2 catch trials"), (4, 50, "took 50 ms")])
def test_an_excluded_listeners_work_goes_back_and_they_are_not_told(make, monkeypatch, answer, ms, reason):
    made = make("headphones = false\nratings = 1\n" + LIKERT + CATCHES)
    with visiting(made.folder, monkeypatch) as visits:
        careless = Listener(visits).work(always(answer), response_ms=ms)
        assert visits.pool.counts().promised.sum() == 0
        with pytest.raises(loquela.LoquelaError, match=reason):
            loquela.export_listening(made.folder)
        assert Listener(visits).work(always(3)).step == careless.step
    with visiting(made.folder, monkeypatch) as restarted:
        assert restarted.pool.counts().promised.sum() == 22
    result = loquela.export_listening(made.folder)
    assert result.raters["excluded"].tolist() == [False, True]
    assert result.by_utterance["q"].tolist() == [4] * 22
    assert len(loquela.export_listening(made.folder, screen=False).ratings) == 44


def test_further_ratings_go_where_raters_disagree():
    rng = np.random.default_rng(0)
    noise = np.where(np.arange(200) < 20, 2.0, 0.3)[:, None]
    table = Table.from_matrix(rng.normal(size=(200, 1)) + noise * rng.normal(size=(200, 4)))
    promised = np.full(200, 4.0)
    known = Knowledge.of([table], promised)
    assert np.mean(neediest(promised, known, 15, 3, rng) < 20) > 0.8
    assert neediest(promised - 2 * (np.arange(200) == 100), known, 1, 3, rng).tolist() == [100]


def test_a_catch_trial_looks_like_any_other(study, monkeypatch):
    outside = 'catch = [{ file = "c.wav", text = "a clear one.", expect = "high" }]'
    root = study(tone_study(1))
    (root.parent / "c.wav").write_bytes(recording("c", ["one"])["c.wav"])
    with visiting(create(root, QUICK + LIKERT + outside).folder, monkeypatch) as visits:
        listener, steps = Listener(visits), []
        listener.send({})
        while "position" in listener.step:
            steps.append({name: value for name, value in listener.step.items() if name not in ("position", "done")})
            listener.send({"q": 4})
    assert sorted(" ".join(step.pop("words")) for step in steps) == sorted([*SENTENCES, "a clear one"])
    assert steps == [steps[0]] * 7


def test_the_blocks_of_the_gradient_task_are_counterbalanced(make, monkeypatch):
    made = make("headphones = false\n" + CATCHES, preset="gradient")
    with visiting(made.folder, monkeypatch) as visits:
        for _ in range(4):
            Listener(visits).work(lambda _, question: 80 if question.type == "vas" else 1)
    result = loquela.export_listening(made.folder)
    assert result.trials.groupby("rater")["block"].first().tolist() == [1, 2, 1, 2]
    assert result.trials["kind"].value_counts().to_dict() == {"rating": 4 * 44, "practice": 4 * 10, "catch": 4 * 4}
    assert result.ratings[["goodness", "correct"]].to_numpy().tolist() == [[80, 1]] * 88


@pytest.mark.parametrize("check", ["headphones", "quiz"])
def test_a_check_may_be_failed_once(make, monkeypatch, check):
    made = make("" if check == "headphones" else "headphones = false")
    with visiting(made.folder, monkeypatch) as visits:
        for failures, end in ((1, "done"), (2, "stopped")):
            listener = Listener(visits)
            for _ in range(failures * (6 if check == "headphones" else 1)):
                listener.send({id: (right + 1) % 3 for id, right in visits._right_answers(listener.row).items()})
            assert listener.work(always(0)).step["kind"] == end


def test_no_answer_before_the_clip_has_played_and_a_retry_counts_once(make, monkeypatch):
    made = make()
    with visiting(made.folder, monkeypatch) as visits:
        listener = Listener(visits)
        listener.send({})

        def refusal(reply):
            with pytest.raises(Refused) as refused:
                visits.answer(listener.token, reply)
            return refused.value.reason

        assert "not been played" in refusal(Reply(1, {"q": 0}, 1))
        visits.sound(listener.token, 1, 0)
        assert "not been played" in refusal(Reply(1, {"q": 0}, 1))
        listener.hear()
        assert "not been played" in refusal(Reply(1, {"q": 0}, 0))
        assert "not been reached" in refusal(Reply(2, {"q": 0}, 1))
        for answers in ({}, {"q": 5}, {"q": 0.5}, {"q": "dont_know"}, {"q": [0]}, {"q": 0, "more": 0}):
            assert "do not fit" in refusal(Reply(1, answers, 1))
        assert visits.answer(listener.token, Reply(1, {"q": 3}, 1)) == visits.answer(
            listener.token, Reply(1, {"q": 0}, 1)
        )
    assert loquela.export_listening(made.folder).trials["q"].tolist() == [4]


def test_a_platforms_id_alone_does_not_open_anothers_visit(make, monkeypatch):
    with visiting(make().folder, monkeypatch) as visits:
        first = Listener(visits, platform="prolific", id="p1", session="s1").work(always(1), stop_after=3)
        for session in ("", "other"):
            with pytest.raises(Refused, match="taken"):
                Listener(visits, platform="prolific", id="p1", session=session)
        assert Listener(visits, platform="prolific", id="p1", session="s1").step == first.step
        with pytest.raises(Refused, match="consent"):
            visits.join("0" * 32, Arrival(consent=False))


def test_the_scores_join_the_study_and_compare_and_mixed_take_them(study, monkeypatch, tmp_path):
    files = {
        "participants.csv": "participant,group,iq\n" + "".join(f"P{n},{'AB'[n % 2]},{90 + n}\n" for n in range(10))
    }
    for number in range(10):
        files |= recording(f"P{number}", SENTENCES[:3])
    made, rng = create(study(files), QUICK + LIKERT), np.random.default_rng(0)
    key = key_of(made)
    with visiting(made.folder, monkeypatch) as visits:
        for _ in range(4):
            Listener(visits).work(lambda clip, _: 2 * (key[clip]["variables"]["group"] == "B") + int(rng.integers(3)))
    out = loquela.export_listening(made.folder).report.parent
    assert out == tmp_path / "listening-results"
    for name, rows in (("by_utterance", 30), ("by_recording", 10), ("by_participant", 10), ("ratings", 120)):
        table = pd.read_csv(out / f"{name}.csv")
        assert len(table) == rows
        assert table.groupby("group")["q"].mean().tolist() == pytest.approx([2, 4], abs=0.3)
        assert (table["iq"] == 90 + table["participant"].str[1].astype(int)).all()
    for name in ("by_utterance", "by_participant"):
        loquela.compare(out / f"{name}.csv", group="group", out=tmp_path / name)
        found = pd.read_csv(tmp_path / name / "comparisons.csv").set_index("measure")
        assert found.loc["q", "p"] < 0.05
        assert not {"utterance", "identified", "pair"} & set(found.index)
    loquela.mixed(out / "ratings.csv", "q ~ group + (1 | participant) + (1 | rater)", out=tmp_path / "mixed")
    assert abs(pd.read_csv(tmp_path / "mixed/fixed.csv")["estimate"][1]) == pytest.approx(2, abs=0.3)
    again = loquela.ratings(out / "ratings.csv", item="item", rater="rater", score="q")
    assert again.items["score"].tolist() == pytest.approx(pd.read_csv(out / "items.csv")["score"].tolist(), abs=1e-5)


def test_text_then_speech_then_aspects(study, monkeypatch):
    sentences = [f"the {noun} is big" for noun in "dog cat house car tree ball bird".split()]
    files = {"participants.csv": "participant,group\nP01,ASD\nP02,TD"} | recording("P01", sentences)
    root = study(files | recording("P02", sentences))

    def round_(name, rate, **options):
        key = key_of(made := create(root, QUICK, name=name, preset=name, **options))
        with visiting(made.folder, monkeypatch) as visits:
            for _ in range(3):
                Listener(visits).work(lambda clip, question: rate(key[clip], question.id))
        return made, sorted((clip["recording"], clip["utterance"]) for clip in key.values())

    def of_text(clip, question):
        differs = clip["recording"] == "P02" and clip["utterance"] in (0, 6)
        return (clip["utterance"] + 2 * differs) % 5 if question == "valence" else 0

    def of_speech(clip, question):
        valence = of_text(clip, "valence")
        valence = valence if clip["recording"] == "P02" else 4 - valence
        return {"valence": valence, "atypical": clip["utterance"] == 2}.get(question, 0) * 1

    text, _ = round_("text", of_text, select="matched")
    speech, kept = round_("speech", of_speech, select="matched", after=text.folder, per_participant=5)
    assert kept == [(person, n) for person in ("P01", "P02") for n in range(1, 6)]
    assert round_("aspects", lambda *_: 0, after=speech.folder)[1] == [("P01", 2), ("P02", 2)]
    both = loquela.export_listening(text.folder, speech.folder)
    assert both.by_participant["r_text_valence_speech_valence"].tolist() == pytest.approx([-1, 1], abs=0.01)
    assert both.by_utterance[["text_valence", "speech_valence"]].count().tolist() == [14, 10]


def test_the_key_must_fit_and_a_newer_format_is_refused(make, monkeypatch):
    made, other = make(), make(name="other")
    with pytest.raises(loquela.LoquelaError, match="Nobody has rated"):
        loquela.export_listening(made.folder)
    with visiting(made.folder, monkeypatch) as visits:
        Listener(visits).work(always(1))
    with pytest.raises(loquela.LoquelaError, match="belongs to another"):
        loquela.export_listening(made.folder, key=other.key)
    with pytest.raises(loquela.UsageError, match="public server"):
        loquela.export_listening(made.folder, out=made.folder / "results")
    made.key.unlink()
    assert "only their opaque ids" in str(loquela.export_listening(made.folder).problems[0])
    with closing(sqlite3.connect(made.folder / "listening.db")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(loquela.LoquelaError, match="format 2"):
        loquela.export_listening(made.folder)
    (other.folder / "listening.db").write_bytes(b"not a database" * 100)
    with pytest.raises(loquela.LoquelaError, match="cannot be read"):
        loquela.serve_listening(other.folder, port=0)

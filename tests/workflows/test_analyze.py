import hashlib
import subprocess
import sys
from pathlib import Path

import pytest
from samples import chat
from signals import vowel, wav

import loquela
from loquela.study.pipeline import run
from loquela.study.plan import Plan
from loquela.study.settings import load_settings
from loquela.study.study import Study
from loquela.study.tables import Tabulator
from loquela.study.workers import Workers, unheard

HELLO = chat("CHI: hello . 0-1")
CONTRACT = {
    "by_participant": "participant group age_months sex mlu_words",
    "by_recording": "recording participant group mlu_utterances mlu_words mlu_morphemes word_tokens word_types vocd_d"
    " filled_pauses f0_median_hz",
    "by_utterance": "recording participant group utterance speaker is_target role start_s end_s text sentence_type",
    "by_word": "recording participant group utterance word_index word start_s end_s",
    "dictionary": "name family unit definition reference",
    "problems": "file line cause remedy",
}


@pytest.mark.parametrize("table", CONTRACT)
def test_tables_have_their_columns_and_open_in_excel(demo, table):
    assert set(CONTRACT[table].split()) <= set(getattr(demo, table).columns)
    assert (demo.folder / f"{table}.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("files", [{"a.cha": HELLO}, {"a.wav": wav(vowel(300))}], ids=["no audio", "no transcript"])
def test_the_main_columns_are_there_even_when_empty(analyze, files):
    assert set(CONTRACT["by_recording"].split()) <= set(analyze(files, transcribe=False).by_recording.columns)


def test_every_measure_is_in_the_dictionary(demo):
    columns = list(demo.by_participant.columns)
    measures = demo.dictionary[demo.dictionary.levels.str.contains("participant")]
    assert columns[columns.index("morphology") + 1 :] == measures.name.tolist()
    assert demo.dictionary.name.is_unique


def test_every_missing_value_has_a_reason(demo):
    root = demo.folder.parent
    with Workers(1, unheard) as workers:
        results = run(Plan(Study.open(root), load_settings(root), unheard), workers)
    unexplained = set()
    for sample in results.samples:
        found = sample.target.measured
        named, families = (
            {name for gap in found.gaps for name in gap.measures},
            {gap.family for gap in found.gaps if not gap.measures},
        )
        unexplained |= {
            measure.name
            for measure, family in Tabulator(results).measures.items()
            if measure.per_sample and not measure.about_recording and family not in families
        } - {*found.values, *named}
    assert unexplained == set()


def test_the_demo_shows_what_was_put_into_it(demo):
    medians = demo.by_participant.groupby("group")[["mlu_morphemes", "f0_iqr_st", "f0_median_hz"]].median()
    assert (len(demo.by_participant), demo.run["counts"]["problems"]) == (16, 0)
    assert (medians.loc["typical"] > medians.loc["delayed"])[:2].all()
    assert medians.f0_median_hz.between(270, 310).all()
    assert "Synthetic" in demo.report.read_text("utf-8")
    assert sum(path.stat().st_size for path in (Path(loquela.__file__).parent / "example").iterdir()) < 3_000_000


def test_the_demo_does_not_move_into_a_folder_in_use(study):
    with pytest.raises(loquela.UsageError, match="already holds"):
        loquela.demo(study({"participants.csv": "mine"}))


def test_the_run_records_its_inputs(analyze):
    run = analyze({"a.cha": HELLO}).run
    assert run["inputs"] == {"a.cha": f"sha256:{hashlib.sha256(HELLO.encode()).hexdigest()}"}
    assert run["versions"]["loquela"] == loquela.__version__


def test_utterances_and_timed_words(analyze):
    lines = ("EXA: who ? 0-1", "CHI: &-um me too ! 1-2", "%wor: um 1000_1200 me 1200_1500 too 1500_2000 !")
    analysis = analyze({"a.cha": chat(*lines)})
    assert analysis.by_utterance[["speaker", "is_target", "role", "text", "sentence_type"]].to_numpy().tolist() == [
        ["EXA", False, "adult", "who?", "wh"],
        ["CHI", True, "child", "um me too!", "exclamation"],
    ]
    assert analysis.by_word[["utterance", "word_index", "word", "start_s"]].to_numpy().tolist() == [
        [1, 0, "me", 1.2],
        [1, 1, "too", 1.5],
    ]


def test_bad_files_among_good_ones(analyze):
    files = {"good.cha": HELLO, "good.wav": wav(vowel(300)), "empty.wav": b"", "text.mp3": "not sound " * 99}
    files |= {
        "cut.wav": wav(vowel(300, 4))[:64_000],
        "blank.cha": "",
        "odd.TextGrid": "hello",
        "half.cha": HELLO,
        "half.wav": b"",
    }
    analysis = analyze(files, transcribe=False)
    assert analysis.by_recording.recording.tolist() == ["cut", "good", "half"]
    assert analysis.by_recording.mlu_words[2] == 1
    causes = analysis.problems.drop_duplicates("file").set_index("file").cause
    expected = {
        "empty.wav": "empty",
        "text.mp3": "not audio",
        "cut.wav": "cut off",
        "blank.cha": "empty",
        "odd.TextGrid": "not a",
    }
    assert all(word in causes[name] for name, word in expected.items())


def test_a_fault_of_ours_costs_one_recording_and_is_not_remembered(analyze, monkeypatch):
    files = {"a.wav": wav(vowel(300)), "a.cha": HELLO, "b.cha": HELLO}
    with monkeypatch.context() as patch:
        patch.setattr("loquela.audio.pitch.track_pitch", lambda sound: 1 / 0)
        analysis = analyze(files)
    assert analysis.by_recording.recording.tolist() == ["b"]
    assert "ZeroDivisionError" in analysis.problems.cause[0]
    assert analyze(files).by_recording.recording.tolist() == ["a", "b"]


def test_nothing_usable_is_an_error_that_says_why(analyze):
    with pytest.raises(loquela.LoquelaError, match=r"(?s)Nothing could be measured.*a\.wav: The file is empty"):
        analyze({"a.wav": b""})


def test_results_are_not_read_as_part_of_the_study(analyze, study):
    root = study({"a.cha": HELLO})
    loquela.analyze(root, out=root / "elsewhere")
    loquela.export(root, format="txt", out=root / "exported")
    analysis = analyze({})
    assert set(analysis.problems.file) == {"a.cha"}
    assert len(analysis.by_recording) == 1


def test_a_result_that_someone_changed_is_kept(analyze):
    starter = analyze({"a.cha": HELLO}).folder / "recordings_to_fill_in.csv"
    starter.write_text("an hour of typing")
    assert [path.read_text() for path in analyze({}).backups] == ["an hour of typing"]


def test_pages_of_participants_who_left_are_removed(analyze):
    folder = analyze({"a.cha": HELLO, "b.cha": HELLO}).folder
    (folder / "participants/notes.html").write_text("mine")
    (folder.parent / "b.cha").unlink()
    analyze({})
    assert sorted(path.name for path in (folder / "participants").iterdir()) == ["a.html", "notes.html"]


@pytest.mark.parametrize("out", [".", "visits"])
def test_the_output_folder_may_not_hold_the_studys_files(study, out):
    root = study({"visits/a.cha": HELLO})
    with pytest.raises(loquela.UsageError, match="holds files of the study"):
        loquela.analyze(root, out=root / out)


def test_a_script_needs_no_main_guard(study, tmp_path):
    root = study({f"{n}.wav": wav(vowel(200, 100)) for n in range(2)})
    (tmp_path / "s.py").write_text(
        f"import loquela\nprint(loquela.analyze({str(root)!r}, jobs=2, transcribe=False).computed)"
    )
    assert subprocess.run([sys.executable, tmp_path / "s.py"], capture_output=True, text=True).stdout == "2\n"

import os
import subprocess
import sys

import pytest
from dialogues import dialogue, hiss, joined, turns, wav_of

import loquela
from loquela.audio.sound import RATE
from loquela.recognition.words import transcription
from loquela.recognition.words.recogniser import Recogniser
from loquela.study.database import Choices, Database, Document, read_saved
from loquela.study.drafting import run
from loquela.transcript import Span, Transcript

OPTIONS = {"model": "tiny", "language": "en", "jobs": 1}
CHAT = "@Begin\n@Participants:\tCHI Target_Child\n*CHI:\tthe dog ran .\n@End\n"


def talk(name="S01", seconds=7):
    return wav_of(dialogue(name)[0][: seconds * RATE])


@pytest.fixture
def readings(monkeypatch):
    """Grows by one each time that Whisper decodes."""
    calls, read = [], Recogniser.read
    monkeypatch.setattr(Recogniser, "read", lambda *arguments: calls.append(1) or read(*arguments))
    return calls


def test_only_bare_recordings_are_drafted_and_a_bad_file_costs_no_other(study, capsys):
    table = "file,text\nread.wav,the dog ran\n"
    files = {"a.wav": talk(), "typed.wav": talk(), "typed.cha": CHAT, "read.wav": talk(), "lost.cha": CHAT}
    root = study(files | {"bad.wav": "not sound", "recordings.csv": table})
    result = loquela.transcribe(root, **OPTIONS)
    assert list(result.drafts) == list(read_saved(root).works) == ["a"]
    assert [problem.file for problem in result.problems] == ["bad.wav"]
    assert sorted(zip(result.speakers.speaker, result.speakers.role, strict=True)) == [
        ("ADU", "adult"),
        ("CHI", "child"),
    ]
    assert "Drafted 1 recording." in result._repr_html_() and "bad.wav" in result._repr_html_()
    told = capsys.readouterr().err
    assert "Paired 1 recording" in told and "lost.cha" in told and "Drafting 1 recording (7 s)" in told


def test_a_draft_is_made_again_only_when_its_sound_or_the_wishes_change(study, readings):
    root = study({"a.wav": talk()})
    loquela.transcribe(root, **OPTIONS)
    assert loquela.transcribe(root).kept == loquela.transcribe(root, **OPTIONS).kept == ["a"]
    before = len(readings)
    assert len(loquela.transcribe(root, speakers=1).drafts["a"].speakers) == 1
    assert len(readings) == before and loquela.transcribe(root).kept == ["a"]
    study({"a.wav": talk("S02")})
    assert "duck" not in " ".join(u.text for u in loquela.transcribe(root).drafts["a"].utterances)


def test_what_a_person_has_touched_is_never_drafted_again(study):
    root = study({"a.wav": talk()})
    loquela.transcribe(root, **OPTIONS)
    with Database(root) as database:
        loaded = database.load(database.newest("a"))
        mine = database.commit("a", loaded.document, after=loaded, author="therapist", summary="Checked")
    study({"a.wav": talk("S02")})
    assert loquela.transcribe(root, speakers=1).drafts == {}
    assert read_saved(root).works["a"].revision.id == mine.revision.id


def test_a_recording_in_which_only_sound_was_silenced_is_still_drafted(study):
    root, choices = study({"a.wav": talk()}), Choices(masks=(Span(1, 2),))
    with Database(root) as database:
        database.commit("a", Document(Transcript((), ()), (), choices), after=None, author="someone", summary="")
    assert list(loquela.transcribe(root, **OPTIONS).drafts) == ["a"]
    assert read_saved(root).works["a"].choices == choices


def test_a_toddler_is_not_measured_until_someone_has_listened(study):
    root = study({"a.wav": talk(), "participants.csv": "participant,age\na,2;6\n"})
    assert loquela.transcribe(root, **OPTIONS).speakers.doubt.str.contains("under four").any()


def test_a_cluster_gives_the_local_drafts(study, cluster):
    root = study({f"{copy}/{name}.wav": talk(name) for copy in "ab" for name in ("S01", "S02")} | {"a/bad.wav": "no"})
    spread = loquela.transcribe(root / "a", **OPTIONS, scheduler=cluster[0])
    assert spread.drafts == loquela.transcribe(root / "b", **OPTIONS).drafts
    assert list(read_saved(root / "a").works) == ["S01", "S02"] and spread.problems[0].file == "bad.wav"
    study({"a/new.wav": talk("S03")})
    analysis = loquela.analyze(root / "a", **OPTIONS, measures="prosody", scheduler=cluster[0])
    assert analysis.by_recording.set_index("recording").transcript_status["new"] == "drafted"


def test_an_interrupted_recording_goes_on_where_it_was(study, readings, monkeypatch):
    monkeypatch.setattr(transcription, "_BATCH", 1)
    root = study({"a.wav": talk(seconds=30)})

    def interrupt(_stage, share):
        if 0.3 < share < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        loquela.transcribe(root, **OPTIONS, progress=interrupt)
    assert (len(readings), read_saved(root).works) == (1, {})
    assert loquela.transcribe(root, **OPTIONS).drafts["a"].utterances[0].words[0] == "Tell"
    assert len(readings) == 2


def test_a_long_job_is_forecast(study, monkeypatch, capsys):
    monkeypatch.setattr(run, "_WORTH_A_FORECAST_S", 0)
    loquela.transcribe(study({"a.wav": wav_of(hiss(1))}), **OPTIONS)
    assert "That takes up to about" in capsys.readouterr().err


def test_processes_give_the_same_drafts(study, tmp_path):
    root = study({f"{copy}/{name}.wav": talk(name, 12) for copy in "ab" for name in ("S01", "S02")})
    one, two = (loquela.transcribe(root / copy, **OPTIONS | {"jobs": jobs}) for copy, jobs in (("a", 1), ("b", 4)))
    assert one.drafts == two.drafts and len(one.drafts) == 2


def test_a_read_only_study_is_drafted_once_into_the_cache(study, readings):
    root = study({"a.wav": talk()})
    root.chmod(0o555)
    first, count = loquela.transcribe(root, **OPTIONS), len(readings)
    assert loquela.transcribe(root, **OPTIONS).drafts == first.drafts and len(readings) == count
    assert not first.stored and [path.name for path in root.iterdir()] == ["a.wav"]


def test_an_examiner_marked_once_is_named_everywhere(study):
    table = "Marked voices\n\nFile;Speaker;Start;End;Everywhere\nA.WAV;Ms Lee;0:00,5;2,1;Yes\n"
    root = study({"one/a.wav": talk(), "b.wav": talk("S02"), "voices.csv": table})
    speakers = loquela.transcribe(root, **OPTIONS).speakers
    assert speakers.groupby("recording").speaker.agg(set).tolist() == [{"Ms Lee", "CHI"}] * 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x.wav,EXA,1,2,", "no recording"),
        ("a.wav,,1,2,", "no speaker"),
        ("a.wav,EXA,2,1,", "later end_s"),
        ("a.wav,EXA,1,2,perhaps", "neither yes nor no"),
    ],
)
def test_a_bad_mark_is_named_before_any_drafting(study, row, cause):
    root = study({"a.wav": talk(), "voices.csv": f"file,speaker,start_s,end_s,everywhere\n{row}\n"})
    with pytest.raises(loquela.LoquelaError, match=rf"voices\.csv, line 2: .*{cause}"):
        loquela.transcribe(root, **OPTIONS)


def test_analyze_finds_and_measures_the_child_and_a_lone_adult(analyze):
    adult = wav_of(joined(turns("EXA")[:3])[0])
    files = {"child.wav": talk(), "adult.wav": adult, "absent.wav": adult}
    files["participants.csv"] = "participant,age\nchild,5\nadult,70\nabsent,5\n"
    analysis = analyze(files, measures="language,prosody", **OPTIONS)
    rows = analysis.by_recording.set_index("recording")
    assert rows.f0_median_hz["child"] > 1.2 * rows.f0_median_hz["adult"] and rows.word_tokens["child"] >= 10
    assert rows.f0_median_hz.isna().to_dict() == {"absent": True, "adult": False, "child": False}
    assert analysis.problems.query("file == 'absent.wav'").cause.str.contains("sounds like an adult").any()


def test_offline_the_model_is_named_and_the_rest_runs(study, tmp_path):
    root = study({"a.wav": talk(), "b.cha": CHAT})
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "LOQUELA_MODELS": str(tmp_path / "none")}
    for arguments, status in ((["transcribe"], 1), (["analyze", "--measures", "language"], 0)):
        done = subprocess.run([sys.executable, "-m", "loquela", *arguments, root], env=environment, capture_output=True)
        assert done.returncode == status and b"loquela models get whisper-small" in done.stdout + done.stderr

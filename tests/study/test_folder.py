import os
import unicodedata

import pandas as pd
import pytest
from samples import causes, chat
from signals import vowel, wav

import loquela
from loquela.study.study import Study

HELLO = chat("CHI: hello . 0-1")
SOUND = wav(vowel(300))


def pairs(folder):
    return {r.id: r.transcript and str(r.transcript.name) for r in Study.open(folder).recordings}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a.wav a.cha b.mp3 c.slt", {"a": "a.cha", "b": None, "c": "c.slt"}),
        ("P1.WAV p1.CHA", {"P1": "p1.CHA"}),
        ("a.mp3 a.wav a.txt a.cha a.TextGrid", {"a": "a.cha"}),
        ("audio/a.wav text/a.cha grids/a.TextGrid", {"audio/a": "text/a.cha"}),
        ("x/a.wav x/a.cha y/a.wav y/a.slt", {"x/a": "x/a.cha", "y/a": "y/a.slt"}),
        ("au/x/s.wav au/y/s.wav tx/x/s.cha tx/y/s.cha", {"au/x/s": "tx/x/s.cha", "au/y/s": "tx/y/s.cha"}),
        ("x/a.wav y/a.wav z/a.cha", {"x/a": None, "y/a": None, "z/a": "z/a.cha"}),
        ("talk.mp4 talk.en.vtt", {"talk": "talk.en.vtt"}),
        ("a.wav .b.wav .git/c.wav __MACOSX/d.wav notes.txt", {"a": None}),
        (f"{unicodedata.normalize('NFD', '한글')}.wav 한글.cha", {"한글": "한글.cha"}),
    ],
)
def test_pairing(study, names, expected):
    assert pairs(study(dict.fromkeys(names.split(), "x"))) == expected


def test_pairing_by_the_media_header_and_by_hand(study):
    files = {
        "tape7.wav": "x",
        "kim.cha": chat("CHI: hi .", headers=["@Media:\ttape7, audio"]),
        "b.wav": "x",
        "t/c.txt": "x",
    }
    folder = study(files | {"recordings.csv": "file,transcript\nB.wav,t\\c.txt"})
    assert pairs(folder) == {"b": "t/c.txt", "tape7": "kim.cha"}


def test_copies_do_not_count_a_recording_twice(study):
    same = ["P1.cha", "P1 (1).cha", "backup/P1.cha", "P2.cha", "P2_b.cha", "P2 - Copy.cha"]
    files = dict.fromkeys(same, HELLO) | {"P1.wav": SOUND, "P1 - Kopie.cha": "edited", "P2 (2).cha": "another visit"}
    tables = {"participants.csv": "participant\nP1\nP2", "recordings.csv": "file\nP2.cha\nP2 - Copy.cha"}
    opened = Study.open(study(files | tables))
    assert [recording.id for recording in opened.recordings] == ["P1", "P2", "P2 (2)", "P2 - Copy", "P2_b"]
    assert sorted(problem.file for problem in opened.problems) == ["P1 (1).cha", "P1 - Kopie.cha", "backup/P1.cha"]


@pytest.mark.skipif(os.name != "posix", reason="it makes links and a pipe")
def test_links_lead_neither_in_circles_nor_to_the_neighbours(study, tmp_path):
    folder = study({"td/a.cha": HELLO, "../other/b.cha": HELLO, "../disk/c.cha": HELLO})
    links = {"all": "td", "td/loop": "..", "up": "..", "self.wav": "self.wav", "far": "../disk", "far2": "../disk"}
    for link, target in links.items():
        (folder / link).symlink_to(target)
    os.mkfifo(folder / "pipe.wav")
    assert list(pairs(folder)) == ["far/c", "self", "td/a"]


@pytest.mark.parametrize("name", ["participants.csv.csv", "Participants (1).xlsx", "data/participants.csv"])
def test_a_table_with_nearly_the_right_name_is_pointed_out(study, name):
    assert [problem.file for problem in Study.open(study({"a.cha": HELLO, name: "id"})).problems] == [name]


def test_two_peoples_files_of_one_name_are_not_paired(study):
    folder = study({"P1/s.wav": "x", "P2/s.cha": "x", "participants.csv": "participant\nP1\nP2"})
    assert pairs(folder) == {"P1/s": None, "P2/s": "P2/s.cha"}


def test_text_files_are_transcripts_only_with_a_reason(analyze):
    files = {"talk.txt": "Child: hi.", "listed.txt": "hi", "paired.txt": "hi", "paired.wav": SOUND, "readme.txt": "hi"}
    analysis = analyze(files | {"recordings.csv": "file\nlisted.txt"})
    assert analysis.by_recording.recording.tolist() == ["listed", "paired", "talk"]
    assert "readme.txt" in analysis.problems.file.tolist()


def test_who_each_recording_is(analyze):
    files = dict.fromkeys(["P1.cha", "p1_visit2.cha", "P10-a.cha", "007/x.cha", "7.cha", "y.cha", "P100.cha"], HELLO)
    files |= {"participants.csv": "participant\nP1\nP10\n007\n7\nP9", "recordings.csv": "file,participant\ny.cha,7"}
    analysis = analyze(files)
    table = analysis.by_recording.set_index("recording")
    expected = {"P1": "P1", "p1_visit2": "P1", "P10-a": "P10", "007/x": "007", "7": "7", "y": "7", "P100": "P100"}
    assert table.participant.to_dict() == expected
    assert table.index[~table.identified].tolist() == ["P100"]
    assert "has no recording" in causes(analysis)


def test_the_starter_table_works_once_filled_in(analyze):
    analysis = analyze({"a.cha": HELLO, "sub/b.cha": HELLO})
    starter = (analysis.folder / "recordings_to_fill_in.csv").read_text("utf-8").replace(".cha,", ".cha,P1")
    assert analyze({"recordings.csv": starter}).by_participant.participant.tolist() == ["P1"]
    assert not (analysis.folder / "recordings_to_fill_in.csv").exists()


@pytest.mark.parametrize(
    ("files", "speaker"),
    [
        ({"a.cha": chat("PAR: a .", "INV: b .", participants="INV Investigator, PAR Participant")}, "PAR"),
        ({"a.cha": chat("SIS: a .", "TOM: b .", participants="SIS Sister, TOM Target_Child")}, "TOM"),
        ({"a.txt": "Mutter: a.\nKind: b."}, "Kind"),
        ({"a.txt": "Speaker 1: a.\nSpeaker 1: b."}, "Speaker 1"),
        ({"a.txt": "A: a.\nB: b.", "recordings.csv": "file,speaker\na.txt,b"}, "B"),
    ],
)
def test_the_target_speaker(measure, files, speaker):
    assert measure(files).speaker == speaker


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "Speaker 1: a.\nSpeaker 2: b c."},
        {"a.cha": chat("MOT: a .", "FAT: b .", participants="MOT Mother, FAT Father")},
        {"a.srt": "1\n00:00:01,000 --> 00:00:02,000\n- Hi.\n- Hello.\n"},
    ],
)
def test_measures_are_withheld_until_the_user_chooses(analyze, files):
    analysis = analyze(files)
    assert pd.isna(analysis.by_recording.mlu_words[0])
    assert not analysis.by_utterance.is_target.any()
    assert "does not say whom" in causes(analysis)


def test_several_target_children_are_several_people(analyze):
    lines = ("ANA: one two .", "BEN: one .", "MOT: hi .")
    files = {"P1.cha": chat(*lines, participants="ANA Target_Child, BEN Target_Child, MOT Mother")}
    table = analyze(files | {"participants.csv": "participant\nP1\nP2"}).by_recording
    assert table[["participant", "mlu_words"]].to_numpy().tolist() == [["P1:ANA", 2], ["P1:BEN", 1]]
    analysis = analyze({"recordings.csv": "file,speaker,participant\nP1.cha,ANA,P1\nP1.cha,BEN,P2"})
    assert analysis.by_participant.participant.tolist() == ["P1", "P2"]
    assert analysis.by_utterance.participant.tolist()[:2] == ["P1", "P2"]


def test_several_microphones_at_one_visit_count_once(analyze):
    table = "file,participant,visit,offset_s\nnotes.cha,P1,1,0\nnear.wav,P1,1,10\nfar.wav,P1,1,3"
    files = {"notes.cha": chat("CHI: hi . 11-12"), "near.wav": wav(vowel(120), vowel(300)), "far.wav": SOUND}
    analysis = analyze(files | {"recordings.csv": table})
    assert analysis.by_recording.recording.tolist() == ["near"]
    assert (analysis.by_utterance.start_s[0], round(analysis.by_recording.f0_median_hz[0])) == (1, 300)


def test_two_tasks_at_one_visit_both_count(analyze):
    files = {"a.cha": HELLO, "b.cha": chat("CHI: bye ."), "recordings.csv": "file,participant,visit\na,P1,1\nb,P1,1"}
    assert len(analyze(files).by_recording) == 2


def test_a_prompt_serves_as_the_transcript(measure):
    row = measure({"a.wav": SOUND, "recordings.csv": "file,text\na.wav,the dog the dog ran"})
    assert (row.transcript_status, row.word_tokens, round(row.f0_median_hz)) == ("prompt", 5, 300)
    assert pd.isna(row.filled_pauses)


def test_settings_come_from_the_file_unless_an_option_is_given(analyze):
    files = {
        "a.cha": HELLO,
        "Loquela.TOML": 'first = "5"\nconvention = "SALT"\nno-transcribe = true\nmeasures = "language"\nout = "o"',
    }
    analysis = analyze(files)
    assert analysis.folder.name == "o"
    assert [analysis.run["settings"][name] for name in ("convention", "transcribe", "measures")] == [
        "salt",
        False,
        ["language"],
    ]
    assert analyze(files, convention="clan").run["settings"]["convention"] == "clan"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('conventoin = "salt"', "Did you mean convention"),
        ('jobs = "two"', "jobs has the wrong kind of value. Give a whole number"),
        ("speaker CHI", "line 1"),
        ('scheduler = "localhost:1"', "pass --scheduler"),
        ("measures = " + "[" * 5000, "lists within lists"),
    ],
    ids=range(5),
)
def test_bad_settings_are_named(analyze, text, message):
    with pytest.raises(loquela.UsageError, match=message):
        analyze({"a.cha": HELLO, "loquela.toml": text})

import pytest
from samples import chat, said
from signals import vowel, wav

import loquela

TALK = chat(
    "EXA: who ? 0-1", "CHI: &-um <the> [/] the dogs . 1-2.5", "%mor: det|the noun|dog-Plur .", "CHI: and xxx +..."
)


@pytest.mark.parametrize("format", ["cha", "slt", "textgrid", "eaf", "txt"])
def test_an_exported_study_measures_the_same(study, tmp_path, format):
    root = study({"visit/a.cha": TALK})
    (path,) = loquela.export(root, format=format, out=tmp_path / "out").files
    assert path.with_suffix("") == tmp_path / "out/visit/a"
    assert said(loquela.read_transcript(path)) == said(loquela.read_transcript(root / "visit/a.cha"))
    columns = ["speaker", "mlu_words", "word_tokens", "filled_pauses", "repetitions", "words_per_minute"]
    before, after = (
        loquela.analyze(folder, convention="salt").by_recording[columns] for folder in (root, tmp_path / "out")
    )
    assert after.equals(before)


def test_rttm(study, tmp_path):
    (path,) = loquela.export(study({"a.cha": TALK}), format="rttm", out=tmp_path / "out").files
    assert path.read_text().splitlines()[1] == "SPEAKER a 1 1.000 1.500 <NA> <NA> CHI <NA> <NA>"


def test_what_a_format_cannot_hold_is_said(study):
    root = study({"a.cha": TALK})
    assert "parts of speech and dependencies" in loquela.convert(root / "a.cha", root / "a.txt").losses
    assert not loquela.convert(root / "a.cha", root / "b.cha").losses


def test_salt_from_untagged_text_does_not_pass_for_slashed(study):
    root = study({"source/a.txt": "Child: two dog."})
    loquela.convert(root / "source/a.txt", root / "salt/a.slt")
    assert (
        loquela.analyze(root / "salt", measures="language", morphology="transcript")
        .by_recording.mlu_morphemes.isna()
        .all()
    )


def test_a_file_in_the_way_is_kept(study):
    root = study({"a.cha": TALK, "a.txt": "my own notes"})
    assert [path.read_text() for path in loquela.convert(root / "a.cha", root / "a.txt").backups] == ["my own notes"]
    assert loquela.convert(root / "a.cha", root / "a.txt").backups == []
    with pytest.raises(loquela.UsageError, match="itself"):
        loquela.convert(root / "a.cha", root / "a.cha")


def test_one_bad_transcript_does_not_stop_an_export(study, tmp_path):
    done = loquela.export(study({"a.cha": TALK, "b.eaf": "<broken"}), format="txt", out=tmp_path / "out")
    assert (len(done.files), [problem.file for problem in done.problems]) == (1, ["b.eaf"])


def test_a_named_transcript_that_is_gone_does_not_stop_an_export(study, tmp_path):
    root = study({"a.cha": TALK, "b.cha": TALK, "recordings.csv": "file,transcript\na.cha,gone.cha"})
    done = loquela.export(root, format="txt", out=tmp_path / "out")
    assert [path.name for path in done.files] == ["b.txt"]
    assert [(problem.file, problem.line) for problem in done.problems] == [("recordings.csv", 2)]


def test_sex_is_converted_by_its_meaning_and_not_its_initial(study):
    root = study({"a.slt": "$ Child\n+ Gender: Mädchen\nC hi.", "b.cha": TALK.replace(".||||", ".|weiblich|||")})
    loquela.convert(root / "a.slt", root / "a.cha")
    loquela.convert(root / "b.cha", root / "b.slt")
    assert [loquela.read_transcript(root / name).speakers[0].sex for name in ("a.cha", "b.slt")] == ["female", "F"]


def test_an_endless_utterance_is_refused(study):
    with pytest.raises(loquela.LoquelaError, match="line 1: An utterance has over 3,000"):
        loquela.read_transcript(study({"a.txt": "word " * 4000}) / "a.txt")


def test_an_export_is_on_the_clock_of_the_media_that_it_names(study, tmp_path):
    table = "file,participant,visit,offset_s\na.cha,P,1,0\nb.wav,P,1,2"
    root = study({"a.cha": chat("CHI: hi . 3-4"), "b.wav": wav(vowel(200, 3)), "recordings.csv": table})
    (file,) = loquela.export(root, format="rttm", out=tmp_path / "out").files
    assert file.read_text().split()[1:5] == ["b", "1", "1.000", "1.000"]


def test_a_transcript_and_a_conversion_are_shown_briefly(study):
    folder = study({"a.txt": "[<b>]: Hi. [0:01-0:02]\n" + "Child: A dog.\n" * 99})
    transcript = loquela.read_transcript(folder / "a.txt")
    assert repr(transcript) == "<Transcript: 100 utterances by <b>, Child>"
    assert repr(transcript.utterances[0]) == "<Utterance 1-2 s <b>: Hi.>"
    assert (transcript._repr_html_().count("<tr>"), "<b>" in transcript._repr_html_()) == (14, False)
    assert repr(loquela.convert(folder / "a.txt", folder / "b.txt")) == f"Wrote {folder / 'b.txt'}"

import numpy as np
import pytest
from samples import causes, chat
from signals import silence, vowel, wav

import loquela


def test_first_makes_samples_of_equal_length(analyze):
    lines = ["CHI: xxx .", "CHI: one two .", "EXA: and ?", "CHI: three four five six .", "CHI: a b c d e f g h i ."]
    analysis = analyze({"long.cha": chat(*lines), "short.cha": chat("CHI: one two .")}, first=2, measures="language")
    found = analysis.by_recording.set_index("recording")
    assert found.loc["long", ["mlu_words", "word_tokens"]].tolist() == [3, 6]
    assert (found.mlu_words["short"], np.isnan(found.word_tokens["short"])) == (2, True)
    assert "fewer than 2 utterances" in causes(analysis)
    assert len(analysis.by_utterance) == 6


def test_more_recordings_do_not_make_an_equal_sample_longer(analyze):
    files = {"P_1.cha": chat("CHI: one two ."), "P_2.cha": chat("CHI: a b c d ."), "participants.csv": "participant\nP"}
    assert analyze(files, first=1, measures="language").by_participant.word_tokens.tolist() == [3]


def test_any_measure_can_be_had_for_each_activity(analyze):
    lines = [
        "@G:\tplay",
        "CHI: hi . 0-1",
        "@G:\tstory",
        "CHI: once upon a time . 2-3",
        "@G:\tplay",
        "CHI: go on now . 4-5",
    ]
    files = {
        "P_1.cha": chat(*lines),
        "P_1.wav": wav(vowel(200), silence(1), vowel(400), silence(1), vowel(200)),
        "P_2.cha": chat("CHI: the end ."),
        "recordings.csv": "file,participant,activity\nP_1.cha,P,\nP_2.cha,P,story",
    }
    found = analyze(files, by_activity=True, measures="language,prosody").by_activity.set_index("activity")
    assert found.mlu_words.to_dict() == {"play": 2, "story": 3}
    assert found.f0_median_hz.to_dict() == pytest.approx({"play": 200, "story": 400}, rel=0.01)
    assert found.words_per_minute_elapsed["play"] == pytest.approx(120)


def test_activities_must_be_asked_for(analyze):
    with pytest.raises(loquela.UsageError, match="by_activity"):
        _ = analyze({"a.cha": chat("CHI: hi .")}, measures="language").by_activity

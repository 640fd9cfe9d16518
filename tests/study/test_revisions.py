import numpy as np
import pytest
from msgspec.structs import replace
from samples import causes, chat
from signals import vowel, wav

import loquela
from loquela.formats.prose import read_prose
from loquela.study.database import Choices, Database, Document, PitchEdit, add_draft
from loquela.study.fitting import reference_group
from loquela.study.inference import without_drafts
from loquela.transcript import Role, Span, Speaker, Transcript

QUICK = {"measures": "language,prosody"}


def draft(*speakers, drafted=True):
    utterances = read_prose("CHI", "the dog runs.", Span(0, 1))
    return Transcript(
        tuple(replace(u, drafted=drafted) for u in utterances), speakers or (Speaker("CHI", Role.CHILD),), "draft", "en"
    )


def correct(root, transcript, choices):
    with Database(root) as database:
        newest = database.newest("a")
        database.commit(
            "a", Document.of(transcript, choices), after=newest and database.load(newest), author="A", summary=""
        )


def test_a_correction_takes_the_place_of_the_file_in_analyze_and_export(study, tmp_path):
    root = study({"a.cha": chat("CHI: dog . 0-1"), "a.wav": wav(vowel(200))})
    assert loquela.analyze(root, **QUICK).by_recording.mlu_words.tolist() == [1]
    correct(root, replace(draft(drafted=False), format="cha"), Choices(pitch_edits=(PitchEdit(0, (400.0,) * 100),)))
    analysis = loquela.analyze(root, **QUICK)
    assert analysis.by_recording[["mlu_words", "f0_median_hz"]].to_numpy().tolist() == [[3, 400]]
    assert "has changed since it was corrected" in causes(analysis)
    assert "the dog runs" in loquela.export(root, format="txt", out=tmp_path / "out").files[0].read_text("utf-8")


def test_a_drafts_words_are_marked_and_kept_out_of_inference(study):
    root = study({"a.wav": wav(vowel(200))})
    add_draft(root, "a", draft(), model="synthetic")
    analysis = loquela.analyze(root, **QUICK)
    row = analysis.by_participant.iloc[0]
    assert (row.transcript_status, row.mlu_words, np.isnan(row.filled_pauses)) == ("drafted", 3, True)
    usable, count = without_drafts(analysis.by_participant)
    assert (count, np.isnan(usable.mlu_words[0]), usable.f0_median_hz[0]) == (1, True, row.f0_median_hz)
    correct(root, draft(drafted=False), Choices())
    assert without_drafts(loquela.analyze(root, **QUICK).by_participant)[1] == 0


def test_a_doubtful_speaker_is_not_measured_until_someone_chooses(study):
    root = study({"a.wav": wav(vowel(200))})
    add_draft(
        root, "a", draft(Speaker("CHI", Role.CHILD, doubt="The voices are alike."), Speaker("ADU")), model="synthetic"
    )
    analysis = loquela.analyze(root, **QUICK)
    assert analysis.by_recording.f0_median_hz.isna().all()
    assert "voices are alike" in causes(analysis)
    assert loquela.analyze(root, speaker="CHI", **QUICK).by_recording.f0_median_hz[0] == pytest.approx(200, rel=0.01)


@pytest.mark.parametrize(
    ("groups", "wanted", "found"),
    [
        (["ASD", "TD"], "", "TD"),
        (["AD", "Healthy controls"], "", "Healthy controls"),
        (["ASD", "atypical"], "", ""),
        (["TD", "control"], "", ""),
        (["ASD", "TD"], "asd", "ASD"),
        (["ASD", "TD"], "everyone", ""),
    ],
)
def test_the_reference_group(groups, wanted, found):
    assert reference_group(groups, wanted) == found

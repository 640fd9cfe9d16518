"""Databases as earlier versions wrote them. Those of models and norms are opened in tests/prediction."""

import shutil
from pathlib import Path

from samples import chat

import loquela
from loquela.study.database import Database, read_saved
from loquela.transcript import Span

STORED = Path(__file__).parent / "stored"


def test_a_study_database_of_format_1_opens_whole(study):
    root = study({"a.cha": chat("CHI: dog . 0-1"), "loquela.db": (STORED / "study-1/loquela.db").read_bytes()})
    row = loquela.analyze(root, measures="language").by_recording.iloc[0]
    assert row[["participant", "age_months", "mlu_words", "filled_pauses"]].tolist() == ["P1", 60, 3, 1]
    choices = read_saved(root).works["a"].choices
    assert (choices.masks, choices.pitch_edits[0].hz) == ((Span(1, 2),), (300, 0))
    with Database(root) as database:
        oldest = database.history("a")[-1]
        assert (oldest.author, database.load(oldest.id).document.transcript.utterances[0].words) == ("R1", ["dog"])


def test_a_listening_study_of_format_1_exports_whole(tmp_path):
    folder = shutil.copytree(STORED / "listening-1", tmp_path / "copy") / "listening"
    rated = loquela.export_listening(folder, out=tmp_path / "out", method="mean")
    assert len(rated.ratings) == 12
    assert rated.by_participant.set_index("participant").q.to_dict() == {"P01": 1, "P02": 3}

import sqlite3

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from loquela.problems import LoquelaError
from loquela.study.database import (
    Choices,
    Database,
    Details,
    Document,
    LabelType,
    Line,
    PitchEdit,
    Reading,
    Scale,
    Scheme,
    Stale,
    Tag,
    add_draft,
    edited_pitch,
    read_saved,
)
from loquela.study.database.labels import label_values, tally
from loquela.transcript import Label, Span, Speaker, Token, Transcript, Utterance


def draft(*texts):
    utterances = tuple(
        Utterance("A", tuple(map(Token, text.split())), span=Span(i + 0.0, i + 1.0), drafted=True)
        for i, text in enumerate(texts)
    )
    return Transcript(utterances, (Speaker("A"),), "draft")


def check_first(root, **choices):
    with Database(root) as database:
        loaded = database.load(database.newest("a"))
        first, *rest = loaded.document.lines
        lines = (replace(first, utterance=replace(first.utterance, drafted=False)), *rest)
        document = replace(loaded.document, lines=lines, choices=Choices(**choices))
        return database.commit("a", document, after=loaded, author="R1", summary="Checked")


def test_reading_creates_and_changes_nothing(tmp_path):
    assert read_saved(tmp_path).works == {}
    assert not list(tmp_path.iterdir())
    add_draft(tmp_path, "a", draft("one two"), model="m")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}
    saved = read_saved(tmp_path)
    assert saved.document(saved.works["a"]).transcript == draft("one two")
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}


def test_a_new_draft_never_replaces_a_persons_work(tmp_path):
    assert add_draft(tmp_path, "a", draft("one"), model="m")
    assert add_draft(tmp_path, "a", draft("one", "two"), model="m")
    assert read_saved(tmp_path).current("a", "a file") is None
    check_first(tmp_path)
    assert not add_draft(tmp_path, "a", draft("three"), model="m")
    saved = read_saved(tmp_path)
    assert saved.current("a", "a file").revision.status == "partly checked"
    assert "has changed" in str(*saved.problems({"a": "a file"}))
    assert "no longer in the study" in str(*saved.problems({"b": ""}))
    assert not list(saved.problems({"a": ""}))


def test_old_revisions_stay_and_a_stale_edit_is_refused(tmp_path):
    add_draft(tmp_path, "a", draft("one", "two"), model="m")
    with Database(tmp_path) as database:
        old = database.load(1)
        new = check_first(tmp_path)
        with pytest.raises(Stale):
            database.commit("a", old.document, after=old, author="R2", summary="Late")
        assert database.load(1) == old
        assert database.load(2) == new
        again = database.commit("a", old.document, after=new, author="R2", summary="Restored")
        assert again.revision.hash == old.revision.hash != new.revision.hash
    with sqlite3.connect(tmp_path / "loquela.db") as connection, pytest.raises(sqlite3.IntegrityError):
        connection.execute("DELETE FROM revisions")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"banana", b"bandit")), "damaged"),
        (lambda path: sqlite3.connect(path).execute("PRAGMA user_version = 2"), "Upgrade"),
        (lambda path: sqlite3.connect(path).execute("PRAGMA application_id = 2"), "not a Loquela"),
    ],
)
def test_a_database_that_cannot_be_trusted_is_refused(tmp_path, spoil, message):
    add_draft(tmp_path, "a", draft("banana"), model="m")
    spoil(tmp_path / "loquela.db")
    with pytest.raises(LoquelaError, match=message):
        saved = read_saved(tmp_path)
        saved.document(saved.works["a"])


def test_stored_structs_tolerate_added_fields():
    stored = {"key": 1, "utterance": {"speaker": "A", "tokens": [{"text": "hi", "later": 1}]}, "later": 2}
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(stored), type=Line).utterance.words == ["hi"]


def test_entries_become_cells(tmp_path):
    scales = (Scale("severity", "", ("a", "b", "c")), Scale("voice", "", ("a", "b", "c"), rule="mean"))
    with Database(tmp_path) as database:
        database.enter("scheme", (), Scheme(scales=scales), author="R1")
        database.enter("details", ("a",), Details(age="4"), author="R1")
        database.enter("details", ("a",), Details(age="4;6", group="TD"), author="R1")
        for rater, score in enumerate((1, 2, 3)):
            for scale in scales:
                database.enter("score", ("a", scale.name, str(rater)), [score], author="R1")
    assert read_saved(tmp_path).cells("a") == {"age": "4;6", "group": "TD", "voice": "2"}
    assert scales[0].combined([2, 2, 3]) == 2
    assert scales[1].combined([2, 3]) == 3
    assert scales[1].combined([None, None, 3]) is None


def test_pitch_edits_set_values():
    pitch = np.array([100, 100, 100, np.nan], np.float32)
    edited = edited_pitch(pitch, [PitchEdit(1, (200, 0)), PitchEdit(3, (50, 50)), PitchEdit(9, (50,))])
    np.testing.assert_array_equal(edited, [100, 200, np.nan, 50])
    assert pitch[1] == 100


def test_labels_count_only_where_someone_read():
    echo, late = LabelType("echolalia", "", "utterance", number=1), LabelType("late", "", "word", number=2)
    yes, no = Reading("R1", 1, (Tag("echolalia"),)), Reading("R2", 1)
    document = Document.of(draft("a b", "c d", "e f", "g h"), Choices())
    readings = [(yes,), (yes, no), (no,), ()]
    lines = [replace(line, readings=own) for line, own in zip(document.lines, readings, strict=True)]
    values = label_values([tally(lines, "A", [echo, late])], [echo, late])
    assert values["label_echolalia_pct"] == 50
    assert "No annotator" in values["label_late_per_100_words"].cause
    assert [line.labelled.has(Label.ECHOLALIA) for line in lines] == [True, False, False, False]

"""What changes in a study after its clips were cut."""

import shutil

import httpx
import pytest
from listeners import QUICK, Listener, create, key_of, tone_study, visiting

import loquela
from loquela.formats.tables import Row
from loquela.panels.consent import has_consent
from loquela.panels.withholding import withheld_now
from loquela.study.database import Choices, Database, Document
from loquela.study.roster import Roster, Sheet
from loquela.transcript import Span

DESIGN = QUICK + 'question = [{ id = "q", prompt = "?", options = ["1", "2", "3"] }]\n'
PEOPLE = "participant,consent\nP01,yes\nP02,{}\n"


@pytest.fixture
def root(study):
    return study(tone_study(2) | {"participants.csv": PEOPLE.format("yes")})


def withheld(made):
    with loquela.serve_listening(made.folder, port=0) as server:
        ids = file.read_text().split() if (file := made.folder / "withheld.txt").exists() else []
        return sorted((key_of(made)[id]["participant"], key_of(made)[id]["utterance"]) for id in ids), server.problems


def test_clips_without_consent_go_to_nobody_and_their_ratings_stay_out_of_the_results(root, monkeypatch):
    made = create(root, DESIGN)
    whose = {id: clip["participant"] for id, clip in key_of(made).items()}
    with visiting(made.folder, monkeypatch) as visits:
        Listener(visits).work(lambda *_: 1)
        early = Listener(visits).work(lambda *_: 2, stop_after=3)
        (root / "participants.csv").write_text(PEOPLE.format("no"))
        visits.withhold(withheld_now(made.folder, visits.database.id).clips)
        early.step = visits.current(early.token)
        later = early.work(lambda *_: 2).rated[3:] + Listener(visits).work(lambda *_: 0).rated
    assert {whose[id] for id in later} == {"P01"} and early.step["kind"] == "done"
    results = loquela.export_listening(made.folder)
    assert results.by_utterance.listeners.tolist() == [3] * 6
    assert not [file.name for file in results.report.parent.glob("*.csv") if "P02" in file.read_text("utf-8")]
    assert "withdrawn for 6 clips" in str(results.problems[0])
    (root / "participants.csv").write_text(PEOPLE.format("yes"))  # it was a slip
    assert withheld(made) == ([], []) and len(loquela.export_listening(made.folder).by_utterance) == 12


def test_a_server_without_the_key_follows_the_list(root, tmp_path):
    made = create(root, DESIGN, approved=False)
    (root / "participants.csv").write_text(PEOPLE.format(""))
    assert "6 clips that lack consent" in str(withheld(made)[1][0])
    away = shutil.copytree(made.folder, tmp_path / "server/away")
    with loquela.serve_listening(away, port=0) as server:
        base, secret = server.owner_link.split("#")
        with httpx.Client(base_url=base, headers={"authorization": f"Bearer {secret}"}, trust_env=False) as owner:
            heard = {(c["participant"], owner.get(f"sound/{id}/0").status_code) for id, c in key_of(made).items()}
            assert heard == {("P01", 200), ("P02", 404)} and len(owner.get("overview").json()["clips"]) == 6


@pytest.mark.parametrize(
    ("choices", "expected"), [(Choices(masks=(Span(1.5, 1.55),)), [1]), (Choices(names=("cat",)), [4])]
)
def test_what_is_masked_later_is_withheld(root, choices, expected):
    made = create(root, DESIGN)
    document = Document.of(loquela.read_transcript(root / "P01.cha"), choices)
    with Database(root) as database:
        database.commit("P01", document, after=None, author="someone", summary="Masked")
    assert withheld(made)[0] == [("P01", number) for number in expected]


def test_a_renamed_recording_stays_a_removed_participant_goes_and_a_moved_study_is_named(root):
    made = create(root, DESIGN)
    for path in list(root.glob("P01.*")):
        path.rename(path.with_stem("P01_first"))
    for path in list(root.glob("P02.*")):
        path.unlink()
    assert withheld(made)[0] == [("P02", number) for number in range(6)]
    root.rename(root.with_name("elsewhere"))
    ids, problems = withheld(made)
    assert len(ids) == 6 and "would not be noticed" in problems[0].cause


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Parental consent": ""}, False),
        ({"Informed consent obtained?": "Yes"}, True),
        ({"consent": "yes", "Consent withdrawn": "yes"}, False),
        ({"consent": "yes", "consent_withdrawn": "no"}, True),
        ({"consent": "yes", "withdrawn": "2025-03-01"}, False),
        ({"consent": "yes", "withdrawn": ""}, True),
        ({"consent for video": "No (asked twice)"}, False),
        ({"consent notes": "mother withdrew in May"}, False),
        ({"withdrawal_score": "12", "refusals": "3"}, True),
    ],
)
def test_consent_as_people_write_it(cells, expected):
    roster = Roster({})
    roster.participants, roster.people = Sheet(columns=list(cells)), {"P01": Row(2, cells)}
    assert has_consent(roster, "P01", None) is expected

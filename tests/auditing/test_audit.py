import json

import numpy as np
import pytest
from cohorts import recorded_groups, speech, story, table
from hypothesis import given, settings
from hypothesis import strategies as st
from signals import RATE, vowel, wav

import loquela
from loquela.audio import simulation
from loquela.audio.sound import Sound
from loquela.auditing.reach import STEADY
from loquela.auditing.separation import Probe, separate
from loquela.measures.families import PARTS


def through(change):
    return lambda rng: wav(change(Sound(speech(rng).astype(np.float32), RATE), rng).samples)


@pytest.mark.parametrize(
    ("cause", "second"),
    [
        ("hum", lambda rng: wav(speech(rng, hum=0.001))),
        ("room", through(lambda sound, rng: simulation.reverberate(sound, rng, rt60_s=0.4))),
        ("bandwidth", through(lambda sound, _: simulation.compress(sound, "telephone"))),
        ("format", lambda rng: wav(speech(rng), subtype="PCM_24")),
        ("noise", lambda rng: wav((said := speech(rng)) + rng.normal(0, 0.004, len(said)))),
    ],
)
def test_a_channel_given_to_one_group_is_named(study, cause, second):
    found = loquela.audit(study(recorded_groups(second=second)))
    assert found.confounded
    assert cause in [finding.name for finding in found.verdict.causes]


@pytest.mark.parametrize("change", [{}, {"hertz": 340}, {"level": 0.9}, {"pause_s": 1.4}, {"syllables": 24}])
def test_another_way_of_speaking_is_no_confound(study, change):
    found = loquela.audit(study(recorded_groups(1, second=lambda rng: wav(speech(rng, **change)))))
    assert found.verdict.verdict == "clear"


def test_the_low_spectrum_shows_pitch_and_does_not_decide(study):
    found = loquela.audit(study(recorded_groups(second=lambda rng: wav(speech(rng, hertz=340)))))
    assert found.verdict.low_spectrum_recall > 0.9
    assert not found.confounded


def test_another_gain_is_pointed_out_and_reaches_only_levels(study, tmp_path):
    loquela.audit(study(recorded_groups(second=lambda rng: wav(0.2 * speech(rng)))), out=tmp_path / "out")
    written = json.loads((tmp_path / "out/audit.json").read_text())
    assert (written["confounded"], written["gain_differs"]) == (False, True)
    assert {"intensity_mean_db", "intensity_mean_db_utt_sd"} <= set(written["tainted_measures"])
    assert "intensity_sd_db" not in written["tainted_measures"]


def test_a_small_study_or_one_without_pauses_is_not_cleared(study, tmp_path):
    assert "too small" in loquela.audit(study(recorded_groups(size=4))).summary
    vowels = recorded_groups(first=lambda _: wav(vowel(120)), second=lambda _: wav(vowel(240)))
    found = loquela.audit(study(vowels))
    assert (found.confounded, found.verdict.verdict) == (False, "too small")


def test_of_a_very_large_study_some_of_each_group_are_heard(study, monkeypatch):
    monkeypatch.setattr("loquela.auditing.verdict.MOST", 24)
    found = loquela.audit(study(recorded_groups(size=15, second=lambda rng: wav(speech(rng, hum=0.002)))))
    assert found.confounded and found.verdict.participants == {"a": 15, "b": 15}


def test_many_recordings_of_few_people_prove_nothing(study):
    rng = np.random.default_rng(0)
    rows = [{"file": f"{n}.wav", "participant": n % 4, "group": "ab"[n % 2]} for n in range(40)]
    files = {row["file"]: wav(speech(rng, hum=0.002 * (row["group"] == "b"))) for row in rows}
    assert not loquela.audit(study(files | {"recordings.csv": table(rows)})).confounded


def test_a_change_of_room_between_the_same_peoples_visits_is_found(study):
    rng = np.random.default_rng(0)
    rows = [{"file": f"{n}.wav", "participant": n // 2, "phase": ("before", "after")[n % 2]} for n in range(28)]
    files = {row["file"]: wav(speech(rng, hum=0.002 * (row["phase"] == "after"))) for row in rows}
    assert loquela.audit(study(files | {"recordings.csv": table(rows)}), group="Phase").confounded


def test_age_and_site_are_reported_apart(study, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        {"participant": f"P{n}", "group": "ab"[n % 2], "age": 3 + 3 * (n % 2) + n / 20, "Site": "xy"[n % 2]}
        for n in range(20)
    ]
    files = {f"P{n}.cha": story(rng, 0.5, 2) for n in range(20)} | {"participants.csv": table(rows)}
    found = loquela.audit(study(files), out=tmp_path / "out")
    assert (found.confounded, [finding.name for finding in found.verdict.imbalances]) == (False, ["age", "Site"])
    assert "Confounded by age" in found.report.read_text("utf-8")


def test_analyze_carries_the_audit(analyze):
    files = recorded_groups(second=lambda rng: wav(speech(rng, hum=0.002)))
    analysis = analyze(files, transcribe=False, measures="prosody")
    assert "hum" in analysis.cautions[0]
    assert json.loads((analysis.folder / "audit.json").read_text())["confounded"]
    page = analysis.report.read_text("utf-8")
    assert page.index("Confounded.") < page.index("Group differences")


def test_it_needs_groups_of_known_participants(study):
    with pytest.raises(loquela.LoquelaError, match="who speaks"):
        loquela.audit(study({"a.wav": wav(vowel(200))}))


def test_false_alarms_stay_nominal_across_many_probes():
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(100):
        probes = {str(n): Probe(rng.normal(size=(20, 1 + 3 * n))) for n in range(4)}
        alarms += min(found.p for found in separate(probes, list("ab" * 10), list(map(str, range(20)))).values()) <= 0.1
    assert 3 <= alarms <= 18


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_being_unknown_says_nothing(seed):
    features = np.random.default_rng(seed).normal(size=(40, 1))
    features[::2] = np.nan
    assert separate({"x": Probe(features)}, list("ab" * 20), list(map(str, range(40))))["x"].p > 0.5


def test_the_steady_measures_exist():
    assert {measure.name for part in PARTS.values() for measure in part.measures} >= STEADY


def test_sound_that_cannot_be_read_is_named(study):
    files = recorded_groups(size=2) | {"P0.wav": b"no sound", "P0.cha": story(np.random.default_rng(0), 0.5, 2)}
    assert [problem.file for problem in loquela.audit(study(files)).problems].count("P0.wav") == 1

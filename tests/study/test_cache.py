import shutil
import tracemalloc

import numpy as np
import pytest
from samples import chat
from signals import RATE, silence, vowel, wav

import loquela
from loquela.audio import pitch
from loquela.audio.recorded import Recorded
from loquela.study.cache import Cache
from loquela.study.tracking import track

FILES = {f"{id}.wav": wav(vowel(hertz)) for id, hertz in zip("abc", (200, 250, 300), strict=True)}
FILES |= {f"{id}.cha": chat(f"CHI: {id} . 0-1") for id in "abc"}


@pytest.fixture
def tracked(monkeypatch):
    """The seconds of each piece of sound whose pitch is tracked."""
    seconds, real = [], pitch.track_pitch
    monkeypatch.setattr(pitch, "track_pitch", lambda sound: seconds.append(len(sound.samples) / RATE) or real(sound))
    return seconds


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_what_changed_is_computed_again(analyze, tracked):
    assert (analyze(FILES).computed, len(tracked)) == (3, 3)
    assert (analyze({}).computed, len(tracked)) == (0, 3)
    changed = analyze({"b.wav": wav(vowel(400))})
    assert (changed.computed, len(tracked), round(changed.by_recording.f0_median_hz[1])) == (1, 4, 400)
    changed = analyze({"c.cha": chat("CHI: two words . 0-1")})
    assert (changed.computed, len(tracked), changed.by_recording.mlu_words[2]) == (1, 4, 2)
    changed = analyze({"participants.csv": "participant,group\na,TD"})
    assert (changed.computed, changed.by_recording.group[0]) == (0, "TD")
    assert (analyze({}, convention="salt").computed, len(tracked)) == (3, 4)


def test_a_damaged_cache_and_lost_results_are_made_again(analyze):
    folder = analyze(FILES).folder
    before = contents(folder)
    for path in (folder.parent / ".loquela/cache").iterdir():
        path.write_bytes(path.read_bytes()[:-1] + b"?")
    (folder / "by_recording.csv").unlink()
    assert analyze({}).computed == 3
    assert contents(folder) == before


def test_the_cache_forgets_files_that_are_gone(analyze):
    root = analyze(FILES | {"d.txt": "Child: unforgettable"}).folder.parent
    (root / "d.txt").unlink()
    analyze({})
    assert not any(b"unforgettable" in data for data in contents(root).values())


def test_results_do_not_depend_on_jobs_or_place(demo, tmp_path):
    results = []
    for jobs in (1, 2):
        copy = shutil.copytree(
            demo.folder.parent, tmp_path / str(jobs), ignore=shutil.ignore_patterns("results", ".*", "S1*", "S0[7-9]*")
        )
        (copy / "recordings.csv").write_text("file,participant\nS01,S01\nS02,S01")
        (copy / "long.wav").write_bytes(wav(vowel(200, 250)))
        results.append(contents(loquela.analyze(copy, jobs=jobs, transcribe=False).folder))
    assert [name for name in results[0] | results[1] if results[0].get(name) != results[1].get(name)] == []


def test_an_interrupted_run_keeps_what_was_finished(study):
    def interrupt(stage, share):
        if stage == "Measuring recordings" and share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        loquela.analyze(study(FILES), progress=interrupt)
    assert loquela.analyze(study({})).computed in (1, 2)


def test_a_long_recording_reports_progress_and_resumes(study, tmp_path, tracked):
    path = study({"a.wav": wav(*[vowel((200, 300), 7), silence(3)] * 40)}) / "a.wav"
    shares = []

    def interrupt(share):
        shares.append(share)
        if len(shares) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        track(Recorded.open(path), "hash", Cache(tmp_path / "cache"), interrupt)
    tracked.clear()
    resumed = track(Recorded.open(path), "hash", Cache(tmp_path / "cache"), lambda _: None).tracks.pitch
    assert (shares, len(tracked)) == ([0.25, 0.5], 2)
    periods = resumed.reshape(40, 1000)
    np.testing.assert_allclose(periods[1:], np.tile(periods[1], (39, 1)), rtol=2e-3)


def test_memory_does_not_grow_with_the_sound(study, tmp_path):
    peaks = []
    for minutes in (5, 20):
        path = study({"a.wav": wav(np.tile(vowel(200, 1), 60 * minutes))}) / "a.wav"
        tracemalloc.start()
        track(Recorded.open(path), str(minutes), Cache(tmp_path / "cache"), lambda _: None)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.2 * 15 * 60 * RATE * 4


def test_a_read_only_study_is_left_untouched(study, tmp_path):
    root = study(FILES)
    before = contents(root)
    root.chmod(0o555)
    with pytest.raises(loquela.UsageError, match="read-only"):
        loquela.analyze(root)
    loquela.analyze(root, out=tmp_path / "first")
    assert loquela.analyze(root, out=tmp_path / "second").computed == 0
    assert contents(root) == before
    root.chmod(0o755)

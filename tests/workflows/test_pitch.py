import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from signals import cents, silence, vowel, wav

import loquela

HIGH, LOW = wav(vowel(300, 0.3)), wav(vowel(120, 0.3))


def medians(folder):
    tables = {path.relative_to(folder).as_posix(): pd.read_csv(path) for path in folder.rglob("*.csv")}
    return {name: round(table["f0_hz"].median()) for name, table in tables.items() if "f0_hz" in table}


def test_the_command_writes_tracks_and_names_a_bad_file(study, tmp_path):
    root = study({"a.wav": wav(vowel(300, rate=44_100), silence(1, 44_100), rate=44_100), "b.wav": "text"})
    command = [sys.executable, "-m", "loquela", "pitch", "a.wav", "b.wav", "c.wav", "--out", tmp_path / "out"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Wrote 1 pitch track" in done.stdout and "b.wav: The file is not audio" in done.stdout
    lines = (tmp_path / "out/a.csv").read_text("utf-8-sig").splitlines()
    assert (lines[0], lines[151], len(lines)) == ("time_s,f0_hz", "1.5,", 201)
    assert medians(tmp_path / "out") == {"a.csv": 300}
    assert pd.read_csv(tmp_path / "out/problems.csv")["file"].tolist() == ["c.wav", "b.wav"]


def test_equal_stems_stay_apart(study, tmp_path):
    flac = wav(vowel(200, 0.3), format="FLAC")
    root = study(
        {"x/a.wav": HIGH, "y/A.wav": LOW, "x/b.wav": HIGH, "x/b.flac": flac, "problems.wav": LOW, "y/c.wav": LOW}
    )
    loquela.pitch([root, root / "y/../y/c.wav"], out=tmp_path / "out")
    expected = {"x/a": 300, "y/A": 120, "b.wav": 300, "b.flac": 200, "problems.wav": 120, "c": 120}
    assert medians(tmp_path / "out") == {f"{name}.csv": hertz for name, hertz in expected.items()}


def test_a_table_in_the_way_is_kept(study):
    root = study({"a.wav": HIGH, "a.csv": "mine"})
    assert [path.read_text() for path in loquela.pitch(root / "a.wav", out=root).backups] == ["mine"]
    assert loquela.pitch(root / "a.wav", out=root).backups == []


def test_channels(study):
    high, low = vowel(300, 0.3), vowel(120, 0.3)
    root = study({"apart.wav": wav(np.stack([high, low], 1)), "opposed.wav": wav(np.stack([high, -high], 1))})
    assert loquela.pitch(root, channel=2)["apart"]["f0_hz"].median() == pytest.approx(120, rel=0.005)
    tracks = loquela.pitch(root)
    assert tracks["opposed"]["f0_hz"].median() == pytest.approx(300, rel=0.005)
    assert tracks._repr_html_().count("Pitch (Hz)") == 2
    with pytest.raises(loquela.LoquelaError, match="only 2 channels"):
        loquela.pitch(root, channel=3)


def test_a_long_recording_has_no_seams(study):
    track = loquela.pitch(study({"a.wav": wav(vowel((150, 450), 130, rate=8000), rate=8000)}))["a"]
    assert cents(track["f0_hz"], 150 * 3 ** (track["time_s"] / 130))[3:-3].max(skipna=False) < 10
    assert len(track) == 13_000


@pytest.mark.parametrize("options", [{"media": "nowhere.wav"}, {"media": []}, {"channel": 0}, {"out": "a.wav"}])
def test_wrong_calls(study, monkeypatch, options):
    monkeypatch.chdir(study({"a.wav": HIGH}))
    with pytest.raises(loquela.UsageError):
        loquela.pitch(**{"media": "a.wav"} | options)

"""Studies made from the data folder's sets, by links to their files and a table from their index."""

import csv
from pathlib import Path

import numpy as np
import soundfile
import soxr

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE


def index_of(folder: Path) -> list[dict[str, str]]:
    with (folder / "index.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def linked_study(folder: Path, study: Path, rows: list[dict[str, object]]) -> Path:
    """Each row has `file`, relative to the folder, and `participant`. A study that is there keeps its cache."""
    for row in rows:
        link = study / str(row["file"])
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to((folder / str(row["file"])).resolve())
    write_table(study / "recordings.csv", rows)
    return study


def transcripts(data: Path, name: str, study: Path) -> Path:
    """Each file is a child of its own, whose age comes from its header."""
    folder = data / "transcripts" / name
    rows = [{"file": r["file"], "participant": f"C{n}", "group": r["group"]} for n, r in enumerate(index_of(folder))]
    return linked_study(folder, study, rows)


def speech(data: Path, name: str, study: Path, columns, keep=lambda row: True) -> Path:
    """`columns` gives what else the table has of a row of the index."""
    folder = data / "speech" / name
    known = ("age", "sex")
    rows = [
        {"file": row["file"], "participant": row["speaker"], **{c: row[c] for c in known}, **columns(row)}
        for row in index_of(folder)
        if keep(row)
    ]
    return linked_study(folder, study, rows)


def speakers_of(data: Path, clips: int) -> dict[str, list[dict[str, str]]]:
    """The first clips of each speaker of speechocean762, with `path` added to their rows."""
    folder, found = data / "speech/speechocean762", {}
    for row in index_of(folder):
        found.setdefault(row["speaker"], []).append(row | {"path": folder / row["file"]})
    return {speaker: rows[:clips] for speaker, rows in sorted(found.items())}


def long_recording(data: Path, path: Path, *, minutes: int) -> None:
    """A minute of real speech, repeated, as 44.1 kHz stereo."""
    clips = sorted((data / "speech/speechocean762/audio").glob("*.flac"))[:40]
    speech = np.concatenate([soundfile.read(clip, dtype="float32")[0] for clip in clips])
    minute = soxr.resample(speech[: 60 * RATE], RATE, 44_100)[:, None] * np.float32([0.9, 0.7])
    with soundfile.SoundFile(path, "w", 44_100, 2, "PCM_16") as file:
        for _ in range(minutes):
            file.write(minute)


def altered_study(study: Path, people, rng) -> Path:
    """`people` has an id, a group, rows of `speakers_of` and an alteration for each participant."""
    study.mkdir(parents=True, exist_ok=True)
    table = []
    for id, group, rows, alter in people:
        for number, row in enumerate(rows):
            samples = alter(Recorded.open(row["path"]).read(), rng).samples
            soundfile.write(study / f"{id}_{number}.wav", samples / max(1, abs(samples).max()), RATE)
            table.append({"file": f"{id}_{number}.wav", "participant": id, "group": group, "text": row["text"]})
    write_table(study / "recordings.csv", table)
    return study

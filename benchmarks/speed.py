"""The main job's time and memory, cold and warm, beside a script that does part of it with the usual libraries."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr
from harness import LOQUELA, copy_of, print_table
from studies import speakers_of, speech, write_table

HEADER = ["Study; families", "First run, s", "Second run, s", "Peak MB", "Peer, s", "Peer / first"]
PYLANGACQ = """
import pathlib, sys, pylangacq
for path in pathlib.Path(sys.argv[1]).rglob("*.cha"):
    chat = pylangacq.read_chat(str(path), strict=False)
    chat.mluw(n=None), chat.mlum(n=None), chat.ttr(n=None)
"""
PRAAT = """
import pathlib, sys, numpy, parselmouth, soundfile
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.suffix in (".flac", ".opus", ".wav"):
        samples, rate = soundfile.read(path, always_2d=True)
        sound = parselmouth.Sound(samples.T, rate)
        numpy.median(sound.to_pitch().selected_array["frequency"]), sound.to_intensity()
"""


def run(*command: object, **environment: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def job(label: str, study: Path, peer: str | None, *options: str) -> list[object]:
    command = (LOQUELA, "analyze", study, *options)
    (cold, memory), (warm, _) = run(*command), run(*command)
    row: list[object] = [label, f"{cold:.1f}", f"{warm:.2f}", f"{memory:.0f}"]
    peer_s = run(sys.executable, "-W", "ignore", "-c", peer, study)[0] if peer else None
    return row + ([f"{peer_s:.1f}", f"{peer_s / cold:.2f}"] if peer_s else ["", ""])


def long_recording(clips: Path, path: Path, hours: int) -> None:
    """Real speech, repeated, as 44.1 kHz stereo."""
    speech = np.concatenate([soundfile.read(clip, dtype="float32")[0] for clip in sorted(clips.glob("*.flac"))[:40]])
    minute = soxr.resample(speech[: 60 * 16_000], 16_000, 44_100)[:, None] * np.float32([0.9, 0.7])
    with soundfile.SoundFile(path, "w", 44_100, 2, "PCM_16") as file:
        for _ in range(60 * hours):
            file.write(minute)


def start(data: Path, work: Path) -> None:
    first = run(LOQUELA, "demo", work / "first", NUMBA_CACHE_DIR=str(work / "numba"))[0]
    later = run(LOQUELA, "demo", work / "later", NUMBA_CACHE_DIR=str(work / "numba"))[0]
    help_s = statistics.median(run(LOQUELA, "--help")[0] for _ in range(11))
    timings = [["`--help`", help_s], ["`demo`, with compilation", first], ["`demo`", later]]
    print_table(["Command", "Seconds"], [[name, f"{seconds:.2f}"] for name, seconds in timings])


def transcripts(data: Path, work: Path) -> None:
    rows = []
    for corpus, label in (("nadig", "Nadig, 20 transcripts"), ("enni", "ENNI, 180")):
        for measures in ("language", "language,interaction,semantics"):
            with copy_of(data / "transcripts" / corpus) as study:
                rows.append(job(f"{label}; {measures}", study, PYLANGACQ, "--measures", measures))
    print_table(HEADER, rows)


def clips(data: Path, work: Path) -> None:
    rows = []
    for count, measures in ((5, ""), (50, ""), (50, "prosody")):
        speakers = {*list(speakers_of(data, 1))[:count]}
        study = speech(
            data,
            "speechocean762",
            work / f"{count}{measures}",
            lambda r: {"text": r["text"]},
            lambda r, s=speakers: r["speaker"] in s and r["file"].endswith(".flac"),
        )
        rows.append(job(f"{5 * count} prompted clips; {measures or 'all'}", study, PRAAT, "--measures", measures))
    print_table(HEADER, rows)


def growth(data: Path, work: Path) -> None:
    """Pitch and intensity alone, so that the pipeline's own cost shows."""
    rows, audio, options = [], data / "speech/speechocean762/audio", ("--no-transcribe", "--measures", "prosody")
    second = soundfile.read(sorted(audio.glob("*.flac"))[0])[0][8000:24_000]
    for count in (1000, 10_000):
        (study := work / f"many{count}").mkdir()
        for number in range(count):
            soundfile.write(study / f"P{number // 10}_{number}.wav", np.roll(second, number), 16_000)
        write_table(study / "participants.csv", [{"participant": f"P{number}"} for number in range(count // 10)])
        rows.append(job(f"{count:,} recordings of 1 s", study, None, *options))
    for hours in (1, 10):
        (study := work / f"long{hours}").mkdir()
        long_recording(audio, study / "long.w64", hours)
        rows.append(job(f"{hours} h, 44.1 kHz stereo", study, None, *options))
    print_table(HEADER, rows)


PARTS = {part.__name__: part for part in (start, transcripts, clips, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks.md")
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](arguments.data, Path(scratch))


if __name__ == "__main__":
    main()

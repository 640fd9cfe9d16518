"""F0 frame error and speed of the pitch tracker and its peers, against laryngograph contours in simulated conditions.

RAPT takes part if pysptk, which needs a compiler, is installed.
"""

import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import parselmouth
import soundfile
from harness import data_folder, print_table
from swift_f0 import SwiftF0

from loquela.audio import simulation
from loquela.audio.pitch import track_pitch
from loquela.audio.simulation import Setup
from loquela.audio.sound import FRAMES_PER_SECOND, RATE, Sound

Track = tuple[np.ndarray, np.ndarray]
"""Times, and pitch with 0 for unvoiced."""


@dataclass(frozen=True)
class Condition:
    setup: Setup | None = None
    speed: float = 1.0
    talker_db: float | None = None


ROOM = Setup(rt60_s=0.4, direct_db=0, noises=(("hum", 20), ("pink", 15)))
MAIN = {
    "clean": Condition(),
    "child-like": Condition(speed=1.6),
    "noise": Condition(Setup(noises=(("pink", 10),))),
    "room": Condition(ROOM),
}
FURTHER = {
    "child-like in the room": Condition(ROOM, speed=1.6),
    "telephone": Condition(Setup(codec="telephone")),
    "clatter, Opus": Condition(Setup(noises=(("clatter", 10),), codec="opus", kbps=16)),
    "second talker": Condition(talker_db=15),
}


def peers() -> dict[str, Callable[[np.ndarray], Track]]:
    def loquela(samples: np.ndarray) -> Track:
        hertz = np.nan_to_num(track_pitch(Sound(samples, RATE)))
        return np.arange(len(hertz)) / FRAMES_PER_SECOND, hertz

    def praat(samples: np.ndarray) -> Track:
        track = parselmouth.Sound(samples, RATE).to_pitch_ac(time_step=0.01)
        return track.xs(), track.selected_array["frequency"]

    def swift(samples: np.ndarray) -> Track:
        found = detector.detect(samples, RATE, 60, 1200)
        return found.timestamps, found.pitch_hz * (found.confidence >= 0.5)

    def rapt(samples: np.ndarray) -> Track:
        hertz = pysptk.rapt(32767 * samples, RATE, RATE // FRAMES_PER_SECOND, min=60, max=800)
        return (np.arange(len(hertz)) + 0.5) / FRAMES_PER_SECOND, hertz

    detector, trackers = SwiftF0(threads=1), {"Loquela": loquela, "SwiftF0": swift, "Praat": praat}
    with suppress(ImportError):
        import pysptk

        trackers["RAPT"] = rapt
    return trackers


def degraded(samples: np.ndarray, other: np.ndarray, condition: Condition, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    sound = Sound(samples, round(RATE * condition.speed)).resampled(RATE)
    if condition.talker_db is not None:
        far = simulation.reverberate(Sound(other, RATE), rng, rt60_s=0.4, direct_db=-5)
        sound = simulation.mix(sound, far, snr_db=condition.talker_db)
    return (condition.setup.record(sound, rng) if condition.setup else sound).samples


def at_times(track: Track, times: np.ndarray) -> np.ndarray:
    """The nearest frame's pitch, or a line between the two frames around a time where they are of one run."""
    place = np.interp(times, track[0], np.arange(len(track[0])))
    before, after, nearest = (track[1][way(place).astype(int)] for way in (np.floor, np.ceil, np.round))
    return np.where(np.abs(after - before) < 0.2 * before, before + (after - before) * (place % 1), nearest)


def errors(truth: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """The % of frames with the wrong voicing or over 20% off, and the mean cents by which the others are off."""
    truth, found = truth[~np.isnan(truth)], found[~np.isnan(truth)]
    close = (truth > 0) & (np.abs(found - truth) <= 0.2 * truth)
    right = close | (truth == 0) & (found == 0)
    return 100 * (1 - right.mean()), 1200 * np.abs(np.log2(found[close] / truth[close])).mean()


def main() -> None:
    files = sorted((data_folder(__doc__) / "pitch").rglob("*.flac"))
    sounds = [soundfile.read(path, dtype="float32")[0] for path in files]
    references = [pd.read_csv(path.with_suffix(".csv")) for path in files]
    trackers, rows = peers(), []
    for tracker in trackers.values():
        tracker(sounds[0])
    for name, condition in (MAIN | FURTHER).items():
        heard = [
            degraded(samples, sounds[number - len(sounds) // 2], condition, zlib.crc32(f"{name}{number}".encode()))
            for number, samples in enumerate(sounds)
        ]
        truth = condition.speed * np.concatenate([reference["f0_hz"] for reference in references])
        for label, tracker in trackers.items():
            start = time.process_time()
            tracks = [tracker(samples) for samples in heard]
            speed = sum(map(len, heard)) / RATE / (time.process_time() - start)
            found = [at_times(t, r["time_s"] / condition.speed) for t, r in zip(tracks, references, strict=True)]
            rows.append((label, name, *errors(truth, np.concatenate(found)), speed))
    table = pd.DataFrame(rows, columns=["tracker", "condition", "frames", "cents", "speed"])
    for column, title in (
        ("frames", "F0 frame error, %"),
        ("cents", "Fine error, cents"),
        ("speed", "Times real time"),
    ):
        wide = table.pivot(index="condition", columns="tracker", values=column)[list(trackers)]
        wide.loc["mean of these four"] = wide.loc[list(MAIN)].mean()
        shown = ["mean of these four"] if column == "speed" else [*MAIN, "mean of these four", *FURTHER]
        print_table([title, *trackers], [[name, *wide.loc[name].round(1)] for name in shown])


if __name__ == "__main__":
    main()

"""How well the six SLAM parameters are recovered from synthetic speakers, and how stable they are in real speech."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from harness import data_folder, print_table

from loquela.audio.pitch import track_pitch
from loquela.audio.resynthesis import hum
from loquela.audio.simulation import Setup
from loquela.audio.sound import RATE, Sound
from loquela.measures.intonation import slam

sys.path.append(str(Path(__file__).parents[1] / "training/slam"))
from synthesise import KISS_HIGH, KISS_LOW, Speaker, outlines

NAMES = ["phrase start", "inflection", "phrase end", "initial accent", "medial accent", "final accent"]
ROOM = Setup(rt60_s=0.4, direct_db=3, noises=(("pink", 20),))
ADULT = 0.45
"""Scales Kiss's ranges to phrase points of 72 to 270 Hz."""


def tracked(contours: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """The contours as the tracker finds them in a synthetic voice in a room."""
    padded = [np.pad(contour, 20, constant_values=np.nan) for contour in contours]
    pitch = np.concatenate(padded).astype(np.float32)
    track = track_pitch(ROOM.record(hum(pitch, np.full_like(pitch, -25)), rng))
    found = np.split(track, np.cumsum([len(contour) for contour in padded])[:-1])
    return [contour[15:-15] for contour in found if np.isfinite(contour[15:-15]).sum() >= 10]


def errors(speakers: list[Speaker], statements: int, rng: np.random.Generator, *, audio: bool = False) -> np.ndarray:
    found = []
    for speaker in speakers:
        contours = speaker.contours(rng, statements)
        found.append(slam.estimate(outlines(tracked(contours, rng) if audio else contours)) - speaker.parameters)
    return np.sqrt(np.mean(np.square(found), axis=0))


def split_halves(folder: Path) -> list[str]:
    """The correlation, over speakers, of the estimates from their odd and their even sentences."""
    halves = []
    for _, rows in list(pd.read_csv(folder / "index.csv", dtype=str).groupby("speaker"))[::3]:
        sounds = (Sound(*soundfile.read(folder / name, dtype="float32")).resampled(RATE) for name in rows["file"])
        found = outlines([track_pitch(sound) for sound in sounds])
        halves.append([slam.estimate(half) / slam.scaled(found)[1] for half in (found[::2], found[1::2])])
    return [f"{np.corrcoef(pair)[0, 1]:.2f}" for pair in np.transpose(halves)]


def main() -> None:
    data, rng = data_folder(__doc__), np.random.default_rng(2017)
    children = [Speaker.of_kiss(rng) for _ in range(300)]
    adults = [Speaker(ADULT * speaker.parameters, speaker.style) for speaker in children[-50:]]
    rows = []
    for label, speakers, statements, audio, scale in (
        ("Kiss's protocol", children, 1000, False, 1),
        ("the same with 50 statements", children, 50, False, 1),
        ("the same with 10 statements", children, 10, False, 1),
        ("children, tracked from audio", children[:50], 50, True, 1),
        ("adults, tracked from audio", adults, 50, True, ADULT),
    ):
        found = 100 * errors(speakers, statements, rng, audio=audio) / (scale * (KISS_HIGH - KISS_LOW))
        rows.append([label, len(speakers), statements, *found.round(1), found.mean().round(1)])
    print_table(["RMS error, % of the range", "Speakers", "Statements", *NAMES, "mean"], rows)

    rows = []
    for label, typical_hz in (("child", 280), ("man", 110)):
        speakers = [Speaker.lifelike(rng, typical_hz) for _ in range(200)]
        rows += [[f"{label}, {count} statements", *errors(speakers, count, rng).round(1)] for count in (10, 50)]
        rows.append([f"{label}, SD between speakers", *np.std([s.parameters for s in speakers], axis=0).round(1)])
    print_table(["RMS error in Hz, varying statements", *NAMES], rows)
    print_table(["", *NAMES], [["Split-half correlation", *split_halves(data / "speech/speechocean762")]])


if __name__ == "__main__":
    main()

"""Synthetic conversations: short turns cut from single speakers' clips, at varied levels, all in one simulated room."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_closing

from loquela.audio.intensity import track_intensity
from loquela.audio.recorded import Recorded
from loquela.audio.simulation import Setup
from loquela.audio.sound import RATE, Sound

FRAME = RATE // 100


@cache
def _speech_of(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A clip at a standard level, and which of its 10 ms frames hold speech."""
    sound = Recorded.open(path).read()
    level = track_intensity(sound)[: len(sound.samples) // FRAME]
    top = np.quantile(level, 0.95)
    loud = level > min(top - 10, max(top - 25, np.quantile(level, 0.1) + 10))
    return sound.samples * np.float32(10 ** ((-26 - top) / 20)), binary_closing(loud, np.ones(20))


def _turn(path: Path, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    samples, speech = _speech_of(path)
    first, last = np.flatnonzero(speech)[[0, -1]]
    length = min(last - first, round(100 * np.exp(rng.uniform(np.log(0.5), np.log(4)))))
    start = rng.integers(first, last - length + 1)
    cut = samples[start * FRAME : (start + length) * FRAME]
    fade = np.minimum(1, np.minimum(np.arange(len(cut)), np.arange(len(cut))[::-1]) / FRAME)
    return cut * fade, speech[start : start + length]


def splice(
    speakers: Sequence[Sequence[Path]], rng: np.random.Generator, *, seconds: float = 60
) -> tuple[Sound, np.ndarray]:
    """The sound, and for each 10 ms frame who speaks, a column for each speaker.

    Turns last 0.5 to 4 s. Speakers differ by up to 12 dB and turns by a further 3 dB (SD), and one may have three
    times the other's turns. One change of speaker in six overlaps.
    """
    count = round(100 * seconds)
    samples, truth = np.zeros((count + 500) * FRAME, np.float32), np.zeros((count + 500, len(speakers)), bool)
    gains, shares = rng.uniform(-6, 6, len(speakers)), rng.uniform(1, 3, len(speakers))
    orders = [list(rng.permutation(len(clips))) * 20 for clips in speakers]
    frame, who = 50, -1
    while frame < count:
        odds = shares * np.where(np.arange(len(speakers)) == who, 0.4, 1)
        before, who = who, rng.choice(len(speakers), p=odds / odds.sum())
        frame += rng.integers(30, 100) if who == before else rng.integers(-20, 100)
        turn, speech = _turn(speakers[who][orders[who].pop()], rng)
        samples[frame * FRAME : frame * FRAME + len(turn)] += turn * 10 ** ((gains[who] + rng.normal(0, 3)) / 20)
        truth[frame : frame + len(speech), who] |= speech
        frame += len(speech)
    room = Setup(
        rt60_s=rng.uniform(0.2, 0.7),
        direct_db=rng.uniform(-3, 9),
        noises=((str(rng.choice(["pink", "fan", "traffic", "clatter"])), rng.uniform(15, 35)),),
        gains_db=tuple(rng.normal(0, 2, 8)),
    )
    end = min(frame + 50, len(truth))
    return room.record(Sound(samples[: end * FRAME], RATE), rng), truth[:end]

"""Make the tracker's training examples: scenes of labelled voices in simulated rooms, as the network sees them.

python training/pitch/examples.py WORK NAME COUNT SEED [--held-out]
"""

import argparse
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator
from scipy import ndimage
from voices import STEP, Labelled, held_whisper, log_uniform, tones, voice

from loquela.audio import simulation
from loquela.audio.pitch.evidence import gather
from loquela.audio.simulation import Setup
from loquela.audio.sound import RATE, Sound

SCENE_MS, PLAIN_MS = 6000, 2000
SHARES = {"speechocean762": 0.45, "emodb": 0.25, "piper": 0.25, "fleurs": 0.05}
Pools = dict[str, list[Labelled]]


def cut(source: Labelled, start: int, end: int) -> Labelled:
    return Labelled(source.samples[start * STEP : end * STEP], source.voiced[start:end], source.pitch[start:end])


def sentence(pools: Pools, rng: Generator) -> Labelled:
    """Played slower or faster, which moves pitch, formants and tempo towards a larger speaker's or a child's."""
    shares = np.array([SHARES[name] for name in pools])
    pool = pools[rng.choice(list(pools), p=shares / shares.sum())]
    source = pool[rng.integers(len(pool))]
    speech, usual = np.flatnonzero(source.voiced > 0.5), np.nanmedian(source.pitch)
    source = cut(source, max(0, speech[0] - rng.integers(150, 500)), speech[-1] + rng.integers(200, 500))
    speed = log_uniform(
        rng, *[(0.62, 0.85), (0.85, 1.3), (1.3, 1.9), (1.9, 2.8)][rng.choice(4, p=[0.13, 0.5, 0.32, 0.05])]
    )
    speed = round(40 * np.clip(speed, 75 / usual, 900 / usual)) / 40
    samples = soxr.resample(source.samples, RATE * speed, RATE)
    ms = np.minimum(np.round(np.arange(len(samples) // STEP) * speed).astype(int), len(source.pitch) - 1)
    pitch = source.pitch[ms] * speed
    return Labelled(
        samples[: len(ms) * STEP], np.where((pitch < 57) | (pitch > 1260), np.nan, source.voiced[ms]), pitch
    )


def talk(pools: Pools, rng: Generator, *, spread_db: float, real: float) -> Labelled:
    """Turns at different levels, which may overlap. In an overlap the louder voice counts, if it is much louder."""
    samples, voiced, pitch = np.zeros(SCENE_MS * STEP), np.zeros(SCENE_MS), np.full(SCENE_MS, np.nan)
    loudness, start = np.zeros(SCENE_MS), 0
    while start < SCENE_MS - 300:
        turn = sentence(pools, rng) if rng.random() < real else voice(rng, int(rng.integers(1200, SCENE_MS)))
        turn = cut(turn, rng.integers(len(turn.pitch) // 2) if not start and rng.random() < 0.4 else 0, len(turn.pitch))
        turn = cut(turn, 0, SCENE_MS - start)
        power = np.maximum(ndimage.uniform_filter1d(turn.samples.astype(float) ** 2, 25 * STEP)[::STEP], 0)
        gain = 10 ** (-rng.uniform(0, spread_db) / 20) / np.sqrt(np.quantile(power, 0.95) + 1e-3 * power.max() + 1e-12)
        span, power = slice(start, start + len(power)), power * gain**2
        samples[start * STEP : span.stop * STEP] += gain * turn.samples
        louder = (power > 4 * loudness[span]) & (turn.voiced != 0) | (voiced[span] == 0) & (power >= loudness[span])
        quieter = (4 * power < loudness[span]) & (voiced[span] != 0) | (turn.voiced == 0) & (power < loudness[span])
        for labels, new in ((voiced, turn.voiced), (pitch, turn.pitch)):
            labels[span] = np.select([louder, quieter], [new, labels[span]], np.nan)
        loudness[span] += power
        gaps = rng.integers(0, 150), rng.integers(0, 2000), -rng.integers(1 + len(power) // 3)
        start = span.stop + rng.choice(gaps, p=[0.6, 0.15, 0.25])
    return Labelled(samples, voiced, pitch)


def scene(pools: Pools, rng: Generator, real: float, clean: float, plain: bool) -> Labelled:
    """A plain scene is short and holds no speech."""
    shares = [0, 0, 0.7, 0.22, 0.08] if plain else [0.95 - clean, clean, 0.03, 0.015, 0.005]
    kind = rng.choice(["talk", "clean talk", "tones", "nobody", "whisper"], p=shares)
    count = PLAIN_MS if plain else SCENE_MS
    setup, peak_db = Setup.random(rng), rng.uniform(-35, 0)
    hiss = (str(rng.choice(["white", "pink", "coloured"])), rng.uniform(28, 60))
    if kind == "nobody":
        source = Labelled(rng.normal(0, 1, count * STEP), np.zeros(count), np.full(count, np.nan))
        noises = [str(rng.choice(simulation.NOISES[:-1])), *["hum"] * (rng.random() < 0.6)]
        setup = replace(setup, rt60_s=0.0, noises=tuple((name, rng.uniform(-35, -10)) for name in noises))
        peak_db = rng.uniform(-65, -25) if "hum" in noises else rng.uniform(-65, 0)
    elif kind == "whisper":
        source, setup = held_whisper(rng, count), Setup(noises=(hiss,) * (rng.random() < 0.5))
    elif kind == "tones":
        source, noisy = tones(rng, count), (str(rng.choice(simulation.NOISES[:-1])), rng.uniform(3, 30))
        setup = Setup(noises=[(), (hiss,), (noisy,)][choice := rng.choice(3, p=[0.5, 0.2, 0.3])])
        peak_db = rng.uniform(-22 if choice == 2 else -55, 0)
    else:
        if kind == "clean talk":
            setup = Setup(noises=(hiss,) * (rng.random() < 0.85), gains_db=setup.gains_db, low_hz=setup.low_hz)
        headroom = min([40.0, *(snr_db + 3 for name, snr_db in setup.noises)])
        source = talk(pools, rng, spread_db=headroom if rng.random() < 0.3 else min(headroom, 6), real=real)
    sound, voiced = Sound(source.samples.astype("f"), RATE), source.voiced
    if kind == "talk" and rng.random() < 0.15:
        talkers = rng.choice([1, 4])
        others = sum(talk(pools, rng, spread_db=6, real=1).samples for _ in range(talkers))
        far = simulation.reverberate(Sound(others, RATE), rng, rt60_s=rng.uniform(0.3, 0.8), direct_db=-5)
        sound = simulation.mix(sound, far, snr_db=rng.uniform(10, 28))
        if talkers == 1:  # in a pause, nothing says that this is not the speaker
            voiced = np.where(ndimage.maximum_filter1d(voiced > 0.5, 400), voiced, np.nan)
    peak = np.float32(10 ** (peak_db / 20) / max(1e-9, np.abs(sound.samples).max()))
    return Labelled(setup.record(Sound(sound.samples * peak, RATE), rng).samples, voiced, source.pitch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("name")
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int)
    parser.add_argument("--held-out", action="store_true", help="use the speakers that training never hears")
    parser.add_argument("--real", type=float, default=0.65, help="the share of turns that are not synthetic voices")
    parser.add_argument("--clean", type=float, default=0.17, help="the share of scenes with no room and little noise")
    parser.add_argument("--plain", action="store_true", help="only short scenes of tones, hums and whispers")
    options = parser.parse_args()
    pools = pickle.loads((options.work / "speech.pickle").read_bytes())[options.held_out]
    (options.work / options.name).mkdir(exist_ok=True)
    files: dict[str, np.memmap] = {}
    for number in range(options.count):
        example = scene(
            pools, np.random.default_rng([options.seed, number]), options.real, options.clean, options.plain
        )
        labels = {"voiced": example.voiced[::10], "pitch": example.pitch[::10]}
        for name, array in (vars(gather(Sound(example.samples, RATE))) | labels).items():
            if name not in files:
                path, kind = (
                    options.work / options.name / f"{name}.npy",
                    "f4" if name in ("pitch", "candidates") else "f2",
                )
                files[name] = np.lib.format.open_memmap(path, "w+", kind, (options.count, *array.shape))
            files[name][number] = array


if __name__ == "__main__":
    main()

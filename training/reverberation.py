"""Fit the network that estimates reverberation, and write its weights into the package.

It learns from the lossless clips of speechocean762 and from synthetic sustained vowels, in simulated rooms with random
noise and microphones. About three minutes on one core.
"""

import argparse
import dataclasses
from pathlib import Path

import numpy as np
from scipy import signal
from sklearn.neural_network import MLPRegressor

from loquela.audio.recorded import Recorded
from loquela.audio.reverberation import CLEAREST_DB, DRIEST_S, WEIGHTS, decay_statistics
from loquela.audio.simulation import NOISES, Setup, impulse_response
from loquela.audio.sound import RATE, Sound
from loquela.audio.spectra import power_spectra

EXAMPLES = 9000


def speech(clips, rng):
    """One to eight seconds, played faster or slower."""
    parts = [clips[rng.integers(len(clips))] for _ in range(rng.integers(1, 3))]
    samples = np.concatenate([part[round(rng.uniform(0, 0.5) * RATE) :] for part in parts])
    samples = Sound(samples, int(rng.choice([14_000, 16_000, 18_000, 20_000, 22_000]))).resampled(RATE).samples
    return samples[: round(rng.uniform(1.5, 9) * RATE)]


def sustained_vowel(rng):
    """A voice that wanders a little, ends abruptly or fades out, and is followed by a pause."""
    times = np.arange(round(rng.uniform(1, 5) * RATE)) / RATE
    knots = np.arange(0, 6, 0.06)
    pitch = np.exp(rng.uniform(np.log(85), np.log(400)) + np.interp(times, knots, rng.normal(0, 0.01, len(knots))))
    source = signal.lfilter([1], [1, -rng.uniform(0.6, 0.97)], np.cumsum(pitch / RATE) % 1 - 0.5)
    source = np.diff(source, prepend=0) + rng.normal(0, 10 ** rng.uniform(-3, -1.5), len(times))
    level = np.interp(times, knots, rng.normal(0, rng.uniform(0.1, 2), len(knots)))
    fade = np.clip((times[-1] - times) / np.exp(rng.uniform(np.log(0.01), np.log(0.5))), 0, 1) ** rng.uniform(0.7, 2)
    source *= 10 ** (level / 20) * fade * np.minimum(1, times / rng.uniform(0.01, 0.15))
    source = np.pad(source, (round(rng.uniform(0, 1) * RATE), round(rng.uniform(0.2, 1.5) * RATE)))
    for low, high in ((280, 900), (950, 2400), (2450, 3200), (3300, 4200)):
        pole = np.exp((2j * rng.uniform(low, high) - rng.uniform(60, 200)) * np.pi / RATE)
        source = signal.lfilter([1], [1, -2 * pole.real, abs(pole) ** 2], source)
    return source


def example(clips, rng):
    samples = sustained_vowel(rng) if rng.random() < 0.2 else speech(clips, rng)
    time, clarity = DRIEST_S, CLEAREST_DB
    if rng.random() < 0.8:
        time = np.exp(rng.uniform(np.log(0.12), np.log(1.3)))
        response = impulse_response(rng, rt60_s=time, direct_db=rng.uniform(-9, 15))
        early, late = np.split(response**2, [RATE // 20])
        clarity = min(CLEAREST_DB, 10 * np.log10(early.sum() / late.sum()))
        samples = signal.oaconvolve(samples, response)[: len(samples)]
    sound = Sound(np.asarray(0.5 * samples / np.abs(samples).max(), np.float32), RATE)
    noises = ((str(rng.choice(NOISES)), rng.uniform(8, 45)),) * (rng.random() < 0.8) + (("pink", rng.uniform(30, 70)),)
    sound = dataclasses.replace(Setup.random(rng), rt60_s=0, noises=noises, codec="").record(sound, rng)
    return decay_statistics(np.concatenate(list(power_spectra(sound)))), (np.log(time), clarity / 10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks.md")
    paths = sorted(parser.parse_args().data.glob("speech/speechocean762/audio/*.flac"))
    clips, rng = [Recorded.open(path).read().samples for path in paths], np.random.default_rng(0)
    examples = [found for _ in range(EXAMPLES) if (found := example(clips, rng))[0] is not None]
    inputs, targets = map(np.array, zip(*examples, strict=True))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    network = MLPRegressor(
        hidden_layer_sizes=(64,), alpha=0.3, early_stopping=True, n_iter_no_change=30, max_iter=400, random_state=0
    ).fit((inputs - mean) / spread, targets)
    print(f"{len(inputs)} examples; R squared of those left out: {network.best_validation_score_:.3f}")
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    first = first / spread[:, None]
    weights = {"first": first, "first_bias": first_bias - mean @ first, "second": second, "second_bias": second_bias}
    np.savez(WEIGHTS, **{name: value.astype(np.float32) for name, value in weights.items()})


if __name__ == "__main__":
    main()

"""Ways to make one group's recordings differ: in their channel, or only in how they speak."""

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy import signal

from loquela.audio import simulation
from loquela.audio.sound import RATE, Sound


def hum(site):
    """One mains hum for the whole group, 25 to 45 dB under the speech."""
    seed, below = site.integers(2**32), site.uniform(25, 45)
    return lambda sound, rng: simulation.mix(
        sound, simulation.noise("hum", sound, np.random.default_rng(seed)), snr_db=below
    )


def room(site):
    """One kind of room, in which everyone sits somewhere else."""
    rt60_s, direct_db = site.uniform(0.3, 0.8), site.uniform(-3, 6)
    return lambda sound, rng: simulation.reverberate(sound, rng, rt60_s=rt60_s, direct_db=direct_db)


def codec(site):
    """Compressed, then saved as WAV again, so that the file does not show it."""
    name, kbps = site.choice(list(simulation.CODECS)), int(site.choice([12, 16, 24]))
    return lambda sound, rng: simulation.compress(sound, str(name), kbps=kbps)


def _resynthesised(sound, change):
    manipulation = call(parselmouth.Sound(sound.samples.astype(float), RATE), "To Manipulation", 0.01, 75, 600)
    change(manipulation, len(sound.samples) / RATE)
    return Sound(call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32), RATE)


def pitch(site):
    factor = 2 ** (site.uniform(2, 5) / 12)

    def change(manipulation, seconds):
        tier = call(manipulation, "Extract pitch tier")
        call(tier, "Multiply frequencies", 0, seconds, factor)
        call([tier, manipulation], "Replace pitch tier")

    return lambda sound, rng: _resynthesised(sound, change)


def slowed(site, factor=1.35):
    def change(manipulation, seconds):
        tier = call("Create DurationTier", "slower", 0, seconds)
        call(tier, "Add point", 0, factor)
        call([tier, manipulation], "Replace duration tier")

    return lambda sound, rng: _resynthesised(sound, change)


def _speaking(samples):
    level = np.sqrt(np.convolve(samples**2, np.ones(480) / 480, "same"))
    return level > np.sqrt(np.quantile(level, 0.15) * np.quantile(level, 0.95))


def effort(site):
    """The speech is louder and brighter; the pauses stay as they were."""
    gain = 10 ** (site.uniform(4, 9) / 20)

    def alter(sound, rng):
        share = np.convolve(_speaking(sound.samples), np.hanning(641) / 320, "same")
        raised = gain * signal.lfilter([1.4, -0.4], 1, sound.samples)
        return Sound((share * raised + (1 - share) * sound.samples).astype(np.float32), RATE)

    return alter


def pausing(site):
    """The recording's own longest pause is put in again at two other pauses."""

    def alter(sound, rng):
        samples = sound.samples
        edges = np.flatnonzero(np.diff(np.r_[1, _speaking(samples), 1].astype(int))).reshape(-1, 2)
        if not len(edges):
            return sound
        start, stop = edges[np.diff(edges).argmax()]
        pause = samples[start + (stop - start) // 4 : stop - (stop - start) // 4]
        parts = np.split(samples, np.sort(rng.choice(edges.mean(axis=1).astype(int), 2)))
        filler = np.concatenate([pause, pause[::-1], pause, pause[::-1]])[: 2 * RATE]
        return Sound(np.concatenate([parts[0], filler, parts[1], filler, parts[2]]), RATE)

    return alter


def nothing(site):
    return lambda sound, rng: sound

"""Ways to make one group's recordings differ: in their channel, or only in how they speak."""

import functools
import tempfile

import av
import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy import signal

from loquela.audio import simulation
from loquela.audio.sound import RATE, Sound

CODECS = [
    ("mp3", "libmp3lame", 16_000, 24),
    ("adts", "aac", 16_000, 20),
    ("ogg", "libopus", 16_000, 10),
    ("mp2", "mp2", 16_000, 32),
    ("asf", "wmav2", 16_000, 24),
    ("wav", "g722", 16_000, 64),
    ("wav", "adpcm_ms", 8_000, 32),
    ("wav", "pcm_alaw", 8_000, 64),
]
"""Container, encoder, rate and kbit/s."""


def hum(site):
    """One buzz for the whole group, 25 to 45 dB under the speech, whose frequency wanders as the mains' does."""
    mains, below = site.choice([50, 60]), site.uniform(25, 45)
    shape = [np.sin, lambda x: np.abs(np.sin(x)), lambda x: np.tanh(3 * np.sin(x))][site.integers(3)]

    def alter(sound, rng):
        buzz = shape(2 * np.pi * (mains + rng.normal(0, 0.1)) * np.arange(len(sound.samples)) / RATE + rng.random() * 7)
        return simulation.mix(
            sound, Sound((buzz - buzz.mean()).astype(np.float32), RATE), snr_db=below + rng.normal(0, 2)
        )

    return alter


def room(site):
    """A box of 0.3 to 0.7 s by the image method. Everyone sits somewhere else, 0.4 to 1.2 m from the microphone."""
    size, rt60_s = site.uniform([3, 3, 2.4], [7, 6, 3.2]), site.uniform(0.3, 0.7)
    reflects = np.exp(-0.161 * size.prod() / (2 * size @ np.roll(size, 1)) / rt60_s / 2)
    images = np.stack(np.meshgrid(*(np.arange(-n, n + 1) for n in (110 / size).astype(int))), -1).reshape(-1, 3)
    strengths = reflects ** np.abs(images).sum(axis=1) * site.choice([-1, 1], len(images))
    kept = np.abs(strengths) > 3e-3
    images, strengths = images[kept], strengths[kept]

    def alter(sound, rng):
        microphone, way = size * rng.uniform(0.42, 0.58, 3), rng.normal(size=3) * [1, 1, 0.2]
        mouth = microphone + way / np.linalg.norm(way) * rng.uniform(0.4, 1.2)
        metres = np.linalg.norm(images * size + np.where(images % 2, size - mouth, mouth) - microphone, axis=1)
        response = np.bincount(((metres - metres.min()) / 343 * RATE).round().astype(int), strengths / metres)
        wet = signal.oaconvolve(sound.samples, response)[: len(sound.samples)]
        return Sound((wet * sound.samples.std() / wet.std()).astype(np.float32), RATE)

    return alter


def codec(site, number=None):
    """Compressed, then saved as WAV again, so that the file does not show it."""
    container, encoder, rate, kbps = CODECS[site.integers(len(CODECS)) if number is None else number]

    def alter(sound, rng):
        with tempfile.TemporaryDirectory() as folder:
            with av.open(f"{folder}/coded", "w", format=container) as file:
                stream = file.add_stream(encoder, rate=rate, layout="mono", bit_rate=1000 * kbps)
                frame = av.AudioFrame.from_ndarray(sound.resampled(rate).samples[None], format="flt", layout="mono")
                frame.sample_rate, frame.pts = rate, 0
                file.mux(stream.encode(frame) + stream.encode(None))
            with av.open(f"{folder}/coded") as file:
                converter = av.AudioResampler("flt", "mono", RATE)
                parts = [part for frame in (*file.decode(audio=0), None) for part in converter.resample(frame)]
        return Sound(np.concatenate([part.to_ndarray()[0] for part in parts]), RATE)

    return alter


def both(*kinds):
    """One alteration after another."""

    def at(site):
        steps = [kind(site) for kind in kinds]
        return lambda sound, rng: functools.reduce(lambda altered, step: step(altered, rng), steps, sound)

    return at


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
    """The recording's own longest pause is put in again, up to four times over, at two of its pauses."""
    mirrored = site.random() < 0.5

    def alter(sound, rng):
        samples = sound.samples
        edges = np.flatnonzero(np.diff(np.r_[1, _speaking(samples), 1].astype(int))).reshape(-1, 2)
        if not len(edges):
            return sound
        start, stop = edges[np.diff(edges).argmax()]
        pause = samples[start + (stop - start) // 4 : stop - (stop - start) // 4]
        parts = np.split(samples, np.sort(rng.choice(edges.mean(axis=1).astype(int), 2)))
        filler = np.concatenate([pause, pause[::-1] if mirrored else pause] * 2)[: 2 * RATE]
        return Sound(np.concatenate([parts[0], filler, parts[1], filler, parts[2]]), RATE)

    return alter


def nothing(site):
    return lambda sound, rng: sound

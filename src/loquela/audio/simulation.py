"""Simulated rooms, noises, microphones and codecs, for training, tests and benchmarks.

Each function keeps the sound's length and its clock, so that labels of the original still hold.
"""

import io
from dataclasses import dataclass
from typing import Self

import av
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import fft, signal

from loquela.audio.sound import RATE, Floats, Sound

NOISES = ("white", "pink", "brown", "coloured", "fan", "traffic", "clatter", "hum")
CODECS = {
    "mp3": ("mp3", "libmp3lame", 16_000),
    "aac": ("adts", "aac", 16_000),
    "opus": ("ogg", "libopus", 16_000),
    "telephone": ("wav", "pcm_mulaw", 8_000),
}
"""For each name, FFmpeg's container and encoder, and the rate."""

_OCTAVES_HZ = 62.5 * 2.0 ** np.arange(8)


def impulse_response(rng: Generator, *, rt60_s: float, direct_db: float, rate: int = RATE) -> Floats:
    """The direct sound at lag 0, single reflections that thicken into a tail, and highs that die sooner.

    `rt60_s` holds at 500 Hz, and `direct_db` is the energy of the direct sound over that of the rest.
    """
    times = np.arange(round((min(rt60_s, 1.5) + 0.02) * rate)) / rate
    density = np.minimum(1, rng.uniform(0.01, 0.1) + (times / rng.uniform(0.005, 0.06)) ** 2)
    echoes = rng.standard_normal(len(times)) * (rng.random(len(times)) < density) / np.sqrt(density)
    size = fft.next_fast_len(2 * len(times), real=True)
    octave = np.log2(np.maximum(fft.rfftfreq(size, 1 / rate), 1) / 500)
    centres, slope = np.array([-2, 0, 2, 4]), rng.uniform(0, 0.2)
    bands = fft.irfft(fft.rfft(echoes, size) * [np.interp(octave, centres, row) for row in np.eye(4)], size)
    tail = (bands[:, : len(times)] * 10 ** (-3 * times / (rt60_s * 2 ** (-slope * centres[:, None])))).sum(axis=0)
    tail[times < rng.uniform(0.001, 0.008)] = 0
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return np.asarray(tail, np.float32)


def reverberate(sound: Sound, rng: Generator, *, rt60_s: float, direct_db: float = 0.0) -> Sound:
    """The sound in a room, at its old level."""
    response = impulse_response(rng, rt60_s=rt60_s, direct_db=direct_db, rate=sound.rate)
    wet = signal.oaconvolve(sound.samples, response)[: len(sound.samples)]
    return _like(sound, wet * _rms(sound.samples) / _rms(wet))


def noise(kind: str, like: Sound, rng: Generator) -> Sound:
    """One of `NOISES`, as long as a sound and with an RMS of 1."""
    times = np.arange(len(like.samples)) / like.rate
    if kind == "hum":
        mains, fall = rng.choice([50, 60, 100, 120], p=[0.4, 0.4, 0.1, 0.1]) + rng.normal(0, 0.05), rng.uniform(0.3, 2)
        numbers = np.arange(1, rng.integers(3, 14))[:, None]
        turns = (mains * times % 1).astype(np.float32) * numbers.astype(np.float32) + rng.random(numbers.shape, "f")
        samples = (rng.lognormal(0, 0.6, numbers.shape) / numbers**fall).T[0] @ np.sin(2 * np.pi * turns)
        return _like(like, samples / _rms(samples))
    slopes = {"white": 0, "pink": -3, "brown": -6, "traffic": -6, "fan": -4}
    if kind not in NOISES:
        raise ValueError(f"no noise is called {kind!r}")
    gains = slopes.get(kind, rng.uniform(-7, 2)) * np.arange(8.0)
    if kind not in ("white", "pink", "brown"):
        gains += rng.normal(0, 4, 8)
    samples = equalise(_like(like, rng.standard_normal(len(times), np.float32)), gains).samples
    if kind == "fan":
        whine = np.sin(2 * np.pi * rng.uniform(70, 900) * times) * _rms(samples) * rng.uniform(0, 0.5)
        samples = samples * (1 + rng.uniform(0, 0.3) * np.sin(2 * np.pi * rng.uniform(3, 25) * times)) + whine
    elif kind == "traffic":
        knots = np.arange(0, times[-1] + 2, rng.uniform(0.3, 2))
        samples = samples * 10 ** (np.interp(times, knots, rng.normal(0, 5, len(knots))) / 20)
    elif kind == "clatter":
        samples = samples / _rms(samples) * 0.03 + _knocks(len(times), like.rate, rng)
    return _like(like, samples / _rms(samples))


def _knocks(count: int, rate: int, rng: Generator) -> Floats:
    """Toys, steps and doors: bursts of noise and of a few ringing modes, which die away."""
    samples = np.zeros(count, np.float32)
    for start in rng.integers(0, count, 1 + rng.poisson(2 * count / rate)):
        decay_s = np.exp(rng.uniform(np.log(0.003), np.log(0.06)))
        times = np.arange(min(count - start, round(6 * decay_s * rate))) / rate
        modes = np.sin(2 * np.pi * np.exp(rng.uniform(np.log(60), np.log(rate / 4), (4, 1))) * times)
        burst = rng.random(4) @ modes + rng.uniform(0.2, 1) * rng.standard_normal(len(times))
        samples[start : start + len(times)] += rng.lognormal(0, 0.7) * burst * np.exp(-times / decay_s)
    return samples


def mix(sound: Sound, other: Sound, *, snr_db: float) -> Sound:
    """The sound with another, repeated or cut to its length, that much below it in whole-file power."""
    added = np.resize(other.resampled(sound.rate).samples, len(sound.samples))
    return _like(sound, sound.samples + added * (_rms(sound.samples) / _rms(added) * 10 ** (-snr_db / 20)))


def equalise(sound: Sound, gains_db: ArrayLike = (0,) * 8, *, low_hz: float = 30, high_hz: float = np.inf) -> Sound:
    """A microphone: a gain for each octave from 62.5 Hz to 8 kHz, a gentle low cut and a steep high cut."""
    size = fft.next_fast_len(len(sound.samples) + sound.rate // 10, real=True)
    hertz = np.maximum(fft.rfftfreq(size, 1 / sound.rate), 1e-3)
    gain = 10 ** (np.interp(np.log(hertz), np.log(_OCTAVES_HZ), np.asarray(gains_db, float)) / 20)
    gain /= np.sqrt((1 + (low_hz / hertz) ** 6) * (1 + (hertz / high_hz) ** 48))
    return _like(sound, fft.irfft(fft.rfft(sound.samples, size) * gain.astype(np.float32), size)[: len(sound.samples)])


def clip(sound: Sound, *, share: float) -> Sound:
    """The sound with that share of its samples cut flat."""
    limit = np.quantile(np.abs(sound.samples), 1 - share)
    return _like(sound, np.clip(sound.samples, -limit, limit))


def compress(sound: Sound, codec: str, *, kbps: int = 24) -> Sound:
    """The sound through one of `CODECS` and back."""
    container, encoder, rate = CODECS[codec]
    source = (equalise(sound, low_hz=300, high_hz=3400) if codec == "telephone" else sound).resampled(rate).samples
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(encoder, rate=rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = 1000 * kbps
        frame = av.AudioFrame.from_ndarray(np.pad(source, (0, rate // 5))[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    file.seek(0)
    with av.open(file, "r") as stored:
        converter = av.AudioResampler("flt", "mono", sound.rate)
        parts = [part for frame in (*stored.decode(audio=0), None) for part in converter.resample(frame)]
    decoded = np.concatenate([part.to_ndarray()[0] for part in parts])
    delay = round(1024 * sound.rate / rate) if codec == "aac" else 0  # ADTS does not state its encoder's delay
    return _like(sound, decoded[delay : delay + len(sound.samples)])


@dataclass(frozen=True)
class Setup:
    """Where and with what a recording is made. The defaults change nothing."""

    rt60_s: float = 0.0
    direct_db: float = 0.0
    noises: tuple[tuple[str, float], ...] = ()
    """Each kind, and how many dB it lies below the speech."""
    gains_db: tuple[float, ...] = (0.0,) * 8
    low_hz: float = 1e-3
    high_hz: float = np.inf
    clipped: float = 0.0
    codec: str = ""
    kbps: int = 24

    @classmethod
    def random(cls, rng: Generator) -> Self:
        """Anything from a headset in a booth to a phone across a noisy playroom."""
        kinds = [*rng.choice(NOISES[:-1], rng.choice(3, p=[0.15, 0.65, 0.2])), *["hum"] * (rng.random() < 0.25)]
        return cls(
            rt60_s=float(np.exp(rng.uniform(np.log(0.15), np.log(0.9)))) if rng.random() < 0.55 else 0.0,
            direct_db=rng.triangular(-7, 0, 15),
            noises=tuple((str(kind), rng.triangular(10 if kind == "hum" else 0, 14, 45)) for kind in kinds),
            gains_db=tuple(rng.normal(0, 2.5, 8) + rng.normal(0, 1) * np.arange(8)) if rng.random() < 0.6 else (0,) * 8,
            low_hz=rng.uniform(50, 250) if rng.random() < 0.25 else 20.0,
            high_hz=rng.uniform(3400, 7000) if rng.random() < 0.15 else np.inf,
            clipped=rng.uniform(0.001, 0.1) if rng.random() < 0.05 else 0.0,
            codec=str(rng.choice(list(CODECS))) if rng.random() < 0.15 else "",
            kbps=int(rng.choice([16, 24, 32, 48])),
        )

    def record(self, sound: Sound, rng: Generator) -> Sound:
        """The sound as this setup would have it, with its old peak."""
        peak = np.abs(sound.samples).max()
        if self.rt60_s:
            sound = reverberate(sound, rng, rt60_s=self.rt60_s, direct_db=self.direct_db)
        level = _rms(sound.samples)
        added = sum(noise(kind, sound, rng).samples * level * 10 ** (-snr_db / 20) for kind, snr_db in self.noises)
        sound = equalise(_like(sound, sound.samples + added), self.gains_db, low_hz=self.low_hz, high_hz=self.high_hz)
        if self.clipped:
            sound = clip(sound, share=self.clipped)
        sound = _like(sound, sound.samples * (peak / max(1e-12, np.abs(sound.samples).max())))
        return compress(sound, self.codec, kbps=self.kbps) if self.codec else sound


def _rms(samples: ArrayLike) -> float:
    return max(1e-12, float(np.sqrt(np.mean(np.square(samples)))))


def _like(sound: Sound, samples: ArrayLike) -> Sound:
    return Sound(np.asarray(samples, np.float32), sound.rate)

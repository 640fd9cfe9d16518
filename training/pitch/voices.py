"""Synthetic voices and tones whose pitch and voicing are known exactly.

A voice is glottal pulses through formant resonators, babbling random syllables. As with a laryngograph, it counts as
voiced only while the folds close: the breathy swing before and after a vowel does not, and a stop's voice bar does.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.random import Generator
from scipy import ndimage, signal
from scipy.interpolate import PchipInterpolator

from loquela.audio.sound import RATE

STEP = RATE // 1000
ONSET, OFFSET = 0.35, 0.2
"""The folds begin to touch at the first share of their full swing, and go on down to the second."""


@dataclass(frozen=True)
class Labelled:
    """Samples at `RATE`, and labels for each millisecond. NaN is unknown."""

    samples: np.ndarray
    voiced: np.ndarray
    pitch: np.ndarray


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wander(rng: Generator, count: int, every_ms: float) -> np.ndarray:
    """A smooth random curve with an SD of about 1."""
    knots = np.cumsum(rng.uniform(0.5, 1.5, int(2 * count / every_ms) + 5) * every_ms) - 1.5 * every_ms
    return PchipInterpolator(knots, rng.standard_normal(len(knots)))(np.arange(count))


def _segments(rng: Generator, count: int, tempo: float, sustained: bool) -> np.ndarray:
    """For each ms: drive of the folds, gain of the tract, muffling, aspiration, frication, F1-F3, creak, pitch step."""
    rows: list[np.ndarray] = []
    creaky = rng.choice([0, 0.04, 0.25], p=[0.5, 0.35, 0.15])

    def add(ms, drive=0.0, gain=0.0, muffle=0.0, breath=-70.0, hiss=-80.0, first=None, creak=0.0, step=0.0):
        formants = first or rng.uniform(280, 800), rng.uniform(850, 2200), rng.uniform(2300, 3000)
        values = drive, gain, muffle, breath, hiss, *formants, creak, step
        length = max(3, round(rng.uniform(*ms) / tempo))
        rows.append(np.array([np.linspace(*np.broadcast_to(value, 2), length) for value in values]).T)

    def consonant():
        kind = rng.choice(7, p=[0.2, 0.18, 0.14, 0.13, 0.2, 0.11, 0.04])
        if kind == 0:  # unvoiced stop
            add((35, 90), gain=-8, muffle=1, first=250)
            add((5, 20), hiss=rng.uniform(-28, -8), breath=rng.uniform(-35, -15))
            add((5, 65), breath=rng.uniform(-32, -16), step=1)
        elif kind == 1:  # unvoiced fricative
            add((60, 150), gain=-4, hiss=rng.uniform(-35, -8), breath=rng.uniform(-50, -30), first=350, step=1)
        elif kind == 2:  # voiced stop, which may lose its voice
            fading = rng.uniform(0.55, 0.9), rng.uniform(0, 0.7)
            add((35, 90), fading, rng.uniform(-12, -2), 1, first=200, step=-1)
            add((4, 15), fading[1], hiss=rng.uniform(-30, -12), first=300)
        elif kind == 3:  # voiced fricative
            fading = rng.uniform(0.5, 0.85), rng.uniform(0.1, 0.7)
            add((40, 100), fading, rng.uniform(-8, 0), 0.7, hiss=rng.uniform(-35, -12), first=250, step=-1)
        elif kind == 4:  # nasal
            add((40, 110), 1, rng.uniform(-5, 1), 0.6, first=rng.uniform(230, 320))
        elif kind == 5:  # approximant
            add((40, 90), 1, rng.uniform(-5, 0), 0.2, first=rng.uniform(280, 420))
        else:  # h
            add((40, 100), rng.choice([0, 0.25, 0.5]), breath=rng.uniform(-28, -14))

    while sum(map(len, rows)) < count:
        add((20, 400), first=400)
        if rng.random() < 0.2:
            add((150, 400), breath=rng.uniform(-45, -25))
            add((30, 120))
        if rng.random() < 0.25:  # a click of the lips or tongue
            add((3, 8), breath=rng.uniform(-22, -4))
            add((20, 150))
        syllables, level = 1 if sustained else rng.integers(1, 14), rng.normal(0, 2)
        for number in range(syllables):
            last = number == syllables - 1
            if rng.random() < 0.85 and not sustained:
                consonant()
            elif rng.random() < 0.3 + creaky:
                add((20, 50), 0.9, -7, creak=1)
            gain = level + rng.normal(-4 * number / syllables, 3)
            add((400, 6000) if sustained else (35, 130), 1, gain)
            if last or rng.random() < 0.3:
                creak = float(rng.random() < creaky * (3 if last else 1))
                ending = rng.uniform(0.2, 1) if last and not creak else 1
                add((30, 170), (1, ending), (gain, gain - last * rng.uniform(0, 14)), creak=creak)
            if rng.random() < 0.45 and not sustained:
                consonant()
    return np.concatenate(rows)[:count].T


@njit
def _pulses(drive, pitch, creak, release, attack, jitter, shimmer, doubling, opening, seed):
    """The glottal flow, the folds' swing for each sample, and the times at which they close."""
    np.random.seed(seed)
    flow, swings, closures = np.zeros(len(drive) * STEP), np.zeros(len(drive) * STEP), []
    phase, swing, stretch, size, side, contact = 0.0, 0.0, 1.0, 1.0, 1.0, ONSET
    for index in range(len(flow)):
        ms = index // STEP
        swing += (drive[ms] - swing) / (STEP * (attack[ms] if drive[ms] > swing else release[ms]))
        advance = pitch[ms] / stretch / RATE
        phase += advance
        if phase >= 1:
            phase, side = phase - 1, -side
            contact = OFFSET if swing > contact else ONSET
            if contact == OFFSET:
                closures.append((index - phase / advance) / STEP)
            rough = 0.09 * creak[ms] + jitter * (1 + 4 * max(0, 0.8 - swing))
            stretch = np.exp(rough * np.random.randn() + 0.05 * side * doubling[ms])
            size = np.exp((shimmer + 0.25 * creak[ms]) * np.random.randn() + side * doubling[ms])
        open_share = min(1.0, opening * (1 - 0.6 * creak[ms]) + 0.5 * (1 - swing))
        through = max(0.0, 1 - (1 - phase) / open_share)
        closing = min(1.0, max(0.0, (swing - 0.25) / 0.35))
        shape = closing * 6.75 * through**2 * (1 - through) + (1 - closing) * np.sin(np.pi * phase) ** 2
        flow[index], swings[index] = swing * size * shape * (1 - 0.7 * creak[ms]), swing
    return flow, swings, np.array(closures)


@njit
def _resonate(source, centres, widths, smoothing):
    out, state, low = np.empty_like(source), np.zeros((len(centres), 2)), 0.0
    for ms in range(len(smoothing)):
        radius = np.exp(-np.pi * widths[:, ms] / RATE)
        first, second = 2 * radius * np.cos(2 * np.pi * centres[:, ms] / RATE), -(radius**2)
        for index in range(ms * STEP, (ms + 1) * STEP):
            low += (source[index] - low) * smoothing[ms]
            value = low
            for pole in range(len(centres)):
                value *= 1 - first[pole] - second[pole]
                value += first[pole] * state[pole, 0] + second[pole] * state[pole, 1]
                state[pole, 0], state[pole, 1] = value, state[pole, 0]
            out[index] = value
    return out


def _from_closures(closures: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    voiced, pitch = np.zeros(count), np.full(count, np.nan)
    periods = np.diff(closures)
    usual = ndimage.median_filter(periods, 5, mode="nearest") if len(periods) else periods
    for run in np.split(closures, 1 + np.flatnonzero(periods > np.minimum(25, 1.8 * usual))):
        if len(run) > 2:
            lengths = np.diff(run)
            inside = np.arange(round(run[0]), min(count, round(run[-1]) + 1))
            voiced[inside], pitch[inside] = 1, np.interp(inside, run[:-1] + lengths / 2, 1000 / lengths)
    voiced[(pitch < 57) | (pitch > 1260)] = np.nan
    return voiced, pitch


def voice(rng: Generator, count: int) -> Labelled:
    """`count` ms of one synthetic speaker, from a deep man to a squealing infant. A few whisper."""
    low, high, tract = [(72, 140, 1), (150, 260, 1.17), (230, 450, 1.4), (400, 1000, 1.6)][
        rng.choice(4, p=[0.36, 0.26, 0.27, 0.11])
    ]
    usual, tract, tempo = log_uniform(rng, low, high), tract * rng.uniform(0.88, 1.15), log_uniform(rng, 0.65, 1.7)
    sustained, whispered = rng.random() < 0.1, rng.random() < 0.04
    drive, gain, muffle, breath, hiss, *formants, creak, step = _segments(rng, count, tempo, sustained)
    if whispered:
        drive, breath = 0 * drive, np.maximum(breath, 60 * drive - 70)

    def smooth(values, ms):
        return ndimage.gaussian_filter1d(values, ms / tempo, mode="nearest")

    semitones = log_uniform(rng, 0.1 if sustained else 1, 4.5) * wander(rng, count, rng.uniform(130, 330) / tempo)
    semitones += rng.uniform(0.05, 0.35) * wander(rng, count, 35)
    semitones += rng.uniform(0.5, 3) * signal.lfilter([0.05], [1, -0.95], step)
    if sustained and rng.random() < 0.4:
        semitones += rng.uniform(0, 1) * np.sin(2 * np.pi * rng.uniform(4, 8) * np.arange(count) / 1000)
    creak = smooth(creak, 10)
    pitch = np.clip(usual * 2 ** (semitones / 12 - creak * rng.uniform(0.3, 1.1)), 52, 1250)
    attack, release = (
        log_uniform(rng, *ms) / tempo * np.exp(0.4 * wander(rng, count, 150)) for ms in ((4, 14), (6, 18))
    )
    doubling = np.clip(wander(rng, count, 200) - 0.8, 0, 1) * rng.choice([0, 0.3], p=[0.7, 0.3])
    quality = log_uniform(rng, 0.002, 0.02), log_uniform(rng, 0.01, 0.12), doubling, rng.uniform(0.4, 0.85)
    flow, swing, closures = _pulses(drive, pitch, creak, release, attack, *quality, rng.integers(2**31))

    def amplitude(decibels, ms):
        return np.interp(np.arange(count * STEP) / STEP, np.arange(count), smooth(10 ** (decibels / 20), ms))

    source = np.diff(flow, prepend=0) * RATE / usual / 3
    white = rng.standard_normal((3, len(source)))
    source += np.diff(white[0], prepend=0) * 10 ** (rng.uniform(-42, -14) / 20) * (0.3 * swing + flow)
    fixed = np.array([3500, 4500, 5500, 6500, 7500])[:, None] * np.ones(count)
    centres = np.vstack([[smooth(formant, 14) for formant in formants], fixed]) * tract
    centres = centres[centres.mean(axis=1) < 7800]
    widths = (35 + 0.05 * centres) * rng.uniform(0.8, 2) * (2 - swing[::STEP])
    muffle = smooth(muffle, rng.uniform(2, 7))
    cutoff = log_uniform(rng, 700, 6000) ** (1 - muffle) * (220 * tract) ** muffle
    samples = _resonate(source * amplitude(gain, rng.uniform(3, 12)), centres, widths, 1 - np.exp(-cutoff / 2546))
    level = 1 if whispered else np.sqrt(np.quantile(ndimage.uniform_filter1d(samples**2, 400), 0.9)) + 0.05
    aspiration = _resonate(np.diff(white[1], prepend=0), centres, 1.3 * widths, np.full(count, rng.uniform(0.05, 0.6)))
    place = np.clip(3500 * tract * np.exp(0.5 * wander(rng, count, 120)), 800, 7000)[None]
    frication = _resonate(white[2], place, 0.6 * place, np.ones(count))
    wind = signal.sosfilt(signal.butter(2, rng.uniform(50, 250), fs=RATE, output="sos"), white[0])
    on_microphone = np.maximum(breath, hiss) + rng.uniform(-40, 3) + 5 * wander(rng, count, 150)
    for noise, decibels, ms in ((aspiration, breath, 4), (frication, hiss, 3), (wind, on_microphone, 8)):
        samples += noise / noise.std() * level * amplitude(decibels, ms)
    return Labelled(samples, *_from_closures(closures, count))


def _formants(rng: Generator, hertz: np.ndarray) -> np.ndarray:
    centres = rng.uniform([250, 850, 2300], [1100, 2500, 3500])[:, None]
    return np.prod(centres**2 / np.hypot(centres**2 - hertz**2, rng.uniform(50, 160, (3, 1)) * hertz), axis=0)


def held_whisper(rng: Generator, count: int) -> Labelled:
    """Noise through steady formants, whose ringing an autocorrelation takes for a pitch."""
    hertz = np.fft.rfftfreq(count * STEP, 1 / RATE)
    samples = np.fft.irfft(np.fft.rfft(rng.standard_normal(count * STEP)) * _formants(rng, hertz))
    samples *= np.repeat(wander(rng, count, 1500) > rng.uniform(-2, 0), STEP) + 1e-4
    return Labelled(samples, np.zeros(count), np.full(count, np.nan))


def tones(rng: Generator, count: int) -> Labelled:
    """What people test a tracker with: sines, saws, squares and buzzes, steady or gliding, switched on and off."""
    samples, pitch = np.zeros(count * STEP), np.full(count, np.nan)
    start, longest = rng.choice([0, rng.integers(500)]), rng.choice([700, 2500, 30_000])
    while start < count - 20:
        end = min(count, start + int(rng.uniform(100, longest)))
        usual = rng.choice([log_uniform(rng, 59, 1220), rng.choice([100, 120, 150, 200])], p=[0.9, 0.1])
        glide = rng.choice([0, rng.normal(0, 0.7)], p=[0.65, 0.35]) * np.linspace(0, 1, (end - start) * STEP)
        hertz = np.clip(usual * 2**glide, 59, 1220)
        numbers = np.arange(1, 1 + min(rng.choice([1, 3, 6, 12, 60]), 7500 // hertz.max()))
        weights = numbers ** -rng.uniform(0, 2) * rng.lognormal(0, rng.choice([0, 0.6]), len(numbers))
        if len(numbers) > 2 and usual < 400 and rng.random() < 0.3:
            weights[0] = weights[1] * rng.choice([0, rng.uniform(0.1, 0.5)], p=[0.3, 0.7])
        elif rng.random() < 0.15:
            weights[1::2] = 0
        elif rng.random() < 0.4:
            weights = _formants(rng, usual * numbers) * numbers ** -rng.uniform(0, 1.5)
        turns = (np.cumsum(hertz) / RATE % 1).astype("f") * numbers[:, None].astype("f")
        wave = weights.astype("f") @ np.sin(2 * np.pi * (turns + rng.choice(2) * rng.random((len(numbers), 1), "f")))
        samples[start * STEP : end * STEP] = wave / wave.std() * 10 ** (rng.uniform(-15, 0) / 20)
        pitch[start:end] = hertz[::STEP]
        start = end + rng.choice([0, rng.integers(30, 1200)], p=[0.3, 0.7])
    return Labelled(samples, np.isfinite(pitch).astype(float), pitch)

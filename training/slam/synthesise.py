"""Synthetic speakers whose statements follow the Simplified Linear Alignment Model, as examples for `train.py`.

python training/slam/synthesise.py OUT.npz COUNT SEED
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.random import Generator

from loquela.measures.intonation import slam

KISS_LOW = np.array([160, 160, 160, 10, 10, 10])
KISS_HIGH = np.array([600, 600, 600, 260, 260, 260])
"""The ranges in Hz of the phrase curve's start, inflection and end, and of the initial, medial and final accents."""
STATEMENTS = 64


class Style(NamedTuple):
    """All that shapes a speaker's contours but is not estimated. The defaults are a text-to-speech voice's."""

    syllables: float = 5.5
    syllable_s: float = 0.21
    foot_syllables: float = 2.2
    peak_place: float = 0.65
    """Within the accented syllable."""
    register_sd: float = 0.0
    """How much whole statements move up and down, in natural logs like the next two."""
    phrase_sd: float = 0.0
    accent_sd: float = 0.0
    ripple: float = 0.0
    """Of what consonants and a tracker add."""
    mishaps: float = 0.0
    """The share of statements with creak, a rise at the end or a stretch in the wrong octave."""


@dataclass(frozen=True)
class Speaker:
    parameters: np.ndarray
    style: Style

    @classmethod
    def of_kiss(cls, rng: Generator) -> Self:
        """Each parameter is drawn on its own from its whole range, and every statement follows it exactly."""
        return cls(rng.uniform(KISS_LOW, KISS_HIGH), Style())

    @classmethod
    def lifelike(cls, rng: Generator, typical_hz: float) -> Self:
        """Phrase points within a few semitones of each other, and statements that vary."""
        phrase = np.exp(rng.normal([0.05, 0, -0.08], [0.12, 0.06, 0.15]))
        accents = np.minimum(0.9, rng.uniform(0.02, 0.5) * rng.lognormal(0, 0.5, 3))
        timing = rng.uniform(3, 11), rng.uniform(0.14, 0.34), rng.uniform(1.6, 3.2), rng.uniform(0.4, 0.95)
        spread = rng.uniform(0.2, 1) * rng.uniform(0.4, 1, 5) * [0.16, 0.1, 0.5, 0.035, 0.25]
        return cls(typical_hz * np.concatenate([phrase, accents]), Style(*timing, *spread))

    def contours(self, rng: Generator, count: int) -> list[np.ndarray]:
        """Hz in each 10 ms frame, and NaN in unvoiced consonants and pauses."""
        return _statements(self.parameters, self.style, count, rng)


@njit
def _statement(parameters, style, rng):
    count = min(22, 1 + rng.poisson(rng.gamma(2.5, (style.syllables - 1) / 2.5)))
    accented = np.zeros(count, np.bool_)
    place = 0 if rng.random() < 0.5 else min(count - 1, 1 + rng.poisson(0.4))
    while place < count:
        accented[place] = True
        place += 1 + rng.poisson(style.foot_syllables - 1)
    lengths = 100 * style.syllable_s * np.exp(rng.normal(-0.15, 0.28, count) + 0.3 * accented + rng.normal(0, 0.1))
    lengths[-1] *= 1.5
    edges = np.concatenate((np.zeros(1), np.cumsum(lengths)))
    frames, heads = np.arange(int(edges[-1])) + 0.0, np.flatnonzero(accented)
    phrase = parameters[:3] * np.exp(style.phrase_sd * rng.normal(0, 1, 3))
    pitch = np.interp(frames, np.array([-1e-3, edges[heads[-1]], edges[-1]]), phrase)
    for number, head in enumerate(heads):
        last = number == len(heads) - 1
        start, end = edges[head], edges[count if last else heads[number + 1]]
        rest = end - edges[head + 1]
        peak = start + lengths[head] * style.peak_place * (1 if rest else 0.6) * rng.uniform(0.85, 1.1) + 0.1 * rest
        peak = min(peak, start + 0.85 * (end - start))
        height = parameters[5 if last else 4 if number else 3] * np.exp(
            style.accent_sd * rng.normal(-style.accent_sd / 2)
        )
        pitch += height * np.sin(np.interp(frames, np.array([start, peak, end]), np.array([0, 0.5, 1])) * np.pi) ** 2
    noise = np.interp(frames, np.arange(0.0, len(frames) + 5, 5), rng.normal(0, style.ripple, (len(frames) + 9) // 5))
    pitch *= np.exp(noise + style.register_sd * rng.normal())
    if rng.random() < style.mishaps:
        kind, reach = rng.random(), min(len(pitch) // 2, int(rng.uniform(5, 30)))
        if kind < 0.7:
            pitch[len(pitch) - reach :] *= np.linspace(1, 0.6 if kind < 0.3 else 1.5, reach)
        else:
            pitch[int(rng.random() * len(pitch)) :][:reach] *= 0.5 if kind < 0.9 else 2.0
    for syllable in range(count):
        start, length = edges[syllable], lengths[syllable]
        if rng.random() < 0.42:
            onset = int(start + length * rng.uniform(0.2, 0.42))
            pitch[int(start) : onset] = np.nan
            for step in range(min(4, len(pitch) - onset)):
                pitch[onset + step] *= 1 + 2 * style.ripple * 0.5**step
        if rng.random() < 0.28:
            pitch[int(start + length * rng.uniform(0.65, 0.85)) : int(start + length)] = np.nan
    if len(heads) > 1 and rng.random() < 0.06 + style.mishaps:
        cut = int(edges[heads[1 + int(rng.random() * (len(heads) - 1))]])
        pitch = np.concatenate((pitch[:cut], np.full(int(rng.uniform(10, 60)), np.nan), pitch[cut:]))
    return pitch


@njit
def _statements(parameters, style, count, rng):
    found = []
    while len(found) < count:
        pitch = _statement(parameters, style, rng)
        voiced = np.flatnonzero(~np.isnan(pitch))
        if len(voiced) >= 10 and 100 * SHORTEST_S <= voiced[-1] - voiced[0] < 100 * LONGEST_S:
            found.append(pitch)
    return found


SHORTEST_S, LONGEST_S = slam.SHORTEST_S, slam.LONGEST_S


def outlines(contours: list[np.ndarray]) -> np.ndarray:
    return np.array([slam.outline(frames := np.flatnonzero(~np.isnan(pitch)), pitch[frames]) for pitch in contours])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int)
    options = parser.parse_args()
    rng, inputs, targets = np.random.default_rng(options.seed), [], []
    for _ in range(options.count):
        speaker = Speaker.lifelike(rng, 250)
        if rng.random() < 0.4:
            style = Style(*speaker.style[:4]) if rng.random() < 0.6 else speaker.style
            speaker = Speaker(Speaker.of_kiss(rng).parameters, style)
        rows, typical = slam.scaled(outlines(speaker.contours(rng, STATEMENTS)))
        inputs.append(rows.astype(np.float16))
        targets.append(4 * (speaker.parameters / typical - [1, 1, 1, 0, 0, 0]))
    np.savez(options.out, inputs=inputs, targets=np.array(targets, np.float32))


if __name__ == "__main__":
    main()

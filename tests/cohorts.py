"""Synthetic studies of many participants, in which the truth is known."""

import numpy as np
from samples import chat
from signals import RATE, vowel, wav

_NOUNS = "dog cat bird frog horse duck bear fish ball tree house boat".split()
_ENDINGS = ["", " in the garden", " with a big hat", " on the table in the kitchen"]


def story(rng, wordiness, utterances=40, **options):
    """CHAT whose utterances have 3 words, and on average `wordiness` times 4 more."""
    lines = [f"CHI: the {rng.choice(_NOUNS)} sits{_ENDINGS[rng.binomial(3, wordiness)]} ." for _ in range(utterances)]
    return chat(*lines, **options)


def table(rows):
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])


def speech(rng, *, hertz=None, syllable_s=0.2, pause_s=0.5, level=0.3, hum=0.0, syllables=9):
    """Syllables in threes over a faint background, with a voice and a room of its own."""
    hertz, parts = hertz or rng.uniform(170, 260), [np.zeros(round(pause_s * RATE))]
    for number in range(1, syllables + 1):
        tone = vowel(hertz * rng.uniform(0.9, 1.1), syllable_s * rng.uniform(0.85, 1.15), level=level)
        parts += [tone * np.hanning(len(tone)), np.zeros(round((0.03 if number % 3 else pause_s) * RATE))]
    samples = np.concatenate(parts)
    times = np.arange(len(samples)) / RATE
    mains = sum(np.sin(2 * np.pi * 50 * number * times) / number for number in (1, 3, 5))
    return samples + rng.normal(0, 0.001 * rng.lognormal(0, 0.3), len(samples)) + hum * mains


def recorded_groups(seed=0, size=12, first=lambda rng: wav(speech(rng)), second=lambda rng: wav(speech(rng))):
    """The files of two groups, `a` and `b`, with one recording each."""
    rng = np.random.default_rng(seed)
    rows = [{"participant": f"P{n}", "group": "ab"[n % 2], "age": round(rng.uniform(4, 9), 1)} for n in range(2 * size)]
    files = {f"P{n}.wav": (first, second)[n % 2](rng) for n in range(2 * size)}
    return files | {"participants.csv": table(rows)}

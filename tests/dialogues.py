"""The example study's synthetic dialogues, whose words and times are known, and sounds cut from them."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

import loquela
from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound

EXAMPLE = Path(loquela.__file__).parent / "example"


@cache
def dialogue(name="S01"):
    """Its samples and its utterances."""
    sound = Recorded.open(EXAMPLE / f"{name}.opus").read()
    return sound.samples, loquela.read_transcript(EXAMPLE / f"{name}.cha").utterances


def turns(speaker, name="S01"):
    samples, utterances = dialogue(name)
    spans = [utterance.span for utterance in utterances if utterance.speaker == speaker]
    return [samples[round(span.start * RATE) : round(span.end * RATE)] for span in spans]


def hiss(seconds, level=0.001):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype("f4")


def joined(parts, gap_s=0.6):
    """The parts with pauses around them, and where each starts and ends."""
    ends = np.cumsum([gap_s + len(part) / RATE for part in parts])
    samples = np.concatenate([*(x for part in parts for x in (hiss(gap_s), part)), hiss(gap_s)])
    return samples, [(end - len(part) / RATE, end) for part, end in zip(parts, ends.tolist(), strict=True)]


def recorded(*channels):
    return Recorded.of(*(Sound(samples, RATE) for samples in channels))


def wav_of(samples):
    soundfile.write(file := io.BytesIO(), samples, RATE, format="WAV")
    return file.getvalue()

"""The recordings on which speakers and roles are scored, each with who really speaks when."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from conversations import splice
from speechocean_speakers import clips

from loquela.audio.recorded import Recorded
from loquela.audio.sound import Sound


@dataclass
class Case:
    set: str
    sound: Sound
    truth: np.ndarray
    """For each 10 ms frame, who speaks."""
    children: list[bool]


def people(index: pd.DataFrame) -> list[list[Path]]:
    return [list(rows.path) for _, rows in index.groupby("speaker")]


def _index(data: Path, name: str) -> pd.DataFrame:
    index = pd.read_csv(data / "speech" / name / "index.csv", dtype={"speaker": str})
    return index.assign(path=[data / "speech" / name / file for file in index.file])


def adult_sets(data: Path, part: str) -> dict[str, pd.DataFrame]:
    ocean = clips(data).query("part == @part and age >= 18")
    return {"speechocean762": ocean, "TIMIT": _index(data, "timit"), "RAVDESS": _index(data, "ravdess")}


def cases(data: Path, part: str) -> Iterator[Case]:
    rng, ocean = np.random.default_rng(list(part.encode())), clips(data).query("part == @part")
    children, adults = people(ocean.query("age <= 10")), ocean.query("age >= 18")
    for sex, name in (("f", "child and woman"), ("m", "child and man")):
        others = people(adults.query("sex == @sex"))
        for number in range(32 if sex == "f" else 16):
            pair = [children[number % len(children)], others[rng.integers(len(others))]]
            yield Case(name, *splice(pair, rng, seconds=rng.choice([30, 60])), [True, False])
    for _ in range(8):
        three = [children[rng.integers(len(children))], *rng.permutation(np.array(people(adults)))[:2]]
        yield Case("child and two adults", *splice(three, rng), [True, False, False])
    for name, index in adult_sets(data, part).items():
        pairs = [pair for _, same in index.groupby("sex") for pair in combinations(people(same), 2)]
        for number in rng.permutation(len(pairs))[:12]:
            yield Case(f"same sex, {name}", *splice(pairs[number], rng, seconds=45), [False, False])
        for person in people(index):
            yield Case(f"one adult, {name}", *splice([person], rng, seconds=30), [False])
    for person in children * 2:
        yield Case("one child", *splice([person], rng, seconds=30), [True])
    yield from _whole_clips("clip of a child", ocean.query("age <= 10").path[::3], child=True)
    others = (_index(data, name).path[::step] for name, step in (("ravdess", 6), ("korean_talks", 4), ("sppas", 1)))
    yield from _whole_clips("clip of an adult", pd.concat([adults.path[::8], *others]), child=False)
    turns = pd.read_csv(data / "speech/ami/turns.csv")
    for file, rows in turns.groupby("file"):
        sound, (who, names) = Recorded.open(data / "speech/ami" / file).read(), rows.speaker.factorize()
        truth = np.zeros((sound.frame_count, len(names)), bool)
        for speaker, start, end in zip(who, rows.start_s, rows.end_s, strict=True):
            truth[round(100 * start) : round(100 * end), speaker] = True
        yield Case("AMI", sound, truth, [False] * len(names))


def _whole_clips(name: str, paths: pd.Series, *, child: bool) -> Iterator[Case]:
    for path in paths:
        sound = Recorded.open(path).read()
        yield Case(name, sound, np.ones((sound.frame_count, 1), bool), [child])

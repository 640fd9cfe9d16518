"""All the ways through an utterance's words, as the states of a hidden Markov model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import Floats
from loquela.recognition.alignment.lexicon import Variants
from loquela.recognition.alignment.mixtures import ALONE, FIRST, INSIDE, LAST, mixtures
from loquela.recognition.alignment.phoneset import SILENCE

OUTSIDE, PAUSE, UNKNOWN = -1, -2, -3
"""What a state holds, where it is no phone: all around the utterance, a pause in it, or speech of unknown sounds."""

_LEAST_FRAMES = {OUTSIDE: 1, PAUSE: 5, UNKNOWN: 10}
_PAUSE_COST = 3.0
_VARIANT_COST = 1.0


class _Node(NamedTuple):
    phone: int
    word: int
    variant: int = -1
    segment: int = -1
    place: int = INSIDE
    cost: float = 0.0


@dataclass(frozen=True)
class Graph:
    """A column for each state. States come before those that they lead to; the first and the last are `OUTSIDE`."""

    phone: NDArray[np.intp]
    senone: NDArray[np.intp]
    word: NDArray[np.intp]
    """Which word it is of, or else comes before."""
    variant: NDArray[np.intp]
    segment: NDArray[np.intp]
    cost: Floats
    """Of entering it."""
    sources: NDArray[np.int32]
    """The states that lead to state `s` are `sources[bounds[s] : bounds[s + 1]]`."""
    bounds: NDArray[np.int32]


def build_graph(words: Sequence[Variants]) -> Graph:
    nodes, before = _phones(words)
    after: list[list[int]] = [[] for _ in nodes]
    for index, sources in enumerate(before):
        for source in sources:
            after[source].append(index)
    contexts = [node.phone if node.phone >= 0 else SILENCE for node in nodes]
    triphones = mixtures().triphones
    rows: list[tuple[int, int, int, int, int]] = []
    costs: list[float] = []
    sources_of: list[list[int]] = []
    exits: dict[tuple[int, int], list[int]] = {}  # The last states of a node, by the phone that they expect next.

    for index, node in enumerate(nodes):
        lefts, rights = (sorted({contexts[other] for other in side[index]}) for side in (before, after))
        copies = [([a], [b]) for a in lefts for b in rights] if node.phone >= 0 else [(lefts, rights)]
        for left, right in copies:
            entries = [s for n in before[index] if contexts[n] in left for s in exits[n, contexts[index]]]
            senones = (
                triphones[node.place, node.phone, left[0], right[0]].tolist()
                if node.phone >= 0
                else [-1] * _LEAST_FRAMES[node.phone]
            )
            for step, senone in enumerate(senones):
                sources_of.append([len(rows) - 1] if step else entries)
                rows.append((node.phone, senone, node.word, node.variant, node.segment))
                costs.append(0.0 if step else node.cost)
            for context in right:
                exits.setdefault((index, context), []).append(len(rows) - 1)
    phone, senone, word, variant, segment = np.array(rows).T
    flat = np.array([source for sources in sources_of for source in sources], np.int32)
    bounds = np.cumsum([0, *map(len, sources_of)], dtype=np.int32)
    return Graph(phone, senone, word, variant, segment, np.array(costs, np.float32), flat, bounds)


def _phones(words: Sequence[Variants]) -> tuple[list[_Node], list[list[int]]]:
    """The phones without their contexts, and for each those that may come before it."""
    nodes, before = [_Node(OUTSIDE, 0)], [list[int]()]

    def add(node: _Node, sources: list[int]) -> int:
        nodes.append(node)
        before.append(sources)
        return len(nodes) - 1

    ends = [0]
    for word, variants in enumerate(words):
        starts = [*ends, add(_Node(PAUSE, word, cost=_PAUSE_COST), ends)] if word else ends
        ends = [] if variants else [add(_Node(UNKNOWN, word), starts)]
        for variant, segments in enumerate(variants):
            steps = [(index, phones) for index, segment in enumerate(segments) for phones in segment.stand_ins]
            places = [FIRST, *[INSIDE] * (len(steps) - 2), LAST] if len(steps) > 1 else [ALONE]
            last = starts
            for (segment, phones), place in zip(steps, places, strict=True):
                cost = _VARIANT_COST * (variant > 0 and last is starts)
                last = [add(_Node(phone, word, variant, segment, place, cost), last) for phone in phones]
            ends += last
    add(_Node(OUTSIDE, len(words)), ends)
    return nodes, before

"""The two Viterbi searches. Scores are log likelihood ratios; a row of them is a frame."""

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import Floats
from loquela.compiling import strict_kernel

Indices = NDArray[np.int32]
IMPOSSIBLE = -1e30


def best_paths(scores: Floats, costs: Floats, sources: Indices, bounds: Indices) -> tuple[Floats, NDArray[np.uint8]]:
    """From a graph's first state: each state's last score, and at each frame which source it came from, from 1."""
    totals, choices = np.full(len(costs), IMPOSSIBLE, np.float32), np.zeros(scores.shape, np.uint8)
    totals[0] = 0
    _advance(scores, costs, sources, bounds, totals, choices)
    return totals, choices


@strict_kernel
def _advance(
    scores: Floats, costs: Floats, sources: Indices, bounds: Indices, totals: Floats, choices: NDArray[np.uint8]
) -> None:
    for frame in range(len(scores)):
        for state in range(len(totals) - 1, -1, -1):
            best = totals[state]
            for arc in range(bounds[state], bounds[state + 1]):
                entered = totals[sources[arc]] - costs[state]
                if entered > best:
                    best = entered
                    choices[frame, state] = arc - bounds[state] + 1
            totals[state] = best + scores[frame, state]


def trace(choices: NDArray[np.uint8], sources: Indices, bounds: Indices, state: int) -> Indices:
    """The state at each frame of the best path that ends in this one."""
    path = np.empty(len(choices), np.int32)
    for frame in range(len(choices) - 1, -1, -1):
        path[frame] = state
        if choice := choices.item(frame, state):
            state = sources.item(bounds.item(state) + choice - 1)
    return path


def sweep(scores: Floats, columns: Indices, leaps: Floats, entries: Floats) -> tuple[Floats, Indices]:
    """Along a chain that may be entered at any frame: the best score of ending at each frame, and where it began.

    A state is reached from the one before it or, with its score in `leaps`, from the one before that.
    """
    count = len(columns)
    totals, begun = np.full((2, count + 2), IMPOSSIBLE, np.float32), np.zeros((2, count + 2), np.int32)
    ends, starts = np.empty(len(scores), np.float32), np.empty(len(scores), np.int32)
    _sweep(scores, columns, leaps, entries, totals, begun, ends, starts)
    return ends, starts


@strict_kernel
def _sweep(
    scores: Floats,
    columns: Indices,
    leaps: Floats,
    entries: Floats,
    totals: Floats,
    begun: Indices,
    ends: Floats,
    starts: Indices,
) -> None:
    count = len(columns)
    for frame in range(len(scores)):
        old, new, was, now = totals[frame % 2], totals[1 - frame % 2], begun[frame % 2], begun[1 - frame % 2]
        old[1], was[1] = entries[frame], frame
        row = scores[frame]
        for state in range(count):
            stay, step, leap = old[state + 2], old[state + 1], old[state] + leaps[state]
            stayed, stepped, leapt = was[state + 2], was[state + 1], was[state]
            start = stepped if step > stay else stayed
            best = max(stay, step)
            now[state + 2] = leapt if leap > best else start
            new[state + 2] = max(best, leap) + row[np.uint32(columns[state])]
        ends[frame], starts[frame] = new[count + 1], now[count + 1]

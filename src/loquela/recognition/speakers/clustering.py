"""From blocks of speech to speakers: start with too many, and join those that are one person."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from loquela.audio.sound import Floats
from loquela.recognition.speakers.blocks import Blocks, best_path
from loquela.stats.arrays import Indices

MOST_SPEAKERS = 8
SAME_VOICE = 0.65
"""The cosine from which two recordings' coordinates are taken for one person's."""

_SEGMENT_S = 1.5
_MOST_SEGMENTS = 1500
_FIRST_CLUSTERS = 10
_SHARPNESS = 50.0
"""Log likelihood for each second and unit of cosine."""
_ROUNDS = 3
_APART = 0.42
_BRIEF_S = 0.5
_ONE_CHILD_BONUS = 0.08
_LIKENESS_NOISE = 0.05
_LABELS_WEIGHT = 0.25
_SLIVER_S, _SLIVER, _SLIVER_BONUS = 4.0, 0.04, 0.25


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9))


def fits(blocks: Blocks, labels: Indices) -> Floats:
    """How well each block fits each label's voice, as a log likelihood."""
    return _SHARPNESS * blocks.seconds[:, None] * (blocks.voices @ unit(blocks.totals(labels)).T)


def cluster(blocks: Blocks, count: int | None, marked: Indices, known: Sequence[Floats] = ()) -> Indices:
    """A speaker for each block.

    `marked` numbers the blocks whose speaker is given from 0, and has -1 for the rest. `known` holds the coordinates of
    voices from other recordings.
    """
    fixed = int(marked.max()) + 1
    labels = _refined(blocks, np.where(marked >= 0, marked, fixed + _first_guess(blocks)), marked)
    while labels.max() >= max(1, fixed, count or 0):
        apart = distances(blocks, labels) + sum(_unlike(blocks, labels, voice) for voice in known)
        pairs = [pair for pair in combinations(range(len(apart)), 2) if pair[1] >= fixed]
        kept, joined = min(pairs, key=apart.__getitem__)
        if not count and apart[kept, joined] > _APART and len(apart) <= MOST_SPEAKERS:
            break
        labels = _refined(blocks, np.where(labels == joined, kept, labels), marked, count or 1)
    return labels


def segments(blocks: Blocks) -> Indices:
    """Numbers blocks so that those which are almost surely one speaker's go together."""
    numbers, number, seconds = np.zeros(len(blocks.costs), np.intp), -1, 0.0
    for place, (cost, own) in enumerate(zip(blocks.costs.tolist(), blocks.seconds.tolist(), strict=True)):
        if not place or cost < 2 or seconds > _SEGMENT_S:
            number, seconds = number + 1, 0.0
        numbers[place], seconds = number, seconds + own
    return numbers


def _first_guess(blocks: Blocks) -> Indices:
    own = segments(blocks)
    voices, seconds = unit(blocks.totals(own)), blocks.seconds_of(own)
    long = np.flatnonzero(seconds >= min(0.5, float(np.median(seconds))))
    chosen = long[:: len(long) // _MOST_SEGMENTS + 1]
    if len(chosen) < 2:
        return np.zeros_like(own)
    groups = fcluster(linkage(voices[chosen], "ward"), _FIRST_CLUSTERS, "maxclust")
    centres = unit(np.array([voices[chosen[groups == group]].sum(axis=0) for group in np.unique(groups)]))
    return np.asarray((voices @ centres.T).argmax(axis=1)[own])


def _refined(blocks: Blocks, labels: Indices, marked: Indices, least: int = 1) -> Indices:
    """Give each block to the voice that it fits, and learn the voices again."""
    labels = np.unique(labels, return_inverse=True)[1]
    for _ in range(_ROUNDS):
        scores = fits(blocks, labels)
        scores[marked >= 0, marked[marked >= 0]] += 1e3
        before, labels = labels, np.unique(best_path(scores, blocks.costs), return_inverse=True)[1]
        if labels.max() < least - 1 or (labels != before).mean() < 0.005:
            return before if labels.max() < least - 1 else labels
    return labels


def distances(blocks: Blocks, labels: Indices) -> Floats:
    """One minus the cosine between each two voices, less what chance gives to voices that are heard briefly.

    A sliver of a recording that has the same role as a larger voice is more likely its laugh or whisper than a visitor.
    Two that are equally like a child are more likely one.
    """
    voices, seconds = unit(blocks.totals(labels)), blocks.seconds_of(labels) + 1e-3
    chance = np.sqrt(1 + _BRIEF_S / seconds)
    apart = 2 - (1 + voices @ voices.T) * np.outer(chance, chance)
    odds, slight = blocks.totals(labels, blocks.child_odds) / seconds, seconds < max(_SLIVER_S, _SLIVER * seconds.sum())
    child = odds > 0
    apart -= _ONE_CHILD_BONUS * (np.outer(child, child) & (np.abs(np.subtract.outer(odds, odds)) < 1))
    alike = np.equal.outer(child, child) & np.logical_or.outer(slight, slight)
    return np.asarray(apart + _LABELS_WEIGHT * (0.7 - _togetherness(blocks, labels)) - _SLIVER_BONUS * alike)


def _unlike(blocks: Blocks, labels: Indices, known: Floats) -> Floats:
    """Two voices are further apart when one is a known person's and the other is less like it."""
    alike = unit(blocks.totals(labels)[:, : len(known)]) @ unit(known)
    long = blocks.seconds_of(labels) > _SLIVER_S
    differences = np.abs(np.subtract.outer(alike, alike)) * (np.maximum.outer(alike, alike) >= SAME_VOICE)
    return np.asarray(np.maximum(0, differences - _LIKENESS_NOISE) * np.outer(long, long))


def _togetherness(blocks: Blocks, labels: Indices) -> Floats:
    """For each two voices, how often the segmentation model gives them one label when both are in a window."""
    size = labels.max() + 1
    same, both = np.zeros((size, size)), np.zeros((size, size))
    for local in blocks.local.T:
        seconds = np.zeros((local.max() // 3 + 1, 3, size))
        np.add.at(seconds.reshape(-1, size), (local[local >= 0], labels[local >= 0]), blocks.seconds[local >= 0])
        same += np.einsum("wva,wvb->ab", seconds, seconds)
        both += seconds.sum(axis=1).T @ seconds.sum(axis=1)
    return np.asarray((same + 0.5) / (both + 1), np.float32)

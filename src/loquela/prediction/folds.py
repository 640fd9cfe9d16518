"""Splitting rows so that no participant is on both sides."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from loquela.audio.sound import Floats
from loquela.stats.arrays import Indices, Mask


def stratified(people: Indices, outcome: Floats, count: int, *, seed: int = 0) -> Indices:
    """Each row's fold. People are ordered by their mean outcome and dealt out, so every fold has its share of each."""
    rng = np.random.default_rng(seed)
    _, person = np.unique(people, return_inverse=True)
    means = np.bincount(person, outcome) / np.bincount(person)
    order = np.lexsort((rng.random(len(means)), means.round(6)))
    count = min(count, len(means))
    # The same deal in every round would give the first fold the lowest of each; one that turns keeps classes apart.
    deal = np.tile(rng.permutation(count), len(means) // count + 1)[: len(means)]
    if len(np.unique(means.round(6))) > count:
        deal = np.concatenate([rng.permutation(count) for _ in range(0, len(means), count)])[: len(means)]
    folds = np.empty(len(means), np.intp)
    folds[order] = deal
    return folds[person]


def splits(folds: Indices) -> Iterator[tuple[Mask, Mask]]:
    """The rows to learn from, and those to try."""
    for fold in np.unique(folds):
        yield folds != fold, folds == fold


def balanced_weights(people: Indices, classes: Indices | None) -> Floats:
    """Every participant counts once within a class, and every class the same. The mean weight is 1."""
    labels = np.zeros(len(people), np.intp) if classes is None else classes
    cells = list(zip(people.tolist(), labels.tolist(), strict=True))
    rows = Counter(cells)
    members = Counter(label for _, label in rows)
    weights = np.array([1 / rows[cell] / members[cell[1]] for cell in cells], np.float32)
    return np.asarray(weights / weights.mean(), np.float32)

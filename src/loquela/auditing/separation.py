"""Whether sets of features tell labels apart, by permutations and folds that keep each participant together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from loquela.stats.arrays import Array, Indices
from loquela.stats.ranks import ranks as ranks_of
from loquela.stats.resampling import at_least

PERMUTATIONS = 2000
_RIDGE = 0.3


@dataclass(frozen=True)
class Probe:
    """One row of features for each unit; NaN where unknown."""

    features: Array
    agree: bool = False
    """It counts only as far as both of its two features differ, and in the same direction."""


@dataclass(frozen=True)
class Separation:
    p: float
    """Corrected across all the probes of the call."""
    score: float
    """Out of fold: unweighted average recall, or the correlation with a number."""
    strongest: int
    """The feature that differs most."""


def separate(
    probes: Mapping[str, Probe], labels: Sequence[str] | Array, participants: Sequence[str]
) -> dict[str, Separation]:
    """Each probe is tried by its best feature and by a ridge model of all, with Westfall and Young's correction."""
    person = np.unique(participants, return_inverse=True)[1]
    targets = _targets(labels)
    shuffled = targets[_orders(person)].transpose(1, 0, 2)  # unit, permutation, column; the first is the truth
    shares, found = {}, {}
    for name, probe in probes.items():
        ranks = _ranks(probe.features)
        if not ranks.any():
            continue
        alike = np.tensordot(ranks, shuffled, (0, 0))
        each = (alike**2).sum(axis=2)
        guesses = np.tensordot(_out_of_fold(ranks, person), shuffled, (1, 0))
        together = (guesses * shuffled).sum(axis=(0, 2)) / np.sqrt((guesses**2).sum(axis=(0, 2)) + 1e-12)
        statistics = (
            [each.min(axis=0) * ((alike[0] * alike[1]).sum(axis=1) > 0)]
            if probe.agree
            else [each.max(axis=0), together]
        )
        shares[name] = np.min([_reached(statistic.round(9)) for statistic in statistics], axis=0)
        best = int(each[:, 0].argmax())
        single = _out_of_fold(ranks[:, [best]], person) @ targets
        found[name] = _score(guesses[:, 0] if not probe.agree else single, targets, labels), best
    smallest = np.min(list(shares.values()), axis=0) if shares else np.zeros(0)
    return {name: Separation(float(at_least(-shares[name][0], -smallest).mean()), *found[name]) for name in shares}


def _reached(statistics: Array) -> Indices:
    """For each, how many are at least as large."""
    return len(statistics) - np.searchsorted(np.sort(statistics), statistics)


def _targets(labels: Sequence[str] | Array) -> Array:
    """Centred columns of unit length: one for each group, or the ranks of a number."""
    if isinstance(labels, np.ndarray):
        return _ranks(labels[:, None])
    groups = np.unique(labels, return_inverse=True)[1]
    return _ranks(np.eye(groups.max() + 1)[groups])


def _ranks(features: Array) -> Array:
    """What is unknown gets the middle rank, so that being unknown says nothing."""
    ranks = np.nan_to_num(ranks_of(features) - ((~np.isnan(features)).sum(axis=0) + 1) / 2)
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-12))


def _orders(person: Indices) -> Indices:
    """Those in one group change places with each other; one who is in several swaps their own labels."""
    blocks = np.where(np.bincount(person)[person] > 1, person + 1, 0)
    keys = np.random.default_rng(0).random((PERMUTATIONS, len(person)))
    keys[0] = np.arange(len(person)) / len(person)
    orders = np.argsort(blocks + keys, axis=1)
    return np.asarray(orders[:, np.argsort(orders[0])])


def _out_of_fold(ranks: Array, person: Indices) -> Array:
    """The matrix that turns labels into a ridge model's guesses, each made without that unit's participant."""
    kernel = ranks @ ranks.T
    inverse = np.linalg.inv(kernel / max(np.trace(kernel) / len(kernel), 1e-12) + _RIDGE * np.eye(len(kernel)))
    own = np.where(person[:, None] == person, inverse, 0)
    return np.asarray(np.eye(len(kernel)) - np.linalg.solve(own, inverse))


def _score(guesses: Array, targets: Array, labels: Sequence[str] | Array) -> float:
    if isinstance(labels, np.ndarray):
        return float(np.corrcoef(guesses[:, 0], targets[:, 0])[0, 1]) if guesses.std() else 0.0
    truth = targets.argmax(axis=1)
    middles = np.array([guesses[truth == group].mean(axis=0) for group in range(targets.shape[1])])
    right = (guesses - middles.mean(axis=0)).argmax(axis=1) == truth
    return float(np.mean([right[truth == group].mean() for group in range(targets.shape[1])]))

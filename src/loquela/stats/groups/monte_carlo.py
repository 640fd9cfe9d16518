"""Tests of F that permute whole participants (Kiss 2017 section 3.4.3), for each measure and for families of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from loquela.stats.arrays import Array, Indices, Mask
from loquela.stats.groups.sample import Sample
from loquela.stats.resampling import at_least, monte_carlo_p, permutations

_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Permuted:
    p: Array
    familywise: Array
    """Against the largest F of all measures in each permutation (Westfall and Young 1993)."""
    joint: Array
    """For each family, of the sum over its measures of ln(1 + F df / error df), which is -ln of Wilks's lambda."""


def _by_relabelling(sample: Sample, orders: Indices) -> tuple[Array, Array]:
    """The ratio of the sums of squares between and within groups, and F over that, for each order of the labels."""
    labels, gaps = sample.group[orders], np.flatnonzero(sample.present.min(axis=0) == 0)
    between = np.zeros((len(orders), sample.values.shape[1]))
    filled = np.full_like(between, sample.groups)
    for group in range(sample.groups):
        members = (labels == group).astype(np.float64)
        squares, counts = (members @ sample.centred) ** 2, members @ sample.present[:, gaps]
        squares[:, gaps] *= members[0].sum() / counts.clip(1)
        filled[:, gaps] -= counts == 0
        between += squares / max(members[0].sum(), 1)
    total = (sample.centred**2).sum(axis=0)
    return between / np.maximum(total - between, 1e-12 * total), (sample.present.sum(axis=0) - filled) / (filled - 1)


def _restricted(orders: Indices, rows: Mask) -> Indices:
    """Orders of these rows alone. Each cycle is followed past the other rows, so most rows move as they do in all."""
    own = np.ascontiguousarray(orders[:, rows])
    flat = own.reshape(-1)
    gaps = np.flatnonzero(~rows[flat])
    while len(gaps):
        flat[gaps] = orders[gaps // own.shape[1], flat[gaps]]
        gaps = gaps[~rows[flat[gaps]]]
    return np.asarray((np.cumsum(rows) - 1)[own])


def _by_residuals(sample: Sample, orders: Indices) -> tuple[Array, Array]:
    """The same, permuting what the covariates leave unexplained (Freedman and Lane 1983)."""
    ratios = np.full((len(orders), sample.values.shape[1]), np.nan)
    factors = np.full(sample.values.shape[1], np.nan)
    for rows, columns, nuisance, added in sample.parts:
        own, left, space = (
            _restricted(orders, rows),
            sample.centred[np.ix_(rows, columns)],
            np.hstack([nuisance, added]),
        )
        left = left - nuisance @ (nuisance.T @ left)
        if len(columns) < space.shape[1]:  # moving the residuals is the same as moving the design back, and quicker
            moved = np.empty((len(columns), *own.shape))
            moved[:, np.arange(len(own))[:, None], own] = left.T[:, None]
            squares = (moved @ space).T ** 2
        else:
            squares = np.array([one[own] @ left for one in space.T]) ** 2
        total = (left**2).sum(axis=0)
        ratios[:, columns] = squares[nuisance.shape[1] :].sum(axis=0) / np.maximum(
            total - squares.sum(axis=0), 1e-12 * total
        )
        factors[columns] = (rows.sum() - space.shape[1]) / max(added.shape[1], 1)
    return ratios, factors


def _orders(sample: Sample, count: int, seed: int) -> Iterator[Indices]:
    """First the order as it is. The permutations depend on the seed and the number of participants alone."""
    people = len(sample.group)
    yield np.arange(people)[None]
    batch = int(np.clip(_CELLS_AT_ONCE // people, 10, 1000))
    for start in range(0, count, batch):
        yield permutations(people, min(batch, count - start), seed=seed * 2**32 + start)


def permutation_test(sample: Sample, *, count: int, seed: int = 0, families: Sequence[Indices] = ()) -> Permuted:
    """`families` lists the columns of each."""
    weights = np.zeros((sample.values.shape[1], len(families)))
    for family, columns in enumerate(families):
        weights[columns, family] = 1
    observed, reached, largest, joint = None, np.zeros(len(weights)), [], []
    for orders in _orders(sample, count, seed):
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios, factors = (_by_residuals if sample.adjusted else _by_relabelling)(sample, orders)
            f = ratios * factors
        observed = np.where(np.isfinite(f[0]), f[0], np.nan) if observed is None else observed
        usable = np.isfinite(f + observed)
        f = np.where(usable, f, 0)
        reached += at_least(observed - 1e-12, f).sum(axis=0)
        largest.append(f.max(axis=1))
        if families:
            joint.append(np.log1p(np.where(usable, ratios, 0)) @ weights)
    assert observed is not None
    maxima = np.sort(np.concatenate(largest))
    beyond = len(maxima) - np.searchsorted(maxima, observed * (1 - 1e-9) - 1e-12)
    p, familywise = (np.where(np.isnan(observed), np.nan, counts / (count + 1)) for counts in (reached, beyond))
    return Permuted(p, familywise, monte_carlo_p(joint[0][0], np.concatenate(joint[1:])) if families else np.zeros(0))

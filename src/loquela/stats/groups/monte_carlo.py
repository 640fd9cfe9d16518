"""Tests that permute whole participants (Kiss 2017 section 3.4.3), for each measure and for families of them.

The statistic is Welch's F on the scale of chi-square, whose law hardly depends on the groups' variances. With the plain
F, permuting would find too many differences where a small group varies more (Janssen 1997).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from loquela.stats.arrays import Array, Indices
from loquela.stats.groups.oneway import fit
from loquela.stats.groups.sample import Sample
from loquela.stats.groups.unequal import welch, welch_f
from loquela.stats.resampling import at_least, monte_carlo_p, permutations

_CELLS_AT_ONCE, _IN_THE_CACHE = 500_000, 16_000
_LEAST_VARIANCE = 0.02
"""As a share of that of everyone. A count that is mostly 0 leaves a group with none in many permutations."""


@dataclass(frozen=True)
class Permuted:
    p: Array
    familywise: Array
    """Against the largest statistic of all measures in each permutation (Westfall and Young 1993)."""
    joint: Array
    """For each family, of the sum of its measures' statistics."""


def _as_chi_square(f: Array, df: Array, df_error: Array) -> Array:
    """Bartlett's transform, per degree of freedom."""
    return np.asarray((df_error + df / 2 - 1) * np.log1p(f * df / df_error) / df)


class _Relabelling:
    """The statistic by order of the labels and by measure, a few measures at a time for the processor's cache."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.moments = sample, np.stack([sample.present, sample.centred, sample.centred**2])
        self.least = _LEAST_VARIANCE * self.moments[2].sum(axis=0) / self.moments[0].sum(axis=0)
        self.gaps = np.isnan(sample.values).sum(axis=0)

    def __call__(self, orders: Indices) -> Array:
        groups, (count, people) = self.sample.groups, orders.shape
        members = (self.sample.group[orders] == np.arange(groups)[:, None, None]).astype(np.float64)
        sizes, found = members[:, :1].sum(axis=2, keepdims=True), np.empty((count, len(self.gaps)))
        for start in range(0, len(self.gaps), width := max(16, _IN_THE_CACHE // (groups * count))):
            own = slice(start, start + width)
            moments = self.moments[0 if self.gaps[own].any() else 1 :, :, own]
            *counts, sums, squares = (members.reshape(-1, people) @ moments).reshape(len(moments), groups, count, -1)
            n = counts[0] if counts else sizes
            means = sums / n
            variances = np.maximum((squares - sums * means) / (n - 1), self.least[own])
            found[:, own] = _as_chi_square(*welch_f(n, means, variances))
        return found


def _unexplained(sample: Sample) -> Sample:
    """What the covariates leave of each measure, which is what may change groups (Still and White 1981)."""
    values = np.full_like(sample.values, np.nan)
    for rows, columns, nuisance, _ in sample.parts:
        own = sample.centred[np.ix_(rows, columns)]
        values[np.ix_(rows, columns)] = own - nuisance @ (nuisance.T @ own)
    return replace(sample, values=values)


def _orders(people: int, count: int, seed: int) -> Iterator[Indices]:
    """The permutations depend on the seed and the number of participants alone."""
    batch = int(np.clip(_CELLS_AT_ONCE // people, 10, 200))
    for start in range(0, count, batch):
        yield permutations(people, min(batch, count - start), seed=seed * 2**32 + start)


def permutation_test(sample: Sample, *, count: int, seed: int = 0, families: Sequence[Indices] = ()) -> Permuted:
    """`families` lists the columns of each."""
    people, measures = sample.values.shape
    weights = np.zeros((measures, len(families)))
    for family, columns in enumerate(families):
        weights[columns, family] = 1
    with np.errstate(divide="ignore", invalid="ignore"):
        relabelled = _Relabelling(_unexplained(sample) if sample.adjusted else sample)
        if sample.adjusted:
            tested = welch(sample, fit(sample))
            observed = _as_chi_square(tested.statistic, tested.df, tested.df_error)
        else:
            observed = relabelled(np.arange(people)[None])[0]
        known = np.isfinite(observed)
        observed, reached, largest, joint = np.where(known, observed, 0), np.zeros(measures), [], []
        for orders in _orders(people, count, seed):
            drawn = relabelled(orders)
            drawn = np.where(np.isfinite(drawn) & known, drawn, 0)
            reached += at_least(observed - 1e-12, drawn).sum(axis=0)
            largest.append(drawn.max(axis=1))
            joint.append(drawn @ weights)
    beyond = count - np.searchsorted(np.sort(np.concatenate(largest)), observed * (1 - 1e-9) - 1e-12)
    p, familywise = (np.where(known, (counts + 1) / (count + 1), np.nan) for counts in (reached, beyond))
    return Permuted(p, familywise, monte_carlo_p(observed @ weights, np.concatenate(joint)))

"""The tables of overall and pairwise tests.

The procedure is that of Lee et al. section 3.2, but with Welch's form of a test where pooling variances would mislead.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from loquela.stats.arrays import Mask
from loquela.stats.distributions import tukey_sf
from loquela.stats.groups import oneway, unequal
from loquela.stats.groups.effects import effect_sizes
from loquela.stats.groups.monte_carlo import permutation_test
from loquela.stats.groups.protocol import ALPHA, Protocol
from loquela.stats.groups.sample import Sample
from loquela.stats.ranks import ranks

BY_RANK = ("kruskal", "welch_ranks")


def _chosen(where: Sequence[Mask], tests: Sequence[oneway.Tested]) -> oneway.Tested:
    return oneway.Tested(*(np.select(where, parts) for parts in zip(*(vars(t).values() for t in tests), strict=True)))


class Differences:
    """Every measure's tests in one set of groups."""

    def __init__(self, sample: Sample, names: Sequence[str], protocol: Protocol) -> None:
        self.sample, self.names, self.protocol = sample, np.array(names, object), protocol
        self.model = oneway.fit(sample)
        pooled, own = oneway.anova(self.model), unequal.welch(sample, self.model)
        self.equal_variance = oneway.equal_variance(sample, self.model)
        uneven = (self.equal_variance < ALPHA) | unequal.understated(sample, pooled, own)
        self.normality = oneway.normality(unequal.evened(sample, self.model, uneven))
        tests = {"anova": pooled, "ancova": pooled, "welch": own}
        tests["permutation"] = _chosen([np.isnan(own.p), ~np.isnan(own.p)], [pooled, own])
        plain, auto = "ancova" if sample.adjusted else "anova", protocol.test == "auto"
        self.test = np.full(len(uneven), plain if protocol.test in ("auto", "anova") else protocol.test, object)
        """The name of each measure's."""
        if auto:
            self.test[uneven & ~np.isnan(own.p)] = "welch"
            met = (self.normality >= ALPHA) & ~(uneven & np.isnan(own.p))
            self.test[~met & (not sample.adjusted)] = "kruskal"
        if "kruskal" in self.test:
            ranked = replace(sample, values=ranks(sample.values))
            model = oneway.fit(ranked)
            tests |= {"kruskal": oneway.kruskal(model), "welch_ranks": (own := unequal.welch(ranked, model))}
            uneven = unequal.understated(ranked, oneway.anova(model), own) & ~np.isnan(own.p)
            self.test[auto & uneven & (self.test == "kruskal")] = "welch_ranks"
        self.tested = _chosen([self.test == name for name in tests], list(tests.values()))

    def overall(self) -> pd.DataFrame:
        model, tested = self.model, self.tested
        with np.errstate(invalid="ignore"):
            explained = model.between / (model.between + model.within)
        columns = {
            "measure": self.protocol.measures,
            "n": self.sample.counts.sum(axis=0).astype(int),
            "p_normality": self.normality,
            "p_equal_variance": self.equal_variance,
            "test": self.test,
            "statistic": tested.statistic,
            "df": tested.df,
            "df_error": tested.df_error,
            "eta_squared": explained,
            "p": tested.p,
        }
        return pd.DataFrame(columns)

    def pairs(self) -> pd.DataFrame:
        """A row for each measure and pair, in that order."""
        sample, tested, protocol = self.sample, self.tested, self.protocol
        a, b = oneway.pair_indices(sample.groups)
        p = tested.pair_p
        for pair in range(len(a) if protocol.test == "permutation" else 0):
            two = np.select([sample.group == a[pair], sample.group == b[pair]], [0, 1], -1)
            part = Sample.of(sample.values, two, 2, sample.covariates)
            permuted = permutation_test(part, count=protocol.permutations, seed=protocol.seed).p
            p[pair] = np.where(np.isnan(p[pair]), np.nan, permuted)
        posthoc = np.minimum(p * (~np.isnan(p)).sum(axis=0), 1)
        if protocol.posthoc == "tukey" and protocol.test != "permutation":
            for column in np.flatnonzero(~np.isin(self.test, BY_RANK) & ~np.isnan(tested.df)):
                means = int(tested.df[column]) + 1
                posthoc[:, column] = tukey_sf(tested.pair_statistic[:, column], means, tested.pair_df[:, column])
        d, low, high = effect_sizes(sample, replicates=protocol.bootstraps, seed=protocol.seed)
        n = sample.counts.astype(int)
        means = self.model.means + np.nansum(sample.values, axis=0) / n.sum(axis=0).clip(1)
        columns = {
            "measure": np.array(protocol.measures, object),
            "group_a": self.names[a, None],
            "group_b": self.names[b, None],
            "effect": d,
            "p": p,
            "p_adjusted": np.nan,
            "effect_low": low,
            "effect_high": high,
            "p_posthoc": posthoc,
            "test": np.where(self.test == "kruskal", "dunn", self.test),
            "statistic": tested.pair_statistic,
            "df": np.where(self.test == "kruskal", np.nan, tested.pair_df),
            "n_a": n[a],
            "n_b": n[b],
            "mean_a": means[a],
            "mean_b": means[b],
            "hedges_g": d * (1 - 3 / (4 * (n[a] + n[b]) - 9)),
        }
        return pd.DataFrame({name: np.broadcast_to(cells, p.shape).T.ravel() for name, cells in columns.items()})

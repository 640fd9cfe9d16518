"""The tables of overall and pairwise tests, by the procedure of Lee et al. section 3.2."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from loquela.stats.distributions import tukey_sf
from loquela.stats.groups import oneway
from loquela.stats.groups.effects import effect_sizes
from loquela.stats.groups.monte_carlo import permutation_test
from loquela.stats.groups.protocol import ALPHA, Protocol
from loquela.stats.groups.sample import Sample


class Differences:
    """Every measure's tests in one set of groups."""

    def __init__(self, sample: Sample, names: Sequence[str], protocol: Protocol) -> None:
        self.sample, self.names, self.protocol = sample, np.array(names, object), protocol
        self.model = oneway.fit(sample)
        self.normality, self.equal_variance = oneway.assumptions(sample, self.model)
        chosen = protocol.test
        if chosen == "auto":
            met = (self.normality >= ALPHA) & ~(self.equal_variance < ALPHA)
            self.by_rank = ~met & (not sample.adjusted)
        else:
            self.by_rank = np.full(len(self.normality), chosen == "kruskal")
        self.tested = oneway.welch(sample) if chosen == "welch" else oneway.anova(self.model)
        if self.by_rank.any():
            both = zip(astuple(oneway.kruskal(sample)), astuple(self.tested), strict=True)
            self.tested = oneway.Tested(*(np.where(self.by_rank, ranked, plain) for ranked, plain in both))
        self.name = chosen if chosen in ("welch", "permutation") else "ancova" if sample.adjusted else "anova"

    def overall(self) -> pd.DataFrame:
        model, tested = self.model, self.tested
        with np.errstate(invalid="ignore"):
            explained = model.between / (model.between + model.within)
        columns = {
            "measure": self.protocol.measures,
            "n": self.sample.counts.sum(axis=0).astype(int),
            "p_normality": self.normality,
            "p_equal_variance": self.equal_variance,
            "test": np.where(self.by_rank, "kruskal", self.name),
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
            for column in np.flatnonzero(~self.by_rank & ~np.isnan(tested.df)):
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
            "test": np.where(self.by_rank, "dunn", self.name),
            "statistic": tested.pair_statistic,
            "df": np.where(self.by_rank, np.nan, tested.pair_df),
            "n_a": n[a],
            "n_b": n[b],
            "mean_a": means[a],
            "mean_b": means[b],
            "hedges_g": d * (1 - 3 / (4 * (n[a] + n[b]) - 9)),
        }
        return pd.DataFrame({name: np.broadcast_to(cells, p.shape).T.ravel() for name, cells in columns.items()})

"""A whole comparison of groups: from one row for each participant to the tables of findings."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from loquela.problems import LoquelaError, counted
from loquela.stats.arrays import Array, Indices, Mask
from loquela.stats.corrections import adjust
from loquela.stats.describe import describe
from loquela.stats.groups import subgroups
from loquela.stats.groups.correlation import spearman
from loquela.stats.groups.covariates import covariate_balance
from loquela.stats.groups.differences import Differences
from loquela.stats.groups.manova import fifty_fifty
from loquela.stats.groups.monte_carlo import permutation_test
from loquela.stats.groups.oneway import fit
from loquela.stats.groups.protocol import Protocol, in_order
from loquela.stats.groups.sample import Sample
from loquela.stats.groups.unequal import row_weights

_COMPLETE_SHARE = 0.8


@dataclass
class Findings:
    people: pd.DataFrame
    group: pd.Series
    protocol: Protocol
    groups: list[str]
    balance: pd.DataFrame
    comparisons: pd.DataFrame
    tests: pd.DataFrame
    descriptives: pd.DataFrame
    correlations: pd.DataFrame
    families: pd.DataFrame
    untested: dict[str, list[str]] = field(default_factory=dict)
    """The measures that some or all tests had to leave out, by cause."""
    clustering: subgroups.Clustering | None = None
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    clustered: list[str] = field(default_factory=list)


def _members(group: pd.Series, name: str, protocol: Protocol) -> pd.Series:
    return group.isin(protocol.merged.get(name, [name]))


def compare_groups(people: pd.DataFrame, group: pd.Series, protocol: Protocol) -> Findings:
    """Every participant has a group, and a value in each column that is adjusted for."""
    names, measures = in_order(group), np.array(protocol.measures, object)
    values = people[list(measures)].to_numpy(float)
    covariates = pd.get_dummies(people[list(protocol.adjust)], drop_first=True) if protocol.adjust else people[[]]
    sample = Sample.of(values, pd.Index(names).get_indexer(pd.Index(group)), len(names), covariates.to_numpy(float))
    masks = {
        pair: (_members(group, pair[0], protocol), _members(group, pair[1], protocol))
        for pair in protocol.pairs or combinations(names, 2)
    }
    everyone = Differences(sample, names, protocol)
    if protocol.pairs:
        planned = {
            pair: Sample.of(values, np.select(two, [0, 1], -1), 2, sample.covariates) for pair, two in masks.items()
        }
        pairs = pd.concat([Differences(part, pair, protocol).pairs() for pair, part in planned.items()])
        pairs = pairs.sort_index(kind="stable").assign(p_posthoc=lambda rows: (rows["p"] * len(planned)).clip(upper=1))
    else:
        planned, pairs = {}, everyone.pairs()
    tests, samples = everyone.overall(), {"": sample} | {" vs ".join(pair): part for pair, part in planned.items()}
    tests, families = _permute(tests, samples, protocol)
    untested = _untested(tests, pairs, values, sample)
    tests, pairs = (table[table["p"].notna()].reset_index(drop=True) for table in (tests, pairs))
    tests.insert(list(tests).index("p") + 1, "p_adjusted", _adjusted(tests, protocol))
    pairs["p_adjusted"] = _adjusted(pairs, protocol)
    shown = dict.fromkeys([*names, *(name for pair in protocol.pairs for name in pair)])
    findings = Findings(
        people,
        group,
        protocol,
        names,
        balance=covariate_balance(people[list(protocol.covariates)], masks),
        comparisons=pairs,
        tests=tests,
        descriptives=_descriptives(values, {name: _members(group, name, protocol) for name in shown}, protocol),
        correlations=_correlations(people, values, sample, protocol),
        families=families,
        untested=untested,
    )
    if protocol.subgroups:
        _cluster(findings)
    return findings


def _adjusted(table: pd.DataFrame, protocol: Protocol) -> Array:
    primary, p = table["measure"].isin(protocol.primary), table["p"]
    return np.where(primary, *(adjust(p.where(own), protocol.correction) for own in (primary, ~primary)))


def _untested(tests: pd.DataFrame, pairs: pd.DataFrame, values: Array, sample: Sample) -> dict[str, list[str]]:
    skipped = pairs["p"].isna().groupby(pairs["measure"], sort=False).mean().to_numpy()
    causes = {
        "have no values": np.isnan(values).all(axis=0),
        "have values of two participants in fewer than two groups": (sample.counts > 0).sum(axis=0) < 2,
        "are the same for everyone": ~sample.centred.any(axis=0),
        "leave too few participants, or no variation within groups, for this test": skipped == 1,
        "have values of fewer than two participants in a group, whose pairs are left out": skipped > 0,
    }
    first = np.select(list(causes.values()), list(causes), "")
    return {cause: tests["measure"][first == cause].tolist() for cause in causes if cause in first}


def _complete(values: Array, columns: Indices) -> tuple[Mask, Indices]:
    """Rows and varying columns with nothing missing: the most columns that leave most of the rows."""
    present = ~np.isnan(values[:, columns])
    order = np.argsort(-present.sum(axis=0), kind="stable")
    left = np.logical_and.accumulate(present[:, order], axis=1)
    count = int((left.sum(axis=0) >= _COMPLETE_SHARE * left[:, 0].sum()).sum())
    rows, kept = left[:, count - 1], np.sort(columns[order[:count]])
    return rows, kept[np.ptp(values[np.ix_(rows, kept)], axis=0) > 0] if rows.any() else kept[:0]


def _permute(tests: pd.DataFrame, samples: dict[str, Sample], protocol: Protocol) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The overall tests with their Monte Carlo p, and the joint tests of each family."""
    testable = tests["p"].notna().to_numpy()
    found = {name: np.flatnonzero(tests["measure"].isin(own) & testable) for name, own in protocol.families.items()}
    families, rows = {name: columns for name, columns in found.items() if len(columns) > 1}, []
    for label, sample in samples.items():
        joint = np.full(len(families), np.nan)
        if protocol.permutations:
            permuted = permutation_test(
                sample, count=protocol.permutations, seed=protocol.seed, families=[*families.values()]
            )
            joint = permuted.joint
            if not label:
                tests = tests.assign(p_permutation=permuted.p, p_familywise=permuted.familywise)
        for (name, columns), p in zip(families.items(), joint, strict=True):
            used, kept = _complete(sample.values, columns)
            outcome = _manova(sample, used, kept)
            rows.append([name, label or "all", len(columns), p, int(used.sum()), len(kept), *outcome])
    if protocol.test == "permutation":
        tests["p"] = tests["p_permutation"].where(testable)
    heading = "family groups measures p_permutation manova_n manova_measures components buffers weighted p_manova"
    table = pd.DataFrame(rows, columns=heading.split())
    for column in ("p_permutation", "p_manova"):
        table[f"{column}_adjusted"] = adjust(table[column].to_numpy(float), protocol.correction)
    return tests, table


def _manova(sample: Sample, rows: Mask, columns: Indices) -> list[object]:
    """The components tested and set aside, whether the groups were weighted, and p."""
    if len(columns) and len(np.unique(sample.group[rows])) > 1:
        part = Sample.of(sample.values[:, columns], np.where(rows, sample.group, -1), sample.groups, sample.covariates)
        weights = row_weights(part, fit(part))
        scale = 1 if weights is None else weights[:, None]
        nuisance, added = sample.spaces(rows)
        if found := fifty_fifty(sample.values[np.ix_(rows, columns)] * scale, added * scale, nuisance * scale):
            return [found.components, found.buffers, weights is not None, found.p]
    return [np.nan, np.nan, False, np.nan]


def _descriptives(values: Array, groups: dict[str, pd.Series], protocol: Protocol) -> pd.DataFrame:
    parts = []
    for name, members in groups.items():
        own = values[members.to_numpy()].T
        summary, counts = describe(own), (~np.isnan(own)).sum(axis=1)
        columns = {"measure": protocol.measures, "group": name, "n": counts, "missing": members.sum() - counts}
        parts.append(pd.DataFrame(columns | {key: summary[key] for key in ("mean", "sd", "median", "p25", "p75")}))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _correlations(people: pd.DataFrame, values: Array, sample: Sample, protocol: Protocol) -> pd.DataFrame:
    parts = [pd.DataFrame(columns=["measure", "score", "n", "rho", "p", "rho_partial", "p_partial"])]
    for name in protocol.scores:
        score = people[name].to_numpy(float)
        n, rho, p = spearman(values, score)
        _, partial, p_partial = spearman(values, score, np.column_stack([sample.members, sample.covariates]))
        cells = [protocol.measures, name, n.astype(int), rho, p, partial, p_partial]
        parts.append(pd.DataFrame(dict(zip(parts[0], cells, strict=True))))
    table = pd.concat(parts[1:] or parts).sort_index(kind="stable").dropna(subset="p")
    table = table[table["measure"] != table["score"]].reset_index(drop=True)
    table.insert(5, "p_adjusted", adjust(table["p"].to_numpy(float), protocol.correction))
    return table


def _cluster(findings: Findings) -> None:
    protocol = findings.protocol
    people = findings.people.loc[_members(findings.group, protocol.subgroups, protocol), list(protocol.clustered)]
    rows, columns = _complete(people.to_numpy(float), np.arange(people.shape[1]))
    if not len(columns) or not subgroups.FEWEST <= rows.sum() <= subgroups.MOST:
        have = counted(int(rows.sum()) * bool(len(columns)), "participant")
        cause = f"Clustering takes {subgroups.FEWEST} to {subgroups.MOST:,} participants with measures that vary."
        raise LoquelaError(
            f"{cause} {protocol.subgroups} has {have}.", "Choose another group, or leave out --subgroups."
        )
    findings.clustered = people.columns[columns].tolist()
    findings.clustering = found = subgroups.find_subgroups(
        people.to_numpy(float)[np.ix_(rows, columns)], seed=protocol.seed
    )
    cells = {"subgroup": found.cluster + 1, "stability": found.stability[found.cluster]}
    table = pd.DataFrame(cells, people.index[rows]).reindex(people.index)
    findings.subgroups = table.rename_axis("participant").reset_index()

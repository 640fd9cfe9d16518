"""Subgroups by clustering (Kiss 2017 ch. 10), with checks that they are real, for any data can be cut up."""

from dataclasses import dataclass

import numpy as np

from loquela.stats.arrays import Array, Indices
from loquela.stats.resampling import monte_carlo_p

FEWEST, MOST = 10, 1000
STABLE = 0.75
"""The mean Jaccard similarity from which Hennig (2007) calls a cluster stable."""
_SMALLEST_CLUSTER, _MOST_CLUSTERS, _HELD, _DRAWS = 3, 6, 0.8, 199


@dataclass(frozen=True)
class Clustering:
    cluster: Indices
    """Counted from 0, the largest first."""
    stability: Array
    """For each cluster, its mean Jaccard similarity to the nearest cluster of a bootstrap sample."""
    silhouette: float
    p: float
    """How often one normal cloud of the same shape, clustered in the same way, has such a silhouette."""
    place: Array
    """On the first two principal components."""
    components: int
    profiles: Array
    """Each cluster's mean of each standardised measure."""


def _standardised(values: Array) -> Array:
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))


def _components(values: Array) -> tuple[Array, int]:
    """All principal components, and how many are used: those that hold most variance, at most one to five rows."""
    directions, sizes, _ = np.linalg.svd(_standardised(values), full_matrices=False)
    enough = int(np.searchsorted(np.cumsum(sizes**2), _HELD * (sizes**2).sum())) + 1
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(len(sizes))])
    return directions * sizes * signs, min(enough, max(2, len(values) // 5))


def _cuts(points: Array, counts: list[int]) -> list[Indices]:
    from scipy.cluster.hierarchy import fcluster, ward

    tree = ward(points)
    return [fcluster(tree, count, "maxclust") - 1 for count in counts]


def silhouette_of(distances: Array, cut: Indices) -> float:
    """Rousseeuw's mean silhouette. scikit-learn's spends most of its time on checks, and hundreds are needed."""
    members = np.eye(cut.max() + 1, dtype=bool)[cut]
    sums, sizes = distances @ members, members.sum(axis=0)
    own, nearest = sums[members] / (sizes[cut] - 1).clip(1), np.where(members, np.inf, sums / sizes).min(axis=1)
    return float(np.mean((sizes[cut] > 1) * (nearest - own) / np.maximum(own, nearest).clip(1e-300)))


def _best_cut(points: Array) -> tuple[float, Indices]:
    from scipy.spatial.distance import cdist

    distances = cdist(points, points)
    cuts = _cuts(points, list(range(2, min(_MOST_CLUSTERS, len(points) // 5) + 1)))
    cuts = [cut for cut in cuts if np.bincount(cut).min() >= _SMALLEST_CLUSTER] or cuts[:1]
    return max(((silhouette_of(distances, cut), cut) for cut in cuts), key=lambda pair: pair[0])


def find_subgroups(values: Array, *, seed: int = 0) -> Clustering:
    """Ward's clusters of the principal components, as many as give the best silhouette. No value may be missing."""
    random, (scores, used) = np.random.default_rng(seed), _components(values)
    silhouette, cut = _best_cut(scores[:, :used])
    cluster = np.argsort(np.argsort(-np.bincount(cut), kind="stable"))[cut]
    count, standard = int(cluster.max()) + 1, _standardised(values)
    similarities, by_chance = [], []
    for _ in range(_DRAWS):
        drawn = np.unique(random.integers(len(values), size=len(values)))
        (again,) = _cuts(_components(values[drawn])[0][:, :used], [count])
        both = np.eye(count)[cluster[drawn]].T @ np.eye(count)[again]
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        similarities.append(np.where(both.any(axis=1), (both / either.clip(1)).max(axis=1), np.nan))
        cloud = np.linalg.qr(_standardised(random.normal(size=(len(values), used))))[0]
        by_chance.append(_best_cut(cloud * np.linalg.norm(scores[:, :used], axis=0))[0])
    place = np.pad(scores[:, :2], [(0, 0), (0, 2 - scores[:, :2].shape[1])])
    profiles = np.array([standard[cluster == one].mean(axis=0) for one in range(count)])
    p = float(monte_carlo_p(silhouette, by_chance))
    return Clustering(cluster, np.nanmean(similarities, axis=0), silhouette, p, place, used, profiles)

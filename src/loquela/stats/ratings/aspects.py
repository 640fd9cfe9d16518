"""Several ratings of the same clips at once: principal components and Fisher's discriminants (Kiss 2017 §7.3.5)."""

import numpy as np

from loquela.stats.arrays import Array, Indices

_MOST_FOLDS = 20
_SHRINKAGE = 0.1


def _signed(columns: Array) -> Array:
    """A direction has no sign of its own, so its largest weight is made positive."""
    return np.asarray(columns * np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(columns.shape[1])]))


def standardised(scores: Array) -> Array:
    return np.asarray((scores - scores.mean(axis=0)) / scores.std(axis=0, ddof=1))


def components(scores: Array, count: int = 6) -> tuple[Array, Array]:
    """The loadings of the first components of standardised scores, a column for each, and their shares of variance."""
    variances, loadings = np.linalg.eigh(np.cov(scores, rowvar=False))
    order = np.argsort(-variances)[: min(count, int((variances > 1e-9).sum()))]
    return _signed(loadings[:, order]), variances[order] / variances.sum()


def discriminants(scores: Array, group: Indices) -> Array:
    """A column of weights for each discriminant, scaled to a variance of 1 within groups."""
    present, group = np.unique(group, return_inverse=True)
    means = np.array([scores[group == number].mean(axis=0) for number in range(len(present))])
    within = (1 - _SHRINKAGE) * np.cov(scores - means[group], rowvar=False) + _SHRINKAGE * np.eye(scores.shape[1])
    whitening = np.linalg.inv(np.linalg.cholesky(within)).T
    directions = np.linalg.svd((means - means.mean(axis=0)) @ whitening, full_matrices=False)[2]
    return _signed(whitening @ directions[: len(present) - 1].T)


def held_out_recall(scores: Array, group: Indices, participant: Indices) -> float:
    """The mean recall of the groups, for clips whose speakers were left out of the fit."""
    _, first, person = np.unique(participant, return_index=True, return_inverse=True)
    fold = (np.argsort(np.argsort(group[first], kind="stable")) % _MOST_FOLDS)[person]
    guess = np.full(len(group), -1)
    for left_out in (fold == number for number in np.unique(fold)):
        known = np.unique(group[~left_out])
        projected = scores @ discriminants(scores[~left_out], group[~left_out])
        centres = np.array([projected[~left_out & (group == number)].mean(axis=0) for number in known])
        guess[left_out] = known[((projected[left_out, None] - centres) ** 2).sum(axis=2).argmin(axis=1)]
    return float(np.mean([np.mean(guess[group == number] == number) for number in np.unique(group)]))

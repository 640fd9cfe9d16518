"""Bone et al.'s check: one Gaussian for each group on the long-term spectrum below 400 Hz.

That band holds the voice's pitch as well as the room, so this is shown and never decides.
"""

from collections.abc import Sequence

import numpy as np

from loquela.audio.ambience import FINE_HZ
from loquela.stats.arrays import Array

LOW = (FINE_HZ > 0) & (FINE_HZ <= 400)


def gaussian_recall(spectra: Array, groups: Sequence[str], participants: Sequence[str]) -> float | None:
    """Unweighted average recall, leaving one participant out. `None` where a group has fewer than three."""
    known = ~np.isnan(spectra).any(axis=1)
    low, labels, people = spectra[known][:, LOW], np.array(groups)[known], np.array(participants)[known]
    names = sorted(set(groups))
    if any(len(set(people[labels == name])) < 3 for name in names):
        return None
    right = np.zeros(len(low), bool)
    for person in set(people):
        own, likelihoods = people == person, []
        for name in names:
            others = low[(labels == name) & ~own]
            variance = others.var(axis=0) + 1e-3
            likelihoods.append(-((low[own] - others.mean(axis=0)) ** 2 / variance + np.log(variance)).sum(axis=1))
        right[own] = np.array(names)[np.argmax(likelihoods, axis=0)] == labels[own]
    return float(np.mean([right[labels == name].mean() for name in names]))

"""How the scores for several questions go together, across clips and within each participant."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from loquela.stats.ratings import aspects
from loquela.stats.ratings.table import correlation

_LEAST_QUESTIONS = 3
_LEAST_CLIPS = 5
"""For a correlation within one participant."""


@dataclass(frozen=True)
class Profiles:
    loadings: pd.DataFrame
    """Indexed by question, with columns `pc1`, `pc2` and so on, and `ld1` and so on where there are groups."""
    shares: list[float]
    """Each component's share of the variance."""
    scores: pd.DataFrame
    """Each clip's components. Not its discriminants: they were fitted to the groups, so a test would be circular."""
    recall: float
    """The discriminants' mean recall of the groups, for speakers who were held out."""
    groups: int

    def table(self) -> pd.DataFrame:
        return self.loadings.rename_axis("question").reset_index()


def profiles(scores: pd.DataFrame, about: pd.DataFrame) -> Profiles | None:
    """Of the clips that have every score. A question that most clips lack, or that never varies, is left out."""
    scores = scores.loc[:, scores.notna().mean() >= 0.5].dropna()
    scores = scores.loc[:, scores.std() > 1e-9]
    if scores.shape[1] < _LEAST_QUESTIONS or len(scores) <= scores.shape[1]:
        return None
    standard = aspects.standardised(scores.to_numpy())
    weights, shares = aspects.components(standard)
    loadings = pd.DataFrame(weights, scores.columns).rename(columns=lambda number: f"pc{number + 1}")
    components = pd.DataFrame(standard @ weights, scores.index, loadings.columns)
    people = about.reindex(index=scores.index, columns=["participant", "group"])
    people["participant"] = people["participant"] if "participant" in about else people.index
    sizes = people.groupby("group")["participant"].nunique()
    usable = (people["group"].isin(sizes.index[sizes > 1]) & people["participant"].notna()).to_numpy()
    recall, groups = np.nan, int((sizes > 1).sum())
    if groups > 1:
        group, person = (pd.factorize(people[role][usable], sort=True)[0] for role in ("group", "participant"))
        for number, column in enumerate(aspects.discriminants(standard[usable], group).T, 1):
            loadings[f"ld{number}"] = column
        recall = aspects.held_out_recall(standard[usable], group, person)
    return Profiles(loadings, shares.tolist(), components, recall, groups)


def correlations(scores: pd.DataFrame, about: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """Each participant's Pearson r between two scores of their clips, such as of text and speech (Kiss 2017 §8.1)."""
    if "participant" not in about:
        return pd.DataFrame()
    found = {
        f"r_{a}_{b}": {
            person: correlation(own[a].to_numpy(), own[b].to_numpy())
            for person, own in scores[[a, b]].dropna().groupby(about["participant"])
            if len(own) >= _LEAST_CLIPS
        }
        for a, b in pairs
        if a in scores and b in scores
    }
    return pd.DataFrame({name: values for name, values in found.items() if values})

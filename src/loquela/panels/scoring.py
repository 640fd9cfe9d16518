"""From answers to the tables of scores, raters and reliability."""

from dataclasses import asdict
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from loquela.panels.answers import Answers
from loquela.panels.profiles import Profiles, correlations, profiles
from loquela.problems import LoquelaError, Problem
from loquela.stats.arrays import Indices
from loquela.stats.ratings.icc import spearman_brown
from loquela.stats.ratings.summary import Summary, summarise
from loquela.stats.ratings.table import Table, ratio

_PAIRED_UP_TO = 4
"""With more questions than this, they are correlated within participants only where the pairs are named."""


def _codes(ids: pd.Series) -> tuple[Indices, pd.Index]:
    """In an order that does not depend on the rows', with 2 before 10."""
    codes, found = pd.factorize(ids)
    names = found.tolist()
    keys = [name.zfill(30) for name in names] if all(map(str.isdigit, names)) else names
    order = sorted(range(len(names)), key=keys.__getitem__)
    return np.argsort(order)[codes], pd.Index([names[place] for place in order])


class Scoring:
    """Each table has a `question` column, unless there is only one question.

    `pairs` are the questions to correlate within participants, and `aspects` those to find components of.
    """

    def __init__(
        self,
        answers: Answers,
        method: str,
        pairs: list[tuple[str, str]] | None = None,
        aspects: list[str] | None = None,
    ) -> None:
        rows, self.answers, self.method = answers.rows, answers, method
        if rows.empty:
            reasons = answers.screened["reason"][answers.screened["excluded"]]
            if len(reasons):
                cause = f"Screening left no rating. Rater {reasons.index[0]}, for one: {reasons.iloc[0]}"
                raise LoquelaError(cause, "Check the screening options.")
            raise LoquelaError("There are no ratings.", "Check the score column.")
        (item, self.item_ids), (rater, self.rater_ids) = _codes(rows["item"]), _codes(rows["rater"])
        shape, values = (len(self.item_ids), len(self.rater_ids)), rows["value"].to_numpy(float)
        self.summaries: dict[str, Summary] = {}
        self._signs: dict[str, np.ndarray] = {}
        self.problems = list(answers.problems)
        question, names = pd.factorize(rows["question"])
        for number, name in enumerate(names):
            own = question == number
            table = Table.of(item[own], rater[own], values[own], shape)
            self.summaries[name] = summarise(table, method)
            if scale := answers.scales.get(name):
                side = np.sign(values[own] - np.mean(scale))
                self._signs[name] = np.array([np.bincount(item[own], part, shape[0]) for part in (side, side**2)])
            if table.per_item.max() < 2:
                cause = f"No item has two raters for {name}, so its scores are the ratings, with no standard errors."
                self.problems.append(Problem("", None, cause, "Have some items rated twice."))
        self._pairs = list(combinations(names, 2)) if pairs is None and len(names) <= _PAIRED_UP_TO else pairs or []
        self._aspects = [name for name in names if aspects is None or name in aspects]
        self.about = answers.about.reindex(self.item_ids)

    def _stacked(self, tables: dict[str, pd.DataFrame], place: int = 0) -> pd.DataFrame:
        if len(tables) > 1:
            for name, table in tables.items():
                table.insert(place, "question", name)
        return pd.concat([t for t in tables.values() if len(t)] or list(tables.values())[:1], ignore_index=True)

    @cached_property
    def items(self) -> pd.DataFrame:
        tables = {}
        for name, summary in self.summaries.items():
            scores, count = summary.scores, summary.table.per_item
            columns = {"item": self.item_ids, "score": scores.score, "se": scores.se, "ratings": count, **scores.items}
            columns |= {other: found.score for other, found in summary.methods.items() if other != self.method}
            columns |= {"balance": ratio(*self._signs[name])} if name in self._signs else {}
            columns |= {str(role): cells.to_numpy() for role, cells in self.about.items()}
            tables[name] = pd.DataFrame(columns)[count > 0]
        return self._stacked(tables, 1)

    @cached_property
    def raters(self) -> pd.DataFrame:
        """Those who were left out have no figures but their conduct."""
        tables, screened = {}, self.answers.screened
        for name, summary in self.summaries.items():
            table = summary.table
            columns = {"ratings": table.per_rater, "mean": table.rater_means(table.value)}
            for scores in summary.methods.values():
                columns |= scores.raters
            found = pd.DataFrame(columns, self.rater_ids)[table.per_rater > 0]
            everyone = found.index.append(screened.index.difference(self.rater_ids))
            found = found.reindex(everyone).fillna({"ratings": 0}).astype({"ratings": int}).join(screened)
            tables[name] = found.rename_axis("rater").reset_index()
        return self._stacked(tables, 1)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        tables = {}
        for name, summary in self.summaries.items():
            rows = [{"statistic": icc.form} | asdict(icc) for icc in summary.icc]
            values = {f"alpha_{level}": alpha for level, alpha in summary.alpha.items()}
            values |= {"split_half": summary.split_half, "split_half_doubled": spearman_brown(summary.split_half, 2)}
            values |= {f"spearman_{a}_{b}": rho for (a, b), rho in summary.agreement.items()}
            rows += [{"statistic": statistic, "value": value} for statistic, value in values.items()]
            tables[name] = pd.DataFrame(rows, columns=["statistic", "value", "low", "high", "p", "raters"])
        return self._stacked(tables)

    @cached_property
    def listeners_needed(self) -> pd.DataFrame:
        tables = {}
        for name, summary in self.summaries.items():
            table = pd.DataFrame(map(asdict, summary.curve), columns=["listeners", "rho", "low", "high"])
            single = summary.icc[1].value if summary.icc else np.nan
            tables[name] = table.assign(reliability=[spearman_brown(single, size) for size in table["listeners"]])
        return self._stacked(tables)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Indexed by item, with a column for each question."""
        return pd.DataFrame({name: summary.scores.score for name, summary in self.summaries.items()}, self.item_ids)

    @cached_property
    def profiles(self) -> Profiles | None:
        return profiles(self.scores[self._aspects].dropna(how="all"), self.about)

    def pooled(self, by: list[pd.Series]) -> pd.DataFrame:
        """Mean scores and components, and the balance of all ratings, of the items that share these values."""
        scores = self.scores.join(self.profiles.scores) if self.profiles else self.scores
        pooled = scores.groupby(by).mean()
        for name, signs in self._signs.items():
            sums = pd.DataFrame(signs.T, self.item_ids).groupby(by).sum()
            pooled[f"{name}_balance"] = ratio(sums[0].to_numpy(), sums[1].to_numpy())
        return pooled

    @cached_property
    def correlations(self) -> pd.DataFrame:
        return correlations(self.scores, self.about, self._pairs)

    @cached_property
    def by_participant(self) -> pd.DataFrame | None:
        if "participant" not in self.about or self.about["participant"].isna().all():
            return None
        table = self.pooled([self.about["participant"]]).join(self.correlations)
        if "group" in self.about:
            table.insert(0, "group", self.about.groupby("participant")["group"].first(), allow_duplicates=True)
        return table.reset_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {name: getattr(self, name) for name in ("items", "raters", "reliability", "listeners_needed")}
        tables |= {"by_participant": self.by_participant, "components": self.profiles and self.profiles.table()}
        return {name: table for name, table in tables.items() if table is not None}

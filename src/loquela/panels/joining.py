"""The scores of one or more rounds as the study's own tables, which `compare` and `mixed` take as they are."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from loquela.formats.tidy import Cell
from loquela.panels.answers import Answers
from loquela.panels.rounds import Round
from loquela.panels.scoring import Scoring
from loquela.problems import LoquelaError

_LEAST_ASPECTS = 6
"""Components of fewer questions would only add to the tests that `compare` must correct for."""


def score_rounds(rounds: Sequence[Round], method: str) -> tuple[Scoring, dict[str, pd.DataFrame]]:
    """With several rounds, each question is named after its task, and is correlated across them in each participant."""
    names = [round.task.name for round in rounds]
    for place, round in enumerate(rounds if len(rounds) > 1 else ()):
        round.prefix = (
            f"{names[place]}{names[: place + 1].count(names[place]) if names.count(names[place]) > 1 else ''}_"
        )
    parts = [round.answers() for round in rounds]
    for round, part in zip(rounds, parts, strict=True):
        if part.rows.empty:
            reasons = part.screened["reason"][part.screened["reason"] != ""]
            cause = "Nobody has rated a clip yet."
            remedy = "Run `loquela listen serve`, and share the link."
            if len(reasons) and round.trials:
                cause = f"Every listener with ratings is excluded. {reasons.index[0]}: {reasons.iloc[0]}"
                remedy = "Pass --no-screening to score them anyway."
            raise LoquelaError(cause, remedy, file=round.folder)
    about = pd.concat([part.about for part in parts])
    answers = Answers(
        pd.concat([part.rows for part in parts]),
        pd.concat([part.screened for part in parts]),
        about[~about.index.duplicated()],
        {name: ends for part in parts for name, ends in part.scales.items()},
        [problem for part in parts for problem in part.problems],
    )
    pairs = [
        (one.prefix + name, other.prefix + name)
        for one, other in combinations(rounds, 2)
        for name in one.task.scales
        if name in other.task.scales
    ]
    longest = max(rounds, key=lambda round: len(round.task.scales))
    aspects = [longest.prefix + name for name in longest.task.scales]
    scoring = Scoring(answers, method, pairs, aspects if len(aspects) >= _LEAST_ASPECTS else [])
    log = pd.concat([round.log for round in rounds], ignore_index=True)
    ratings = log[log["counts"]].groupby(["item", "rater"])[list(scoring.summaries)].first().reset_index()
    tables = scoring.tables() | {"ratings": ratings, "trials": log}
    if len(words := pd.concat([round.marked_words() for round in rounds])):
        tables["words"] = words
    if any(round.key for round in rounds):
        tables |= _joined(rounds, scoring, ratings)
    return scoring, tables


def _joined(rounds: Sequence[Round], scoring: Scoring, ratings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The study's variables stand before `identified`, and the scores after `listeners`, where `compare` seeks them."""
    keyed = {clip.item: clip for round in rounds for clip in round.keyed.values() if not clip.catch}
    ids = ["recording", "utterance", "participant"]
    facts = ["start_s", "end_s", "identified", "text", "sentence_type", "pair"]
    rows = [{name: getattr(clip, name) for name in (*ids, *facts, "file")} for clip in keyed.values()]
    clips = pd.DataFrame(rows, list(keyed)).astype({"utterance": "Int64", "pair": "Int64"})
    assert scoring.by_participant is not None
    by_participant = scoring.by_participant.drop(columns="group").set_index("participant")
    ours = {*clips, *by_participant, "item", "rater", "listeners"}

    def given(variables: dict[str, dict[str, Cell]]) -> pd.DataFrame:
        """The user's columns give way where one of ours has the same name."""
        table = pd.DataFrame(list(variables.values()), list(variables))
        return table.rename(columns=lambda name: f"{name}_given" if name in ours else name)

    variables = given({item: clip.variables for item, clip in keyed.items()})
    about = clips[ids].join(variables).join(clips[facts].dropna(axis=1, how="all"))
    heard = ratings[["item", "rater"]].join(about, on="item")

    def scored(table: pd.DataFrame, by: list[str], scores: pd.DataFrame) -> pd.DataFrame:
        return table.join(heard.groupby(by)["rater"].nunique().rename("listeners"), how="inner").join(scores)

    visit = ["recording", "participant"]
    recordings = clips[[*visit, "file"]].join(variables).join(clips["identified"]).groupby(visit)
    # An activity may change within a recording.
    agreed = recordings.first().where(recordings.nunique() <= 1).infer_objects()
    people = given({id: cells for round in rounds if round.key for id, cells in round.key.people.items()})
    people = people.rename_axis("participant").join(clips.groupby("participant")["identified"].first())
    scores = scoring.scores.join(scoring.profiles.scores) if scoring.profiles else scoring.scores
    errors = pd.DataFrame({f"{name}_se": one.scores.se for name, one in scoring.summaries.items()}, scoring.item_ids)
    return {
        "by_utterance": scored(about.join(errors), ["item"], scores).sort_values(ids[:2]).reset_index(drop=True),
        "by_recording": scored(agreed, visit, scoring.pooled([clips[name] for name in visit])).reset_index(),
        "by_participant": scored(people, ["participant"], by_participant).reset_index(),
        "ratings": heard.assign(listeners=1).join(ratings.iloc[:, 2:]),
    }

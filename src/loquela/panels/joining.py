"""The scores of one or more rounds as the study's own tables, which `compare` and `mixed` take as they are."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from loquela.panels.answers import Answers
from loquela.panels.rounds import Round
from loquela.panels.scoring import Scoring
from loquela.problems import LoquelaError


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
    scoring = Scoring(answers, method, pairs)
    log = pd.concat([round.log for round in rounds], ignore_index=True)
    ratings = log[log["counts"]].groupby(["item", "rater"])[list(scoring.summaries)].first().reset_index()
    tables = scoring.tables() | {"ratings": ratings, "trials": log}
    if len(words := pd.concat([round.marked_words() for round in rounds])):
        tables["words"] = words
    if any(round.key for round in rounds):
        tables |= _joined(rounds, scoring, ratings)
    return scoring, tables


def _joined(rounds: Sequence[Round], scoring: Scoring, ratings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    keyed = {clip.item: clip for round in rounds for clip in round.keyed.values() if not clip.catch}
    ids = ["recording", "utterance", "participant", "identified", "file"]
    clips = pd.DataFrame(
        [{name: getattr(clip, name) for name in (*ids, "text", "sentence_type", "pair")} for clip in keyed.values()],
        list(keyed),
    ).astype({"utterance": "Int64", "pair": "Int64"})
    scores = scoring.scores.join(scoring.profiles.scores) if scoring.profiles else scoring.scores
    by_recording = scoring.pooled([clips["recording"], clips["participant"]])
    assert scoring.by_participant is not None
    by_participant = scoring.by_participant.drop(columns="group").set_index("participant")
    ours = {*clips, *by_participant, "item", "rater"}

    def given(variables: dict[str, dict[str, object]]) -> pd.DataFrame:
        """The user's columns give way where one of ours has the same name."""
        table = pd.DataFrame(list(variables.values()), list(variables))
        return table.rename(columns=lambda name: f"{name}_given" if name in ours else name)

    variables = given({item: dict(clip.variables) for item, clip in keyed.items()})
    about = clips[ids[:4]].join(variables).join(clips[["text", "sentence_type", "pair"]].dropna(axis=1, how="all"))
    recordings = clips[["recording", "participant", "identified", "file"]].join(variables)
    shared = recordings.groupby(["recording", "participant"])
    # An activity may change within a recording.
    recordings = shared.first().where(shared.nunique() <= 1).infer_objects()
    people = given({id: dict(cells) for round in rounds if round.key for id, cells in round.key.people.items()})
    people = clips.groupby("participant")[["identified"]].first().join(people)
    return {
        "by_utterance": about.join(scores, how="inner").sort_values(ids[:2]).reset_index(drop=True),
        "by_recording": recordings.join(by_recording, how="inner").reset_index(),
        "by_participant": people.join(by_participant, how="inner").reset_index(),
        "ratings": ratings[["item", "rater"]].join(about, on="item").join(ratings.iloc[:, 2:]),
    }

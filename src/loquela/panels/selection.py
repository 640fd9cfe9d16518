"""Choosing the clips of a listening study from the candidates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from loquela.panels.candidates import Candidate
from loquela.panels.design import Design
from loquela.problems import LoquelaError, UsageError, choose

if TYPE_CHECKING:
    from loquela.formats.frames import TableSource
    from loquela.panels.rounds import Round

_USUAL_COUNT, _FIRST_ROUND, _SECOND_ROUND = 40, 20, 10


def select(
    candidates: Sequence[Candidate], design: Design, earlier: Round | None, cohort: TableSource | None = None
) -> list[Candidate]:
    """After an earlier round, only its clips are eligible. A cohort comes before the design's."""
    if cohort is not None or design.cohort:
        candidates = _in_cohort(candidates, design.cohort if cohort is None else cohort)
    items = {}
    if earlier:
        keyed = {(c.recording, c.utterance, c.participant, c.text): c for c in earlier.keyed.values() if not c.catch}
        found = ((c, keyed.get((*c.key, c.sample.participant, c.text))) for c in candidates)
        items = {candidate: clip for candidate, clip in found if clip}
        candidates = list(items)
        for candidate, clip in items.items():
            candidate.pair = clip.pair
    ids = {candidate: clip.item for candidate, clip in items.items()}
    if design.select == "atypical":
        assert earlier is not None
        atypical = _atypical(earlier)
        return [candidate for candidate in candidates if ids[candidate] in atypical]
    if design.select == "matched":
        return _second_round(ids, earlier, design) if earlier else _first_round(candidates, design)
    if design.select == "all" or (earlier and design.select == "random" and not design.per_participant):
        return list(candidates)
    people = defaultdict(list)
    for candidate in candidates:
        people[candidate.sample.participant].append(candidate)
    count, rng = design.per_participant or _USUAL_COUNT, np.random.default_rng(design.seed)
    if design.select == "diverse":
        from loquela.panels.diverse import diverse

        return [candidate for own in people.values() for candidate in diverse(own, count, design.seed)]
    return [own[place] for own in people.values() for place in sorted(rng.permutation(len(own))[:count])]


def _in_cohort(candidates: Sequence[Candidate], table: TableSource) -> list[Candidate]:
    """Those that a table lists, by whichever of participant, recording and utterance it has."""
    from loquela.formats.frames import read_frame

    frame = read_frame(table, text=["participant", "recording"])
    columns = {name: found for name in ("participant", "recording", "utterance") if (found := frame.find(name))}
    if not {"participant", "recording"} & columns.keys():
        raise UsageError("The table has neither a participant nor a recording column.", "Add one.", file=frame.file)
    listed = set(zip(*(frame.labels(column) for column in columns.values()), strict=True))
    wanted = [name in columns for name in ("participant", "recording", "utterance")]
    return [c for c in candidates if tuple(compress((c.sample.participant, *map(str, c.key)), wanted)) in listed]


def _atypical(earlier: Round) -> set[str]:
    """The clips that most listeners found unusual in prosody, or at odds with the words."""
    rows = earlier.answers().rows
    rows = rows[rows["question"].isin(("atypical", "incongruous"))]
    if rows.empty:
        remedy = "Name a finished study that used the speech or delex preset."
        raise LoquelaError("The earlier round has no ratings of atypical prosody.", remedy, file=earlier.folder)
    shares = (rows["value"] > 0).groupby([rows["item"], rows["question"]]).mean()
    return set(shares[shares > 0.5].index.get_level_values(0))


def _numbered(pairs: Sequence[tuple[Candidate, Candidate]]) -> list[Candidate]:
    for number, pair in enumerate(pairs, 1):
        for candidate in pair:
            candidate.pair = candidate.pair or number
    return [candidate for pair in pairs for candidate in pair]


def _first_round(candidates: Sequence[Candidate], design: Design) -> list[Candidate]:
    from loquela.panels.matched import matched

    # The second round will play them.
    candidates = [c for c in candidates if c.spans] or candidates
    groups = defaultdict(list)
    for candidate in candidates:
        variables = candidate.sample.variables
        if (group := variables[choose(design.group, variables, what="column of the study")]) is not None:
            groups[str(group)].append(candidate)
    names = [choose(name, groups, what="group") for name in design.groups] or sorted(groups)
    if len(names) % 2 or not names or len(set(names)) < len(names) or (not design.groups and len(names) > 2):
        cause = f"Matching needs pairs of groups, and {design.group} has: {', '.join(sorted(groups)) or 'none'}."
        raise UsageError(cause, "Name them two by two, as in --groups TD,ALN,SLI,ALI.")
    count = design.per_participant or _FIRST_ROUND
    couples = zip(names[::2], names[1::2], strict=True)
    return _numbered([pair for a, b in couples for pair in matched(groups[a], groups[b], count)])


def _second_round(items: dict[Candidate, str], earlier: Round, design: Design) -> list[Candidate]:
    from loquela.panels.matched import closest
    from loquela.panels.scoring import Scoring

    answers = earlier.answers()
    if not any(c.pair for c in items) or not {"valence", "arousal"} <= set(answers.rows["question"]):
        remedy = "Name a finished study that used the text preset and --select matched."
        raise LoquelaError("The earlier round has no pairs with ratings of feeling.", remedy, file=earlier.folder)
    table = Scoring(answers, "model").scores[["valence", "arousal"]].dropna()
    scores = dict(zip(table.index, table.to_numpy().tolist(), strict=True))
    felt = {candidate: scores[item] for candidate, item in items.items() if item in scores and candidate.spans}
    members = defaultdict(list)
    for candidate in felt:
        members[candidate.pair].append(candidate)
    pairs = [(both[0], both[1]) for both in members.values() if len(both) == 2]
    return _numbered(closest(pairs, felt, design.per_participant or _SECOND_ROUND))

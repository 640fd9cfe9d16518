"""The answers that a listening study holds, as scores, and what they show about each listener."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

import msgspec
from msgspec import Struct

from loquela.panels.database import Clip, Database
from loquela.panels.questions import Answer
from loquela.stats.ratings.screening import Conduct

_ANSWERS = msgspec.json.Decoder(dict[str, Answer] | None)


class Trial(Struct, gc=False):
    listener: int
    position: int
    kind: str
    """`practice`, `catch` or `rating`."""
    block: int
    clip: str
    answered: float
    plays: int
    response_ms: float
    answers: dict[str, Answer] | None
    """`None` where the listener could not hear the clip."""
    scores: dict[str, float]
    caught: bool | None
    """Whether a catch trial that was heard was answered rightly."""


def read_trials(database: Database, clips: dict[str, Clip], listener: int | None = None) -> list[Trial]:
    """Those that were answered, by everyone or by one listener."""
    questions = {question.id: question for question in database.task.questions}
    rows = database.run(
        "SELECT listener, position, kind, block, clip, answered, plays, response_ms, answers FROM steps"
        " WHERE listener BETWEEN ? AND ? AND clip IS NOT NULL AND answered IS NOT NULL",
        *((0, 2**62) if listener is None else (listener, listener)),
    )
    trials = []
    for who, position, kind, block, clip, answered, plays, response_ms, text in rows:
        answers, expect, caught = _ANSWERS.decode(text or "null"), clips[clip].expect, None
        scores = {
            name: score for id, one in (answers or {}).items() for name, score in questions[id].scores(one).items()
        }
        if expect and answers is not None:
            asked = {name for q in database.task.blocks[block].asked(clips[clip].words) for name in q.scales}
            wanted = expect.keys() & asked
            caught = all(name in scores and expect[name][0] <= scores[name] <= expect[name][1] for name in wanted)
        kind = kind if kind == "practice" else "catch" if expect else "rating"
        trials.append(Trial(who, position, kind, block, clip, answered, plays, response_ms, answers, scores, caught))
    return trials


def conduct_of(trials: Iterable[Trial]) -> dict[int, Conduct]:
    own = defaultdict(list)
    for trial in trials:
        if trial.kind != "practice":
            own[trial.listener].append(trial)
    return {listener: _conduct(found) for listener, found in own.items()}


def _conduct(trials: Sequence[Trial]) -> Conduct:
    catches = [trial.caught for trial in trials if trial.caught is not None]
    times = [trial.response_ms for trial in trials if trial.answers is not None]
    return Conduct(len(trials), len(catches), sum(catches), len(trials) - len(times), median(times or [float("nan")]))


def reason_to_exclude(state: str, verdict: str, faults: str) -> str:
    """The owner's verdict comes before the screening's. Empty for a listener whose ratings count."""
    if state in ("headphones", "quiz"):
        return f"Failed the {'quiz' if state == 'quiz' else 'headphone check'} twice."
    return {"keep": "", "exclude": "Excluded by the study's owner."}.get(verdict, faults)

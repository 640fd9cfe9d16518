"""Anyone's table of ratings, read as items, raters, questions and numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from loquela.formats.frames import Frame
from loquela.problems import LoquelaError, Problem, UsageError, counted
from loquela.stats.ratings.screening import FASTEST_MS, Conduct

Scale = tuple[float, float]

MAX_QUESTIONS = 200
_YES = "yes y true t correct right same ja wahr richtig oui vrai 예 네"
_NO = "no n false f incorrect wrong different nein falsch non faux 아니오 아니요"
_BINARY = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_NO_ANSWER = re.compile(r"(?:i )?(?:do ?n.?t|do not) know|dk|unsure|not sure|(?:could ?n.?t|could not) hear")
_LABELLED = re.compile(r"^([-+]?\d+(?:\.\d+)?)(?:$|\s*[-–=:(.]?\s*[^\W\d]{2}\D*$)")


@dataclass
class Answers:
    rows: pd.DataFrame
    """`item`, `rater`, `question` and `value`, of the raters who are kept. Ids are text."""
    screened: pd.DataFrame
    """Indexed by rater, with `excluded` and `reason`, and whatever else is known of them."""
    about: pd.DataFrame
    """Indexed by item, with `participant` and `group` where they are known."""
    scales: dict[str, Scale] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Columns:
    """Which column holds what. Several item columns make one id together."""

    item: Sequence[str]
    rater: str
    score: Sequence[str]
    question: str | None = None
    participant: str | None = None
    group: str | None = None
    catch: str | None = None
    plays: str | None = None
    response_ms: str | None = None


def read_answers(
    frame: Frame, columns: Columns, *, levels: Sequence[str], scale: Scale | None, fastest_ms: float = FASTEST_MS
) -> Answers:
    items, rater, scores = (list(map(frame.column, names)) for names in (columns.item, [columns.rater], columns.score))
    if len({*items, *rater, *scores}) < len(items) + len(scores) + 1:
        raise UsageError("The item, the rater and the score must be different columns.", "Check them.", file=frame.file)
    problems = frame.problems(scores)
    item = frame.labels(items[0])
    for name in items[1:]:
        item = item.str.cat(frame.labels(name), sep=" / ")
    ids = pd.DataFrame({"item": item, "rater": frame.labels(rater[0]), "question": ""})
    if columns.question:
        ids["question"] = frame.categories(frame.column(columns.question))
    named = ids.notna().all(axis=1)
    if len(lost := ids.index[~named & frame.data[scores].notna().any(axis=1)]):
        cause = f"{counted(len(lost), 'rating')} with no item, rater or question, the first here, cannot be used."
        problems.append(Problem(frame.file, frame.line(lost[0]), cause, "Fill them in."))
    frame, ids = frame.rows(named), ids[named]
    values = pd.DataFrame({name: _numbers(frame, name, levels, scale, problems) for name in scores})
    screened, counts = _screen(frame, columns, ids["rater"], values, levels, scale, fastest_ms)
    scored = frame.data[frame.column(columns.catch)].isna() if columns.catch else True
    parts, coded = [], ids.astype("category")  # a million ids are compared once
    for name in scores:
        question = name if not columns.question else ids["question"] + f"_{name}" * (len(scores) > 1)
        parts.append(coded.assign(question=question, value=values[name])[counts & values[name].notna()])
    rows = pd.concat(parts).astype({"question": "category"})
    if (found := rows["question"].nunique()) > MAX_QUESTIONS:
        cause = f"The table has {found:,} questions, and the limit is {MAX_QUESTIONS}."
        raise UsageError(cause, "Check that --question names the right column.", file=frame.file)
    problems += _repeats(frame, rows, {*items, *rater, *scores})
    if len(bare := ids.index[~np.isin(coded["item"].cat.codes, rows["item"].cat.codes) & scored]) and len(rows):
        cause = f"There is no usable rating, and so no score, for {counted(ids['item'][bare].nunique(), 'item')}."
        problems.append(Problem(frame.file, frame.line(bare[0]), cause, "The first is here."))
    about = {
        role: _of_each_item(frame, name, ids["item"], categories=role == "group")
        for role, name in (("participant", columns.participant), ("group", columns.group))
        if name
    }
    scale = scale or ((1, len(levels)) if len(levels) > 2 else None)
    scales = dict.fromkeys(rows["question"].unique(), scale) if scale else {}
    return Answers(rows, screened, pd.DataFrame(about), scales, problems)


def _numbers(frame: Frame, name: str, levels: Sequence[str], scale: Scale | None, problems: list[Problem]) -> pd.Series:
    values = frame.numbers(name) if frame.is_numeric(name) and not levels else _from_words(frame, name, levels)
    outside = ~values.between(*scale) & values.notna() if scale else np.isinf(values)
    if outside.any():
        cause = (
            f"{counted(int(outside.sum()), 'rating')} in {name}, the first here, lie off the scale and are left out."
        )
        problems.append(Problem(frame.file, frame.line(outside.idxmax()), cause, "Correct any that is a slip."))
    values = values.mask(outside)
    # 44 or 99 among ratings from 1 to 5 is a slip or a code for "missing", and would outweigh all the others.
    usual = values[values.abs() <= 10]
    far = values.abs() >= max(11, 4 * usual.abs().max())
    apart = far.sum() + len(usual) == values.count() and 0 < values[far].nunique() <= 3
    if not scale and apart and len(usual) >= max(8, 0.8 * values.count()):
        cause = f"The rating {values[far].iloc[0]:g} in {name} is far outside the others."
        remedy = f"Correct it, or state the scale, such as --scale {usual.min():g},{usual.max():g}."
        raise LoquelaError(cause, remedy, file=frame.file, line=frame.line(far.idxmax()))
    return values


def _from_words(frame: Frame, name: str, levels: Sequence[str]) -> pd.Series:
    """The levels count from 1, or are 0 and 1 where there are two."""
    known = {level.casefold(): float(n + (len(levels) > 2)) for n, level in enumerate(levels)} or dict(_BINARY)
    labels = frame.labels(name)
    numbers = {}
    for text in labels.dropna().unique():
        word = " ".join(text.casefold().split())
        if word in known:
            numbers[text] = known[word]
        elif not levels and (found := _LABELLED.match(word)):
            numbers[text] = float(found[1])
        elif not _NO_ANSWER.fullmatch(word):
            cause = f"'{text[:30]}' in the column {name} is neither a number nor a known answer."
            remedy = "Correct it, or list all answers from lowest to highest, as in --levels poor,fair,good."
            raise LoquelaError(cause, remedy, file=frame.file, line=frame.line((labels == text).idxmax()))
    return labels.map(numbers).astype(float)


def _screen(
    frame: Frame,
    columns: Columns,
    rater: pd.Series,
    values: pd.DataFrame,
    levels: Sequence[str],
    scale: Scale | None,
    fastest_ms: float,
) -> tuple[pd.DataFrame, pd.Series]:
    """Each rater's conduct, and which rows count: not catch trials, unheard clips or those of excluded raters."""
    counts, facts = pd.Series(True, rater.index), dict[str, pd.Series]()
    if columns.catch:
        expected, given = _numbers(frame, frame.column(columns.catch), levels, None, []), values.iloc[:, 0]
        middle = np.mean(scale or (min(given.min(), expected.min()), max(given.max(), expected.max())))
        counts &= expected.isna()
        right = np.sign(given - middle) == np.sign(expected - middle)
        facts |= {"catches": expected.notna().groupby(rater).sum(), "caught": right.groupby(rater).sum()}
    if columns.plays:
        unheard = _numbers(frame, frame.column(columns.plays), (), (0, np.inf), []) == 0
        counts &= ~unheard
        facts["unheard"] = unheard.groupby(rater).sum()
    if columns.response_ms:
        facts["median_ms"] = frame.numbers(frame.column(columns.response_ms)).groupby(rater).median()
    screened = pd.DataFrame({"trials": rater.value_counts().sort_index(), **facts})
    conduct = screened.to_dict("records")
    screened["reason"] = [Conduct(**{str(k): v for k, v in one.items()}).faults(fastest_ms) for one in conduct]
    screened.insert(len(facts) + 1, "excluded", screened["reason"] != "")
    return screened, counts & ~rater.isin(screened.index[screened["excluded"]])


def _repeats(frame: Frame, rows: pd.DataFrame, used: set[str]) -> list[Problem]:
    """Repeat trials are averaged. The columns in which they differ show whether that is what they are."""
    key = ["item", "rater", "question"]
    again = rows.duplicated(key)
    if not again.any():
        return []
    sample = rows[rows.duplicated(key, keep=False)].sort_values(key).head(2000)
    cells = frame.data.loc[sample.index, [name for name in frame.data if name not in used]].reset_index(drop=True)
    varied = cells.groupby([sample[name].to_numpy() for name in key]).nunique().gt(1).any()
    differing = ", ".join(map(str, varied.index[varied][:6]))
    cause = (
        f"{counted(int(again.sum()), 'rating')}, the first here, repeat an item and rater; each pair's were averaged."
    )
    remedy = f"They differ in {differing}. " * bool(differing)
    remedy += "If they are other items or questions, add that column to --item or name it with --question."
    return [Problem(frame.file, frame.line(again.idxmax()), cause, remedy)]


def _of_each_item(frame: Frame, name: str, item: pd.Series, *, categories: bool) -> pd.Series:
    name = frame.column(name)
    cells = frame.categories(name) if categories else frame.labels(name)
    first = cells.groupby(item).first()
    if (other := cells.notna() & (cells != item.map(first))).any():
        cause = f"This item has another {name} on an earlier row."
        raise LoquelaError(
            cause, f"Correct it, or add {name} to --item.", file=frame.file, line=frame.line(other.idxmax())
        )
    return first

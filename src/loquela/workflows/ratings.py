"""Scores, rater figures and reliability from any table of ratings."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from loquela.formats.frames import TableSource, read_frame
from loquela.formats.tidy import DECIMALS, NUMBER
from loquela.panels.answers import Columns, Scale, read_answers
from loquela.panels.scoring import Scoring
from loquela.problems import UsageError, choose, counted
from loquela.report.ratings import ratings_page
from loquela.stats.ratings.screening import FASTEST_MS
from loquela.stats.ratings.summary import METHODS
from loquela.workflows.arguments import Names, listed
from loquela.workflows.result import Result, output_folder

_QUESTIONS_TOLD = 8


@dataclass(kw_only=True, repr=False)
class Ratings(Result):
    """What `ratings` and `export_listening` return. Each of `tables` is an attribute too, as in `result.items`."""

    tables: dict[str, pd.DataFrame]

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in (tables := vars(self).get("tables", ())):
            raise AttributeError(f"There is no table {name!r}, only {', '.join(tables)}.")
        return self.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        counts = f"items={self.items['item'].nunique()}, raters={self.raters['rater'].nunique()}"
        return f"Ratings({counts}, tables={list(self.tables)})"

    def _shown(self) -> tuple[pd.DataFrame, None]:
        return self.items, None

    def _names(self) -> list[str]:
        return list(self.tables)


def ratings(
    table: TableSource,
    *,
    item: Names,
    rater: str,
    score: Names,
    out: str | PathLike[str] | None = None,
    method: str = "model",
    question: str | None = None,
    levels: Names = (),
    scale: str | Scale | None = None,
    participant: str | None = None,
    group: str | None = None,
    catch: str | None = None,
    plays: str | None = None,
    response_ms: str | None = None,
    fastest_ms: float = FASTEST_MS,
) -> Ratings:
    """Score each item from a table with one row for each item and rater.

    Args:
        table: A CSV or xlsx file, or a DataFrame.
        item: The column that says what was rated, or several that say it together.
        rater: The column that says who rated it.
        score: The column of ratings, or one for each question.
        out: Where to write the tables and the report; by default nothing is written.
        method: `model`, `mean`, `z`, `kiss`, `proportion`, `irt`, `vote` or `rounded`.
        question: The column that says which question a row answers.
        levels: The answers from lowest to highest, where they are words other than yes and no.
        scale: The lowest and highest possible rating. It gives the neutral point for the balance.
        participant: The column that says whose speech an item is.
        group: The column with that participant's group.
        catch: The column with the right answer of each catch trial, empty in other rows.
        plays: The column that says how often the clip was played.
        response_ms: The column of response times.
        fastest_ms: A rater whose median response is quicker is left out.
    """
    method, folder = choose(method, METHODS, what="method"), output_folder(out)
    items, scores = listed(item), listed(score)
    text = [*items, rater, *filter(None, (question, participant, group))]
    frame = read_frame(table, text=text, wanted=scores).target_rows()
    items, scores = (listed(names, known=frame.data.columns) for names in (item, score))
    if not items or not scores:
        raise UsageError("No item or score column is named.", "Name both.")
    columns = Columns(items, rater, scores, question, participant, group, catch, plays, response_ms)
    answers = read_answers(frame, columns, levels=listed(levels), scale=_scale(scale), fastest_ms=fastest_ms)
    scoring = Scoring(answers, method)
    return written(scoring, scoring.tables(), folder, title=Path(frame.file).name or "Ratings")


def written(scoring: Scoring, tables: dict[str, pd.DataFrame], out: Path | None, title: str) -> Ratings:
    """The result, with its tables and report in `out` if that is given."""
    result = Ratings(summary=_summary(tables), problems=scoring.problems, tables=tables)
    if out:
        rounded = {name: table.round({c: DECIMALS for c in table if c != "p"}) for name, table in tables.items()}
        earlier = ["components", *["words", "by_*"] * ("trials" in tables)]
        result._write(out, ratings_page(scoring, title), dict.fromkeys(earlier) | rounded, {})
    return result


def _summary(tables: dict[str, pd.DataFrame]) -> str:
    items, raters = tables["items"], tables["raters"].drop_duplicates("rater")
    left_out, rating = int(raters["excluded"].sum()), tables["raters"].query("ratings > 0")["rater"].nunique()
    lines = [
        f"Scored {counted(items['item'].nunique(), 'item')} from {counted(int(items['ratings'].sum()), 'rating')}"
        f" by {counted(rating, 'rater')}" + (f"; {left_out:,} more failed the screening." if left_out else ".")
    ]
    for row in tables["reliability"].query("statistic == 'ICC2k'").head(_QUESTIONS_TOLD).to_dict("records"):
        name = f" for {row['question']}" if "question" in row else ""
        lines.append(f"Reliability of the mean{name}: {row['value']:.2f} ({row['low']:.2f} to {row['high']:.2f})")
    return "\n".join(lines)


def _scale(scale: str | Scale | None) -> Scale | None:
    if scale is None:
        return None
    ends = re.split(r"\s*(?:,|:|\.\.|to|(?<=\d)\s*[-–])\s*", scale.strip()) if isinstance(scale, str) else scale
    if len(ends) != 2 or not all(NUMBER.fullmatch(str(end)) for end in ends) or float(ends[0]) >= float(ends[1]):
        raise UsageError(f"'{scale}' is not a scale.", "Give its lowest and highest rating, as in 1,5.")
    return float(ends[0]), float(ends[1])

"""The commands that run a listening study and score ratings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import OpenOption, OutOption, app
from loquela.problems import counted

if TYPE_CHECKING:
    from loquela.workflows.ratings import Ratings

_PROBLEMS_SHOWN = 8
MethodOption = Annotated[str, typer.Option(metavar="M", help="model, mean, z, kiss, proportion, irt, vote or rounded.")]


@app.command()
def ratings(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV or xlsx file with a row for each rating.")],
    item: Annotated[str, typer.Option(metavar="COL", help="What was rated. COL,COL joins several columns.")],
    rater: Annotated[str, typer.Option(metavar="COL", help="Who rated it.")],
    score: Annotated[str, typer.Option(metavar="COL", help="The rating. COL,COL gives one for each question.")],
    out: OutOption,
    method: MethodOption = "model",
    question: Annotated[str | None, typer.Option(metavar="COL", help="Which question a row answers.")] = None,
    levels: Annotated[str, typer.Option(metavar="A,B,C", help="Answers in words, from lowest to highest.")] = "",
    scale: Annotated[str | None, typer.Option(metavar="MIN,MAX", help="The ends of the scale.")] = None,
    participant: Annotated[str | None, typer.Option(metavar="COL", help="Whose speech an item is.")] = None,
    group: Annotated[str | None, typer.Option(metavar="COL", help="That participant's group.")] = None,
    catch: Annotated[str | None, typer.Option(metavar="COL", help="The right answer of catch trials.")] = None,
    plays: Annotated[str | None, typer.Option(metavar="COL", help="How often the clip was played.")] = None,
    response_ms: Annotated[str | None, typer.Option(metavar="COL", help="Response times.")] = None,
    fastest_ms: Annotated[float, typer.Option(metavar="MS", help="The lowest median response time.")] = 250,
    open: OpenOption = False,
) -> None:
    """Turn anyone's ratings into scores, and report how reliable they are."""
    result = loquela.ratings(
        table,
        item=item,
        rater=rater,
        score=score,
        out=out,
        method=method,
        question=question,
        levels=levels,
        scale=scale,
        participant=participant,
        group=group,
        catch=catch,
        plays=plays,
        response_ms=response_ms,
        fastest_ms=fastest_ms,
    )
    _show_ratings(result, open=open)


def _show_ratings(result: "Ratings", *, open: bool) -> None:
    items, raters = result.items, result.raters.drop_duplicates("rater")
    left_out = int(raters["excluded"].sum())
    print(
        f"Scored {counted(items['item'].nunique(), 'item')} from {counted(int(items['ratings'].sum()), 'rating')}"
        f" by {counted(len(raters) - left_out, 'rater')}"
        + (f"; {left_out:,} more failed the screening." if left_out else ".")
    )
    for row in result.reliability.query("statistic == 'ICC2k'").head(_PROBLEMS_SHOWN).to_dict("records"):
        name = f" for {printing.printable(row['question'])}" if "question" in row else ""
        print(f"Reliability of the mean{name}: {row['value']:.2f} ({row['low']:.2f} to {row['high']:.2f})")
    printing.show_problems(result.problems[:_PROBLEMS_SHOWN], len(result.problems))
    printing.show_backups(result.backups)
    if result.report:
        printing.show_report(result.report, open=open)

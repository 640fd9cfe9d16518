"""The commands that run a listening study and score ratings."""

import shlex
import signal
from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import OpenOption, OutOption, app
from loquela.cli.calling import call, show, show_problems

MethodOption = Annotated[str, typer.Option(metavar="M", help="model, mean, z, kiss, proportion, irt, vote or rounded.")]


listen = typer.Typer(help="Make, run and score a listening study.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(listen, name="listen")


@listen.command()
def create(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A study, or any folder of clips.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder. Default: STUDY-listening.")] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="P",
            help="speech (default), text or aspects, each also as P-detailed; delex, gradient, panel or pitch.",
        ),
    ] = None,
    design: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Further settings, own questions and catch trials.")
    ] = None,
    select: Annotated[
        str | None, typer.Option(metavar="HOW", help="random (default), all, diverse, matched or atypical.")
    ] = None,
    per_participant: Annotated[int | None, typer.Option(metavar="N", help="Utterances of each. Default: 40.")] = None,
    groups: Annotated[str | None, typer.Option(metavar="A,B", help="For matched: the groups, two by two.")] = None,
    after: Annotated[Path | None, typer.Option(metavar="DIR", help="Choose from an earlier round's clips.")] = None,
    cohort: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Only these participants, recordings or utterances.")
    ] = None,
    ratings: Annotated[int | None, typer.Option(metavar="N", help="Ratings of a clip, on average. Default: 5.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="L", help="The listeners': en, de, fr or ko. Default: the recordings'.")
    ] = None,
    approved: Annotated[
        bool, typer.Option("--approved", help="Open without the preview: the clips hold nothing private.")
    ] = False,
) -> None:
    """Choose and cut the clips, and make a folder that can be served."""
    made = call(loquela.create_listening, locals() | {"approved": approved or None})
    print(made.summary)
    if made.left_out:
        print(f"Left out: {'; '.join(f'{count:,} that {fault}' for fault, count in made.left_out.items())}.")
    show_problems(made.problems)
    print(*made.cautions, sep="\n")
    print(
        f"Next{'' if made.approved else ', to approve the clips'}: loquela listen serve {shlex.quote(str(made.folder))}"
    )


@listen.command()
def serve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `listen create` made.")],
    port: Annotated[int | None, typer.Option(metavar="N", help="Default: 8770, or any free one.")] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Default: only this computer.")] = "127.0.0.1",
    open: Annotated[bool, typer.Option("--open", help="Open the owner's page in the browser.")] = False,
) -> None:
    """Run a listening study until Ctrl+C."""
    server = loquela.serve_listening(folder, host=host, port=port)
    notes = {"preview": "Approve the clips on the owner's page to open the study.", "closed": "The study is closed."}
    lines = [f"Listeners: {server.link}", f"Owner (keep it secret): {server.owner_link}", notes.get(server.state)]
    if not server.is_loopback:
        lines.append("Other computers can connect, and nothing is encrypted. On the internet, put HTTPS in front.")
    lines += [printing.printable(str(problem)) for problem in server.problems]
    print("\n".join(filter(None, lines)), flush=True)
    if open:
        import webbrowser

        webbrowser.open(server.owner_link)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.wait()


@listen.command()
def export(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="A listening study, or several rounds.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. Default: DIR-results.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The key, if it is not beside the folder.")] = None,
    method: MethodOption = "model",
    no_screening: Annotated[bool, typer.Option("--no-screening", help="Keep listeners who failed it.")] = False,
    open: OpenOption = False,
) -> None:
    """Score the answers, and join the scores to the study."""
    result = loquela.export_listening(*folders, out=out, key=key, method=method, screen=not no_screening)
    show(result, open=open)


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
    show(call(loquela.ratings, locals()), open=open)

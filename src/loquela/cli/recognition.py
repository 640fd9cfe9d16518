"""The commands that draft transcripts and look after pretrained models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import JobsOption, LanguageOption, SchedulerOption, StudyArgument, app
from loquela.cli.calling import call, show_problems
from loquela.problems import counted

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 10

models = typer.Typer(help="List and download pretrained models, for work with no network.", no_args_is_help=True)
app.add_typer(models, name="models")


@app.command()
def transcribe(
    study: StudyArgument,
    speakers: Annotated[
        int | None, typer.Option(metavar="N", help="How many people speak in each recording. Default: find out.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A size of Whisper, a repository on the hub, or a folder. Default: small."),
    ] = None,
    language: LanguageOption = None,
    recordings: Annotated[
        list[str] | None, typer.Option("--recording", metavar="ID", help="Draft only this recording. May be repeated.")
    ] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Draft a transcript for each recording that has none."""
    model = str(Path(model).resolve()) if model and Path(model, "config.json").is_file() else model
    result = call(loquela.transcribe, locals())
    print(result.summary)
    for id, draft in list(result.drafts.items())[:_SHOWN]:
        heard = [f"{s.id} ({s.role}, {counted(len(draft.said_by(s.id)), 'utterance')})" for s in draft.speakers]
        print(printing.printable(f"  {id}: {', '.join([draft.language, *heard]) if heard else 'no speech'}"))
    show_problems(result.problems)
    for line in result.cautions:
        print(line)


@models.command("list")
def list_models() -> None:
    """Show the models, their licences, and which are on this computer."""
    _show(loquela.list_models())


@models.command("get")
def get_models(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: all that a run with no options can need.")
    ] = None,
) -> None:
    """Download and convert models now."""
    _show(loquela.get_models(*names or ()))


def _show(table: "pd.DataFrame") -> None:
    from loquela.pretrained.store import models_folder

    rows = [("Model", "For", "Licence", "MB", "Here")]
    for model in table.astype(object).fillna("").to_dict("records"):
        name, here = model["name"] + " *" * model["default"], "yes" if model["folder"] else "no"
        rows.append((name, model["purpose"], model["licence"], str(model["download_mb"]), here))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printing.printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    print("* A run with no options can need it.\n" * bool(table["default"].any()) + f"Models folder: {models_folder()}")

"""The command that opens the browser workbench."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli.app import app


@app.command()
def review(
    study: Annotated[
        Path | None,
        typer.Argument(metavar="[STUDY]", help="The study's folder. Without it, the page offers to make one."),
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="Default: 8642 if it is free.")] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the link.")] = False,
) -> None:
    """Transcribe, correct, annotate and analyze in the browser."""
    workbench = loquela.review(study, port=port, open=not no_open)
    print(workbench.url, flush=True)
    print("The workbench runs until you press Ctrl+C. Every edit is saved as you make it.", file=sys.stderr)
    workbench.wait()

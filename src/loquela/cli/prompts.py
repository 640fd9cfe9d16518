"""The command that finds which prompt each clip holds."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import JobsOption, LanguageOption, StudyArgument, app
from loquela.problems import counted

_DOUBTS_SHOWN = 8


@app.command()
def prompts(
    study: StudyArgument,
    listed: Annotated[Path, typer.Argument(metavar="LIST", help="A text file with one prompt on each line.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The table to write, for use as recordings.csv.")],
    language: LanguageOption = None,
    jobs: JobsOption = None,
) -> None:
    """Find which of a list of prompts each clip holds."""
    with printing.progress_bar() as progress:
        table = loquela.prompts(study, listed, out=out, language=language, jobs=jobs, progress=progress)
    heard = table.dropna(subset=["prompt_closest", "prompt_doubt"], how="all").drop_duplicates("file")
    doubts = heard.dropna(subset="prompt_doubt")
    print(f"Found the prompt of {len(heard) - len(doubts):,} of {counted(len(heard), 'clip')}.")
    lines = [f"{file}: {doubt}" for file, doubt in zip(doubts["file"], doubts["prompt_doubt"], strict=True)]
    printing.show_problems(lines, most=_DOUBTS_SHOWN)
    print(f"Check {out}, save it in the study as recordings.csv, and run `loquela analyze`.")

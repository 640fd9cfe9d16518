"""The application that every command joins, and the arguments that several of them take."""

from pathlib import Path
from typing import Annotated

import typer

import loquela

app = typer.Typer(
    help="Measures and reports from recordings and transcripts of clinical speech samples.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The folder of recordings and transcripts.")]
OpenOption = Annotated[bool, typer.Option("--open", help="Open the report in the browser.")]
LanguageOption = Annotated[
    str | None, typer.Option(metavar="L", help="en, de, fr, ko or another code, if the transcripts do not say.")
]
OutOption = Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")]
GroupOption = Annotated[str, typer.Option(metavar="COL", help="The column of groups. COL,COL crosses two.")]
JobsOption = Annotated[int | None, typer.Option(metavar="N", help="Processes to use. Default: one a core.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this dask scheduler.")
]
MeasuresOption = Annotated[
    str | None, typer.Option(metavar="F,F", help="Families, such as language,prosody,voice. Default: all.")
]
ConventionOption = Annotated[
    str | None, typer.Option(metavar="clan|salt", help="How to count. Default: clan if all transcripts are CHAT.")
]
NoTranscribeOption = Annotated[
    bool, typer.Option("--no-transcribe", help="A recording with no transcript holds one voice: measure it whole.")
]
AllowDraftsOption = Annotated[
    bool, typer.Option("--allow-drafts", help="Use the word-based measures of drafts that nobody has checked.")
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"loquela {loquela.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass

"""The commands that measure a study and write its transcripts."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import JobsOption, LanguageOption, OpenOption, OutOption, StudyArgument, app


@app.command()
def analyze(
    study: StudyArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. Default: STUDY/results.")] = None,
    measures: Annotated[str | None, typer.Option(metavar="F,F", help="language, prosody. Default: all.")] = None,
    language: LanguageOption = None,
    convention: Annotated[
        str | None, typer.Option(metavar="clan|salt", help="How to count. Default: clan if all transcripts are CHAT.")
    ] = None,
    speaker: Annotated[str | None, typer.Option(metavar="S", help="Whom to measure. Default: the target.")] = None,
    no_transcribe: Annotated[
        bool, typer.Option("--no-transcribe", help="A recording with no transcript holds one voice: measure it whole.")
    ] = False,
    exclude: Annotated[
        str | None,
        typer.Option(metavar="K,K", help="Utterances to leave out of prosody, such as mazes,echolalia; or kiss."),
    ] = None,
    jobs: JobsOption = None,
    open: OpenOption = False,
) -> None:
    """Measure a study, and write its tables and report."""
    with printing.progress_bar() as progress:
        analysis = loquela.analyze(
            study,
            out=out,
            measures=measures,
            language=language,
            convention=convention,
            speaker=speaker,
            transcribe=False if no_transcribe else None,
            exclude=exclude,
            jobs=jobs,
            progress=progress,
        )
    printing.show_analysis(analysis, open=open)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder for the copy.")] = Path("loquela-demo"),
    open: OpenOption = False,
) -> None:
    """Copy the synthetic example study and analyze it."""
    with printing.progress_bar() as progress:
        analysis = loquela.demo(folder, progress=progress)
    printing.show_analysis(analysis, open=open)


@app.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A .cha, .slt, .TextGrid, .eaf, .txt, .srt or .vtt.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="A .cha, .slt, .TextGrid, .eaf, .txt or .rttm.")],
    language: LanguageOption = None,
) -> None:
    """Write one transcript in another format."""
    printing.show_conversion(loquela.convert(source, target, language=language or ""), target)


@app.command()
def export(
    study: StudyArgument,
    format: Annotated[str, typer.Option(metavar="cha|slt|textgrid|eaf|txt|rttm", help="The format to write.")],
    out: OutOption,
) -> None:
    """Write all of a study's transcripts in one format."""
    printing.show_conversion(loquela.export(study, format=format, out=out), out)

"""The commands that measure a study and write its transcripts."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import (
    LanguageOption,
    MeasuresOption,
    OpenOption,
    OutOption,
    StudyArgument,
    app,
)
from loquela.cli.calling import call, study_options


@app.command()
@study_options()
def analyze(
    study: StudyArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. Default: STUDY/results.")] = None,
    measures: MeasuresOption = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The Whisper model for drafts.")] = None,
    speakers: Annotated[int | None, typer.Option(metavar="N", help="How many speak in a recording to draft.")] = None,
    exclude: Annotated[
        str | None,
        typer.Option(metavar="K,K", help="Utterances to leave out of prosody, such as mazes,echolalia; or kiss."),
    ] = None,
    morphology: Annotated[
        str | None,
        typer.Option(
            metavar="transcript|parser", help="Whose morphemes. Default: the transcripts', if they have them."
        ),
    ] = None,
    first: Annotated[
        int | None, typer.Option(metavar="N", help="Measure only each sample's first N utterances.")
    ] = None,
    by_activity: Annotated[bool, typer.Option("--by-activity", help="Also measure each activity alone.")] = False,
    reference: Annotated[
        str | None, typer.Option(metavar="GROUP", help="Whom others are compared with. Default: the typical group.")
    ] = None,
    norms: Annotated[Path | None, typer.Option(metavar="FILE", help="Add percentiles on these norms.")] = None,
    open: OpenOption = False,
    **options: object,
) -> None:
    """Measure a study, and write its tables and report."""
    printing.show_analysis(call(loquela.analyze, locals() | {"by_activity": by_activity or None}), open=open)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder for the copy.")] = Path("loquela-demo"),
    open: OpenOption = False,
) -> None:
    """Copy the synthetic example study and analyze it."""
    printing.show_analysis(call(loquela.demo, locals()), open=open)


@app.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="Such as a .cha, .slt, .TextGrid, .txt or .vtt.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="Its extension names the format, as in IN.")],
    language: LanguageOption = None,
) -> None:
    """Write one transcript in another format."""
    printing.show_conversion(loquela.convert(source, target, language=language or ""))


@app.command()
def export(
    study: StudyArgument,
    format: Annotated[str, typer.Option(metavar="F", help="Such as cha, slt, textgrid, eaf, txt or rttm.")],
    out: OutOption,
) -> None:
    """Write all of a study's transcripts in one format."""
    printing.show_conversion(call(loquela.export, locals()))

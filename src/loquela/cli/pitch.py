"""The command that writes pitch tracks."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import JobsOption, OutOption, app
from loquela.problems import counted


@app.command()
def pitch(
    media: Annotated[list[Path], typer.Argument(metavar="MEDIA...", help="Audio or video files, or folders of them.")],
    out: OutOption,
    channel: Annotated[
        int | None, typer.Option(metavar="N", help="The channel to track: 1 is the left. Default: their mix.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Write each recording's pitch track as a table."""
    with printing.progress_bar() as progress:
        tracks = loquela.pitch(media, out=out, channel=channel, jobs=jobs, progress=progress)
    print(printing.printable(f"Wrote {counted(len(tracks), 'pitch track')} to {out}"))
    printing.show_problems(tracks.problems)
    printing.show_backups(tracks.backups)

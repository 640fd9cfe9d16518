"""What the results of the statistical commands share: tables, a page and figures, written to a folder on request."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd
from msgspec.structs import astuple

from loquela.formats.frames import write_frame
from loquela.formats.tidy import write_csv
from loquela.problems import Problem, UsageError
from loquela.report.plot import Plot
from loquela.study.outputs import OutputFolder


@dataclass(kw_only=True, repr=False)
class Result:
    problems: list[Problem]
    """What was left out or read as missing."""
    cautions: list[str]
    """What a reader must know before trusting the result."""
    methods: str
    """A paragraph that states what was done."""
    report: Path | None = None
    """The page, if the result was written."""
    backups: list[Path] = field(default_factory=list)

    def _shown(self, table: pd.DataFrame) -> str:
        notes = "".join(f"<li>{html.escape(str(note))}</li>" for note in [*self.cautions, *self.problems[:10]])
        return f"<p>{html.escape(repr(self))}</p><ul>{notes}</ul>{table.to_html(max_rows=30, index=False)}"

    def _write(
        self, out: Path, page: str, tables: Mapping[str, pd.DataFrame | None], figures: Mapping[str, Plot]
    ) -> None:
        """A table that is None is not written, and the one of an earlier run goes."""
        with OutputFolder(out) as folder:
            for name, table in tables.items():
                if table is not None:
                    folder.write(f"{name}.csv", write_frame(table))
            folder.write("problems.csv", write_csv(["file", "line", "cause", "remedy"], map(astuple, self.problems)))
            folder.write("methods.txt", f"{self.methods}\n".encode())
            for name, figure in figures.items():
                folder.write(f"figures/{name}.svg", figure.svg().encode())
            self.report = folder.write("report.html", page.encode())
            folder.finish("", replaces=[*(f"{name}.csv" for name in tables), "figures/*.svg"])
        self.backups = folder.backups


def output_folder(out: str | PathLike[str] | None) -> Path | None:
    folder = None if out is None else Path(out).expanduser()
    if folder and folder.is_file():
        raise UsageError("This is a file, not a folder.", "Name a folder for the output.", file=folder)
    if folder and (folder / "by_participant.csv").exists() and (folder / "run.json").exists():
        cause = "The folder holds a study's results, whose report would be replaced."
        raise UsageError(cause, f"Choose another, such as {folder / 'statistics'}.", file=folder)
    return folder

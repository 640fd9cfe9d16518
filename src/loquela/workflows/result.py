"""What the results of the statistical commands share: how they are shown, and how they are written to a folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path

import pandas as pd
from markupsafe import Markup
from msgspec.structs import astuple

from loquela.formats.frames import write_frame
from loquela.formats.tidy import write_csv
from loquela.problems import Problem, UsageError
from loquela.report.briefly import briefly
from loquela.report.html import number, render
from loquela.report.plot import Plot
from loquela.study.outputs import OutputFolder

ROWS_SHOWN = 12


@dataclass(kw_only=True, repr=False)
class Result:
    summary: str
    """The result in plain words, as the command prints it."""
    cautions: list[str] = field(default_factory=list)
    """What a reader must know before trusting it."""
    problems: list[Problem]
    """What was left out or read as missing."""
    report: Path | None = None
    """The page, if the result was written."""
    backups: list[Path] = field(default_factory=list)

    def _shown(self) -> tuple[pd.DataFrame, Plot | None]:
        """What a notebook shows of it."""
        raise NotImplementedError

    def _names(self) -> list[str]:
        """Its own attributes that hold something."""
        own = (field.name for field in fields(self)[len(fields(Result)) :] if not field.name.startswith("_"))
        return [name for name in own if not getattr(getattr(self, name), "empty", False)]

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.cautions])

    def _repr_html_(self) -> str:
        table, figure = self._shown()
        context = vars(self) | {"problems": briefly(self.problems), "figure": figure, "names": self._names()}
        return in_a_notebook(table, **context)

    def _write(
        self, out: Path, page: str, tables: Mapping[str, pd.DataFrame | None], files: Mapping[str, bytes]
    ) -> None:
        """A table that is None is not written, and the one of an earlier run goes."""
        with OutputFolder(out) as folder:
            for name, table in tables.items():
                if table is not None:
                    folder.write(f"{name}.csv", write_frame(table))
            folder.write("problems.csv", write_csv(list(Problem.__struct_fields__), map(astuple, self.problems)))
            for name, data in files.items():
                folder.write(name, data)
            self.report = folder.write("report.html", page.encode())
            folder.finish("", replaces=[*(f"{name}.csv" for name in tables), "figures/*.svg"])
        self.backups = folder.backups


def in_a_notebook(table: pd.DataFrame, /, **context: object) -> str:
    cells = table.to_html(max_rows=ROWS_SHOWN, index=False, float_format=number, na_rep="–", border=0)
    return str(render("notebook.html", **context | {"table": Markup(cells)}))


def for_a_paper(methods: str, figures: Mapping[str, Plot]) -> dict[str, bytes]:
    """The methods paragraph and the figures, as files."""
    return {"methods.txt": f"{methods}\n".encode()} | {f"figures/{n}.svg": p.svg().encode() for n, p in figures.items()}


def output_folder(out: str | PathLike[str] | None) -> Path | None:
    folder = None if out is None else Path(out).expanduser()
    if folder and folder.is_file():
        raise UsageError("This is a file, not a folder.", "Name a folder for the output.", file=folder)
    if folder and (folder / "by_participant.csv").exists() and (folder / "run.json").exists():
        cause = "The folder holds a study's results, whose report would be replaced."
        raise UsageError(cause, f"Choose another, such as {folder / 'statistics'}.", file=folder)
    return folder

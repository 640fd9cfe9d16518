"""A study's tables, as people save them from a spreadsheet in any country, as rows of clean text."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from msgspec import Struct

from loquela.formats import grids, workbooks
from loquela.formats.cells import read_columns
from loquela.formats.limits import MAX_SHEET_CELLS
from loquela.problems import LoquelaError, Problem

TABLE_FORMATS = ("csv", "tsv", *workbooks.EXTENSIONS)


class Row(Struct):
    line: int
    cells: dict[str, str]
    """By column. A missing value is empty, and a number has a decimal point and no grouping."""


def first_filled(rows: Iterable[Row | None], column: str) -> str:
    """The first value that any of these rows has in a column; empty if none has."""
    return next(filter(None, (row.cells.get(column) for row in rows if row)), "")


class Table(Struct):
    path: Path
    columns: list[str]
    rows: list[Row]
    problems: list[Problem]


def read_table(path: Path, *, key: str, name_column: Callable[[str], str], verbatim: Collection[str] = ()) -> Table:
    """A CSV or Excel table, whose header is the first row that has the column `key`.

    `name_column` gives each heading its name. `key` and the `verbatim` columns are text whatever they look like.
    """
    sheets = workbooks.sheets(path) if workbooks.is_workbook(path) else None
    text, options = grids.read_separated(path) if sheets is None else ("", [("", grid) for grid in sheets.values()])
    found = [
        (sum(map(bool, cells)), separator, grid[index:])
        for separator, grid in options
        for index, (_, cells) in enumerate(grid[: grids.HEADER_WITHIN])
        if any(len(cell) < 100 and name_column(cell) == key for cell in cells)
    ]
    if not any(grid for _, grid in options):
        raise grids.empty_table(path)
    if not found:
        raise LoquelaError(f"The table has no column '{key}'.", "Give one column that heading.", file=path)
    _, separator, grid = max(found, key=lambda option: option[0])
    if sheets:
        workbooks.check_one_sheet(path, sheets, grid)
    else:
        grid = grids.from_line(text, separator, grid[0][0])
    body = grids.body(path, grid, most_cells=MAX_SHEET_CELLS)
    places = _places(path, *grid[0], name_column)
    rows = [Row(line, {name: cells[at] for name, at in places.items()}) for line, cells in body]
    values = {name: Counter(row.cells[name] for row in rows) for name in places if name not in (key, *verbatim)}
    problems = []
    for column, reading in read_columns(values, comma_by_default=separator == ";").items():
        for row in rows:
            cell = row.cells[column]
            if doubt := reading.doubts.pop(cell, None):
                problems.append(Problem(str(path), row.line, *doubt))
            row.cells[column] = reading.clean.get(cell, cell)
    return Table(path, list(places), rows, problems)


def _places(path: Path, line: int, headings: list[str], name_column: Callable[[str], str]) -> dict[str, int]:
    places: dict[str, int] = {}
    # A heading that is a column's own name comes before its synonyms, which then keep their own.
    for place, heading in sorted(enumerate(headings), key=lambda pair: name_column(pair[1]) != pair[1].lower()):
        name = heading if name_column(heading) in places else name_column(heading)
        if name in places:
            raise grids.repeated_heading(path, heading, line)
        if name:
            places[name] = place
    return dict(sorted(places.items(), key=lambda pair: pair[1]))

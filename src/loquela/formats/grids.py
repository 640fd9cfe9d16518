"""A table as rows of text, each with its line."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path

from loquela.files import as_seen, read_text
from loquela.formats.limits import MAX_CELLS, MAX_COLUMNS, check_count, check_lines
from loquela.problems import LoquelaError

HEADER_WITHIN = 30
SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2_000_000
_SEPARATORS = ",;\t|"
_END = "\ufffe"
"""A last line of our own, which an unclosed quotation swallows."""

Grid = list[tuple[int, list[str]]]


def read_separated(path: Path) -> tuple[str, list[tuple[str, Grid]]]:
    """A file's text, and its first rows as each separator would split them."""
    text = read_text(path)
    check_lines(text, file=path)
    return text, [(mark, list(islice(split(text[:_SAMPLE_CHARACTERS], mark), SAMPLE_ROWS))) for mark in _SEPARATORS]


def split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells) and any(cells := [cell.strip() for cell in cells]) and cells != [_END]:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:  # a cell of over 131,072 characters
        yield line, [_END]


def from_line(text: str, separator: str, first: int) -> Grid:
    return [row for row in split(text, separator) if row[0] >= first]


def cell_text(cell: object) -> str:
    match cell:
        case float():
            return f"{cell:.15g}"
        case datetime():
            return cell.date().isoformat()
        case time():  # what Excel makes of an age typed as 6:3
            return f"{cell.hour}:{cell.minute:02}"
        case timedelta():
            return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return as_seen(str(cell)).strip()


def body(path: Path, grid: Grid, *, most_cells: int = MAX_CELLS) -> Grid:
    """The rows under the header, which is the grid's first row, each with as many cells as it has."""
    (_, headings), *rows = grid
    width = len(headings)
    if any(headings[MAX_COLUMNS:]):
        raise LoquelaError(f"The table has over {MAX_COLUMNS:,} columns.", "Remove those not needed.", file=path)
    check_count(len(rows) * min(width, MAX_COLUMNS), most_cells, "cells", "Remove columns or rows.", file=path)
    for line, cells in rows:
        if any(cells[width:]):
            remedy = 'Put quotation marks around any value that holds the separator, as in "6;3".'
            raise LoquelaError("The row has more cells than the header.", remedy, file=path, line=line)
        if cells[-1].endswith(_END):
            cause = "A quotation mark is never closed, or a cell has over 130,000 characters."
            raise LoquelaError(cause, "Close or remove it.", file=path, line=line)
    width = min(width, MAX_COLUMNS)
    return [(line, cells[:width] + [""] * (width - len(cells))) for line, cells in rows if cells != headings]


def empty_table(path: Path) -> LoquelaError:
    return LoquelaError("The table is empty.", "Check that it is the right file.", file=path)


def repeated_heading(path: Path | str, heading: str, line: int | None) -> LoquelaError:
    return LoquelaError(f"Two columns have the heading '{heading}'.", "Rename one.", file=path, line=line)

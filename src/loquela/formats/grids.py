"""A CSV file or a workbook as rows of text, each with its line."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice, pairwise
from pathlib import Path

from loquela.files import read_bytes
from loquela.problems import LoquelaError

MAX_COLUMNS = 5_000
HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
_END = "\ufffe"
"""A last line of our own, which an unclosed quotation swallows."""

Grid = list[tuple[int, list[str]]]


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")


def split(text: str, separator: str, *, rows: int | None = None) -> Grid:
    """The rows that are not empty; none if the text cannot be split this way."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    ends = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    try:
        grid = [(before + 1, cells) for (before, _), (_, cells) in pairwise([(0, []), *islice(ends, rows)])]
    except csv.Error:
        return []
    return [row for row in grid if any(row[1]) and row[1] != [_END]]


def sheets(path: Path) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            rows = sheet.to_python(skip_empty_area=False)
            for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1] if rows and column < len(rows[0]) else ():
                    row[column] = rows[top][column]  # a value merged down several rows holds for each
            grid = [(number, [cell_text(cell) for cell in cells]) for number, cells in enumerate(rows, 1)]
            yield [row for row in grid if any(row[1])]
    except CalamineError as error:
        remedy = "Open it in a spreadsheet program and save it again, without a password."
        raise LoquelaError("The file is not an Excel workbook.", remedy, file=path) from error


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
    return unicodedata.normalize("NFC", str(cell).strip())


def body(path: Path, grid: Grid) -> Grid:
    """The rows under the header, which is the grid's first row, each with as many cells as it has."""
    (_, headings), *rows = grid
    width = len(headings)
    if any(headings[MAX_COLUMNS:]):
        raise LoquelaError(f"The table has over {MAX_COLUMNS:,} columns.", "Remove those not needed.", file=path)
    for line, cells in rows:
        if any(cells[width:]):
            remedy = 'Put quotation marks around any value that holds the separator, as in "6;3".'
            raise LoquelaError("The row has more cells than the header.", remedy, file=path, line=line)
        if cells[-1].endswith(_END):
            raise LoquelaError("A quotation mark is never closed.", "Close or remove it.", file=path, line=line)
    width = min(width, MAX_COLUMNS)
    return [(line, cells[:width] + [""] * (width - len(cells))) for line, cells in rows if cells != headings]


def repeated_heading(path: Path | str, heading: str, line: int | None) -> LoquelaError:
    return LoquelaError(f"Two columns have the heading '{heading}'.", "Rename one.", file=path, line=line)

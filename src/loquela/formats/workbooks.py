"""The sheets of an Excel or OpenDocument workbook, as rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loquela.files import read_bytes
from loquela.formats.grids import HEADER_WITHIN, Grid, cell_text
from loquela.formats.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_count
from loquela.problems import LoquelaError

EXTENSIONS = ("xlsx", "xlsm", "xls", "ods")
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>')
_STRAY_CELLS = "Delete what lies far below or beside the table, or save the table as CSV."


def is_workbook(path: Path) -> bool:
    return path.suffix.lower()[1:] in EXTENSIONS


def sheets(path: Path) -> dict[str, Grid]:
    """By name. Hidden sheets, which tend to hold earlier versions, are left out."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    data, grids, cells = read_bytes(path), {}, 0
    try:
        _check_size(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        has_merges = b"opendocument" not in data[:100]
        for name in [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            cells += (sheet.total_height + 1) * (sheet.total_width + 1)
            check_count(cells, MAX_SHEET_CELLS, "cells", _STRAY_CELLS, file=path)
            rows = sheet.to_python(skip_empty_area=False)
            _fill_down(rows, sheet.merged_cell_ranges if has_merges else [])
            grids[name] = list(_filled(rows))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        if "limit exceeded" in str(error):
            check_count(MAX_SHEET_CELLS + 1, MAX_SHEET_CELLS, "cells", _STRAY_CELLS, file=path)
        remedy = "Open it in a spreadsheet program and save it again, without a password."
        raise LoquelaError("The file is not an Excel workbook.", remedy, file=path) from error
    return grids


def check_one_sheet(path: Path, found: dict[str, Grid], table: Grid) -> None:
    """With a sheet for each group or site, the first alone would pass for the whole table."""
    headings = [cell for cell in table[0][1] if cell]
    tops = {name: grid[: min(HEADER_WITHIN, len(grid) - 1)] for name, grid in found.items()}
    alike = [name for name, top in tops.items() if any([*filter(None, row)] == headings for _, row in top)]
    if alike[1:]:
        remedy = "Put their rows on one sheet, or hide those that should not be read."
        raise LoquelaError(f"The sheets {alike[0]} and {alike[1]} have the same headings.", remedy, file=path)


def _check_size(path: Path, data: bytes) -> None:
    """The reader unpacks without limit, and makes room for every cell up to the last that holds something."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            cause = f"The workbook unpacks to over {MAX_UNPACKED_BYTES >> 20} MB."
            raise LoquelaError(cause, "Save the table alone, as CSV.", file=path)
        for name in (name for name in archive.namelist() if "worksheets/" in name and name.endswith(".xml")):
            with archive.open(name) as sheet:
                head = sheet.read(4096)
                if not 1 < _extent(_DIMENSION, head) <= MAX_SHEET_CELLS:  # it counts cells that are only coloured
                    extent = _extent(_FILLED_CELL, head + sheet.read())
                    check_count(extent, MAX_SHEET_CELLS, "cells", _STRAY_CELLS, file=path)


def _extent(cell: re.Pattern[bytes], xml: bytes) -> int:
    """How many cells lie above and to the left of those that the pattern finds."""
    columns, rows = {b""}, {b"0"}
    for found in cell.finditer(xml):
        columns.add(found[1])
        rows.add(found[2])
    widths = (sum((letter - 64) * 26**place for place, letter in enumerate(name[::-1])) for name in columns)
    return max(widths) * max(map(int, rows))


def _fill_down(rows: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A value that is merged down several rows holds for each."""
    reached: dict[int, int] = {}
    for (top, column), (bottom, _) in sorted(merged):
        if rows and column < len(rows[0]) and top > reached.get(column, -1):
            reached[column] = bottom
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _filled(rows: list[list[Any]]) -> Iterator[tuple[int, list[str]]]:
    for number, row in enumerate(rows, 1):
        if row.count("") < len(row) and any(cells := [*map(cell_text, row)]):
            yield number, cells

"""Anyone's table as columns of raw cells: where its header is, and a quick way through a long file."""

import io
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd

from loquela.formats import grids, workbooks
from loquela.formats.cells import MISSING, decimal_marks, proven_marks
from loquela.formats.limits import MAX_CELLS, MAX_COLUMNS
from loquela.problems import UsageError


@dataclass
class Raw:
    cells: pd.DataFrame
    """Indexed by line. A column holds text, or floats where that leaves nothing to decide."""
    comma_by_default: bool = False
    float_mark: str = ""
    """The decimal mark of the columns of floats."""


def folded(heading: str) -> str:
    """What the spellings of one heading have in common."""
    return re.sub(r"[\s_.-]+", "_", heading.casefold()).strip("_")


def read_raw(path: Path, *, wanted: Collection[str], is_text: Callable[[str], bool]) -> Raw:
    """The table in a file. The `wanted` headings help to find its sheet, separator and header."""
    if not path.is_file():
        raise UsageError("There is no such file.", "Give the path of a CSV or xlsx table.", file=path)
    if workbooks.is_workbook(path):
        sheets = workbooks.sheets(path)
        _, grid = _find_header(path, [("", grid) for grid in sheets.values()], wanted)
        workbooks.check_one_sheet(path, sheets, grid)
        return Raw(_from_grid(path, grid))
    text, samples = grids.read_separated(path)
    separator, sample = _find_header(path, samples, wanted)
    try:
        return _parse(path, text, separator, sample, is_text)
    except pd.errors.ParserError:  # rows of uneven length, or an open quotation: go row by row, to name the line
        return Raw(_from_grid(path, grids.from_line(text, separator, sample[0][0])), separator == ";")


def from_dataframe(source: pd.DataFrame, *, is_text: Callable[[str], bool]) -> Raw:
    """A DataFrame's columns, with the named levels of its index. Its text is read as a file's would be."""
    levels = [name for name in source.index.names if name is not None and name not in source.columns]
    source = (source.reset_index(levels) if levels else source).reset_index(drop=True)
    names = _names("", None, [str(name) for name in source.columns])
    columns: dict[str, np.ndarray | pd.Series] = {}
    for name, (_, values) in zip(names, source.items(), strict=True):
        if values.dtype.kind in "fiu" and not is_text(name):
            columns[name] = values.to_numpy(float, na_value=np.nan)
        else:
            codes, found = pd.factorize(values)
            columns[name] = pd.Series(
                np.array([*map(grids.cell_text, found.tolist()), ""], object)[codes], dtype=object
            )
    return Raw(pd.DataFrame(columns), float_mark=".")


def _find_header(path: Path, options: list[tuple[str, grids.Grid]], wanted: Collection[str]) -> tuple[str, grids.Grid]:
    """The row with most of the wanted headings, and among those the widest that is as full as the rows below it."""
    names = set(map(folded, wanted))
    found = []
    for separator, grid in options:
        filled = [sum(map(bool, cells)) for _, cells in grid[: grids.SAMPLE_ROWS]]
        for index, (_, cells) in enumerate(grid[: grids.HEADER_WITHIN]):
            below = median_low(filled[index + 1 :] or [0])
            words = sum(bool(cell) and not decimal_marks(cell) for cell in cells)
            fits = filled[index] + (not cells[0]) >= below and (2 * words > filled[index] or words == index + 1 == 1)
            hits = len(names.intersection(map(folded, cells)))
            found.append(((hits, fits and filled[index] > 1, words, -index), separator, grid[index:]))
            if fits and hits == len(names) and filled[index] > 1:
                break
    if not found:
        raise grids.empty_table(path)
    return max(found, key=lambda option: option[0])[1:]


def _names(path: Path | str, line: int | None, headings: list[str]) -> list[str]:
    names = [" ".join(heading.split()) or f"column {place + 1}" for place, heading in enumerate(headings)]
    if repeated := pd.Index(names)[pd.Index(names).duplicated()].tolist():
        raise grids.repeated_heading(path, repeated[0], line)
    return names


def _from_grid(path: Path, grid: grids.Grid) -> pd.DataFrame:
    rows = grids.body(path, grid)
    line, headings = grid[0][0], grid[0][1][:MAX_COLUMNS]
    cells = np.array([row for _, row in rows], object).reshape(len(rows), len(headings))
    frame = pd.DataFrame(cells, [line for line, _ in rows], _names(path, line, headings), dtype=object)
    return _without_blank_columns(frame, headings)


def _without_blank_columns(frame: pd.DataFrame, headings: list[str]) -> pd.DataFrame:
    unnamed = [name for name, heading in zip(frame.columns, headings, strict=True) if not heading]
    return frame.drop(columns=[name for name in unnamed if not frame[name].any()])


def _parse(path: Path, text: str, separator: str, sample: grids.Grid, is_text: Callable[[str], bool]) -> Raw:
    """pandas parses the columns whose first cells prove a decimal mark, and leaves the others as text."""
    (first, headings), *rows = sample
    too_large = len(headings) > MAX_COLUMNS or len(headings) * text.count("\n") > MAX_CELLS
    if too_large or any(len(cells) > len(headings) for _, cells in rows):
        raise pd.errors.ParserError
    names = _names(path, first, headings)
    marks = {
        name: proven_marks(decimal_marks(cells[at]) for _, cells in rows if at < len(cells))
        for at, name in enumerate(names)
        if not is_text(name)
    }
    mark = "," if separator != "," and {","} in marks.values() else "."
    floats = [name for name, proven in marks.items() if proven == {mark}]
    missing = ["", *(spelling for word in MISSING for spelling in (word, word.upper())), "NaN"]
    start = rows[0][0] if rows else 0
    data = text.split("\n", start - 1)[-1].encode() if rows else b"\n"
    frame = pd.read_csv(
        io.BytesIO(data),
        sep=separator,
        names=names,
        index_col=False,
        dtype=dict.fromkeys(set(names) - set(floats), object),
        keep_default_na=False,
        na_values=dict.fromkeys(floats, missing),
        decimal=mark,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )
    lines = start + np.arange(len(frame))
    if data.count(b"\n") + (not data.endswith(b"\n")) != len(frame):  # some cells hold line breaks
        breaks = frame.select_dtypes(exclude="number").fillna("").map(lambda cell: cell.count("\n")).sum(axis=1)
        lines[1:] += breaks.to_numpy(int).cumsum()[:-1]
    frame.index = pd.Index(lines)
    used = mark if any(frame[name].dtype == float for name in floats) else ""
    return Raw(_without_blank_columns(frame, headings), separator == ";", used)

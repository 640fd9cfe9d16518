"""The CSV that Loquela writes: UTF-8 with a byte-order mark, in which text stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

Cell = str | int | float | bool | None

DECIMALS = 6
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_FORMULA_SIGNS = frozenset("=+-@\t\r")


class Tidy(NamedTuple):
    """The arguments of `write_csv`."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell[:1] in _FORMULA_SIGNS and not NUMBER.fullmatch(cell) else cell


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_as_text, columns))
    writer.writerows(
        [_as_text(cell) if type(cell) is str and cell[:1] in _FORMULA_SIGNS else cell for cell in row] for row in rows
    )
    return out.getvalue().encode("utf-8-sig")


def read_csv(data: bytes, *, text_columns: Collection[str]) -> "pd.DataFrame":
    """One of our own tables. Only an empty cell is missing, and the named columns stay text."""
    import pandas as pd

    frame = pd.read_csv(
        io.BytesIO(data),
        encoding="utf-8-sig",
        dtype=dict.fromkeys(text_columns, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for column in frame.columns.intersection(list(text_columns)):
        frame[column] = frame[column].str.replace(f"^'(?=[{re.escape(''.join(_FORMULA_SIGNS))}])", "", regex=True)
    return frame

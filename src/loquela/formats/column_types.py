"""Which of a table's raw columns hold numbers, ages or text. Each distinct cell is read once."""

import math
import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loquela.formats import cells
from loquela.formats.columns import Raw, folded
from loquela.problems import counted
from loquela.transcript import parse_age

Doubt = tuple[int, str, str]
"""A line, a cause and a remedy."""

_AGE = re.compile(r"(?:\w+_)?(?:age|âge|alter|나이|연령|월령)(?:_.+)?|ca")
_IN_MONTHS = re.compile(r"month|monat|mois|월령|_\(?(?:m|mos?)\)?$")
_CODE = re.compile(r"0\d+|\d{16,}")
_GUARD = re.compile(r"^'(?=[-=+@])")
"""The apostrophe that keeps a spreadsheet from running a cell."""
_MOST_DOUBTS = 5


class _Column:
    """A column of text as its distinct cells, and each row's place among them."""

    def __init__(self, name: str, values: pd.Series) -> None:
        codes, found = pd.factorize(values.to_numpy(object))
        self.name, self.lines = name, values.index
        self.cells = [*(_GUARD.sub("", str(cell).strip()) for cell in found), ""]
        self.codes = codes

    def spread(self, values: list[object], kind: type) -> pd.Series:
        """A value for each row, from one for each distinct cell."""
        return pd.Series(np.array(values, kind)[self.codes], self.lines, kind)

    def where(self, texts: set[str]) -> NDArray[np.bool_]:
        return np.array([cell in texts for cell in self.cells])[self.codes]

    def keep(self, rows: NDArray[np.bool_]) -> None:
        used, self.codes = np.unique(self.codes[rows], return_inverse=True)
        self.cells, self.lines = [*(self.cells[code] for code in used), ""], self.lines[rows]

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        times = np.bincount(self.codes % len(self.cells), minlength=len(self.cells))
        for cell, count in zip(self.cells, times.tolist(), strict=True):
            counts[cell] += count
        return counts

    def doubt(self, texts: set[str], cause: str, remedy: str) -> Doubt:
        return int(self.lines[int(self.where(texts).argmax())]), cause, remedy


def type_columns(
    raw: Raw, *, is_text: Callable[[str], bool]
) -> tuple[pd.DataFrame, dict[str, list[Doubt]], dict[str, pd.Series]]:
    """The typed columns, the doubts about each, and the text of those whose floats do not say all that it did."""
    numeric = [name for name, kind in raw.cells.dtypes.items() if kind.kind in "fiu"]
    floats = dict(zip(map(str, numeric), raw.cells[numeric].to_numpy(float).T, strict=True))
    texts = {name: _Column(name, raw.cells[name]) for name in raw.cells.columns if name not in floats}
    blank, header = np.ones(len(raw.cells), bool), np.full(len(raw.cells), len(texts) > 1 and not floats)
    for values in floats.values():
        blank &= np.isnan(values)
    for name, column in texts.items():
        blank &= column.where({""})
        header &= column.where({name, ""})
    if not (rows := ~(blank | header)).all():
        floats = {name: values[rows] for name, values in floats.items()}
        for column in texts.values():
            column.keep(rows)

    counts = {name: column.counts() for name, column in texts.items() if not is_text(name)}
    readings = cells.read_columns(counts, comma_by_default=raw.comma_by_default, proven=raw.float_mark)
    data: dict[str, NDArray[np.float64] | pd.Series] = {}
    doubts, typed, lines = {}, {}, raw.cells.index[rows]
    for name in raw.cells.columns:
        if name in floats:
            data[name], doubts[name] = _without_sentinels(name, floats[name], lines)
            continue
        column, reading = texts[name], readings.get(name)
        clean = reading.clean if reading else {"": ""}
        text = [None if clean.get(cell) == "" else cell for cell in column.cells]
        numbers = _numbers(name, counts[name], reading) if reading else None
        if reading is None or numbers is None:
            data[name] = column.spread(list(text), object)
            continue
        data[name] = column.spread([numbers.get(cell, np.nan) for cell in column.cells], float)
        doubts[name] = [column.doubt({cell}, *why) for cell, why in list(reading.doubts.items())[:_MOST_DOUBTS]]
        if len(reading.doubts) > _MOST_DOUBTS:
            rest = set(list(reading.doubts)[_MOST_DOUBTS:])
            cause = f"In the column {name}, {counted(len(rest), 'more such value')} became missing."
            doubts[name].append(column.doubt(rest, cause, doubts[name][-1][2]))
        if stray := [cell for cell in counts[name] if cell not in clean and cell not in numbers]:
            many = counted(sum(counts[name][cell] for cell in stray), "cell")
            cause = f"In the column {name}, text that is no number, such as '{stray[0][:30]}', was read as missing"
            doubts[name].append(column.doubt(set(stray), f"{cause} ({many}).", "Correct it, or leave the cell empty."))
        if any(cell not in clean for cell in counts[name]):
            typed[name] = column.spread(list(text), object)
    return pd.DataFrame(data, lines), {name: found for name, found in doubts.items() if found}, typed


def _numbers(name: str, counts: Counter[str], reading: cells.Reading) -> dict[str, float] | None:
    """The value of each cell that has one, or None for a column of text. Ages are in years unless headed as months."""
    key = folded(name)
    numbers = {cell: value for cell, text in reading.clean.items() if text and math.isfinite(value := float(text))}
    others = [cell for cell in counts if cell not in reading.clean]
    if (_AGE.fullmatch(key) and "group" not in key) or (others and all(";" in cell for cell in others)):
        unit = 1 if _IN_MONTHS.search(key) else 12
        # 6-8 is as likely to be a band of ages as an age.
        ages = {cell: age for cell in others if "-" not in cell and (age := parse_age(cell, bare_months=unit))}
        if sum(counts[cell] for cell in [*ages, *numbers]) >= sum(counts[cell] for cell in others if cell not in ages):
            return numbers | {cell: age / unit for cell, age in ages.items()}
    return numbers if reading.numeric and not any(map(_CODE.fullmatch, numbers)) else None


def _without_sentinels(
    name: str, numbers: NDArray[np.float64], lines: pd.Index
) -> tuple[NDArray[np.float64], list[Doubt]]:
    if not (np.abs(numbers) >= 99).any():
        return numbers, []
    suspect, infinite = np.isin(numbers, cells.SENTINELS), np.isinf(numbers)
    doubts = []
    if infinite.any():
        cause = f"In the column {name}, infinite values were read as missing ({counted(int(infinite.sum()), 'cell')})."
        doubts.append((int(lines[int(infinite.argmax())]), cause, "Check how they were calculated."))
    if suspect.any():
        others = numbers[~suspect & np.isfinite(numbers)]
        codes = cells.sentinels(np.unique(numbers[suspect]).tolist(), others.min(initial=0), others.max(initial=0))
        doubts += [(int(lines[(numbers == c).argmax()]), *cells.sentinel_doubt(name, c)) for c in sorted(codes)]
        suspect = np.isin(numbers, list(codes))
    return np.where(suspect | infinite, np.nan, numbers), doubts

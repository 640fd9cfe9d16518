"""Anyone's table, from a file or a DataFrame, as typed columns with what was doubtful in them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loquela.formats import cells, grids, tidy
from loquela.formats.column_types import type_columns
from loquela.formats.columns import folded, from_dataframe, read_raw
from loquela.problems import LoquelaError, Problem, UsageError

TableSource = str | PathLike[str] | pd.DataFrame

_ID = re.compile(
    r"(?:\w+_)?id|id_\w+|(?:participant|subject|subj|child|patient|recording|speaker|rater|listener)(?:id)?"
)
_SEX = ("sex", "gender", "geschlecht", "sexe", "성별")
_TRUE = ("true", "1", "yes", "wahr", "vrai")
_NO_LABEL = cells.MISSING | {f"{value:.0f}" for value in cells.SENTINELS if value < 0}


@dataclass(frozen=True)
class Frame:
    data: pd.DataFrame
    """Columns of floats and columns of text, with NaN for missing. The index is the line in the file, or for a
    DataFrame the position of the row."""
    file: str = ""
    doubts: dict[str, list[Problem]] = field(default_factory=dict)
    """By column: the cells that were read as missing although they hold something."""
    typed: dict[str, pd.Series] = field(default_factory=dict)
    """As they were typed, the columns of floats that held ages such as 6;3, or stray text."""

    def problems(self, columns: Iterable[str] | None = None) -> list[Problem]:
        """The problems of these columns, or of all. One that many columns share is told once."""
        alike: dict[str, list[tuple[str, Problem]]] = {}
        for column in self.doubts if columns is None else dict.fromkeys(columns):
            for problem in self.doubts.get(column, ()):
                alike.setdefault(problem.cause.removeprefix(f"In the column {column}, "), []).append((column, problem))
        told = []
        for cause, found in alike.items():
            shared = f"In {len(found):,} columns, {cause} They are: {', '.join(column for column, _ in found)}."
            told += [Problem(self.file, None, shared, found[0][1].remedy)] if found[3:] else [one for _, one in found]
        return told

    def find(self, name: str) -> str | None:
        """The column of this name, in any letter case and with any word separator."""
        if name in self.data:
            return name
        alike = [column for column in self.data.columns if folded(column) == folded(name)]
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str) -> str:
        """As `find`, but a `UsageError` suggests the nearest names."""
        if (found := self.find(name)) is not None:
            return found
        known = {folded(column): column for column in self.data.columns}
        near = [key for key in known if folded(name) and folded(name) in key.split("_")]
        near = list(dict.fromkeys(get_close_matches(folded(name), known, n=3) + near))[:4]
        listed = ", ".join(self.data.columns[:30]) + (" and more" if len(self.data.columns) > 30 else "")
        hint = f"Did you mean {' or '.join(known[key] for key in near)}?" if near else f"Its columns are: {listed}."
        raise UsageError(f"The table has no column '{name}'.", hint, file=self.file)

    @cached_property
    def _numeric(self) -> set[str]:
        return set(self.data.columns[self.data.dtypes == np.float64])

    def is_numeric(self, column: str) -> bool:
        return column in self._numeric

    def numbers(self, column: str) -> pd.Series:
        """A column as floats, or a `LoquelaError` if it holds text."""
        values = self.data[column]
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        if len(text := values[numbers.isna() & values.notna()]):
            cause = f"The column {column} holds text, such as '{text.iloc[0][:30]}', where numbers are needed."
            raise LoquelaError(cause, "Correct it, or choose another.", file=self.file, line=self.line(text.index[0]))
        return numbers

    def labels(self, column: str) -> pd.Series:
        """A column as text, for ids: `007` is not `7`, nor `p1` `P1`."""
        codes, found = pd.factorize(self.typed.get(column, self.data[column]))
        texts = [None if (text := grids.cell_text(value)).lower() in _NO_LABEL else text for value in found]
        return pd.Series(np.array([*texts, None], object)[codes], self.data.index, object, column)

    def _spellings(self, labels: pd.Series) -> dict[str, str]:
        counts, sex = Counter(labels.dropna().tolist()), folded(str(labels.name)) in _SEX
        usual = cells.usual_spellings(counts, sex=sex)
        return {text: usual[cells.meaning(text, sex=sex)] for text in counts}

    def categories(self, column: str) -> pd.Series:
        """A column as text, for groups: `asd` is spelt as most rows spell `ASD`, and in a column of sex `f` as `F`."""
        labels = self.labels(column)
        return labels.map(self._spellings(labels)).astype(object)

    def respellings(self, column: str) -> list[Problem]:
        """What `categories` takes for one and the same, if anything."""
        merged = [f"{text} as {usual}" for text, usual in self._spellings(self.labels(column)).items() if text != usual]
        cause = f"In the column {column}, other spellings were read alike: {', '.join(merged[:8])}."
        return [Problem(self.file, None, cause, "Rename any that are meant to differ.")] * bool(merged)

    def with_numbers(self, columns: Iterable[str]) -> Self:
        """With these columns as `numbers`."""
        changed = {column: self.numbers(column) for column in columns if not self.is_numeric(column)}
        return replace(self, data=self.data.assign(**changed)) if changed else self

    def line(self, index: object) -> int | None:
        """The line in the file of a row of `data`."""
        return int(str(index)) if self.file else None

    def rows(self, keep: ArrayLike) -> Self:
        """The rows where `keep` is true."""
        keep = np.asarray(keep, bool)
        return replace(self, data=self.data[keep], typed={name: text[keep] for name, text in self.typed.items()})

    def target_rows(self) -> Self:
        """Of one of our own tables of utterances or words, the target speaker's rows; of any other, all."""
        return self.rows(self.is_true("is_target")) if "is_target" in self.data else self

    def is_true(self, column: str) -> pd.Series:
        """A column of truth values, as we or a spreadsheet wrote them."""
        labels = self.labels(column)
        return labels.isin([text for text in labels.dropna().unique() if text.lower() in _TRUE])


def read_frame(source: TableSource, *, text: Collection[str] = (), wanted: Collection[str] = ()) -> Frame:
    """Read a CSV or Excel file, or a DataFrame.

    The `text` columns stay text whatever they look like, as do columns named like ids or with cells such as `007`.
    Their names and the `wanted` ones, spelt as for `Frame.find`, help to find the sheet and the header.
    """
    named = set(map(folded, text))

    def is_text(column: str) -> bool:
        return folded(column) in named or bool(_ID.fullmatch(folded(column)))

    if isinstance(source, pd.DataFrame):
        file, raw = "", from_dataframe(source, is_text=is_text)
    else:
        file, raw = str(source), read_raw(Path(source).expanduser(), wanted=[*text, *wanted], is_text=is_text)
    data, doubts, typed = type_columns(raw, is_text=is_text)
    if data.empty:
        raise LoquelaError("The table has no rows.", "Check that it is the right table.", file=file)
    problems = {
        column: [Problem(file, line if file else None, cause, remedy) for line, cause, remedy in found]
        for column, found in doubts.items()
    }
    return Frame(data, file, problems, typed)


def write_frame(data: pd.DataFrame) -> bytes:
    """A DataFrame as our tidy CSV, without its index. Numbers keep 15 digits, and whole ones have no point."""
    columns = []
    for _, values in data.items():
        if values.dtype == np.float64:
            columns.append([f"{value:.15g}" if value == value else "" for value in values.tolist()])
            continue
        codes, found = pd.factorize(values)
        columns.append(np.array([*map(grids.cell_text, found.tolist()), ""], object)[codes].tolist())
    return tidy.write_csv([str(column) for column in data.columns], zip(*columns, strict=True))

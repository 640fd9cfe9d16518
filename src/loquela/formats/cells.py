"""What the cells of a column mean: a number with either decimal mark, or a missing value."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct

from loquela.formats.speakers import sex_of

MISSING = frozenset(
    "na n/a n.a. nan <na> null nil missing unknown k.a. . - -- – — ? #n/a #nv #div/0! #value! #null!".split()
)
SENTINELS = tuple(sign * (10.0**digits - 1) for sign, fewest in ((-1, 2), (1, 3)) for digits in range(fewest, 13))
"""-99, -999 and so on; 999, 9999 and so on."""
_GROUPING = r" '’\xa0\u202f"
_POINT = re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[,{_GROUPING}]\d{{3}})+|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?")
_COMMA = re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[.{_GROUPING}]\d{{3}})+|\d+|(?=,\d))(?:,\d+)?(?:[eE][-+]?\d+)?")
_UNGROUP = {mark: re.compile(f"[{_GROUPING}{other}]") for mark, other in (".,", ",.")}


class Reading(Struct):
    """How to read a column's distinct cells."""

    clean: dict[str, str]
    """The cells that are numbers, with a decimal point and no grouping, or that are missing, as empty text."""
    numeric: bool
    """Whether at least half of the cells that are not missing are numbers."""
    doubts: dict[str, tuple[str, str]]
    """The cause and remedy for each cell that was read as missing although it is a number."""


def _plain(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")


def decimal_marks(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    if (plain := _plain(cell)).isdecimal():
        return ".,"
    return "." * bool(_POINT.fullmatch(plain)) + "," * bool(_COMMA.fullmatch(plain))


def proven_marks(marks: Iterable[str]) -> set[str]:
    return set(marks) & {".", ","}


def read_columns(
    columns: Mapping[str, Mapping[str, int]], *, comma_by_default: bool, proven: Collection[str] = ()
) -> dict[str, Reading]:
    """Read each column, given as how often it holds each cell.

    Where 1,250 could be either, the other cells show their author's mark: first the column's, then the table's, to
    which `proven` adds.
    """
    readings, marks = {}, {}
    for column, counts in columns.items():
        missing = {cell: "" for cell in counts if not cell or cell.lower() in MISSING}
        found = {cell: decimal_marks(cell) for cell in counts if cell not in missing}
        numeric = sum(counts[cell] if mark else -counts[cell] for cell, mark in found.items()) >= 0
        readings[column] = Reading(missing, numeric, {})
        if numeric:
            marks[column] = {cell: mark for cell, mark in found.items() if mark}
    anywhere = set(proven).union(*(proven_marks(found.values()) for found in marks.values()))
    for column, found in marks.items():
        known = proven_marks(found.values()) or anywhere
        usual = next(iter(known)) if len(known) == 1 else "," if comma_by_default else "."
        reading, numbers = readings[column], {}
        for cell, possible in found.items():
            mark = possible if len(possible) == 1 else usual
            if len(possible) == 2 and len(known) != 1 and ("." if mark == "," else ",") in cell:
                cause = f"In the column {column}, {cell} could be decimals or thousands, and was read as missing."
                reading.doubts[cell] = cause, "Write thousands with no separator, or decimals with a fourth digit."
            else:
                reading.clean[cell] = _UNGROUP[mark].sub("", _plain(cell)).replace(",", ".")
                numbers[cell] = float(reading.clean[cell])
        values = set(numbers.values())
        others = values.difference(SENTINELS)
        if codes := sentinels(values - others, min(others, default=0), max(others, default=0)):
            reading.doubts |= {cell: sentinel_doubt(column, value) for cell, value in numbers.items() if value in codes}
        reading.clean |= dict.fromkeys(reading.doubts, "")
    return readings


def sentinels(suspects: Iterable[float], lowest: float, highest: float) -> set[float]:
    """-9999 and the like are missing, where the column's other values are nowhere near."""
    return {value for value in suspects if abs(value) > 3 * max(-lowest, highest) or value < 0 <= lowest}


def sentinel_doubt(column: str, value: float) -> tuple[str, str]:
    cause = f"In the column {column}, {value:.0f} looks like a code for a missing value, and was read as missing."
    return cause, "Leave such cells empty."


def meaning(label: str, *, sex: bool = False) -> str:
    """What the spellings of one category have in common: `ASD` and `asd.`; for sex, `f` and `Female`."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
    return (sex_of(key) or key) if sex else key


def usual_spellings(counts: Counter[str], *, sex: bool = False) -> dict[str, str]:
    """The commonest spelling of each meaning."""
    return {meaning(text, sex=sex): text for text, _ in reversed(counts.most_common())}

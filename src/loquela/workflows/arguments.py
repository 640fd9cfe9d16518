"""Options of the statistical commands, as they are typed on the command line or given in Python."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from difflib import get_close_matches

from loquela.formats.cells import meaning
from loquela.problems import UsageError

Names = str | Sequence[str]
"""`"a,b"` or `["a", "b"]`."""


def listed(names: Names | None, *, known: Container[str] = ()) -> list[str]:
    """The distinct names. One that is `known` may hold a comma."""
    items = [names] if isinstance(names, str | int) else names or []
    parts = (
        part for item in map(str, items) for part in ([item] if "," in item and item in known else item.split(","))
    )
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def assignments(
    given: Names | Mapping[str, object] | None, *, option: str, example: str, many: bool = False
) -> dict[str, str]:
    """`A=1,B=2` as a dictionary. With `many`, each item is one assignment whose value may hold commas."""
    if isinstance(given, Mapping):
        return {str(key): ",".join(map(str, v)) if isinstance(v, list | tuple) else str(v) for key, v in given.items()}
    items = ([given] if isinstance(given, str) else given or []) if many else listed(given)
    found = [tuple(map(str.strip, item.partition("="))) for item in items]
    if not all(all(parts) for parts in found):
        raise UsageError(f"{option} takes a name, = and a value.", f"Write it as in {option} {example}.")
    return {name: value for name, _, value in found}


def number(value: object, *, option: str, low: float, high: float = math.inf, whole: bool = False) -> float:
    try:
        found = float(str(value))
    except ValueError:
        found = math.nan
    if not (low <= found <= high and math.isfinite(found)) or (whole and found % 1):
        span = f"from {low:,} to {high:,}" if high < math.inf else f"of at least {low:,}"
        raise UsageError(f"{option} takes a {'whole ' * whole}number {span}, not {value}.")
    return found


def group_named(name: str, groups: Sequence[str], *, what: str = "group") -> str:
    """The group of this name in any letter case, or a `UsageError` that suggests the nearest."""
    known = {meaning(group): group for group in groups}
    if name in groups or meaning(name) in known:
        return name if name in groups else known[meaning(name)]
    hint = "".join(f"Did you mean {known[near]}? " for near in get_close_matches(meaning(name), known, n=1))
    raise UsageError(f"There is no {what} '{name}'.", f"{hint}There are: {some(groups, 12)}.")


def some(names: Iterable[object], most: int = 8) -> str:
    """`a, b, c and 40 more`."""
    texts = list(map(str, names))
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)

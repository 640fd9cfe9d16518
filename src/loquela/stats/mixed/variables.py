"""The values of a formula's variables: columns, and a few named functions of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loquela.problems import LoquelaError, counted
from loquela.stats.arrays import Array, Indices
from loquela.stats.groups.protocol import in_order
from loquela.stats.mixed.syntax import Node, wrong

FACTOR = ("factor", "as.factor", "C")
_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "I": np.positive,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "sqrt": np.sqrt,
    "center": lambda values: values - values[:-1].mean(),
    "scale": lambda values: (values - values[:-1].mean()) / values[:-1].std(ddof=1),
}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_HIGHEST_DEGREE = 6


@dataclass(frozen=True)
class Factor:
    levels: list[str]
    """The first is the reference."""
    codes: Indices


@dataclass(frozen=True)
class Numeric:
    suffixes: list[str]
    values: Array
    """A column for each suffix."""
    typical: Array
    """The values where each of the table's columns is at its mean."""


Variable = Factor | Numeric


def check_functions(node: Node) -> None:
    if node.kind == "call":
        if node.text not in (*_FUNCTIONS, *FACTOR, "poly"):
            raise wrong(f"calls {node.text}(), which it cannot.", f"It knows {', '.join(_FUNCTIONS)}, factor and poly.")
        if len(node.parts) != 1 + (node.text == "poly") or (node.text in FACTOR and node.parts[0].kind != "name"):
            raise wrong(f"cannot have {node}.", "poly takes a column and a degree, and the others one argument.")
    for part in node.parts:
        check_functions(part)


def factor(values: pd.Series, reference: str | None = None) -> Factor:
    codes, found = pd.factorize(values)
    texts = [value if isinstance(value, str) else f"{value:.15g}" for value in found]
    levels = in_order(texts) if values.dtype != float else [texts[place] for place in np.argsort(found)]
    levels.sort(key=lambda level: level != reference)
    return Factor(levels, pd.Index(levels).get_indexer(pd.Index(texts))[codes])


def evaluate(node: Node, data: pd.DataFrame, references: Mapping[str, str]) -> Variable:
    """`data` has no missing value."""
    coded = node.kind == "call" and node.text in FACTOR
    if coded or (node.kind == "name" and data[node.text].dtype != float):
        (column,) = node.names()
        return factor(data[column], references.get(column))
    polynomial = node.kind == "call" and node.text == "poly"
    with np.errstate(all="ignore"):
        values = np.broadcast_to(_number(node.parts[0] if polynomial else node, data), len(data) + 1)
    if bad := int((~np.isfinite(values[:-1])).sum()):
        remedy = "Correct them, or choose another function: log1p takes 0, and scale needs values that vary."
        raise LoquelaError(f"{node} is not a number in {counted(bad, 'row')}.", remedy)
    columns = _polynomials(values, node) if polynomial else values[:, None]
    suffixes = [str(degree + 1) for degree in range(columns.shape[1])] if columns.shape[1] > 1 else [""]
    return Numeric(suffixes, columns[:-1], columns[-1])


def _number(node: Node, data: pd.DataFrame) -> Array:
    """One value for each row, and one more for the mean of each column."""
    if node.kind == "number":
        return np.full(len(data) + 1, float(node.text))
    if node.kind == "name":
        if data[node.text].dtype != float:
            raise LoquelaError(f"The column {node.text} holds text, where the formula needs numbers.")
        values = data[node.text].to_numpy()
        return np.append(values, values.mean())
    if node.kind not in ("(", *_ARITHMETIC) and node.text not in _FUNCTIONS:
        raise wrong(f"cannot calculate with {node}.")
    parts = [_number(part, data) for part in node.parts]
    if node.kind in _ARITHMETIC:
        return np.asarray(_ARITHMETIC[node.kind](parts[0] if len(parts) == 2 else 0.0, parts[-1]))
    return _FUNCTIONS[node.text or "I"](parts[0])


def _polynomials(values: Array, node: Node) -> Array:
    """Orthonormal over the rows, as R's `poly` makes them."""
    degree = float(node.parts[1].text) if node.parts[1].kind == "number" and node.parts[1].text.isdecimal() else 0
    if not 1 <= degree <= min(_HIGHEST_DEGREE, len(np.unique(values[:-1])) - 1):
        raise wrong(f"cannot have {node}.", f"The degree is 1 to {_HIGHEST_DEGREE}, and below the number of values.")
    powers = _FUNCTIONS["scale"](values)[:, None] ** np.arange(int(degree) + 1)
    triangle = np.linalg.qr(powers[:-1], mode="r")
    return np.asarray((powers @ np.linalg.inv(triangle) * np.sign(np.diag(triangle)))[:, 1:])

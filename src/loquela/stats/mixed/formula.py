"""What a formula means: its fixed terms, and its random terms with their grouping factors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from loquela.stats.mixed.syntax import Node, parse, wrong

MOST_TERMS = 300

Term = tuple[Node, ...]
"""The variables of an interaction; none for the intercept."""


def term_name(term: Term) -> str:
    return ":".join(map(str, term)) or "(Intercept)"


def _written(terms: tuple[Term, ...]) -> str:
    others = [term_name(term) for term in terms if term]
    return " + ".join(["0"] * (() not in terms) + others or ["1"])


class Random(NamedTuple):
    terms: tuple[Term, ...]
    by: Term

    def __str__(self) -> str:
        return f"({_written(self.terms)} | {term_name(self.by)})"


@dataclass(frozen=True)
class Formula:
    response: Node
    fixed: tuple[Term, ...]
    random: tuple[Random, ...]

    @classmethod
    def parse(cls, text: str, column: Callable[[str], str] = str) -> Self:
        """`column` gives the table's spelling of a name."""
        tree = parse(text)
        if tree.kind != "~":
            raise wrong("needs a response, then ~, then the predictors.")
        response, right = (_respelt(part, column) for part in tree.parts)
        random: list[Random] = []
        fixed = _model(right, random)
        if not random:
            raise wrong("has no random term.", "Add one, such as + (1 | participant); or use loquela compare.")
        if not fixed:
            raise wrong("has no fixed term, not even an intercept.")
        if clash := set(response.names()) & set(right.names()) if response.kind == "name" else set():
            raise wrong(f"has {clash.pop()} on both sides.", "Remove it from the right.")
        return cls(response, fixed, tuple(dict.fromkeys(random)))

    def __str__(self) -> str:
        return f"{self.response} ~ {' + '.join([_written(self.fixed), *map(str, self.random)])}"

    def predictors(self) -> list[Node]:
        terms = [*self.fixed, *(term for random in self.random for term in random.terms)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    def groupings(self) -> list[Node]:
        return list(dict.fromkeys(variable for random in self.random for variable in random.by))


def _respelt(node: Node, column: Callable[[str], str]) -> Node:
    if node.kind == "name":
        return Node("name", column(node.text))
    return node._replace(parts=tuple(_respelt(part, column) for part in node.parts))


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Node], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
        if len(found) > MOST_TERMS:
            raise wrong(f"expands to over {MOST_TERMS} terms.", "Leave out the highest interactions.")
    return list(found.values())


def _model(node: Node, random: list[Random] | None) -> tuple[Term, ...]:
    """The terms of a sum in R's order: by degree, and each with its variables in the order that they first appear."""
    terms = _summed([()], node, random)
    order = list(dict.fromkeys(_variables(node)))
    return tuple(sorted((tuple(sorted(term, key=order.index)) for term in terms), key=len))


def _variables(node: Node) -> list[Node]:
    if node.kind in ("name", "call"):
        return [node]
    return [] if node.kind in ("|", "||") else [one for part in node.parts for one in _variables(part)]


def _summed(terms: list[Term], node: Node, random: list[Random] | None, *, adding: bool = True) -> list[Term]:
    if node.kind in ("+", "-"):
        terms = _summed(terms, node.parts[0], random, adding=adding) if len(node.parts) == 2 else terms
        return _summed(terms, node.parts[-1], random, adding=adding == (node.kind == "+"))
    if node.kind == "(" and node.parts[0].kind in ("|", "||") and random is not None and adding:
        left, right = node.parts[0].parts
        slopes, factors = _model(left, None), _expanded(right)
        if not slopes or any(variable.kind != "name" for by in factors for variable in by):
            raise wrong(f"has a random term that cannot be used: {node}.")
        blocks = [slopes] if node.parts[0].kind == "|" else [(term,) for term in slopes]
        random += [Random(block, by) for by in factors for block in blocks]
        return terms
    intercept = node.kind == "number" and node.text in ("0", "1")
    changed: list[Term] = [()] if intercept else _expanded(node)
    adding, gone = adding != (intercept and node.text == "0"), {frozenset(term) for term in changed}
    return _distinct([*terms, *changed]) if adding else [term for term in terms if frozenset(term) not in gone]


def _expanded(node: Node) -> list[Term]:
    if node.kind in ("name", "call"):
        return [(node,)]
    if node.kind == "(":
        return _expanded(node.parts[0])
    if node.kind in ("+", "-"):
        return _summed([], node, None)
    if node.kind == "^" and node.parts[1].kind == "number" and node.parts[1].text.isdecimal():
        terms = base = _expanded(node.parts[0])
        for _ in range(int(min(float(node.parts[1].text), len(base))) - 1):
            terms = _distinct([*terms, *(a + b for a in terms for b in base)])
        if len(base) > 1:
            return terms
        raise wrong(f"has {node}, which in a formula is not a power.", f"Write I({node}).")
    if node.kind not in (":", "*", "/"):
        bar = node.kind in ("|", "||")
        raise wrong(f"cannot have {node} there.", "A random term stands alone in brackets: + (1 | participant)." * bar)
    left, right = map(_expanded, node.parts)
    if node.kind == "/":
        return _distinct([*left, *(sum(left, ()) + term for term in right)])
    products = [a + b for a in left for b in right]
    return _distinct(products if node.kind == ":" else [*left, *right, *products])

"""The grammar of a formula. Text becomes a tree of names, numbers and operators; nothing is ever run."""

import re
from typing import NamedTuple

from loquela.problems import UsageError

LONGEST, DEEPEST = 5000, 200
_TOKEN = re.compile(r"\s*(`[^`]+`|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])|[\w.]+|\|\||\*\*|[-+*/:^~|(),])")
_BINDING = {"~": 1, "|": 2, "||": 2, "+": 3, "-": 3, "*": 4, "/": 4, ":": 5, "^": 7}
_SIGN = 6


class Node(NamedTuple):
    kind: str
    """`name`, `number`, `call`, `(`, or an operator."""
    text: str = ""
    parts: tuple["Node", ...] = ()

    def __str__(self) -> str:
        """As R prints it."""
        if self.kind in ("name", "number"):
            return self.text
        if self.kind in ("call", "("):
            return f"{self.text}({', '.join(map(str, self.parts))})"
        sign = self.kind if self.kind in "^/:" else f" {self.kind} "
        return f"{self.kind}{self.parts[0]}" if len(self.parts) == 1 else sign.join(map(str, self.parts))

    def names(self) -> list[str]:
        return [self.text] if self.kind == "name" else [name for part in self.parts for name in part.names()]


def wrong(cause: str, remedy: str = "") -> UsageError:
    return UsageError(f"The formula {cause}", remedy or "Write it as in: rate ~ group + age + (1 | participant)")


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = []
        place, text = 0, text.strip()
        while place < len(text):
            if not (found := _TOKEN.match(text, place)):
                remedy = "Put a column's name in backticks if it holds such signs."
                raise wrong(f"cannot hold '{text[place:].lstrip()[0]}' (character {place + 1}).", remedy)
            self.tokens.append("^" if found[1] == "**" else found[1])
            place = found.end()
        self.tokens = ["", *reversed(self.tokens)]

    def unexpected(self) -> UsageError:
        token = self.tokens[-1]
        if token and token not in (*_BINDING, "(", ")", ","):
            return wrong(f"needs an operator before '{token}'.", "Put a name with spaces in backticks: `speech rate`.")
        return wrong(f"has '{token}' where it cannot stand." if token else "ends too soon, or lacks a bracket.")

    def expression(self, above: int, depth: int) -> Node:
        if depth > DEEPEST:
            raise wrong(f"is nested, or has terms, more than {DEEPEST} deep.", "Shorten it.")
        left = self.operand(depth)
        while _BINDING.get(sign := self.tokens[-1], 0) > above:
            self.tokens.pop()
            depth += 1
            left = Node(sign, "", (left, self.expression(_BINDING[sign] - (sign == "^"), depth)))
        return left

    def operand(self, depth: int) -> Node:
        token = self.tokens[-1]
        if token in ("", ")", ",") or (token in _BINDING and token not in "+-"):
            raise self.unexpected()
        self.tokens.pop()
        if token in "+-":
            return Node(token, "", (self.expression(_SIGN, depth + 1),))
        if token == "(":
            return Node("(", "", self.arguments(depth, several=False))
        if self.tokens[-1] == "(" and token[0] != "`":
            self.tokens.pop()
            return Node("call", token, self.arguments(depth, several=True))
        is_number = re.fullmatch(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", token)
        return Node("number" if is_number else "name", token.strip("`"))

    def arguments(self, depth: int, *, several: bool) -> tuple[Node, ...]:
        found = [self.expression(0, depth + 2)]
        while several and self.tokens[-1] == ",":
            self.tokens.pop()
            found.append(self.expression(0, depth + 2))
        if self.tokens[-1] != ")":
            raise self.unexpected()
        self.tokens.pop()
        return tuple(found)


def parse(text: str) -> Node:
    if len(text) > LONGEST:
        raise wrong(f"is longer than {LONGEST:,} characters.", "Shorten it.")
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    if parser.tokens[-1]:
        raise parser.unexpected()
    return tree

"""A dependency tree that can be changed, and the steps from a pipeline's own scheme to Universal Dependencies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(slots=True, eq=False)
class Node:
    """One syntactic word."""

    index: int
    text: str
    word: int
    """Which written word it is, or is part of."""
    lemma: str = ""
    pos: str = ""
    tag: str = ""
    """In the pipeline's finer set."""
    features: str = ""
    head: "Node | None" = None
    relation: str = ""
    segments: tuple[str, ...] = ()

    def attach(self, head: "Node | None", relation: str) -> None:
        self.head, self.relation = head, relation


def children(nodes: Iterable[Node], head: Node, *relations: str) -> list[Node]:
    return [node for node in nodes if node.head is head and (not relations or node.relation in relations)]


def promote(nodes: Sequence[Node], child: Node, relation: str) -> None:
    """Put a content word in the place of the function word that heads it, which becomes its `relation`."""
    head = child.head
    assert head is not None
    child.attach(head.head, head.relation)
    for node in nodes:
        if node.head is head:
            node.head = child
    head.attach(child, relation)


def flatten_conjuncts(nodes: Sequence[Node]) -> None:
    """Hang every conjunct on the first."""
    for node in nodes:
        while node.relation == "conj" and node.head and node.head.relation == "conj":
            node.head = node.head.head


def with_features(features: str, **changes: str) -> str:
    """The features with these set; an empty value removes one."""
    merged = dict(pair.split("=", 1) for pair in features.split("|") if "=" in pair) | changes
    return "|".join(f"{name}={value}" for name, value in sorted(merged.items()) if value)

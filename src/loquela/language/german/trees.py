"""spaCy's German trees, which follow TIGER's scheme, as Universal Dependencies."""

from collections.abc import Sequence

from loquela.language.german.tagging import settle
from loquela.language.trees import Node, children, flatten_conjuncts, promote

_RELATIONS = {
    "sb": "nsubj",
    "oa": "obj",
    "oa2": "obj",
    "og": "obj",
    "da": "obl:arg",
    "op": "obl",
    "cvc": "obl",
    "ams": "obl",
    "sbp": "obl:agent",
    "mnr": "nmod",
    "ag": "nmod",
    "pg": "nmod",
    "rc": "acl:relcl",
    "cp": "mark",
    "pm": "mark",
    "cm": "case",
    "ng": "advmod",
    "svp": "compound:prt",
    "ju": "cc",
    "cd": "cc",
    "cj": "conj",
    "ep": "expl",
    "ph": "expl",
    "rs": "ccomp",
    "par": "parataxis",
    "app": "appos",
    "pnc": "flat",
    "uc": "flat",
    "nmc": "compound",
    "dm": "discourse",
    "vo": "vocative",
    "pd": "xcomp",
} | dict.fromkeys(("ac", "adc", "avc"), "fixed")
_IN_NOUN_PHRASE = {"DET": "det", "ADJ": "amod", "NUM": "nummod", "ADV": "advmod", "PRON": "det"}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")


def split(word: str) -> Sequence[str]:
    """The word "gibt's" is "gibt es"."""
    word = word.replace("’", "'")
    return (word[:-2], "'s") if word.endswith("'s") and word[:-2].islower() else (word,)


def spell_out(said: Sequence[str]) -> list[str]:
    return ["es" if word == "'s" else word for word in said]


def revise(nodes: list[Node]) -> None:
    settle(nodes)
    for node in nodes:
        _demote(node, nodes)
    for node in nodes:
        node.relation = _relation(node, nodes)
    flatten_conjuncts(nodes)


def _demote(node: Node, nodes: Sequence[Node]) -> None:
    """Conjunctions, prepositions, auxiliaries and the copula head their phrases in TIGER."""
    if node.relation == "cd" and (conjuncts := children(nodes, node, "cj")):
        promote(nodes, conjuncts[0], "cc")
        conjuncts[0].relation = "conj"
    elif node.pos == "ADP" and (kernel := children(nodes, node, "nk")):
        nouns = [word for word in kernel if word.pos in ("NOUN", "PROPN", "PRON")]
        promote(nodes, nouns[0] if nouns else kernel[-1], "case")
    elif node.tag.startswith(("VA", "VM")):
        verbs = [word for word in children(nodes, node, "oc") if word.tag.endswith(("INF", "PP"))]
        predicates = children(nodes, node, "pd") if node.lemma == "sein" else []
        if verbs:
            passive = node.lemma == "werden" and verbs[0].tag.endswith("PP")
            node.pos = "AUX"
            promote(nodes, verbs[0], "aux:pass" if passive else "aux")
            if verbs[0].index < node.index:
                _demote(verbs[0], nodes)
        elif predicates:
            node.pos = "AUX"
            promote(nodes, predicates[0], "cop")
        elif node.lemma != "sein":
            node.pos = "VERB"


def _relation(node: Node, nodes: Sequence[Node]) -> str:
    relation, head = node.relation, node.head
    if head is None or relation not in ("nk", "mo", "cc", "oc", "re", "sb", "mnr"):
        return _RELATIONS.get(relation, relation)
    helped = [word for word in nodes if word.head is node and word.relation.startswith(("aux", "cop"))]
    clause = node.tag.startswith("V") or bool(helped)
    if relation == "sb":
        return "csubj" if clause else "nsubj"
    if relation == "nk":
        return _IN_NOUN_PHRASE.get(node.pos, "appos" if node.index > head.index else "nmod")
    if clause and head.pos == "NOUN" and relation != "mo":
        return "acl"
    if relation in ("oc", "re"):
        finite = any(word.tag.endswith(("FIN", "IMP")) for word in (node, *helped))
        return "ccomp" if finite else "xcomp" if clause else "appos"
    if clause:
        return "advcl"
    return ("nmod" if relation == "mnr" else "obl") if node.pos in _NOMINAL else "advmod"

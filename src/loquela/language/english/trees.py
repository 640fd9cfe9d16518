"""spaCy's English trees, which follow ClearNLP's scheme, as Universal Dependencies."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from loquela.language.base import words
from loquela.language.trees import Node, children, flatten_conjuncts, promote, with_features

_FULL = {"nt": "n't", "ai": "is", "ca": "can", "wo": "will", "'m": "am", "'re": "are", "'ll": "will", "'ve": "have"}
_FULL_PAIRS = {"gon na": "going to", "wan na": "want to", "got ta": "got to", "haf ta": "have to"}
_FULL_PAIRS |= {"had ta": "had to", "has ta": "has to", "tryn na": "trying to", "use ta": "used to"}
_FULL_PAIRS |= {"lem me": "let me", "gim me": "give me"}
_NOUNS_IN_ING = re.compile(r"[^aeiouy]+ing|.*thing|wedding|morning|evening|ceiling|earring|clothing|pudding|sibling")
_CLITIC = re.compile(r"(.+?)(n't|'(?:s|m|re|ll|ve|d)|(?<=s)')", re.IGNORECASE)
_FUSED = dict.fromkeys(words("cannot gonna wanna gotta hafta hasta hadta useta lemme gimme"), 3) | {"trynna": 4}
_FUSED |= dict.fromkeys(words("dont doesnt didnt cant isnt wasnt couldnt wouldnt shouldnt havent"), -2)
_LEMMAS = {"n't": "not", "nt": "not"}
# Pasts that spaCy takes for lemmas, so that they would look like bare verbs.
_PASTS = {"swam": "swim", "brang": "bring", "dove": "dive", "snuck": "sneak", "slid": "slide", "dug": "dig"}
_PASTS |= {"sank": "sink", "sang": "sing", "rang": "ring", "swung": "swing", "spun": "spin", "flung": "fling"}
_RELATIONS = {
    "dobj": "obj",
    "dative": "iobj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "poss": "nmod:poss",
    "prt": "compound:prt",
    "neg": "advmod",
    "intj": "discourse",
    "relcl": "acl:relcl",
    "npadvmod": "obl:unmarked",
    "predet": "det:predet",
    "preconj": "cc:preconj",
    "quantmod": "advmod",
    "meta": "dep",
    "pobj": "obl",
    "pcomp": "advcl",
    "prep": "obl",
    "agent": "obl:agent",
} | dict.fromkeys(("oprd", "acomp", "attr"), "xcomp")
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_PLACES = words("here there where how away back home inside outside")


@lru_cache(maxsize=1 << 14)
def split(word: str) -> Sequence[str]:
    word = word.replace("’", "'")
    if cut := _FUSED.get(word.lower()):
        return word[:cut], word[cut:]
    clitics: list[str] = []
    while len(clitics) < 3 and (found := _CLITIC.fullmatch(word)):
        word = found[1]
        clitics.insert(0, found[2])
    return word, *clitics


def spell_out(said: Sequence[str]) -> list[str]:
    """In speech, "the dog's running" is nearly always a sentence."""
    full = [_FULL.get(word, word) for word in said]
    for index, (word, following) in enumerate(pairwise(said)):
        if pair := _FULL_PAIRS.get(f"{word.lower()} {following}"):
            full[index : index + 2] = pair.split()
        elif word == "'s" and (
            following == "gon" or (following.endswith("ing") and not _NOUNS_IN_ING.fullmatch(following))
        ):
            full[index] = "is"
    return full


def revise(nodes: list[Node]) -> None:
    for node in nodes:
        _mend_word(node, nodes)
    for node in nodes:
        if node.relation == "cc":
            _attach_conjunction(node, nodes)
    for node in nodes:
        if node.lemma == "be" and node.relation not in ("aux", "auxpass"):
            _demote_copula(node, nodes)
    for node in nodes:
        if node.relation in ("pobj", "pcomp") and node.head and node.head.pos in ("ADP", "SCONJ", "PART"):
            _demote_preposition(node, nodes)
    for node in nodes:
        node.relation = "mark" if node.tag == "TO" and node.relation == "aux" else node.relation
        node.relation = _RELATIONS.get(node.relation, node.relation)
    flatten_conjuncts(nodes)


def _mend_word(node: Node, nodes: Sequence[Node]) -> None:
    text = node.text.lower()
    node.lemma = _LEMMAS.get(text, node.lemma)
    if node.lemma == "'s" and node.pos != "PART":
        node.lemma = "we" if node.pos == "PRON" else "be"
    if text in _PASTS and node.pos == "VERB":
        node.lemma, node.features = _PASTS[text], "Tense=Past|VerbForm=Fin"
    elif node.tag == "WRB":
        node.pos = "ADV"
    elif node.tag == "MD":
        node.features = "VerbForm=Fin"
    elif node.tag == "VBZ":
        node.features = "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
    elif node.tag == "VBG" and not _is_progressive(node, nodes):
        node.features = "VerbForm=Ger"
    elif node.tag == "DT" and text in ("these", "those"):
        node.features = with_features(node.features, Number="Plur")


def _is_progressive(verb: Node, nodes: Sequence[Node]) -> bool:
    """With a form of "be", or where a child left that out."""
    while verb.relation == "conj" and verb.head and verb.head.tag == "VBG" and not children(nodes, verb, "aux"):
        verb = verb.head
    main = verb.relation in ("root", "conj", "relcl") and bool(children(nodes, verb, "nsubj"))
    return main or any(child.lemma == "be" for child in children(nodes, verb, "aux", "auxpass"))


def _attach_conjunction(conjunction: Node, nodes: Sequence[Node]) -> None:
    later = nodes[conjunction.index :]
    if conjunction.head and conjunction.head.index < conjunction.index:
        conjunction.head = next(iter(children(later, conjunction.head, "conj")), conjunction.head)


def _demote_copula(verb: Node, nodes: Sequence[Node]) -> None:
    """In "there is a dog", the verb stays the head and the dog is its subject."""
    if children(nodes, verb, "expl"):
        verb.pos = "VERB"
        for subject in children(nodes, verb, "attr"):
            subject.relation = "nsubj"
        return
    predicates = children(nodes, verb, "acomp", "attr") or children(nodes[verb.index :], verb, "prep")
    predicates = predicates or [child for child in children(nodes, verb, "advmod") if child.lemma in _PLACES][-1:]
    if predicates:
        verb.pos = "AUX"
        promote(nodes, predicates[0], "cop")


def _demote_preposition(complement: Node, nodes: Sequence[Node]) -> None:
    clause = complement.relation == "pcomp" and complement.pos in ("VERB", "AUX", "ADJ")
    promote(nodes, complement, "mark" if clause else "case")
    if complement.relation in ("prep", "dative"):
        of_noun = complement.head is not None and complement.head.pos in _NOMINAL
        complement.relation = ("acl" if of_noun else "advcl") if clause else "nmod" if of_noun else "obl"

"""Clauses and their verbs, in any language whose trees follow Universal Dependencies."""

from collections.abc import Iterator, Sequence

from loquela.language.sentence import VERBAL, Finding, Word
from loquela.transcript import Utterance

_SUBORDINATE = ("advcl", "ccomp", "acl", "csubj")
_HELPING = ("aux", "cop")


def clauses(words: Sequence[Word]) -> list[Word]:
    """The predicate of each clause. As in SALT, a second verb that shares a subject and an infinitive make none."""
    return [word for word in words if word.relation not in _HELPING and not word.morph.omitted and _is_clause(word)]


def _is_clause(word: Word) -> bool:
    if word.pos not in VERBAL and not word.dependents and not word.has("VerbForm"):
        return False
    verbs = word.verbs or [word] * word.has("VerbForm")
    if not verbs:
        return word.pos == "ADJ" and word.head is None and word.subject is not None
    if word.head is None or word.has("VerbForm=Conv"):
        return True
    if any(mark.pos == "PART" for mark in word.below("mark")):
        return False
    before_its_noun = word.relation == "acl" and word.pos == "VERB" and word.index < word.head.index
    finite = word.relation in _SUBORDINATE and any(verb.finite for verb in verbs)
    return word.subject is not None or finite or before_its_noun


def is_subordinate(predicate: Word) -> bool:
    first = predicate.head if predicate.relation == "conj" and predicate.head else predicate
    return first.relation in _SUBORDINATE


def finiteness(words: Sequence[Word], _utterance: Utterance) -> Iterator[tuple[Finding, Word]]:
    """Whether each clause with a subject has a finite verb, for a language whose rules go no deeper."""
    for predicate in clauses(words):
        if predicate.subject and (verbs := predicate.verbs):
            finite = next((verb for verb in verbs if verb.finite and not verb.morph.omitted), None)
            if finite or not is_subordinate(predicate):
                yield (Finding.MARKED, finite) if finite else (Finding.UNMARKED, verbs[0])

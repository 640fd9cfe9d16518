"""A parsed utterance, as a tree that is easy to walk."""

from dataclasses import dataclass
from enum import StrEnum

from loquela.transcript import Morph, Utterance

NOMINAL = ("NOUN", "PROPN", "PRON")
VERBAL = ("VERB", "AUX")


@dataclass(slots=True, eq=False)
class Word:
    index: int
    text: str
    """In lower case, as is the lemma."""
    lemma: str
    pos: str
    relation: str
    """Without its subtype: `nsubj` for `nsubj:pass`."""
    morph: Morph
    head: "Word | None"
    dependents: list["Word"]

    def has(self, feature: str) -> bool:
        return feature in self.morph.features

    def below(self, *relations: str) -> list["Word"]:
        return [word for word in self.dependents if word.relation in relations] if self.dependents else []

    @property
    def finite(self) -> bool:
        return "VerbForm=Fin" in self.morph.features

    @property
    def subject(self) -> "Word | None":
        return next((word for word in self.dependents if word.relation in ("nsubj", "csubj")), None)

    @property
    def verbs(self) -> list["Word"]:
        """The auxiliaries and copula of this predicate, and then itself if it is a verb."""
        return self.below("aux", "cop") + [self] * (self.pos in VERBAL)


def read_tree(utterance: Utterance) -> list[Word]:
    """Its morphs in order, commas and omitted words included."""
    words = [
        Word(index, (m.text or m.lemma).lower(), m.lemma.lower(), m.pos, m.relation.partition(":")[0], m, None, [])
        for index, m in enumerate(utterance.morphology)
    ]
    for word in words:
        if word.morph.head and word.morph.head <= len(words):
            word.head = words[word.morph.head - 1]
            word.head.dependents.append(word)
    return words


class Finding(StrEnum):
    """What a language's rules see in a clause that calls for a finite verb."""

    MARKED = "marked"
    UNMARKED = "unmarked"
    """The ending, the auxiliary or the copula is left out."""
    DISAGREEING = "disagreeing"
    OVERREGULARISED = "overregularised"
    WRONG_CASE = "wrong_case"
    """Of its subject."""

"""Telling a wh-question by its question word, in a language whose rules go no deeper."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class QuestionWords:
    """A question is a wh-question if it has a question word that no verb of knowing embeds, and no closing tag."""

    anywhere: frozenset[str]
    """Question words wherever they stand."""
    at_the_edge: frozenset[str]
    """Question words only at the start of a clause or at the very end: elsewhere they are relatives or pronouns."""
    openers: frozenset[str]
    """Conjunctions, interjections and prepositions, which can stand before the start."""
    embedding: frozenset[str]
    tags: frozenset[str]

    def __call__(self, said: Sequence[str]) -> bool:
        if len(said) > 2 and said[-2] == "," and said[-1] in self.tags:
            return False
        at_start, embedded = True, False
        for index, word in enumerate(said):
            last = index == len(said) - 1
            if not embedded and (word in self.anywhere or (word in self.at_the_edge and (at_start or last))):
                return True
            embedded |= word in self.embedding
            at_start = word == "," or (at_start and word in self.openers)
        return False

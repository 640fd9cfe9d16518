"""The `pronunciation` family: how well the sounds were said, and how closely a prompt was imitated."""

from loquela.measures.pronunciation.consonants import CONSONANTS
from loquela.measures.pronunciation.goodness import GOODNESS
from loquela.measures.pronunciation.templates import TEMPLATES

PARTS = (GOODNESS, TEMPLATES, CONSONANTS)

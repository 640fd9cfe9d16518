"""What was said, by whom and when: the one model that every format reads into and every measure reads from."""

from loquela.transcript.age import DAYS_PER_MONTH, format_age, parse_age
from loquela.transcript.morphology import Affix, Morph
from loquela.transcript.phone import Phone
from loquela.transcript.span import Span, merge, subtract
from loquela.transcript.tokens import MASK, MAZES, VOCAL, Kind, Label, Mark, Token
from loquela.transcript.transcript import Anchor, Note, Role, Speaker, Transcript
from loquela.transcript.utterance import Ending, Utterance

__all__ = [
    "DAYS_PER_MONTH",
    "MASK",
    "MAZES",
    "VOCAL",
    "Affix",
    "Anchor",
    "Ending",
    "Kind",
    "Label",
    "Mark",
    "Morph",
    "Note",
    "Phone",
    "Role",
    "Span",
    "Speaker",
    "Token",
    "Transcript",
    "Utterance",
    "format_age",
    "merge",
    "parse_age",
    "subtract",
]

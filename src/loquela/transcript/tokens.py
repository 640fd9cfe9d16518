"""The pieces of an utterance, and what can be said about them."""

from enum import StrEnum

from msgspec import Struct

from loquela.transcript.phone import Phone
from loquela.transcript.span import Span

MASK = "Name"
"""The text of a masked name. The name itself is never kept."""


class Kind(StrEnum):
    """What a token is."""

    WORD = "word"
    FILLER = "filler"
    FRAGMENT = "fragment"
    NONWORD = "nonword"
    UNINTELLIGIBLE = "unintelligible"
    UNTRANSCRIBED = "untranscribed"
    OMITTED = "omitted"
    EVENT = "event"
    PAUSE = "pause"
    INTERJECTED = "interjected"
    """Another speaker's word in the middle of this utterance."""
    COMMENT = "comment"
    SYMBOL = "symbol"
    """Punctuation, a link to the utterance before, or another sign that is not spoken."""


VOCAL = frozenset({Kind.WORD, Kind.FILLER, Kind.FRAGMENT, Kind.NONWORD, Kind.UNINTELLIGIBLE, Kind.UNTRANSCRIBED})


class Token(Struct, frozen=True, gc=False):
    """One thing that was said, done or left out."""

    text: str
    """In plain spelling, free of codes. A pause holds one to three dots, or its length in seconds."""
    kind: Kind = Kind.WORD
    target: str = ""
    """The word or words meant, where they differ from what was produced."""
    form: str = ""
    """A special kind of word, by CHAT's letters: `b` babbling, `o` onomatopoeia, `s:fra` a French word."""
    notation: str = ""
    """The token as CHAT wrote it, where that holds more than the fields above: `(be)cause`, `no:`."""
    masked: bool = False
    span: Span | None = None
    phones: tuple[Phone, ...] = ()
    confidence: float | None = None
    """A recogniser's, from 0 to 1. What a person typed has none."""

    @property
    def vocal(self) -> bool:
        """Whether the speaker's voice made it."""
        return self.kind in VOCAL

    @property
    def intended(self) -> list[str]:
        """The words that it stands for."""
        return self.target.split() if self.target else [self.text]


class Label(StrEnum):
    """What a mark says about its tokens."""

    REPETITION = "repetition"
    REVISION = "revision"
    FALSE_START = "false_start"
    MAZE = "maze"
    """A maze of no stated kind."""
    ASIDE = "aside"
    """Said, but set apart from the analysis by the transcriber."""
    SAID_TIMES = "said_times"
    """Said several times in a row and written once; the note holds the number."""
    ERROR = "error"
    OVERLAP = "overlap"
    NOISE = "noise"
    LOW_VOLUME = "low_volume"
    ECHOLALIA = "echolalia"
    OFF_TOPIC = "off_topic"
    EXCLAMATION = "exclamation"
    LONG_PAUSE = "long_pause"
    CODE = "code"
    """Any other code, kept in the note."""


MAZES = frozenset({Label.REPETITION, Label.REVISION, Label.FALSE_START, Label.MAZE})


class Mark(Struct, frozen=True, gc=False):
    """A label on the tokens from `start` up to `stop`, or on the whole utterance where both are 0."""

    label: Label
    start: int = 0
    stop: int = 0
    note: str = ""
    """The transcriber's own code, where the label does not say all."""

    @property
    def indices(self) -> range:
        return range(self.start, self.stop)

"""One speaker's utterance."""

from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from loquela.transcript.morphology import Morph
from loquela.transcript.span import Span
from loquela.transcript.tokens import MAZES, Kind, Label, Mark, Token


class Ending(StrEnum):
    """How the transcriber closed an utterance."""

    STATEMENT = "statement"
    QUESTION = "question"
    EXCLAMATION = "exclamation"
    ABANDONED = "abandoned"
    INTERRUPTED = "interrupted"
    PROMPT = "prompt"
    UNMARKED = "unmarked"


_SET_APART = MAZES | {Label.ASIDE}
_PUNCTUATION = {
    Ending.STATEMENT: ".",
    Ending.QUESTION: "?",
    Ending.EXCLAMATION: "!",
    Ending.ABANDONED: "…",
    Ending.INTERRUPTED: "—",
    Ending.PROMPT: "…?",
    Ending.UNMARKED: "",
}


class Utterance(Struct, frozen=True, gc=False):
    """Tokens in the order spoken. Nothing is left out of them: marks say which are mazes, errors and so on."""

    speaker: str
    tokens: tuple[Token, ...]
    ending: Ending = Ending.STATEMENT
    marks: tuple[Mark, ...] = ()
    morphology: tuple[Morph, ...] = ()
    span: Span | None = None
    estimated: bool = False
    """The span was worked out by us, not given by the transcript."""
    activity: str = ""
    terminator: str = ""
    """CHAT's terminator, where it says more than the ending: `+"/.`."""
    tiers: tuple[tuple[str, str], ...] = ()
    """Further lines of annotation, by name, carried through unread."""
    line: int | None = None
    drafted: bool = False
    """A recogniser wrote it, and no person has checked it."""
    unaligned: str = ""
    """Why the aligner, which tried, could not place its words."""

    def __repr__(self) -> str:
        times = f" {self.span.start:g}-{self.span.end:g} s" if self.span else ""
        return f"<Utterance{times} {self.speaker}: {self.text}>"

    def shift(self, seconds: float) -> Self:
        def moved(span: Span | None) -> Span | None:
            return span.shift(seconds) if span and span.start + seconds >= 0 else None

        tokens = tuple(
            replace(t, span=moved(t.span), phones=tuple(replace(p, span=s) for p in t.phones if (s := moved(p.span))))
            for t in self.tokens
        )
        tiers = tuple(tier for tier in self.tiers if tier[0] != "wor")  # it holds the old times
        return replace(self, tokens=tokens, span=moved(self.span), tiers=tiers)

    def marked(self, labels: frozenset[Label]) -> set[int]:
        """The indices of the tokens under any of these labels."""
        return {index for mark in self.marks if mark.label in labels for index in mark.indices}

    @property
    def mazed(self) -> set[int]:
        """The indices of the tokens that are in a maze."""
        return self.marked(MAZES)

    @property
    def set_apart(self) -> set[int]:
        """The indices of the tokens that are neither analysed nor counted: mazes and asides."""
        return self.marked(_SET_APART)

    def has(self, what: Kind | Label) -> bool:
        """Whether any token is of this kind, or any mark has this label."""
        if isinstance(what, Kind):
            return any(token.kind is what for token in self.tokens)
        return any(mark.label is what for mark in self.marks)

    @property
    def vocal(self) -> bool:
        """Whether the speaker's voice is in it, as opposed to only an action or a comment."""
        return any(token.vocal for token in self.tokens)

    @property
    def complete(self) -> bool:
        return self.ending not in (Ending.ABANDONED, Ending.INTERRUPTED)

    @property
    def words(self) -> list[str]:
        """Every word as produced, those in mazes included."""
        return [token.text for token in self.tokens if token.kind is Kind.WORD]

    @property
    def text(self) -> str:
        """All that was spoken, for people to read: fillers and mazes in, codes out."""
        spoken = " ".join(
            f"{token.text}-" if token.kind is Kind.FRAGMENT else token.text
            for token in self.tokens
            if token.vocal or token.text == ","
        )
        return spoken.replace(" ,", ",") + _PUNCTUATION[self.ending] if spoken else ""

"""What Loquela needs to know about a language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from loquela.language.trees import Node
from loquela.transcript import Affix, Morph


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Morphemes:
    """A language's rules for counting morphemes. Each takes a word as spoken and its morphs."""

    clan: Callable[[str, Sequence[Morph]], Sequence[Affix]]
    """The affixes that CLAN counts."""
    salt: Callable[[str, Sequence[Morph]], Sequence[Affix]]
    """The affixes that a SALT transcriber would slash."""
    looks_inflected: Callable[[str], bool]
    """Whether a word would probably have been slashed."""


@dataclass(frozen=True)
class Grammar:
    """How a language is parsed."""

    pipeline: str
    """The name of spaCy's."""
    revise: Callable[[list[Node]], None]
    """Turns what the pipeline made of one utterance into Universal Dependencies, and mends its usual mistakes."""
    split: Callable[[str], Sequence[str]] = lambda word: (word,)
    """The syntactic words of a written one."""
    norms: Mapping[str, str] = field(default_factory=dict)
    """The full forms of clipped words, as the pipeline was trained to see them."""
    affixes: Callable[[Morph], tuple[Affix, ...]] = lambda _: ()
    """The bound morphemes that a morph's text and features show."""
    segment: Callable[[Sequence[str]], list[tuple[str, ...]]] | None = None
    """The morphemes of each word of an utterance, in a language that is counted by cutting words up."""


@dataclass(frozen=True)
class Language:
    code: str
    """ISO 639-1 where there is one."""
    chat_code: str
    """ISO 639-3."""
    name: str = ""
    """In English."""
    names: frozenset[str] = frozenset()
    """What else people call it, in lower case."""
    fillers: frozenset[str] = frozenset({"uh", "uhm", "umm", "ehm"})
    """Filled pauses that are no word of the language."""
    maze_fillers: frozenset[str] = frozenset()
    """Words that are filled pauses when the transcriber puts them in a maze."""
    stumbles: frozenset[str] = frozenset()
    """Short words that neither grammar nor emphasis doubles, so that a double is a repetition."""
    is_typical: Callable[[str], bool] = frozenset().__contains__
    """Whether a word in lower case is common in this language and rare in the others."""
    morphemes: Morphemes | None = None
    grammar: Grammar | None = None
    asks_wh: Callable[[Sequence[str]], bool] | None = None
    """Whether a question of these words, in lower case and with their commas, asks for more than yes or no."""

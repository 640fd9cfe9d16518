"""What Loquela needs to know about a language."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from loquela.language.sentence import Finding, Word
from loquela.language.syllables import vowel_groups
from loquela.language.trees import Node
from loquela.pretrained.store import Model
from loquela.transcript import Affix, Morph, Utterance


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

    pipeline: Model
    """One of spaCy's."""
    revise: Callable[[list[Node]], None]
    """Turns what the pipeline made of one utterance into Universal Dependencies, and mends its usual mistakes."""
    split: Callable[[str], Sequence[str]] = lambda word: (word,)
    """The syntactic words of a written one."""
    lemmatised: bool = True
    """Whether the pipeline's lemmas are wanted, or `revise` finds its own."""
    spell_out: Callable[[Sequence[str]], Sequence[str]] = lambda words: words
    """The words as the pipeline should see them, where it misreads a clipped form."""
    affixes: Callable[[Morph], tuple[Affix, ...]] = lambda _: ()
    """The bound morphemes that a morph's text and features show."""
    findings: Callable[[Sequence[Word], Utterance], Iterable[tuple[Finding, Word]]] | None = None
    """How the clauses of an utterance are marked for tense and agreement."""
    noun_marker: str = "det"
    """The relation of the word that a singular subject or object usually has: an article, or a particle."""


@dataclass(frozen=True)
class Lexicon:
    """Word lists in lower case. The first six hold lemmas; `that/DET` counts only with that part of speech."""

    mental: frozenset[str] = frozenset()
    """Thinking, knowing and wanting."""
    emotion: frozenset[str] = frozenset()
    deictic: frozenset[str] = frozenset()
    vague: frozenset[str] = frozenset()
    first_person: frozenset[str] = frozenset()
    second_person: frozenset[str] = frozenset()
    routine: frozenset[str] = frozenset()
    """Answers, greetings and backchannels, which anyone repeats."""
    formulas: frozenset[str] = frozenset()
    """Whole utterances of that kind."""
    small: frozenset[str] = frozenset()
    """The commonest function words, which any two utterances may share."""
    alternative: frozenset[str] = frozenset()
    """What makes a question offer a choice."""
    joining: frozenset[str] = frozenset()
    """What stands between the items of a list."""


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
    lexicon: Lexicon = Lexicon()
    syllables: Callable[[str], int] = vowel_groups
    asks_wh: Callable[[Sequence[str]], bool] | None = None
    """Whether a question of these words, in lower case and with their commas, asks for more than yes or no."""

"""The grammar of an utterance, word by word."""

from enum import StrEnum

from msgspec import Struct


class Affix(StrEnum):
    """A bound morpheme. Each counting convention chooses among these."""

    PLURAL = "plural"
    POSSESSIVE = "possessive"
    THIRD_SINGULAR = "third_singular"
    PAST = "past"
    PAST_PARTICIPLE = "past_participle"
    PRESENT_PARTICIPLE = "present_participle"
    GERUND = "gerund"
    CONTRACTED_VERB = "contracted_verb"
    NEGATION = "negation"
    OTHER = "other"


class Morph(Struct, frozen=True, gc=False):
    """One syntactic word: "he's" is one token and two of these."""

    lemma: str
    pos: str = ""
    """A Universal Dependencies part of speech, such as `NOUN`; empty where the source gives none."""
    affixes: tuple[Affix, ...] = ()
    joined: bool = False
    """A clitic: part of the same written word as the morph before."""
    omitted: bool = False
    notation: str = ""
    """As the source wrote it: `n|dog-PL`, `dog/s`."""
    token: int | None = None
    """The index of its token; `None` where the analysis does not fit the utterance."""
    head: int | None = None
    """The position of its head among the utterance's morphs, from 1; 0 for the root."""
    relation: str = ""
    text: str = ""
    """As the parser read it: the second morph of "he's" is `'s`. Empty where the analysis is the transcript's."""
    features: str = ""
    """As Universal Dependencies writes them: `Number=Sing|Tense=Past`."""
    segments: tuple[str, ...] = ()
    """Its morphemes, in a language that is counted by cutting words up: `Fuß`, `ball`, `schuh`, `e`."""
    corrected: bool = False
    """A person changed or confirmed it. The parser leaves an utterance with such a morph alone."""

    @property
    def spoken(self) -> bool:
        """Neither punctuation nor a word that the speaker left out."""
        return self.pos != "PUNCT" and not self.omitted

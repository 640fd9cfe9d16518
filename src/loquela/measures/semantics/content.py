"""What an utterance says: as a plain sentence, and as content words."""

from collections.abc import Sequence

from loquela.formats.prose import read_prose
from loquela.language import Language
from loquela.language.parsing import intended, is_babble, parse
from loquela.measures.declaration import Missing, Sample
from loquela.measures.language.vocabulary import stop_words
from loquela.measures.wording import NO_WORDS, PROMPTED, body, parsed, spoken_morphs
from loquela.transcript import MASK, Transcript, Utterance

_CONTENT = ("NOUN", "VERB", "ADJ", "ADV")


def sentence(utterance: Utterance, language: Language, *, fewest: int = 2) -> str:
    """The intended text; empty if it has fewer words than that besides yes, oh and the like."""
    if sum(word not in language.lexicon.routine for word in body(utterance, babble=False)) < fewest:
        return ""
    slots, (*said, closing) = intended(utterance)
    words = [word for slot, word in zip(slots, said, strict=True) if not is_babble(utterance.tokens[slot])]
    return " ".join(words).replace("_", " ").replace("+", " ").replace(" ,", ",") + closing


def own_utterances(sample: Sample) -> list[tuple[int, Utterance]] | Missing:
    """The speaker's utterances that have words, with their indices, parsed if the language can be."""
    if sample.transcript.format == "prompt":
        return PROMPTED
    transcript = parsed(sample) if sample.language.grammar else sample.transcript
    if isinstance(transcript, Missing):
        return transcript
    return [(i, u) for i, u in enumerate(transcript.utterances) if u.speaker == sample.speaker and body(u)] or NO_WORDS


def content_words(utterance: Utterance, language: Language, *, names: bool = False) -> list[str]:
    """The lemmas of nouns, verbs, adjectives and adverbs; with no parser, the forms that are no stop words."""
    if not language.grammar:
        masked = MASK.lower() if any(token.masked for token in utterance.tokens) else ""
        return [w for w in body(utterance, babble=False) if w not in stop_words(language.code) and w != masked]
    return [
        morph.lemma.lower()
        for morph in spoken_morphs(utterance)
        if (morph.pos in _CONTENT or (names and morph.pos == "PROPN")) and morph.lemma != MASK
        if morph.pos != "ADV" or morph.lemma.lower() not in stop_words(language.code)
    ]


def read_given(lines: Sequence[str], sample: Sample) -> list[list[Utterance]]:
    """The sentences of each line of a text that the user gave, analysed as the speaker's utterances are."""
    read = [[utterance for utterance in read_prose("", line) if body(utterance)] for line in lines]
    if not sample.language.grammar:
        return read
    whole = Transcript(tuple(utterance for line in read for utterance in line), ())
    analysed = iter(parse(whole, sample.language, memory=sample.memory).utterances)
    return [[next(analysed) for _ in line] for line in read]

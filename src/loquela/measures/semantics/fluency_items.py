"""The answers in a verbal fluency task, apart from the talk around them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from loquela.language import Language
from loquela.language.disfluency import is_found_repetition
from loquela.measures.language.vocabulary import stop_words
from loquela.transcript import MAZES, Ending, Kind, Label, Utterance

SEMANTIC, PHONEMIC = "semantic", "phonemic"

_FLUENCY = re.compile(r"fluen[cz]|flüssigkeit|유창", re.IGNORECASE)
_OF_SPEECH = re.compile(
    r"d[iy]s-?fluen|non-?fluen|unflüssig|비유창|stutter|stammer|stotter|bégai|말더듬|read|lese|lecture|읽기"
    r"|speech|sprech|rede|parole|narrat|conversat",
    re.IGNORECASE,
)
"""How fluently someone talks or reads is another matter."""
_BY_LETTER = re.compile(r"phon[eéo]|letter|lettre|buchstab|formal|음소|글자|\bfas\b", re.IGNORECASE)
_BY_CATEGORY = re.compile(r"s[eé]manti|[ck]at[eé]gor|anima|tier|의미|범주|동물", re.IGNORECASE)
_LETTER = re.compile(r"(?:^|[\s:_(-])([^\W\d_])\)?$")
_MOSTLY = 0.6


def kind_of_fluency(given: Mapping[str, str]) -> str:
    """From a `task` such as `semantic fluency`, `animal fluency` or `phonemic fluency: F`; empty for any other."""
    task = given.get("task", "").strip()
    if not _FLUENCY.search(task) or _OF_SPEECH.search(task):
        return ""
    lettered = _LETTER.search(task) and not _BY_CATEGORY.search(task)  # else the letter names a parallel form
    return PHONEMIC if _BY_LETTER.search(task) or lettered else SEMANTIC


def letter_of(given: Mapping[str, str]) -> str:
    found = _LETTER.search(given["task"].strip())
    return found[1].lower() if found and kind_of_fluency(given) == PHONEMIC else ""


def answers(utterances: Sequence[Utterance], language: Language, *, letter: bool, known: Collection[str]) -> list[str]:
    """In order, with repeats. Two words are one answer if listed as one, or if commas set the other answers apart."""
    phrases = [phrase for u in utterances for phrase in _phrases(u, language) if not _is_remark(phrase, u, language)]
    lexicon = language.lexicon
    skipped = (
        lexicon.routine | language.fillers | (lexicon.small if letter else lexicon.small | stop_words(language.code))
    )
    kept = [[word for word in phrase if word.lower() not in skipped or word.lower() in known] for phrase in phrases]
    kept = [phrase for phrase in kept if phrase]
    apart = sum(len(phrase) == 1 for phrase in kept) >= _MOSTLY * len(kept) and not letter
    found: list[str] = []
    for phrase in kept:
        whole = apart and len(phrase) == 2 and not all(word.lower() in known for word in phrase)
        for place, word in enumerate(phrase):
            if place and (whole or f"{phrase[place - 1]} {word}".lower() in known):
                found[-1] += f" {word}"
            else:
                found.append(word)
    return found


def _phrases(utterance: Utterance, language: Language) -> Iterator[list[str]]:
    """Runs of words. What the transcriber put in a maze is left out, but "cat dog cat dog" is no maze here."""
    marks = [m for m in utterance.marks if (m.label in MAZES and not is_found_repetition(m)) or m.label is Label.ASIDE]
    skipped = {index for mark in marks for index in mark.indices}
    phrase: list[str] = []
    for index, token in enumerate(utterance.tokens):
        if token.kind is Kind.WORD and index not in skipped and token.text.lower() not in language.lexicon.joining:
            phrase.append(re.sub(r"[_+]", " ", token.target or token.text))
        elif phrase:
            yield phrase
            phrase = []
    if phrase:
        yield phrase


def _is_remark(phrase: Sequence[str], utterance: Utterance, language: Language) -> bool:
    """Remarks such as "I can't think of any more" and "did I say cat?" name nothing."""
    if len(phrase) < 2:
        return False
    parts = [part.lower() for word in phrase for part in (language.grammar.split(word) if language.grammar else [word])]
    small = sum(part in language.lexicon.small or part in stop_words(language.code) for part in parts)
    personal = not language.lexicon.first_person.isdisjoint(parts) or utterance.ending is Ending.QUESTION
    return small > len(parts) / 2 or (personal and small >= len(parts) / 3)

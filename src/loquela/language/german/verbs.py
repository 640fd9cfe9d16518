"""Finiteness and agreement in German clauses."""

import re
from collections.abc import Iterator, Sequence

from loquela.language.german.placement import clauses
from loquela.language.sentence import NOMINAL, Finding, Word
from loquela.transcript import Utterance

_AGREEING = {
    "ich": re.compile(r"(?<![^eah]t)(?<!st)$|^(?:bat|tat|rat|wart|hielt|halt|ritt|litt|schnitt)$"),
    "du": re.compile(r"[sßzx]t$|ste$"),
    "er": re.compile(r"(?<!^bin)(?<!^sind)(?<!^bist)(?<!^hast)(?<!nnst)(?<!llst)(?<![hmgbf]st)$"),
    "wir": re.compile(r"n$|^sind$|^ham$"),
}
_NOT_FIRST_PERSON = ("hat", "geht", "steht", "sieht", "wird", "sind")


def findings(words: Sequence[Word], utterance: Utterance) -> Iterator[tuple[Finding, Word]]:
    found = clauses(words, utterance.ending)
    for clause in found:
        verb = clause.verb
        if verb.has("Mood=Imp"):
            continue
        subjects = [word.text for word in clause.words if word.text in _AGREEING]
        alone = len(subjects) == 1 and not any(word.pos == "CCONJ" for word in clause.words[1:])
        wrong = alone and not _agrees(subjects[0], verb.text)
        yield (Finding.DISAGREEING if wrong else Finding.MARKED), verb
    yield from ((Finding.UNMARKED, word) for word in words if word.finite and word.morph.omitted)
    verbs = [word for word in words if word.has("VerbForm")]
    if verbs and not any(verb.finite for verb in verbs) and _has_subject(words, verbs[0]):
        yield Finding.UNMARKED, verbs[0]


def _agrees(subject: str, verb: str) -> bool:
    return bool(_AGREEING[subject].search(verb)) and not (subject == "ich" and verb in _NOT_FIRST_PERSON)


def _has_subject(words: Sequence[Word], verb: Word) -> bool:
    """Unlike "ich spielen" and "Mama Ball spielen", "Ball spielen" can be a whole answer."""
    if any(word.text == "zu" and word.pos == "PART" for word in words):
        return False
    nominals = [
        w for w in words[: verb.index] if w.pos in NOMINAL and not (w.index and words[w.index - 1].pos == "ADP")
    ]
    return any(word.text in _AGREEING for word in words) or len(nominals) > 1

"""The 59 structures of the revised Index of Productive Syntax (Altenberg, Roberts and Scarborough 2018), in a tree.

Each is found with a key: the words that must differ for a second example to earn the second point.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from loquela.language.base import words as word_set
from loquela.language.sentence import NOMINAL, VERBAL, Word
from loquela.transcript import Affix

_SCALES = {
    "N": "noun; pronoun; modifier; two-word noun phrase; article; two-word noun phrase after a verb or preposition;"
    " plural; two-word noun phrase before a verb; three-word noun phrase; adverb on an adjective; other ending on a"
    " noun or adjective",
    "V": "verb; particle or preposition; prepositional phrase; copula; gonna, wanna or the like; auxiliary be, do or"
    " have; progressive; adverb; modal; third-person -s; past modal; regular past; past auxiliary; adverb before the"
    " verb; auxiliary with its verb left out; past copula; other ending on a verb or adverb",
    "Q": "question; routine or one-word wh-question; negation; wh-word and verb; negation between subject and verb;"
    " inverted wh-question; negated auxiliary or copula; inverted yes-no question; why, when, which or whose; tag"
    " question; negated inverted question",
    "S": "two words; subject and verb; verb and object; subject, verb and object; conjunction; two verbs; conjoined"
    " phrases; infinitive with to; let, make, help or watch; subordinating conjunction; clause after a verb of thinking"
    " or saying; conjoined clauses; wh- or if-clause; two objects; three verbs; relative clause; infinitive with its"
    " own subject; gerund; subordinate clause first; passive",
}
ITEMS = {f"{scale}{n}": name for scale, names in _SCALES.items() for n, name in enumerate(names.split("; "), 1)}

Found = Iterator[tuple[str, str]]

_WH = word_set("what who whom where when why how which whose")
_MODALS = word_set("can could will would shall should may might must")
_PAST_MODALS = word_set("could would should might 'd")
_CATENATIVES = word_set("go want have get got suppose")
_INTRODUCERS = word_set("let make help watch")
_NOT_ADVERBS = word_set("here there not yes no") | _WH
_NOT_DERIVED = word_set("only early really family lonely ugly silly other another")
_CREDITS = {"Q4": "Q2", "Q8": "Q2", "Q7": "Q5"}


def structures(tree: Sequence[Word], *, question: bool) -> set[tuple[str, str]]:
    words = [word for word in tree if word.morph.spoken and word.pos != "X"]
    found = set(_whole(words, question))
    for word in words:
        rules = _nominal if word.pos in NOMINAL else _verbal if word.pos in VERBAL else _other
        found.update(rules(word))
        if word.dependents and word.verbs:
            found.update(_clause(word, question))
    return found | {(_CREDITS[item], key) for item, key in found if item in _CREDITS}


def _spoken(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.morph.spoken]


def _key(*words: Word) -> str:
    return " ".join(word.lemma for word in words)


def _nominal(word: Word) -> Found:
    if word.pos == "PRON":
        yield ("N3" if word.morph.relation == "nmod:poss" else "N2"), word.text
    else:
        yield "N1", word.lemma
    before = [d for d in _spoken(word.below("det", "amod", "nummod", "nmod")) if d.index < word.index]
    phrase = _key(*before, word)
    if before:
        yield "N4", phrase
        if any(modifier.lemma in ("a", "an", "the") for modifier in before):
            yield "N5", phrase
        if word.below("case", "cop") or (word.head and word.head.pos in VERBAL and word.head.index < word.index):
            yield "N6", phrase
        if word.relation == "nsubj" and word.head and word.index < word.head.index:
            yield "N8", phrase
        if len(before) > 1:
            yield "N9", phrase
    if Affix.PLURAL in word.morph.affixes and word.text.endswith("s"):
        yield "N7", word.lemma
    if any(Affix.POSSESSIVE in case.morph.affixes for case in word.below("case")):
        yield "N11", "'s"
    for case in _spoken(word.below("case")):
        if case.pos == "ADP":
            yield "V3", f"{case.lemma} {phrase}"
    for conjunct in word.below("conj"):
        if conjunct.pos in NOMINAL and not conjunct.verbs:
            yield "S7", _key(word, conjunct)


def _other(word: Word) -> Found:
    head = word.head
    if word.pos == "ADJ" or word.relation == "nummod" or (word.pos == "DET" and word.lemma not in ("a", "an", "the")):
        yield "N3", word.lemma
        if word.has("Degree=Cmp") or word.has("Degree=Sup"):
            yield from [("N11", word.text[-2:])] * word.text.endswith(("er", "est"))
        yield from (("S7", _key(word, other)) for other in word.below("conj") if other.pos == "ADJ" and not other.verbs)
    elif word.pos == "ADP":
        yield "V2", word.lemma
    elif word.pos == "CCONJ":
        yield "S5", word.lemma
    elif word.pos == "SCONJ" and word.relation == "mark" and head and head.subject:
        yield "S5", word.lemma
        yield from [("S10", word.lemma)] * (word.lemma != "that")
    elif word.pos == "ADV" and word.lemma not in _NOT_ADVERBS:
        yield "V8", word.lemma
        if head and head.pos in ("ADJ", "PRON") and word.index == head.index - 1:
            yield "N10", word.lemma
        if head and head.pos == "VERB" and head.subject and head.subject.index < word.index < head.index:
            yield "V14", word.lemma
        if word.text.endswith("ly") and word.text not in _NOT_DERIVED:
            yield "V17", word.lemma
    if word.lemma in ("not", "no", "never") and word.relation != "discourse" and head:
        yield "Q3", _key(word, head)


def _verbal(word: Word) -> Found:
    affixes, head, past = word.morph.affixes, word.head, word.has("Tense=Past") and word.finite
    if word.relation == "aux" and head:
        if word.lemma in _MODALS:
            yield "V9", _key(word, head)
            yield from [("V11", _key(word, head))] * (word.text in _PAST_MODALS)
        else:
            yield "V6", f"{word.text} {head.lemma}"
            yield from [("V13", f"{word.text} {head.lemma}")] * past
        return
    yield "V1", word.lemma
    if word.relation == "cop" and head and head.subject:
        yield "V4", f"{word.text} {head.subject.lemma}"
        yield from [("V16", f"{word.text} {head.lemma}")] * past
    elif word.subject and word.lemma in {*_MODALS, "do", "be"} and not word.below("obj", "xcomp", "expl", "ccomp"):
        yield from [("V15", word.lemma)] * all(d.index < word.index or d.lemma == "not" for d in word.dependents)
    if word.pos != "VERB":
        return
    if Affix.PRESENT_PARTICIPLE in affixes or (Affix.GERUND in affixes and (head is None or word.subject)):
        yield "V7", word.lemma
    elif Affix.GERUND in affixes and (word.relation in ("csubj", "xcomp", "obj", "nsubj") or word.below("mark")):
        yield "S18", word.lemma
    if Affix.THIRD_SINGULAR in affixes and word.lemma not in ("be", "have", "do"):
        yield "V10", word.lemma
    if Affix.PAST in affixes:
        yield "V12", word.lemma
    if word.has("Tense=Past|VerbForm=Part") and word.text.endswith("en"):
        yield "V17", word.lemma


def _clause(word: Word, question: bool) -> Found:
    subject, head, verbs = word.subject, word.head, _spoken(word.verbs)
    if not verbs:
        return
    objects, key = _spoken(word.below("obj")), _key(*([subject] if subject else []), word)
    if subject and subject.morph.spoken and subject.index < verbs[-1].index:
        yield "S2", key
        yield from (("S4", f"{key} {thing.lemma}") for thing in objects)
        yield from (("Q5", key) for d in word.dependents if d.lemma == "not" and subject.index < d.index < word.index)
    yield from (("S3", _key(word, thing)) for thing in objects)
    if objects and (word.below("iobj") or (word.lemma in ("give", "show", "bring", "send") and _has_to_phrase(word))):
        yield "S14", key
    negated = any(d.lemma == "not" for d in word.dependents) and verbs[0].pos == "AUX"
    yield from [("Q7", f"{verbs[0].lemma} {word.lemma}")] * negated
    wh = [d for part in word.dependents for d in (part, *part.below("det", "advmod")) if d.lemma in _WH]
    if question and subject and verbs[0].index < subject.index and verbs[0].pos == "AUX":
        yield ("Q6" if wh or word.lemma in _WH else "Q8"), key
        yield from [("Q11", key)] * negated
    if any(helper.morph.relation == "aux:pass" for helper in verbs):
        yield "S20", word.lemma
    if head:
        yield from _dependent_clause(word, head, wh=bool(wh) or word.lemma in _WH)


def _has_to_phrase(verb: Word) -> bool:
    return any(case.lemma == "to" for phrase in verb.below("obl") for case in phrase.below("case"))


def _dependent_clause(word: Word, head: Word, *, wh: bool) -> Found:
    marks, subject, key = [mark.lemma for mark in _spoken(word.below("mark"))], word.subject, _key(head, word)
    if "to" in marks:
        if (subject and word.relation == "ccomp") or (word.relation == "xcomp" and head.below("obj")):
            yield "S17", key
        catenative = head.lemma in _CATENATIVES and word.index == head.index + 2
        yield ("V5" if catenative else "S8"), key
    elif word.relation in ("ccomp", "xcomp") and head.lemma in _INTRODUCERS and word.pos == "VERB":
        yield "S9", key
    elif word.relation == "ccomp" and subject and head.pos == "VERB":
        yield "S11", key
    if word.relation == "conj" and head.verbs:
        yield ("S12" if subject else "S7"), key
    if word.relation in ("ccomp", "advcl", "xcomp") and (wh or "if" in marks):
        yield "S13", key
    if word.morph.relation == "acl:relcl" and "to" not in marks:
        yield "S16", key
    if word.relation == "advcl" and subject and word.index < head.index and (marks or wh):
        yield "S19", key


def _whole(words: Sequence[Word], question: bool) -> Found:
    key = _key(*words)
    verbs = sum(word.pos in VERBAL and word.relation != "aux" for word in words)
    yield from [("S1", key)] * (len(words) > 1) + [("S6", key)] * (verbs > 1) + [("S15", key)] * (verbs > 2)
    if not question:
        return
    yield "Q1", key
    body = [word for word in words if word.pos not in ("CCONJ", "INTJ")]
    if body and body[0].lemma in _WH:
        yield ("Q4" if any(word.pos in VERBAL for word in body) else "Q2"), key
        yield from [("Q9", body[0].lemma)] * (body[0].lemma in ("why", "when", "which", "whose"))
    ending = [word for word in words[-3:] if word.lemma != "not"][-2:]
    inverted = any(a.pos in VERBAL and b.text in word_set("i you he she it we they") for a, b in pairwise(ending))
    tagged = inverted and ending[0].lemma in {*_MODALS, "be", "do", "have"} and verbs > 1 and body[0].lemma not in _WH
    if len(words) > 3 and (words[-1].lemma in ("okay", "ok", "right", "huh") or (tagged and body[0].pos != "AUX")):
        yield "Q10", _key(*ending)

"""Tense and agreement in the English clauses that call for them, as the speaker produced them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from loquela.language.base import words as word_set
from loquela.language.sentence import VERBAL, Finding, Word
from loquela.transcript import Label, Utterance

_UNCHANGED = word_set(
    "put hit cut let hurt shut set read cost quit spit split spread beat bet burst fit upset got better"
)
_IRREGULAR = word_set(
    "begin bend bite blow break bring build buy catch choose come cut dig do draw drink drive eat fall feed feel fight"
    " find fly forget get give go grow have hear hide hit hold hurt keep know leave lose make meet put read ride run"
    " say see sell send shake shoot shut sing sink sit sleep slide speak spend stand steal stick sweep swim swing take"
    " teach tear tell think throw wake wear win write ate blew broke brought came caught drank fell flew gave got ran"
    " stole threw took went woke"
)
_REAL_WORDS = word_set("seed singed sited felled wined")
_OVERREGULAR = {
    form
    for verb in _IRREGULAR
    for form in (verb + "d" if verb[-1] == "e" else verb + "ed", f"{verb}{verb[-1]}ed", verb.replace("fly", "flied"))
    if form.endswith("ed") and form != verb
} - _REAL_WORDS
_PARTICIPLES = word_set("gone been seen done broken taken eaten given fallen thrown")
_SINGULAR = word_set("he she it him her this that someone somebody everyone everybody nobody something everything")
_PLURAL = word_set("they we you them these those")
_CALLS = word_set("look watch come see wait")
"""After a bare name these are commands: "Mommy look"."""
_NOMINATIVE = word_set("i he she they we")
_ACCUSATIVE = word_set("me him her them us")
_TAKE_A_BARE_VERB = word_set("let make help see hear watch have feel want get find keep leave catch notice like need")


def findings(words: Sequence[Word], utterance: Utterance) -> Iterator[tuple[Finding, Word]]:
    codes = {index: mark.note for mark in utterance.marks if mark.label is Label.ERROR for index in mark.indices}
    for word in words:
        if word.pos in VERBAL and _produced(word, utterance) in _OVERREGULAR:
            yield Finding.OVERREGULARISED, word
        if word.relation in ("aux", "cop") or not (word.pos in VERBAL or word.dependents):
            continue
        verbs = word.verbs
        if verbs and (subject := _subject_of_finite(word)):
            verb = verbs[0]
            coded = _coded(verb, utterance, codes.get(verb.morph.token or 0))
            if found := coded or _judge(verb, word, subject):
                yield found, verb
            own = subject.head is word and (verb.finite or word.head is None)
            if own and _produced(subject, utterance) in _ACCUSATIVE and not subject.below("conj"):
                yield Finding.WRONG_CASE, subject
    if not any(word.pos in VERBAL for word in words):
        yield from _without_copula(words)


def _produced(word: Word, utterance: Utterance) -> str:
    """What was said in the place of a word that the transcriber gave as the target."""
    token = None if word.morph.token is None else utterance.tokens[word.morph.token]
    return token.text.lower() if token and token.target.lower() == word.text else word.text


def _subject_of_finite(predicate: Word) -> Word | None:
    """The subject, if the clause must be finite. In "he ran and jumped", both verbs must."""
    first = predicate.head if predicate.relation == "conj" and predicate.head else predicate
    subject = predicate.subject
    if subject is None and first is not predicate and not first.below("aux", "xcomp", "advcl") and first.pos == "VERB":
        predicate, subject = first, first.subject
    if subject is None or any(mark.lemma in ("to", "for", "with") for mark in predicate.below("mark")):
        return None
    if predicate.verbs and predicate.verbs[0].finite and predicate.verbs[0].text != predicate.verbs[0].lemma:
        return subject
    governed = first.relation == "ccomp" and first.head is not None and first.head.lemma in _TAKE_A_BARE_VERB
    participial = first.relation in ("acl", "advcl", "xcomp") and not first.below("mark") and not first.finite
    return None if governed or participial else subject


def _coded(verb: Word, utterance: Utterance, code: str | None) -> Finding | None:
    """What the transcriber's omitted word, target or error code says of the verb."""
    produced = _produced(verb, utterance)
    if produced in _OVERREGULAR:
        return Finding.MARKED
    if verb.morph.omitted or "0" in (code or "") or (produced != verb.text and produced == verb.lemma):
        return Finding.UNMARKED
    wrong_form = produced != verb.text and {produced, verb.text} <= word_set("is are am was were has have do does")
    return Finding.DISAGREEING if wrong_form else None


def _judge(verb: Word, predicate: Word, subject: Word) -> Finding | None:
    text = verb.text
    if verb.morph.features == "VerbForm=Fin" or text == "ai":  # a modal, or "ain't"
        return None
    if verb.relation == "aux" and verb.lemma not in ("be", "do", "have"):
        return None
    if (text.endswith("ing") and text != verb.lemma) or text in ("gon", "tryn"):
        whole = predicate.subject and (predicate.relation in ("root", "conj") or predicate.below("mark"))
        return Finding.UNMARKED if whole else None
    if text in _PARTICIPLES or text == "be":
        return Finding.UNMARKED
    alone = not subject.below("conj") and not predicate.below("expl")
    plural = subject.text in _PLURAL or (
        subject.has("Number=Plur") and subject.pos == "NOUN" and subject.morph.text.islower()
    )
    noun = subject.pos in ("NOUN", "PROPN") and subject.has("Number=Sing") and subject.lemma not in ("lot", "couple")
    singular = alone and (noun or (subject.text in _SINGULAR and predicate.relation != "acl"))
    if text in (verb.lemma, "wan", "haf"):
        singular &= not (text in _CALLS and noun and not subject.dependents)
        return Finding.UNMARKED if singular and text not in _UNCHANGED else None
    if text in ("are", "were", "am", "'re"):
        wrong = subject.text in ("he", "she", "it") and alone and not predicate.below("mark")
    else:
        third = text == "was" or verb.has("Person=3|Tense=Pres")
        wrong = third and alone and subject.index < verb.index and (plural or (subject.text == "i" and text != "was"))
    return Finding.DISAGREEING if wrong else Finding.MARKED


def _without_copula(words: Sequence[Word]) -> Iterator[tuple[Finding, Word]]:
    """As in "he happy" and "they in there"."""
    for word, following in pairwise(words):
        if (word.text in _NOMINATIVE or word.text == "it") and following.pos in ("ADJ", "DET", "ADP", "PART"):
            yield Finding.UNMARKED, word
            return

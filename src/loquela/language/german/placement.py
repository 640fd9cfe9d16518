"""The place of each finite verb in its German clause, read from left to right.

A parser trained on news repairs what a child got wrong, so this uses word classes and order, and no dependencies.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from loquela.language.base import words as word_set
from loquela.language.sentence import NOMINAL, VERBAL, Word
from loquela.transcript import Ending

_INFINITIVAL = word_set("um ohne statt anstatt")
_OUTSIDE = word_set(
    "und aber oder denn sondern ja nein nee ne naja na ach oh ah äh ähm hm hey okay ok hallo danke bitte"
)
_ON_A_NOUN = word_set("mit von vom aus ohne")
_FOCUS = word_set("auch nur sogar selbst noch sehr ganz so zu fast")
_SUBJECTS = word_set("ich du er wir man")
_EXTRAPOSED = word_set("als wie")


class Position(StrEnum):
    FIRST = "first"
    SECOND = "second"
    THIRD = "third"
    FINAL = "final"


@dataclass(frozen=True)
class Clause:
    words: Sequence[Word]
    verb: Word
    subordinate: bool
    position: Position


def clauses(tree: Sequence[Word], ending: Ending) -> list[Clause]:
    found: list[Clause] = []
    waiting: list[list[Word]] = []
    """Stretches that have no verb yet, and stand before the next one."""
    stretches = list(_stretches([word for word in tree if not word.morph.omitted]))
    for stretch, following in pairwise([*stretches, []]):
        verb = next((word for word in stretch if word.finite), None)
        if verb is None:
            waiting.append(stretch)
            continue
        place = stretch.index(verb)
        before, after = _inside(stretch[:place]), stretch[place + 1 :]
        opened = next((words for words in reversed(waiting) if _is_opened(_inside(words))), None)
        asked = not found and not waiting and not (following and following[0].finite)
        if _is_opened(before) and not _is_main_after_all(before, after, asked=asked, ending=ending):
            found.append(Clause(stretch, verb, True, _in_subordinate(before, after)))
        elif opened and (not after or not _is_core(after)):
            waiting = waiting[: waiting.index(opened)]
            found.append(Clause([*opened, *stretch], verb, True, Position.FINAL))
        elif _continues(found, stretch, after):
            found.append(Clause(stretch, verb, True, Position.FINAL))
        else:
            fronted = not before and not place and _has_prefield(found, waiting, verb, after, ending)
            found.append(Clause(stretch, verb, False, Position.SECOND if fronted else _in_main(before, after)))
            waiting = []
    return found


def _opens(word: Word) -> bool:
    return (
        (word.pos == "SCONJ" and word.text not in _INFINITIVAL) or word.has("PronType=Rel") or word.has("PronType=Int")
    )


def _is_opened(words: Sequence[Word]) -> bool:
    return any(map(_opens, words[:1])) or (len(words) > 1 and words[0].pos == "ADP" and _opens(words[1]))


def _inside(words: Sequence[Word]) -> Sequence[Word]:
    """Without the conjunctions and interjections that stand before a clause."""
    start = next((i for i, word in enumerate(words) if word.text not in _OUTSIDE and word.pos != "INTJ"), len(words))
    return words[start:]


def _stretches(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Runs with at most one finite verb, cut at commas, before what opens a clause and between conjoined clauses."""
    run: list[Word] = []
    for word in words:
        verb = next((place for place, other in enumerate(run) if other.finite), None)
        cut = None
        if word.pos == "PUNCT":
            cut = len(run)
        elif (
            _opens(word) and _inside(run) and not (len(_inside(run)) == 1 and (run[-1].pos == "ADP" or _opens(run[-1])))
        ):
            cut = len(run) - (run[-1].pos in ("ADP", "CCONJ") and (word.pos != "SCONJ" or run[-1].pos == "CCONJ"))
        elif word.finite and verb is not None:
            yield from _part(run, verb)
        if cut is not None:
            yield from filter(None, [run[:cut]])
            del run[:cut]
        if word.pos != "PUNCT":
            run.append(word)
    yield from filter(None, [run])


def _part(run: list[Word], verb: int) -> Iterator[list[Word]]:
    """Take off the run what belongs to its verb, now that another follows with no comma between them."""
    joints = [place for place in range(verb + 1, len(run)) if run[place].pos == "CCONJ" or run[place].text == "aber"]
    if joints:
        cut = joints[-1]
    elif _is_opened(_inside(run)) or verb == len(run) - 1:
        cut = verb + 1
    else:
        subjects = [place for place in range(verb + 1, len(run)) if run[place].text in _SUBJECTS]
        own = (
            subjects[-1:]
            if subjects and (subjects[-1] > verb + 1 or any(w.text in _SUBJECTS for w in run[:verb]))
            else []
        )
        cut = own[0] if own else verb + 1 + _starts(run[verb + 1 :])[-1]
    yield run[:cut]
    del run[:cut]


def _starts(words: Sequence[Word]) -> list[int]:
    """Where each constituent begins."""
    return [0, *(place for place, pair in enumerate(pairwise(words), 1) if not _belong_together(*pair, place))]


def _belong_together(word: Word, following: Word, place: int) -> bool:
    if word.pos in ("ADP", "CCONJ") or following.pos == "CCONJ" or (word.text in _FOCUS - {"so"} and place == 1):
        return True
    if word.pos in ("DET", "NUM") or (word.pos == "ADJ" and word.has("Case=")):
        return following.pos in ("NOUN", "PROPN", "ADJ", "NUM", "DET") or following.text in _FOCUS
    if word.pos in ("NOUN", "PROPN"):
        named = following.pos == "PROPN" and following.lemma not in ("Mama", "Papa")
        return named or following.text in _ON_A_NOUN or following.text in ("des", "eines") or following.has("Case=Gen")
    return word.pos == "ADV" and following.pos in ("ADV", "ADJ") and (place == 1 or word.text in _FOCUS)


def _is_core(after: Sequence[Word]) -> bool:
    """Whether what follows a verb belongs inside the clause, and could not have been put after its end."""
    first = after[0]
    if first.pos in ("CCONJ", "INTJ") or first.text in _EXTRAPOSED or first.text in _INFINITIVAL:
        return False
    if len(after) > 1 and after[-2].text == "zu" and after[-1].pos in VERBAL:
        return False
    return first.pos != "ADP" or len(after) == 1 or after[-1].pos not in NOMINAL


def _is_main_after_all(before: Sequence[Word], after: Sequence[Word], *, asked: bool, ending: Ending) -> bool:
    """A direct question, or a demonstrative that was taken for a relative pronoun."""
    if before[0].pos == "SCONJ":
        return False
    direct = len(_starts(before)) == 1 and bool(after) and _is_core(after)
    return direct or (asked and (ending is Ending.QUESTION or before[0].has("PronType=Rel") or bool(after)))


def _continues(found: Sequence[Clause], stretch: Sequence[Word], after: Sequence[Word]) -> bool:
    """A second clause under the same conjunction: "weil er kam und Brot kaufte"."""
    if not found or not found[-1].subordinate or found[-1].position is not Position.FINAL or after:
        return False
    return stretch[0].pos == "CCONJ" or (len(_starts(stretch[:-1])) > 1 and stretch[-2].pos in VERBAL)


def _has_prefield(
    found: Sequence[Clause], waiting: Sequence[Sequence[Word]], verb: Word, after: Sequence[Word], ending: Ending
) -> bool:
    """Whether what came before a comma is the first constituent of the verb that follows it."""
    if verb.has("Mood=Imp") and not found:
        return False
    if not any(not clause.subordinate for clause in found):
        call = (
            len(waiting) == 1 and len(waiting[0]) == 1 and (ending is not Ending.STATEMENT or verb.text[-1] not in "tn")
        )
        return bool(found) or (any(map(_inside, waiting)) and not call)
    conjoined = bool(waiting) or found[-1].words[0].pos == "CCONJ"
    inverted = any(word.text in _SUBJECTS or word.has("Case=Nom") or word.pos == "PROPN" for word in after[:2])
    return ending is not Ending.QUESTION and (inverted or (found[-1].subordinate and conjoined))


def _in_main(before: Sequence[Word], after: Sequence[Word]) -> Position:
    if not before or before[-1].pos == "CCONJ":
        return Position.FIRST
    if len(_starts(before)) < 2:
        return Position.SECOND
    if not after or after[0].pos == "CCONJ" or (before[-1].pos in VERBAL and len(_starts(before)) > 3):
        return Position.FINAL
    # Only a subject pronoun is sure to be a whole constituent.
    if not any(word.text in _SUBJECTS or word.text == "es" for word in before) or any(
        word.pos == "CCONJ" for word in before
    ):
        return Position.SECOND
    return Position.THIRD if _is_core(after) or len(_starts(before)) == 2 else Position.FINAL


def _in_subordinate(before: Sequence[Word], after: Sequence[Word]) -> Position:
    if not after or after[0].pos == "CCONJ" or (all(word.pos in VERBAL for word in after[-2:]) and len(after) > 1):
        return Position.FINAL
    conjunction = before[0].pos == "SCONJ"
    own = before[conjunction:]
    if not own:
        return Position.FIRST
    count = len(_starts(own))
    return (
        Position.FINAL if count > 2 or own[-1].pos in VERBAL or (count > 1 and not _is_core(after)) else Position.SECOND
    )

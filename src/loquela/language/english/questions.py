"""Whether an English question is a wh-question, from its words alone (Kiss 2017 §4.2.7).

The last part that asks anything decides. A wh-word that opens a relative, embedded or adverbial clause asks nothing.
"""

import re
from collections.abc import Sequence

from loquela.language.base import words
from loquela.language.english.trees import split

_WH = words("what which who whom whose when where why how")
_RELATIVES = words("who whom whose which where when")
_AUXILIARIES = words(
    "am is are was were do does did have has had can could will would shall should may might must ca wo ai"
    " 'm 's 're 've 'd 'll"
)
_SUBJECTS = words("i you he she it we they there ya")
_NOUN_PHRASES = _SUBJECTS | words(
    "this that these those the a an your my his her their our any some anyone anybody anything someone somebody"
    " everyone everybody people mom mommy mummy dad daddy"
)
_OPENERS = words(
    "and but so or then now well oh ah okay ok alright yes yeah yep no nope hey hi look hm hmm mm mhm uhhuh um uh wow"
    " ooh here anyway because wait sorry"
)
_PREPOSITIONS = words("to with for about from in on at of by into like under since until")
_EMBEDDING = words(
    "know knows knew remember remembers forget forgot see saw wonder wondering guess understand hear heard notice"
    " decide decided idea sure care mind matter matters explain learn learned ask asked tell told show showed out"
    " think say"
)
_TAGS = words("okay ok kay huh right alright really see remember please eh yes yeah no")
_PARENTHETICAL = re.compile(r"(?:do|did|would) you (?:think|suppose|reckon|say|guess|mean)|you (?:think|say|said|mean)")
_FUSED = {"whaddya": "what do you", "whatcha": "what are you", "whatta": "what are", "howcome": "how come"}
_FUSED |= {f"{word}s": f"{word} 's" for word in ("what", "where", "who", "how")} | {"d'you": "do you", "wha": "what"}


def asks_wh(said: Sequence[str]) -> bool:
    tokens = [part for word in said for part in (_FUSED[word].split() if word in _FUSED else split(word))]
    if _WH.isdisjoint(tokens):
        return False
    wh, before = False, list[str]()
    for part in _parts(tokens):
        verdict = _verdict(part, before, wh)
        wh = wh if verdict is None else verdict
        before = part
    return wh


def _parts(tokens: Sequence[str]) -> list[list[str]]:
    """Cut at commas, before a conjunction that starts a new question, and before a tag."""
    parts: list[list[str]] = [[]]
    for index, token in enumerate(tokens):
        rest = tokens[index + 1 : index + 4]
        anew = token in ("or", "and", "but", "so") and bool(rest) and (rest[0] in _WH or _is_inverted(rest))
        embedded = anew and rest[0] in _WH and len(rest) > 2 and rest[1] in _SUBJECTS
        tag = index > 2 and index == len(tokens) - 1 and token in ("okay", "ok", "kay", "alright", "please")
        if token == "," or (anew and not embedded) or tag:
            parts.append([])
        if token != ",":
            parts[-1].append(token)
    return [part for part in parts if part]


def _is_inverted(tokens: Sequence[str]) -> bool:
    rest = [token for token in tokens[1:3] if token != "n't"]
    return bool(rest) and tokens[0] in _AUXILIARIES and rest[0] in _NOUN_PHRASES


def _verdict(part: Sequence[str], before: Sequence[str], wh: bool) -> bool | None:
    """Wh or yes-no; `None` for a part that asks nothing, such as a name or a subordinate clause."""
    if before and len(part) == 1 and part[0] in _TAGS:
        return None if part[0] in ("huh", "eh", "please") and wh else False
    start = next((index for index, token in enumerate(part) if token not in _OPENERS), len(part))
    body = part[start:]
    if not body or (wh and _PARENTHETICAL.fullmatch(" ".join(body))):
        return None
    opened = start > 0 or not before or _OPENERS.issuperset(before)
    first = next(index for index, token in enumerate([*body, ""]) if token not in _PREPOSITIONS)
    if first < len(body) and body[first] in _WH:
        return _fronted(body[first:], before if not opened else ())
    if _WH.isdisjoint(body):
        waiting = wh and bool(before) and not _is_question_whole(before)
        return False if _is_inverted(body) and not waiting else None
    return _in_place(body)


def _is_question_whole(part: Sequence[str]) -> bool:
    """The question "So how, for example, does it differ?" goes on after its first two parts."""
    return len([token for token in part if token not in _OPENERS]) > 2 or not _AUXILIARIES.isdisjoint(part)


def _fronted(body: Sequence[str], before: Sequence[str]) -> bool | None:
    """A part that starts with a wh-word. `before` is a part that the wh-word could be relative to."""
    word, rest = body[0], body[1:]
    if rest and rest[0] in _NOUN_PHRASES and word == "when":
        return _after_adverbial(rest)
    if rest and word in _RELATIVES and len(before) > 1 and _WH.isdisjoint(before):
        if rest[0] in _SUBJECTS and word == "where" and not _AUXILIARIES.isdisjoint(before):
            return None
        after_noun = before[-1] not in _SUBJECTS | _EMBEDDING | words("me this that here now one")
        names_someone = "mean" in before or before[-2] in ("a", "an", "the")
        if word in ("who", "which", "whose") and after_noun and names_someone and not _is_inverted(rest):
            return None if rest[1:] and rest[1] not in _NOUN_PHRASES and rest[0] != "one" else True
    return True


def _after_adverbial(rest: Sequence[str]) -> bool | None:
    """What follows "when you ...", where the transcriber set no comma."""
    for index in range(2, len(rest)):
        if rest[index] in _WH:
            return _in_place(rest) or (rest[index + 1 : index + 2] or [""])[0] in _AUXILIARIES
        if _is_inverted(rest[index:]) and rest[index + 1] in _SUBJECTS:
            return False
    return None


def _in_place(body: Sequence[str]) -> bool:
    """A part whose wh-word is not in front: "you did what" asks, "do you know what it is" does not."""
    inverted = _is_inverted(body)
    for index, word in enumerate(body):
        if word not in _WH:
            continue
        before, rest = body[:index], body[index + 1 :]
        governor = [token for token in before if token not in words("me us him her them about exactly just")][-1:]
        if not _EMBEDDING.isdisjoint(governor):
            direct = _is_inverted(rest) and (rest[1] in _SUBJECTS or rest[-1].endswith("ing"))
            request = not inverted and governor[0] in ("tell", "show") and before[0] == governor[0]
            if (direct and not inverted) or (governor[0] in ("say", "saw", "think") and not rest and not inverted):
                return True
            return request and direct
        if not rest or (rest[0] in _AUXILIARIES and (_is_inverted(rest) or word in ("what", "where", "why", "how"))):
            return True
        if inverted or rest[0] in _NOUN_PHRASES or rest[0] == "to":
            continue
        if word in ("what", "how", "why") or index <= 2 or before[-1] in _PREPOSITIONS | _AUXILIARIES:
            return before[-1] not in ("'s", "is") or before[0] not in ("that", "this")
    return False

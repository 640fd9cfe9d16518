"""French."""

import re
from collections.abc import Sequence
from functools import lru_cache

from loquela.language.base import Grammar, Language, words
from loquela.language.clauses import finiteness
from loquela.language.french.lexicon import LEXICON, QUESTION_WORDS, syllables
from loquela.language.trees import Node
from loquela.pretrained.spacy_pipelines import pipeline
from loquela.transcript import Affix, Morph

_ELIDED = re.compile(r"(?:[cçdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)'(?=.)", re.IGNORECASE)
_ENCLITIC = re.compile(r"(?<=.)(?:-t(?=-))?-(?:je|tu|ils?|elles?|on|[nv]ous|ce|[mt]oi|l[ea]|les|lui|leur|y|en|là|ci)$")
_WHOLE = words("rendez-vous là-bas d'accord d'abord")
_MARKED_FORMS = ("Tense=Imp", "Tense=Fut", "Tense=Past", "Mood=Cnd", "Mood=Sub", "VerbForm=Part")


@lru_cache(maxsize=1 << 14)
def _split(word: str) -> Sequence[str]:
    word = word.replace("’", "'")
    before: list[str] = []
    after: list[str] = []
    while word.lower() not in _WHOLE and len(before) < 3 and (elided := _ELIDED.match(word)):
        before.append(elided[0])
        word = word[elided.end() :]
    while word.lower() not in _WHOLE and len(after) < 3 and (enclitic := _ENCLITIC.search(word)):
        after.insert(0, enclitic[0])
        word = word[: enclitic.start()]
    return *before, word, *after


def _revise(nodes: list[Node]) -> None:
    for node in nodes:
        node.lemma = node.lemma.removeprefix("-t").lstrip("-") or node.text


def _affixes(morph: Morph) -> tuple[Affix, ...]:
    """The plural of a noun or adjective, and a verb's tense, mood or plural ending."""
    plural = "Number=Plur" in morph.features
    if morph.pos in ("NOUN", "ADJ"):
        return (Affix.PLURAL,) * (plural and morph.text.lower() != morph.lemma.lower())
    if morph.pos not in ("VERB", "AUX"):
        return ()
    if "VerbForm=Part" in morph.features:
        return (Affix.PRESENT_PARTICIPLE if "Tense=Pres" in morph.features else Affix.PAST_PARTICIPLE,)
    return (Affix.OTHER,) * any(form in morph.features for form in _MARKED_FORMS) + (Affix.PLURAL,) * plural


def _asks_wh(said: Sequence[str]) -> bool:
    """The phrase "est-ce que" opens a yes-no question, although it ends in a question word."""
    text = " ".join(part.strip("-") for word in said for part in _split(word))
    return QUESTION_WORDS(re.sub(r"\best ce (?:que|qu')", "esk", text).split())


FRENCH = Language(
    "fr",
    "fra",
    "French",
    names=words("fre français francais französisch 프랑스어"),
    fillers=words("euh euhh heu euhm"),
    maze_fillers=words("hum hm mm ben bah"),
    stumbles=words("je tu il ils on un une et mais c'est"),
    is_typical=words("le les et est je c'est pas une des dans elle ça oui avec pour qui il suis moi").__contains__,
    grammar=Grammar(
        pipeline("fr_core_news_md", "French", "LGPL-LR", 46), _revise, _split, affixes=_affixes, findings=finiteness
    ),
    lexicon=LEXICON,
    syllables=syllables,
    asks_wh=_asks_wh,
)

"""Korean. A word is an eojeol: what stands between two spaces. Kiwi finds its morphemes."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from loquela.language.base import Grammar, Language, words
from loquela.language.korean.lexicon import LEXICON
from loquela.language.trees import Node, children, with_features
from loquela.pretrained.spacy_pipelines import pipeline

_POS = {
    "NOUN": "NNG NNB XR XSN",
    "PROPN": "NNP",
    "PRON": "NP",
    "NUM": "NR SN",
    "VERB": "VV",
    "ADJ": "VA VCN",
    "AUX": "VX VCP",
    "DET": "MM",
    "ADV": "MAG",
    "CCONJ": "MAJ JC",
    "INTJ": "IC",
    "ADP": "JKS JKC JKG JKO JKB JKV JKQ JX",
}
_UNIVERSAL = {tag: pos for pos, tags in _POS.items() for tag in tags.split()}
_VERB_FORMS = {"EF": "Fin", "EC": "Conv", "ETM": "Part", "ETN": "Vnoun"}
_CASES = {"JKS": "Nom", "JKO": "Acc", "JKG": "Gen", "JKV": "Voc"}
_QUESTION_WORD = re.compile(
    r"(?:누구|누가|누굴|누군|누꺼|뭐|뭘|뭔|무엇|무얼|무슨|어디|어딨|어딜|어딘|언제|어떻|어떡|어때|어땠|어떤|어떨|어떠|어느|어째|몇|얼마)"
    r"(?!.?(?:든지?|라도)$|(?<=[뭔군딘])가$)|왜(?:요|냐|지)?$|왜그|모야$"
)


class _Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    """In its eojeol."""


@cache
def kiwi() -> Any:
    from kiwipiepy import Kiwi

    return Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)


def _analyse(eojeols: Sequence[str]) -> list[list[_Morpheme]]:
    starts = [0, *accumulate(len(eojeol) + 1 for eojeol in eojeols)]
    found: list[list[_Morpheme]] = [[] for _ in eojeols]
    for token in kiwi().tokenize(" ".join(eojeols)):
        index = min(bisect_right(starts, token.start), len(eojeols)) - 1
        if any(map(str.isalnum, token.form)):
            found[index].append(_Morpheme(token.form, token.tag.partition("-")[0], token.start - starts[index]))
    return found


def _revise(nodes: list[Node]) -> None:
    """Kiwi's stems and classes take the place of spaCy's, and the particles become words of their own."""
    eojeols = list(nodes)
    nodes.clear()
    for node, found in zip(eojeols, _analyse([node.text for node in eojeols]), strict=True):
        nodes.append(node)
        if node.pos == "PUNCT":
            continue
        cut = len(found)
        while cut > 1 and found[cut - 1].tag.startswith("J"):
            cut -= 1
        _describe(node, found[:cut] or [_Morpheme(node.text, "", 0)])
        if found[cut:]:
            forms = tuple(morpheme.form for morpheme in found[cut:])
            particle = Node(0, "".join(forms), node.word, "".join(forms), "ADP", head=node, relation="case")
            particle.segments = forms
            node.text = node.text.removesuffix(particle.text) or node.text
            node.features = with_features(node.features, Case=_CASES.get(found[-1].tag, ""))
            nodes.append(particle)
    for index, node in enumerate(nodes):
        node.index = index
        if node.head is None and "VerbForm=Conv" in node.features and not children(nodes[index:], node, "aux", "conj"):
            node.features = with_features(node.features, VerbForm="Fin")  # Kiwi takes a closing -어 for a connective


def _describe(node: Node, found: Sequence[_Morpheme]) -> None:
    tags = [morpheme.tag for morpheme in found]
    stem = "".join(m.form for m in found if not m.tag.startswith(("E", "J")) and (m.tag != "VCP" or m is found[0]))
    first = next((tag for tag in tags if tag != "XPN"), "")
    node.pos = "VERB" if "XSV" in tags else "ADJ" if "XSA" in tags else _UNIVERSAL.get(first, "X")
    node.lemma = (stem or node.text) + "다" * (node.pos in ("VERB", "ADJ", "AUX"))
    node.segments = tuple(morpheme.form for morpheme in found)
    past = any(morpheme.tag == "EP" and morpheme.form[-1] in "었았였" for morpheme in found)
    form = next((_VERB_FORMS[tag] for tag in reversed(tags) if tag in _VERB_FORMS), "")
    node.features = with_features("", VerbForm=form, Tense="Past" * past)


def _asks_wh(said: Sequence[str]) -> bool:
    """The question "뭔지 알아?" asks whether one knows."""
    embedded = said[-1].startswith(("알아", "알지", "아니", "아세", "몰라", "기억")) and any(
        w.endswith("지") for w in said[:-1]
    )
    return not embedded and any(_QUESTION_WORD.match(word) for word in said)


KOREAN = Language(
    "ko",
    "kor",
    "Korean",
    names=words("koreanisch coréen 한국어"),
    fillers=words("음 으음 어어 엄"),
    maze_fillers=words("어 아 그 저 뭐 에"),
    stumbles=words("내가 나는 그리고 근데"),
    is_typical=lambda word: "가" <= word[:1] <= "힣",
    grammar=Grammar(
        pipeline("ko_core_news_md", "Korean", "CC BY-SA 4.0", 69), _revise, lemmatised=False, noun_marker="case"
    ),
    lexicon=LEXICON,
    asks_wh=_asks_wh,
)

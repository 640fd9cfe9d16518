"""Which German words are finite verbs and which open clauses, where two taggers trained on news may both be wrong."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from loquela.language.base import words
from loquela.language.german import morphemes
from loquela.language.trees import Node, with_features

_FINITE = ("FIN", "IMP")
_OPENERS = {"KOUS": "SCONJ", "PRELS": "PRON", "PRELAT": "DET", "PWS": "PRON", "PWAT": "DET", "PWAV": "ADV"}
_CONJUNCTIONS = words("dass daß weil wenn ob obwohl bevor nachdem sobald falls sodass indem solange")
_CLIPPED = words("hab is geh mach komm sag glaub find spiel brauch seh nehm krieg guck kuck schau wär würd werd möcht")
_SINGULAR = words("ich du er man")
_PLURAL = words("wir sie alle beide viele")
_RELATIVES = words("der die das den dem wo")
_TAKES_AN_INFINITIVE = re.compile("geh|ging|komm|kam|f[aäu]hr|l[aä]ss|ließ|seh|sieh|sah|hör|h[aei]lf|lern|tu")
_BOUNDS = ("$,", "KOUS", "PRELS")


def settle(nodes: Sequence[Node]) -> None:
    """Give each word one STTS tag, and the class and features that follow from it."""
    theirs = morphemes.tags([node.text for node in nodes])
    tags = [_choose(node, other) for node, other in zip(nodes, theirs, strict=True)]
    _find_demonstratives(nodes, tags)
    _find_relatives(nodes, tags)
    for stretch in _stretches(nodes, tags):
        _mend_verbs([nodes[index] for index in stretch], tags)
    for node, tag, other in zip(nodes, tags, theirs, strict=True):
        if node.pos == "PUNCT":
            continue
        lemma, node.segments = morphemes.analysis(node.text, tag if "V" in (tag[0], other[0]) else other)
        node.lemma = node.text if node.pos == "PROPN" and tag[0] != "V" else lemma
        _describe(node, tag)


def _choose(node: Node, other: str) -> str:
    """spaCy's tag, unless it gives a word a form that HanTa's dictionary rules out."""
    text, tag = node.text.lower(), node.tag
    if node.pos == "PUNCT":
        return "$,"
    if text in _CONJUNCTIONS:
        return "KOUS"
    if text in _CLIPPED and (node.text == text or not node.index):
        return tag if tag.endswith(_FINITE) else "VVFIN"
    if tag == other or not (tag[0] == "V" or other[0] == "V" or other in _OPENERS):
        return tag
    if other in _OPENERS:
        return other
    likely = morphemes.likely_tags(node.text)
    if tag[0] == other[0] == "V":
        return tag if any(t[0] == "V" and t[2:] == tag[2:] for t in likely) else other
    if tag[0] == "V":
        return tag if any(t[0] == "V" for t in likely) and (node.text == text or not node.index) else other
    return other if likely and likely[0][0] == "V" and tag not in likely else tag


def _find_demonstratives(nodes: Sequence[Node], tags: list[str]) -> None:
    """In "und der bellt" no noun follows, so "bellt" is no adjective or participle."""
    for index in range(1, len(nodes)):
        closes = index + 1 == len(nodes) or tags[index + 1] not in ("NN", "NE", "ADJA")
        bare = tags[index] == "ADJD" or (tags[index] == "VVPP" and "ge" not in nodes[index].text[:-3])
        alone = index == 1 or tags[index - 2] in ("KON", "NN", "NE", "$,")
        if tags[index - 1] in ("ART", "PDS") and bare and closes and alone:
            tags[index] = _as_finite(nodes[index], tags[index], any_class=True) or tags[index]


def _find_relatives(nodes: Sequence[Node], tags: list[str]) -> None:
    """With no comma, a relative pronoun looks like an article. It shows by a verb too many, which ends its clause."""
    for index in range(1, len(nodes) - 1):
        if nodes[index].text not in _RELATIVES or tags[index - 1] not in ("NN", "NE") or tags[index] in _OPENERS:
            continue
        stop = next((i for i in range(index + 1, len(nodes)) if tags[i][0] == "V" or tags[i] in _BOUNDS), len(nodes))
        start = next((i + 1 for i in range(index - 1, -1, -1) if tags[i] in _BOUNDS), 0)
        verbs = list(takewhile(lambda tag: tag[0] == "V", tags[stop:]))
        ends = stop + len(verbs) == len(nodes) or tags[stop + len(verbs)] in (*_BOUNDS, "KON")
        ahead = sum(tag.endswith("FIN") for tag in verbs)
        behind = [node.text.lower() for node in nodes[start:index] if tags[node.index].endswith(_FINITE)]
        # A plural verb looks like an infinitive, which is no verb too many after "will", "geht" or "lass".
        governed = tags[stop - 1] == "PTKZU" or any(map(_TAKES_AN_INFINITIVE.match, behind))
        spare = ahead > 0 or (verbs[-1:] in (["VVINF"], ["VAINF"]) and "VVFIN" in tags[start:index] and not governed)
        nearer = any(nodes[i].text in _RELATIVES and tags[i] != "ART" for i in range(index + 1, stop))
        if (ahead > 1 or (behind and ends and spare and "KON" not in tags[index:stop])) and not nearer:
            tags[index] = "PRELS"


def _stretches(nodes: Sequence[Node], tags: Sequence[str]) -> Iterator[range]:
    """Between commas, conjunctions and relative pronouns."""
    cuts = [index for index, tag in enumerate(tags) if index and tag in _BOUNDS]
    return (range(start, stop) for start, stop in zip([0, *cuts], [*cuts, len(nodes)], strict=True))


def _mend_verbs(stretch: Sequence[Node], tags: list[str]) -> None:
    """A verb in -en is finite only with a plural subject, and a clause with a subject most likely has a finite verb."""
    texts = [node.text.lower() for node in stretch]
    finite = [node for node in stretch if tags[node.index].endswith(_FINITE)]
    nominals = [node for node in stretch if tags[node.index] in ("NN", "NE", "PPER", "PDS", "PIS")]
    singular = not _SINGULAR.isdisjoint(texts) and "wir" not in texts and "und" not in texts
    plural = not singular and (
        not _PLURAL.isdisjoint(texts) or "und" in texts[1:] or any("Number=Plur" in n.features for n in nominals[:1])
    )
    opened = any(tags[node.index] in ("KOUS", "PRELS") for node in stretch)
    for node in finite:
        if morphemes.is_plain_infinitive(node.text):
            before_finite = any(other.index == node.index + 1 for other in finite) and not opened
            last = node is stretch[-1] and not opened and not any("Number=Plur" in n.features for n in nominals[1:2])
            if before_finite or (len(finite) == 1 and not plural and (singular or last) and "sie" not in texts):
                tags[node.index] = tags[node.index][:2] + "INF"
    if finite or "zu" in texts[-2:-1]:
        return
    earlier = any(tag.endswith(_FINITE) for tag in tags[: stretch[0].index])
    for node in reversed(stretch[1:]):
        if form := _as_finite(node, tags[node.index], any_class=singular or (opened and node is stretch[-1])):
            clustered = tags[node.index - 1][0] == "V" or len(nominals) > 1 or "wir" in texts
            subject = plural and clustered if node.text.endswith("n") else bool(nominals)
            if opened or (subject and not earlier):
                tags[node.index] = form
            return


def _as_finite(node: Node, tag: str, *, any_class: bool) -> str:
    """The tag that a word would have as a finite verb, if it can be one."""
    listed = next((other for other in morphemes.likely_tags(node.text) if other.endswith("FIN")), "")
    if tag[0] != "V":
        return listed if any_class and node.text.islower() else ""
    return listed or f"{tag[:2]}FIN" * (tag.endswith("INF") or (tag.endswith("PP") and "ge" not in node.text[:-3]))


def _describe(node: Node, tag: str) -> None:
    was_verb, node.tag = node.pos in ("VERB", "AUX"), tag
    if tag[0] == "V":
        form = "Fin" if tag.endswith(_FINITE) else "Part" if tag.endswith("PP") else "Inf"
        if not was_verb or f"VerbForm={form}" not in node.features:
            node.features = with_features("", VerbForm=form, Mood="Imp" * tag.endswith("IMP"))
        node.pos = node.pos if was_verb else "VERB"
    elif tag in _OPENERS:
        kind = "" if tag == "KOUS" else "Rel" if tag.startswith("PREL") else "Int"
        node.pos, node.features = _OPENERS[tag], with_features("" if was_verb else node.features, PronType=kind)
    elif was_verb:
        node.pos, node.features = {"NN": "NOUN", "NE": "PROPN", "AD": tag[:3]}.get(tag[:2], "X"), ""
    elif tag == "ADJD":
        node.pos = "ADJ"
    elif node.pos == "SCONJ" and tag != "KOUI":
        node.pos = "ADP"

"""The `%mor` and `%gra` tiers, in the older MOR dialect (`v|go&PAST`) and the newer one (`verb|go-Fin-Past-irr`)."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from msgspec.structs import replace

from loquela.transcript import Affix, Kind, Morph, Utterance

_UNIVERSAL = "adj adp adv aux cconj det intj noun num part pron propn punct sconj sym verb x"
_OLDER_POS = {
    "NOUN": "n",
    "PROPN": "n:prop",
    "VERB": "v v:mdllex",
    "AUX": "cop mod v:cop v:aux v:mdl",
    "ADP": "prep",
    "PRON": "pro rel",
    "DET": "art qn pro:poss:det",
    "NUM": "det:num",
    "CCONJ": "coord conj:coo",
    "SCONJ": "conj comp",
    "INTJ": "co on",
    "ADV": "post",
    "PART": "inf neg poss sfp",
    "PUNCT": "cm beg end bq eq",
}
_POS = {tag: tag.upper() for tag in _UNIVERSAL.split()}
_POS |= {tag: pos for pos, tags in _OLDER_POS.items() for tag in tags.split()}
_OLDER_AFFIXES = {
    "PL": Affix.PLURAL,
    "POSS": Affix.POSSESSIVE,
    "3S": Affix.THIRD_SINGULAR,
    "PAST": Affix.PAST,
    "PASTP": Affix.PAST_PARTICIPLE,
    "PERF": Affix.PAST_PARTICIPLE,
    "PRESP": Affix.PRESENT_PARTICIPLE,
    "PROG": Affix.PRESENT_PARTICIPLE,
    "ING": Affix.PRESENT_PARTICIPLE,
}
# A suffix is in capitals in the older dialect and a capitalised feature in the newer; "jack-in-the-box" is a lemma.
_SUFFIX = re.compile(r"&|-(?=[A-Z0-9]|irr\b|reflx\b)")


def read_mor(text: str, utterance: Utterance, *, marks_irregular: bool) -> tuple[Morph, ...]:
    """The morphs of a `%mor` line, tied to the utterance's tokens if the two have as many words.

    Early files in the newer dialect have no `-irr`. Without `marks_irregular`, a past is regular if it ends in "ed".
    """
    items = [item for item in text.split() if "|" in item]
    spoken, slots = list(map(_is_spoken, items)), _slots(utterance)
    if len(slots) != sum(spoken):
        return tuple(chain.from_iterable(map(_read_item, items)))
    free = iter(slots)
    indices: Sequence[int | None] = slots if all(spoken) else [next(free) if said else None for said in spoken]
    placed = list(map(_placed, items, indices))
    if not marks_irregular and "-Past" in text:
        for place, (stem, *clitics) in enumerate(placed):
            past = stem.token is not None and "-Past" in stem.notation
            if past and not utterance.tokens[stem.token or 0].intended[-1].endswith("ed"):
                placed[place] = (replace(stem, affixes=()), *clitics)
    return tuple(chain.from_iterable(placed))


def _slots(utterance: Utterance) -> list[int]:
    """For each word that the line should have, the index of its token."""
    tokens, word, skipped = utterance.tokens, Kind.WORD, utterance.set_apart if utterance.marks else ()
    slots: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind is word and index not in skipped:
            slots += [index] * len(token.intended) if token.target else (index,)
    return slots


@lru_cache(maxsize=1 << 16)
def _is_spoken(item: str) -> bool:
    return _read_item(item)[0].spoken


@lru_cache(maxsize=1 << 16)
def _placed(item: str, index: int | None) -> tuple[Morph, ...]:
    return tuple([replace(morph, token=index) for morph in _read_item(item)])


@lru_cache(maxsize=1 << 16)
def _read_item(item: str) -> tuple[Morph, ...]:
    """One written word: a stem and its clitics. Of several readings that `^` separates, the first is taken."""
    parts = re.split(r"(?=[~$][^~$|]*\|)", item.partition("^")[0].rstrip(".?!") or item)
    morphs = [_read_morph(part, joined=index > 0) for index, part in enumerate(filter(None, parts))]
    if item.startswith("pro:exist|there~cop|"):
        morphs[1] = replace(morphs[1], pos="VERB")  # as the newer dialect has it
    return tuple(morphs)


def _read_morph(notation: str, *, joined: bool) -> Morph:
    tag, _, rest = notation.lstrip("~$").partition("|")
    tag = tag.rpartition("#")[2]
    omitted, tag = tag.startswith("0"), tag.lstrip("0").lower()
    rest = re.sub(r"\+[^+|]*\|", "+", rest.partition("=")[0]).lstrip("+")
    boundary = _SUFFIX.search(rest, 1)
    lemma, ending = (rest[: boundary.start()], rest[boundary.start() :]) if boundary else (rest, "")
    suffixes = re.findall(r"-([^-&]+)", ending)
    pos = _POS.get(tag) or _POS.get(tag.partition(":")[0], "X")
    if tag == "part" and re.search(r"[-&][A-Z]{2}", ending):
        pos = "VERB"  # a participle in the older dialect, a particle in the newer
    affixes = [_OLDER_AFFIXES[suffix] for suffix in suffixes if suffix in _OLDER_AFFIXES]
    if "&PL" in ending or (pos == "DET" and lemma in ("these", "those")):
        affixes.append(Affix.PLURAL)  # as the newer dialect has it, which does not tell "men" from "dogs"
    if tag == "n:gerund":
        affixes = [Affix.GERUND if affix is Affix.PRESENT_PARTICIPLE else affix for affix in affixes]
    affixes += _affixes_of_features(pos, set(suffixes))
    if joined:
        affixes = _affixes_of_clitic(pos, lemma)
    return Morph(lemma, pos, tuple(affixes), joined, omitted, notation)


def _affixes_of_features(pos: str, features: set[str]) -> list[Affix]:
    if "Ger" in features:
        return [Affix.GERUND]
    if pos in ("NOUN", "PROPN", "DET"):
        return [Affix.PLURAL] if "Plur" in features else []
    if pos not in ("VERB", "AUX") or features & {"irr", "Irr"}:
        return []
    if "Part" in features:
        return [Affix.PAST_PARTICIPLE] if "Past" in features else [Affix.PRESENT_PARTICIPLE] * ("Pres" in features)
    if "Past" in features:
        return [Affix.PAST]
    return [Affix.THIRD_SINGULAR] if {"Pres", "S3"} <= features else []


def _affixes_of_clitic(pos: str, lemma: str) -> list[Affix]:
    if pos in ("AUX", "VERB"):
        return [Affix.CONTRACTED_VERB]
    if pos == "PART" and lemma in ("not", "n't"):
        return [Affix.NEGATION]
    return [Affix.POSSESSIVE] if pos == "PART" and lemma in ("s", "'s", "'") else [Affix.OTHER]


def read_gra(text: str, morphs: Sequence[Morph]) -> tuple[Morph, ...] | None:
    """The morphs with their heads and relations; `None` if the line is not one item each, plus the terminator's."""
    items = text.split()
    if len(items) - len(morphs) not in (0, 1):
        return None
    links = zip(morphs, map(_read_link, items), strict=False)
    linked = [replace(morph, head=link[0], relation=link[1]) for morph, link in links if link]
    return tuple(linked) if len(linked) == len(morphs) else None


@lru_cache(maxsize=1 << 14)
def _read_link(item: str) -> tuple[int, str] | None:
    found = re.fullmatch(r"\d+\|(\d{1,6})\|(\S+)", item)
    return (0 if found[2].endswith("ROOT") else int(found[1]), found[2]) if found else None

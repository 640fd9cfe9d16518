"""Parsed morphs as `%mor` and `%gra` lines, in the dialect that follows Universal Dependencies."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from loquela.transcript import Affix, Morph, Utterance

_ORDER = ("VerbForm", "Mood", "Tense", "Gender", "Definite", "PronType", "Case", "Degree")
_REGULAR = (Affix.PAST, Affix.PAST_PARTICIPLE)


def morphology_tiers(utterance: Utterance, terminator: str) -> list[tuple[str, str]]:
    """The two lines, or none where the morphs are SALT's or are just as the transcript's own lines have them."""
    morphs = utterance.morphology
    if not morphs or not morphs[0].pos or all(morph.notation for morph in morphs):
        return []
    morphs = _without_omitted(morphs)
    if not morphs:
        return []
    tiers = [("mor", "".join(map(_item, morphs)).strip() + f" {terminator}")]
    if all(morph.head is not None for morph in morphs):
        links = [f"{n}|{m.head}|{m.relation.upper().replace(':', '-')}" for n, m in enumerate(morphs, 1)]
        root = next((n for n, morph in enumerate(morphs, 1) if morph.head == 0), 1)
        tiers.append(("gra", " ".join([*links, f"{len(morphs) + 1}|{root}|PUNCT"])))
    return tiers


def _without_omitted(morphs: Sequence[Morph]) -> tuple[Morph, ...]:
    """This dialect has no item for a word that was left out. Its first dependent takes its place."""
    kept = dict(enumerate(morphs, 1))
    for position, morph in enumerate(morphs, 1):
        if morph.omitted:
            gone = kept.pop(position)
            orphans = sorted((n for n in kept if kept[n].head == position), key=lambda n: kept[n].pos == "PUNCT")
            kept |= {n: replace(kept[n], head=orphans[0]) for n in orphans[1:]}
            kept |= {n: replace(kept[n], head=gone.head, relation=gone.relation) for n in orphans[:1]}
    numbers: dict[int | None, int] = {old: new for new, old in enumerate([0, *kept])}
    return tuple(replace(morph, head=numbers.get(morph.head)) for morph in kept.values())


def _item(morph: Morph) -> str:
    """With the blank or tilde before it."""
    joint = "~" if morph.joined else " "
    if morph.notation:
        return joint + morph.notation.lstrip("~$")
    if morph.pos == "PUNCT":
        return " cm|cm"
    features = dict(pair.split("=", 1) for pair in morph.features.split("|") if "=" in pair)
    suffixes = [features[name] for name in _ORDER if name in features]
    number = features.get("Number", "")
    if "Person" in features:
        suffixes.append(f"{number[:1] or 'S'}{features['Person']}")
    elif number == "Plur":
        suffixes.append(number)
    if features.get("Tense") == "Past" and not morph.segments and not any(a in _REGULAR for a in morph.affixes):
        suffixes.append("irr")
    lemma = re.sub(r"[\s|~$^&=#+-]+", "_", "s" if Affix.POSSESSIVE in morph.affixes else morph.lemma)
    return "-".join([f"{joint}{morph.pos.lower()}|{lemma}", *(re.sub(r"[^\w,]", "", suffix) for suffix in suffixes)])

"""English morphemes: which ones a word holds, and which of them CLAN and SALT count."""

import re
from collections.abc import Sequence

from loquela.language.base import words
from loquela.transcript import Affix, Morph

_IRREGULAR_PLURALS = words("children men women feet teeth mice geese people oxen")
_IRREGULAR_IN_ED = words("bled bred fed fled led shed sped wed")
_ADVERBS = words("here where when why how")
_COUNTED_BY_CLAN = frozenset(
    {Affix.PLURAL, Affix.POSSESSIVE, Affix.PAST, Affix.PAST_PARTICIPLE, Affix.PRESENT_PARTICIPLE, Affix.NEGATION}
)
_NEVER_SLASHED = words(
    "don't won't ain't let's is was has does says been clothes pants trousers jeans scissors pyjamas pajamas thanks"
)
_NOT_INFLECTED = _NEVER_SLASHED | words(
    "is was has does says his hers its ours yours theirs as us this yes bus plus gas always sometimes perhaps oops"
    " red bed sled bled fed led need feed seed speed hundred thing something nothing anything everything king ring sing"
    " bring swing spring string wing sting morning evening during"
)
_SPELLINGS = {
    Affix.PLURAL: r"s'?$",
    Affix.POSSESSIVE: r"'s$|s'$",
    Affix.THIRD_SINGULAR: r"s(?:n't)?$",
    Affix.PAST: r"ed$",
    Affix.PAST_PARTICIPLE: r"ed$",
    Affix.PRESENT_PARTICIPLE: r"in[g']?$",
    Affix.GERUND: r"in[g']?$",
    Affix.CONTRACTED_VERB: r"'(?:s|m|re|ll|ve|d)$",
    Affix.NEGATION: r"n't$",
}


def clan_affixes(word: str, morphs: Sequence[Morph]) -> Sequence[Affix]:
    """At most one of: plural, possessive, regular past, present participle, contracted auxiliary, contracted "not"."""
    host = morphs[0]
    for morph in morphs:
        for affix in morph.affixes:
            if affix in _COUNTED_BY_CLAN or (affix is Affix.CONTRACTED_VERB and _is_subject_and_auxiliary(host, morph)):
                return [affix]
    if not host.pos:  # from SALT, whose transcribers leave these whole
        word = word.lower()
        return [Affix.PLURAL] if word in _IRREGULAR_PLURALS else [Affix.NEGATION] * word.endswith("n't")
    return []


def _is_subject_and_auxiliary(host: Morph, verb: Morph) -> bool:
    """CLAN counts "he's" and "the dog's", but not "Tom's", "where's", or the full verb in "there's"."""
    if not host.pos:
        return host.lemma.lower() not in _ADVERBS | {"there"}
    return host.pos in ("NOUN", "PRON") and verb.pos == "AUX" and host.lemma not in _ADVERBS


def salt_affixes(word: str, morphs: Sequence[Morph]) -> Sequence[Affix]:
    """The regular inflections and contractions that can be heard in the word (Brown 1973)."""
    host, affixes = morphs[0], [affix for morph in morphs for affix in morph.affixes]
    if not host.pos or not affixes:
        return affixes
    word = word.lower()
    if word in _NEVER_SLASHED or host.pos == "DET":
        return []
    if host.lemma in ("be", "have", "do") and Affix.THIRD_SINGULAR in affixes:
        affixes.remove(Affix.THIRD_SINGULAR)
    if host.pos == "NOUN" and Affix.GERUND in affixes:
        affixes.remove(Affix.GERUND)
    return [affix for affix in affixes if affix in _SPELLINGS and (not word or re.search(_SPELLINGS[affix], word))]


def looks_inflected(word: str) -> bool:
    word = word.lower()
    return word not in _NOT_INFLECTED and bool(re.search(r"(?:[^s]s|.ed|.ing|'\w+)$", word))


def affixes(morph: Morph) -> tuple[Affix, ...]:
    """What a parsed word shows. An irregular past is one morpheme."""
    text, features = morph.text.lower(), morph.features
    if morph.joined and (text.startswith("'") or text in ("n't", "nt")):
        if morph.pos in ("AUX", "VERB"):
            return (Affix.CONTRACTED_VERB,)
        if morph.pos == "PART":
            return (Affix.NEGATION if morph.lemma == "not" else Affix.POSSESSIVE,)
        return (Affix.OTHER,)
    if morph.pos in ("NOUN", "PROPN", "DET"):
        return (Affix.PLURAL,) * ("Number=Plur" in features)
    if morph.pos not in ("VERB", "AUX"):
        return ()
    if "VerbForm=Ger" in features:
        return (Affix.GERUND,)
    participle = "VerbForm=Part" in features
    if "Tense=Past" in features:
        return (Affix.PAST_PARTICIPLE if participle else Affix.PAST,) * is_regular_past(text)
    if participle:
        return (Affix.PRESENT_PARTICIPLE,)
    return (Affix.THIRD_SINGULAR,) * ("Number=Sing" in features and "Person=3" in features)


def is_regular_past(word: str) -> bool:
    return word.endswith("ed") and word not in _IRREGULAR_IN_ED

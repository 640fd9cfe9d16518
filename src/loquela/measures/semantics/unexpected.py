"""Words and sequences of word classes that the reference group would not lead one to expect."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from loquela.language import PARSED
from loquela.measures.conventions import is_counted
from loquela.measures.declaration import Applied, Column, Fitter, Measure, Missing, Part, Person, Sample, Value
from loquela.measures.semantics.content import content_words, own_utterances
from loquela.measures.semantics.reference import FEWEST_OTHERS, MINIMUM, TOO_FEW_OTHERS, code_of
from loquela.measures.semantics.trigrams import surprisal, trigrams, with_contexts
from loquela.measures.wording import added, spoken_morphs, too_few
from loquela.transcript import Morph

_FEWEST = 20
_FEWEST_USERS = 2
"""A word of fewer reference speakers counts as unseen, so a model need not hold the words of one person alone."""
_HALF = 0.5
_SHOWN = 12
_MARKED = ("VerbForm=", "Tense=", "Number=Plur", "Case=Acc", "Poss=Yes")
_MODELS = ("pos_perplexity", "function_word_perplexity")
_PRUD, _GABANI = "Prud'hommeaux et al. 2011", "Gabani et al. 2009"
_WORDS, _TAGS = f"{_FEWEST} content words; {MINIMUM}", f"{_FEWEST} words; {MINIMUM}"
_NO_PARSER = Missing("Loquela has no parser for this language.", "Use the measures of unexpected words.")

# fmt: off
MEASURES = (
    Measure("unexpected_words_pct", "Unexpected words", "%",
            "Content words that fewer than two other people of the reference group use. Names are left out.", _PRUD,
            "a reference group", fitted=True, minimum=_WORDS),
    Measure("word_log_odds", "Log odds of the words", "log odds",
            "For each content word, the log of its odds in this sample over its odds in the reference group, with "
            "half an occurrence added to the group's; the mean.", _PRUD, "a reference group", fitted=True,
            minimum=_WORDS, grows=True),
    Measure("word_tfidf", "Tf-idf of the words", "nats",
            "The sum over content words of their share of the sample times ln((N + 1) / (n + 1)), where n of N "
            "reference speakers use the word.", _PRUD, "a reference group", fitted=True, minimum=_WORDS),
    Measure("pos_perplexity", "Perplexity of word classes", "perplexity",
            "How poorly the reference group's trigrams of parts of speech, with their inflections, predict the "
            "utterances counted for length.", _GABANI, "the parser; a reference group", fitted=True, languages=PARSED,
            minimum=_TAGS),
    Measure("function_word_perplexity", "Perplexity of function words and classes", "perplexity",
            "The same with the commonest function words standing for themselves.", _GABANI,
            "the parser; a reference group", fitted=True, languages=PARSED, minimum=_TAGS),
)
# fmt: on


class Usage(Struct):
    language: str
    words: dict[str, int]
    trigrams: dict[str, dict[str, int]]


class Group(Struct):
    """The reference speakers of one language. Words and ids are coded, and there is no word order but of classes."""

    people: dict[str, Usage]
    sizes: dict[str, int]
    words: dict[str, int]
    users: dict[str, int]
    grams: dict[str, dict[str, int]]


@lru_cache(maxsize=1 << 12)
def _class(pos: str, features: str, affixes: tuple[str, ...]) -> str:
    marked = (feature.rpartition("=")[2] for feature in features.split("|") if feature.startswith(_MARKED))
    return ".".join([pos, *marked, *(affix[0] for affix in affixes if affix == "third_singular")]).replace(" ", "")


def _symbol(morph: Morph, kept: frozenset[str]) -> str:
    text = morph.text.lower()
    return text if text in kept and morph.pos != "PROPN" else _class(morph.pos, morph.features, morph.affixes)


def observe(sample: Sample) -> tuple[Usage | Missing, dict[str, Column]]:
    said, language = own_utterances(sample), sample.language
    if isinstance(said, Missing):
        return said, {}
    words = Counter(word for _, utterance in said for word in content_words(utterance, language))
    tagged = [spoken_morphs(u) for _, u in said if is_counted(u, sample.convention)] if language.grammar else None
    found = {
        name: trigrams([_symbol(morph, kept) for morph in morphs] for morphs in tagged)
        for name, kept in zip(_MODELS, (frozenset[str](), language.lexicon.small), strict=True)
        if tagged is not None
    }
    return Usage(language.code, dict(words), found), {}


def _by_language(person: Person[Usage]) -> list[Usage]:
    samples: dict[str, list[Usage]] = defaultdict(list)
    for sample in person.samples:
        samples[sample.language].append(sample)
    return [
        Usage(
            language,
            dict(added(sample.words for sample in found)),
            {name: dict(added(sample.trigrams[name] for sample in found)) for name in found[0].trigrams},
        )
        for language, found in samples.items()
    ]


def fit(people: Sequence[Person[Usage]]) -> dict[str, Group]:
    languages: dict[str, dict[str, Usage]] = defaultdict(dict)
    for person in people:
        for usage in _by_language(person) if person.reference else ():
            languages[usage.language][code_of(person.id)] = usage
    return {language: _group(members) for language, members in languages.items() if len(members) >= FEWEST_OTHERS}


def _group(members: dict[str, Usage]) -> Group:
    users = Counter(word for usage in members.values() for word in usage.words)
    codes = {word: code_of(word) for word, count in users.items() if count >= _FEWEST_USERS}
    people = {
        id: Usage(usage.language, {codes[w]: n for w, n in sorted(usage.words.items()) if w in codes}, usage.trigrams)
        for id, usage in members.items()
    }
    names = next(iter(members.values())).trigrams
    return Group(
        people,
        {id: sum(usage.words.values()) for id, usage in members.items()},
        dict(added(usage.words for usage in people.values())),
        {code: users[word] for word, code in sorted(codes.items())},
        {name: with_contexts(added(usage.trigrams[name] for usage in members.values())) for name in names},
    )


def _score_words(usage: Usage, group: Group, id: str) -> dict[str, tuple[int, bool, float, float]]:
    """For each word: its count, whether it is unseen, its log odds ratio and its inverse document frequency."""
    given = group.people[id].words if id in group.people else {}
    others, size = len(group.people) - (id in group.people), sum(group.sizes.values()) - group.sizes.get(id, 0)
    total, scored = sum(usage.words.values()), {}
    for word, count in usage.words.items():
        code = code_of(word)
        users = group.users.get(code, 0) - (code in given)
        seen, users = (group.words[code] - given.get(code, 0), users) if users >= _FEWEST_USERS else (0, 0)
        odds = count / max(total - count, _HALF) / ((seen + _HALF) / (size - seen + _HALF))
        scored[word] = count, not users, math.log(odds), math.log((others + 1) / (users + 1))
    return scored


def apply(model: dict[str, Group], person: Person[Usage]) -> Applied:
    id, words = code_of(person.id), dict[str, tuple[int, bool, float, float]]()
    surprisals, lengths = defaultdict[str, float](float), Counter[str]()
    compared = [
        (usage, group)
        for usage in _by_language(person)
        if (group := model.get(usage.language)) and len(group.people) - (id in group.people) >= FEWEST_OTHERS
    ]
    if not compared:
        return Applied(dict.fromkeys((measure.name for measure in MEASURES), TOO_FEW_OTHERS))
    for usage, group in compared:
        words |= _score_words(usage, group, id)
        for name, text in usage.trigrams.items():
            given = with_contexts(group.people[id].trigrams[name]) if id in group.people else {}
            surprisals[name] += surprisal(text, group.grams[name], given)
            lengths[name] += sum(text.values())
    total = sum(count for count, *_ in words.values())
    few = too_few(_FEWEST, "content words") if total < _FEWEST else None
    values: dict[str, Value] = {
        "unexpected_words_pct": few or 100 * sum(count * unseen for count, unseen, _, _ in words.values()) / total,
        "word_log_odds": few or sum(count * odds for count, _, odds, _ in words.values()) / total,
        "word_tfidf": few or sum(count * idf for count, _, _, idf in words.values()) / total,
    }
    for name in _MODELS:
        short = too_few(_FEWEST, "words in counted utterances") if name in lengths else _NO_PARSER
        values[name] = math.exp(surprisals[name] / lengths[name]) if lengths[name] >= _FEWEST else short
    unseen = sorted((word for word in words if words[word][1]), key=lambda word: (-words[word][0], word))
    return Applied(values, figures={} if few else {"unexpected_words": [(w, words[w][0]) for w in unseen[:_SHOWN]]})


PART = Part(
    "semantics", "unexpected", MEASURES, Usage, observe, lambda _: {}, fitter=Fitter(dict[str, Group], fit, apply),
    word_based=True,
)  # fmt: skip

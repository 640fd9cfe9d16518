"""Parts of speech and kinds of word, from the study's one source of morphology."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from loquela.language import PARSED, language_named
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value, ratio
from loquela.measures.language.vocabulary import frequencies, zipf
from loquela.measures.wording import CONTENT_WORDS, LONGER, added, tagged, too_few

_CLASSES = {
    "nouns": ("NOUN",),
    "proper_nouns": ("PROPN",),
    "verbs": ("VERB",),
    "auxiliaries": ("AUX",),
    "adjectives": ("ADJ",),
    "adverbs": ("ADV",),
    "pronouns": ("PRON",),
    "determiners": ("DET",),
    "adpositions": ("ADP",),
    "conjunctions": ("CCONJ", "SCONJ"),
    "numerals": ("NUM",),
    "particles": ("PART",),
    "interjections": ("INTJ",),
}
_OF_LEE = {"adjective": "ADJ", "adposition": "ADP", "adverb": "ADV", "noun": "NOUN", "verb": "VERB"}
# The list's name in the lexicon: the column's stem, the label, and what the words are.
_KINDS = {
    "mental": ("mental_state_words", "Mental-state words", "Words of thinking, knowing and wanting"),
    "emotion": ("emotion_words", "Emotion words", "Words for feelings and their display, such as sad and cry"),
    "deictic": ("deictics", "Pointing words", "Demonstratives, and here, there and now"),
    "vague": ("vague_words", "Vague words", "Stand-ins such as thing, stuff and something"),
    "first_person": ("first_person_words", "First-person words", "I, we and their other forms"),
    "second_person": ("second_person_words", "Second-person words", "You and its other forms"),
}
_FEWEST = 20
_FEWEST_OF_A_CLASS = 5
_LEE, _CONRAD, _TAGS, _TWENTY = "Lee et al., table 4", "Conrad, ch. 2", "parts of speech", f"{_FEWEST} words"
_NO_LISTS = Missing("There are no lists of such words for this language.", "Check the language, or pass --language.")


def _of_lee(name: str) -> tuple[Measure, ...]:
    title = name.capitalize()
    return (
        Measure(f"{name}_types", f"Different {name}s", "count", f"Different lemmas among the {name}s.", _LEE, _TAGS,
                grows=True),
        Measure(f"{name}s_per_word", f"{title}s per word", "ratio", f"{title}s over all tagged words.", _LEE, _TAGS),
        Measure(f"{name}s_per_utterance", f"{title}s per utterance", "ratio",
                f"{title}s over the utterances that have tagged words.", _LEE, _TAGS),
        Measure(f"{name}_variation", f"Variety of {name}s", "ratio", f"Different {name}s over all {name}s.", _LEE,
                _TAGS, minimum=f"1 {name}", grows=True),
    )  # fmt: skip


# fmt: off
MEASURES = (
    *(
        Measure(name, name.replace("_", " ").capitalize(), "count",
                f"Words outside mazes that are tagged {' or '.join(tags)}; a contraction's parts count separately.",
                "Universal Dependencies", _TAGS, grows=True)
        for name, tags in _CLASSES.items()
    ),
    *(measure for name in _OF_LEE for measure in _of_lee(name)),
    Measure("lexical_density", "Share of content words", "ratio",
            "Nouns, proper nouns, verbs, adjectives and adverbs over all tagged words.", "Conrad §4.4", _TAGS),
    Measure("pronoun_share", "Pronouns in place of nouns", "ratio", "Pronouns over pronouns, nouns and proper nouns.",
            _CONRAD, _TAGS, minimum=_TWENTY),
    *(
        Measure(f"{name}_frequency_zipf", f"Frequency of {name}s", "Zipf",
                f"The mean Zipf frequency of the {name}s' lemmas; higher is more common.", "van Heuven et al. 2014",
                _TAGS, minimum=f"{_FEWEST_OF_A_CLASS} {name}s")
        for name in ("noun", "verb")
    ),
    *(
        Measure(f"{stem}_pct", label, "%", f"{what}, of all tagged words.", _CONRAD, _TAGS, languages=PARSED,
                minimum=_TWENTY)
        for stem, label, what in _KINDS.values()
    ),
)
# fmt: on


class Lemmas(Struct):
    language: str
    utterances: int
    counts: dict[str, int]
    """By `lemma/POS`."""


def observe(sample: Sample) -> tuple[Lemmas | Missing, dict[str, Column]]:
    said = tagged(sample)
    if isinstance(said, Missing):
        return said, {}
    counts = Counter(f"{morph.lemma.lower()}/{morph.pos}" for _, morphs in said for morph in morphs)
    return Lemmas(sample.language.code, len(said), dict(counts)), {}


def _kinds(samples: Sequence[Lemmas]) -> dict[str, Counter[str]]:
    """The lemmas that are on each of the lexicon's lists; none for a language that has no lists."""
    found: dict[str, Counter[str]] = {}
    for sample in samples:
        language = language_named(sample.language)
        if not language or not language.lexicon.mental:
            continue
        for kind in _KINDS:
            listed, counter = getattr(language.lexicon, kind), found.setdefault(kind, Counter())
            for entry, count in sample.counts.items():
                lemma, _, pos = entry.rpartition("/")
                if entry in listed or (lemma in listed and pos != "PROPN"):
                    counter[lemma] += count
    return found


def _frequency(samples: Sequence[Lemmas], name: str) -> Value:
    weighted = [
        (zipf(entry.rpartition("/")[0], sample.language), count)
        for sample in samples
        if frequencies(sample.language)
        for entry, count in sample.counts.items()
        if entry.endswith(f"/{_OF_LEE[name]}")
    ]
    total = sum(count for _, count in weighted)
    if total < _FEWEST_OF_A_CLASS:
        return too_few(_FEWEST_OF_A_CLASS, f"{name}s") if frequencies(samples[0].language) else _NO_LISTS
    return sum(value * count for value, count in weighted) / total


def pool(samples: Sequence[Lemmas]) -> dict[str, Value]:
    tokens, types = Counter[str](), Counter[str]()
    for entry, count in added(sample.counts for sample in samples).items():
        pos = entry.rpartition("/")[2]
        tokens[pos] += count
        types[pos] += 1
    words, utterances = tokens.total(), sum(sample.utterances for sample in samples)
    few = too_few(_FEWEST, "words") if words < _FEWEST else None
    values: dict[str, Value] = {name: sum(tokens[tag] for tag in tags) for name, tags in _CLASSES.items()}
    for name, tag in _OF_LEE.items():
        values[f"{name}_types"] = types[tag]
        values[f"{name}s_per_word"] = tokens[tag] / words
        values[f"{name}s_per_utterance"] = tokens[tag] / utterances
        values[f"{name}_variation"] = ratio(types[tag], tokens[tag], Missing(f"The sample has no {name}.", LONGER))
    values["lexical_density"] = sum(tokens[tag] for tag in CONTENT_WORDS) / words
    referring = tokens["PRON"] + tokens["NOUN"] + tokens["PROPN"]
    values["pronoun_share"] = few or ratio(tokens["PRON"], referring, Missing("The sample has no noun.", LONGER))
    values |= {f"{name}_frequency_zipf": _frequency(samples, name) for name in ("noun", "verb")}
    kinds = _kinds(samples)
    for kind, (stem, _, _) in _KINDS.items():
        values[f"{stem}_pct"] = (few or 100 * kinds[kind].total() / words) if kinds else _NO_LISTS
    return values


def illustrate(samples: Sequence[Lemmas]) -> dict[str, Any]:
    kinds = _kinds(samples)
    return {"kinds_of_word": {_KINDS[kind][1]: kinds[kind].most_common(15) for kind in list(kinds)[:4]}}


PART = Part("language", "word_classes", MEASURES, Lemmas, observe, pool, illustrate, word_based=True)

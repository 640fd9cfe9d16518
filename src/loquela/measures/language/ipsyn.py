"""The Index of Productive Syntax: up to two points for each of 59 English structures."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from loquela.language.english.ipsyn import ITEMS, structures
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.language.grammar import counted_trees
from loquela.measures.wording import body, too_few
from loquela.transcript import Ending, Label

_FULL, _SHORT = 100, 50
_SCALES = {"N": "noun phrases", "V": "verb phrases", "Q": "questions and negations", "S": "sentence structures"}
_NAMES = {"N": "ipsyn_nouns", "V": "ipsyn_verbs", "Q": "ipsyn_questions", "S": "ipsyn_sentences"}
_ENGLISH_ONLY = Missing("The Index of Productive Syntax is for English.", "Use the measures of clauses.")


def _measure(name: str, label: str, unit: str, definition: str, *, grows: bool = True) -> Measure:
    return Measure(name, label, unit, definition, "Altenberg, Roberts and Scarborough 2018", "the parser",
                   languages=("en",), minimum=f"{_SHORT} utterances", grows=grows)  # fmt: skip


MEASURES = (
    _measure(
        "ipsyn",
        "Index of Productive Syntax",
        "points",
        "Up to two points for each of 59 structures in the first 100 scorable utterances, or as many as there are. "
        "Scorable ones are counted for length, complete, not marked as imitations and not said before.",
    ),
    _measure(
        "ipsyn_50", "Index of Productive Syntax, 50 utterances", "points", "The same in the first 50.", grows=False
    ),
    _measure("ipsyn_utterances", "Utterances scored for the index", "count", "From 50 to 100."),
    *(
        _measure(_NAMES[scale], f"IPSyn: {what}", "points", f"The index's points for {what}.")
        for scale, what in _SCALES.items()
    ),
)


class Scored(Struct, array_like=True):
    words: str
    text: str
    structures: list[tuple[str, str]]


def observe(sample: Sample) -> tuple[list[Scored] | Missing, dict[str, Column]]:
    trees = counted_trees(sample) if sample.language.code == "en" else _ENGLISH_ONLY
    if isinstance(trees, Missing):
        return trees, {}
    scored: dict[str, Scored] = {}
    for _, utterance, tree in trees:
        words = " ".join(body(utterance))
        if utterance.complete and not utterance.has(Label.ECHOLALIA) and words not in scored:
            found = structures(tree, question=utterance.ending is Ending.QUESTION)
            scored[words] = Scored(words, utterance.text, sorted(found))
        if len(scored) == _FULL:
            break
    return list(scored.values()), {}


def _first(samples: Sequence[list[Scored]]) -> list[Scored]:
    return list({scored.words: scored for sample in samples for scored in sample}.values())[:_FULL]


def _examples(utterances: Sequence[Scored]) -> dict[str, dict[str, str]]:
    """For each structure, the utterances of its first two examples, by their keys."""
    examples: dict[str, dict[str, str]] = {item: {} for item in ITEMS}
    for utterance in utterances:
        for item, key in utterance.structures:
            if len(examples[item]) < 2:
                examples[item].setdefault(key, utterance.text)
    return examples


def pool(samples: Sequence[list[Scored]]) -> dict[str, Value]:
    utterances = _first(samples)
    if len(utterances) < _SHORT:
        return dict.fromkeys((measure.name for measure in MEASURES), too_few(_SHORT, "scorable utterances"))
    points = {item: len(found) for item, found in _examples(utterances).items()}
    return {
        "ipsyn": sum(points.values()),
        "ipsyn_50": sum(map(len, _examples(utterances[:_SHORT]).values())),
        "ipsyn_utterances": len(utterances),
        **{name: sum(points[item] for item in ITEMS if item[0] == scale) for scale, name in _NAMES.items()},
    }


def illustrate(samples: Sequence[list[Scored]]) -> dict[str, Any]:
    utterances = _first(samples)
    if len(utterances) < _SHORT:
        return {}
    return {
        "ipsyn": {item: (len(found), next(iter(found.values()), "")) for item, found in _examples(utterances).items()}
    }


PART = Part("language", "ipsyn", MEASURES, list[Scored], observe, pool, illustrate, word_based=True)

"""Which items of a checklist a description mentions."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from loquela.language import Language
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.semantics.content import own_utterances, read_given, sentence
from loquela.measures.semantics.fluency_items import kind_of_fluency
from loquela.measures.wording import body, column, spoken_morphs, too_few
from loquela.transcript import Utterance

_CROISILE, _NEEDS = "Croisile et al. 1996", "`content_units`"
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_IGNORED = ("DET", "AUX", "PART")
_EMPTY = Missing("The list of content units is empty.", "Give one unit to a line, or put semicolons between them.")

# fmt: off
MEASURES = (
    Measure("content_units_found", "Content units", "count", "Units of the list that the speaker mentions.", _CROISILE,
            _NEEDS, grows=True),
    Measure("content_units_pct", "Content units mentioned", "%", "Those, of all units of the list.", _CROISILE, _NEEDS,
            grows=True, headline="How many of the things on the checklist were mentioned."),
    Measure("content_units_per_100_words", "Content units per 100 words", "per 100 words",
            "Those, for every 100 words outside mazes.", _CROISILE, _NEEDS, grows=True),
    Measure("utterances_without_unit_pct", "Utterances with no content unit", "%",
            "Of the utterances of two words or more: a measure of digression.", _CROISILE, _NEEDS),
    Measure("units_mentioned", "Content units mentioned", "text", "The units in the utterance.", _CROISILE, _NEEDS,
            per_sample=False, per_utterance=True),
)
# fmt: on


class Unit(NamedTuple):
    name: str
    wordings: list[str]


def read_units(text: str) -> list[Unit]:
    """One to a line or between semicolons: `boy, son, brother` or `stealing: steal cookie | take cookie`."""
    units = []
    entries = [_BULLET.sub("", entry).strip() for entry in re.split(r"[\n;]", text)]
    if len(entries := [entry for entry in entries if entry]) == 1 and ":" not in entries[0]:
        entries = entries[0].split(",")  # a plain list in one cell
    for entry in entries:
        name, _, listed = entry.rpartition(":")
        wordings = [wording.strip() for wording in re.split(r"[,|/\t]", listed) if wording.strip()] or [name]
        if wordings[0] and not entry.startswith("#"):
            units.append(Unit(name.strip() or wordings[0], wordings))
    return units


def _words(utterance: Utterance, language: Language) -> list[set[str]]:
    """Each word that matters, as its form and its lemma."""
    if not language.grammar:
        return [{word} for word in body(utterance)]
    morphs = spoken_morphs(utterance)
    kept = [morph for morph in morphs if morph.pos not in _IGNORED and not (morph.joined and morph.pos == "ADP")]
    return [{morph.text.lower(), morph.lemma.lower()} for morph in kept or morphs]


class Mentions(Struct):
    units: list[tuple[str, bool]]
    words: int
    utterances: int
    without: int


def observe(sample: Sample) -> tuple[Mentions | Missing, dict[str, Column]]:
    said, language, units = own_utterances(sample), sample.language, read_units(sample.given["content_units"])
    if isinstance(said, Missing) or not units:
        return said if isinstance(said, Missing) else _EMPTY, {}
    owners = [number for number, unit in enumerate(units) for _ in unit.wordings]
    read = read_given([wording for unit in units for wording in unit.wordings], sample)
    needs = [[word for utterance in line for word in _words(utterance, language)] for line in read]
    mentioned: dict[int, set[int]] = {}
    for index, utterance in said:
        present = set(body(utterance)).union(*_words(utterance, language))
        fits = (owner for owner, words in zip(owners, needs, strict=True) if words and all(w & present for w in words))
        mentioned[index] = set(fits)
    found = set[int]().union(*mentioned.values())
    sentences = [index for index, utterance in said if sentence(utterance, language)]
    evidence = Mentions(
        [(unit.name, number in found) for number, unit in enumerate(units)],
        sum(len(body(utterance)) for _, utterance in said),
        len(sentences),
        sum(not mentioned[index] for index in sentences),
    )
    names = {index: "; ".join(units[number].name for number in sorted(numbers)) for index, numbers in mentioned.items()}
    return evidence, {"units_mentioned": column(sample, names)}


def pool(samples: Sequence[Mentions]) -> dict[str, Value]:
    said = [found for sample in samples for _, found in sample.units]
    utterances = sum(sample.utterances for sample in samples)
    return {
        "content_units_found": sum(said),
        "content_units_pct": 100 * sum(said) / len(said),
        "content_units_per_100_words": 100 * sum(said) / sum(sample.words for sample in samples),
        "utterances_without_unit_pct": 100 * sum(sample.without for sample in samples) / utterances
        if utterances
        else too_few(1, "utterance of two words or more"),
    }


def illustrate(samples: Sequence[Mentions]) -> dict[str, Any]:
    return {"content_units": [sample.units for sample in samples]}


PART = Part(
    "semantics", "content_units", MEASURES, Mentions, observe, pool, illustrate, word_based=True,
    reads=("content_units", "task"),
    applies=lambda given: bool(given.get("content_units", "").strip()) and not kind_of_fluency(given),
)  # fmt: skip

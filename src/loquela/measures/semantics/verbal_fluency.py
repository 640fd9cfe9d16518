"""Answers, repeats, clusters and switches in a verbal fluency task (Troyer, Moscovitch and Winocur 1997)."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from msgspec import Struct

from loquela.language.animals import animals
from loquela.language.embeddings import embed
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.semantics.content import read_given
from loquela.measures.semantics.content_units import read_units
from loquela.measures.semantics.fluency_items import PHONEMIC, answers, kind_of_fluency, letter_of
from loquela.measures.wording import NO_WORDS, PROMPTED, spoken_morphs, too_few
from loquela.pretrained.store import ModelUnavailable

_FEWEST = 4
_MOST = 1000
_MOSTLY = 0.6
_TROYER, _NEEDS = "Troyer, Moscovitch and Winocur 1997", "a `task` of verbal fluency"
_TOO_MANY = Missing(f"The speaker gives more than {_MOST:,} answers.", "Check that the task is one of verbal fluency.")
_NO_SUBCATEGORIES = Missing(
    "Outside English, clusters can be found only among animals or from a list of subcategories.",
    "List the subcategories in content_units, or pass --language if the task is in English.",
)

# fmt: off
MEASURES = (
    Measure("fluency_count", "Different answers", "count",
            "Different answers in a trial, less those that lack the task's letter; the mean over trials.", _TROYER,
            _NEEDS, headline="How many different words were named in the task."),
    Measure("fluency_repeats", "Repeated answers", "count", "Answers given before in the trial; the mean.", _TROYER,
            _NEEDS),
    Measure("fluency_clusters", "Clusters", "count", "Runs of two or more related answers; the mean.", _TROYER, _NEEDS,
            minimum=f"{_FEWEST} answers"),
    Measure("fluency_cluster_size", "Cluster size", "words",
            "The mean length of all runs less one, so that a lone answer counts 0. Repeats are included.", _TROYER,
            _NEEDS, minimum=f"{_FEWEST} answers"),
    Measure("fluency_switches", "Switches", "count", "Steps from one run to the next; the mean.", _TROYER, _NEEDS,
            minimum=f"{_FEWEST} answers"),
)
# fmt: on


class Trial(Struct):
    answers: list[str]
    different: int
    repeats: int
    runs: list[int]
    """The length of each run of related answers."""
    lacking: Missing | None
    """Why there are no runs."""


def observe(sample: Sample) -> tuple[Trial | Missing, dict[str, Column]]:
    if sample.transcript.format == "prompt" or not any(utterance.words for utterance in sample.utterances):
        return PROMPTED if sample.transcript.format == "prompt" else NO_WORDS, {}
    by_letter = kind_of_fluency(sample.given) == PHONEMIC
    units = read_units(sample.given.get("content_units", ""))
    listed = animals(sample.language.code)
    known = {wording.lower() for unit in units for wording in unit.wordings} or listed.keys()
    said = answers(sample.utterances, sample.language, letter=by_letter, known=known)
    if len(said) > _MOST:
        return _TOO_MANY, {}
    roots = _roots(said, sample)
    letter = _plain(letter_of(sample.given))
    valid = [root for root, word in zip(roots, said, strict=True) if _plain(word).startswith(letter)]
    if by_letter:
        runs: list[int] | Missing = _runs([_sounds(word) for word in said])
    elif units:
        members = [set(_roots(unit.wordings, sample)) for unit in units]
        runs = _runs([{number for number, member in enumerate(members) if root in member} for root in roots])
    elif sum(root in listed for root in roots) >= _MOSTLY * len(said):
        runs = _runs([set(listed.get(root, ())) for root in roots])
    else:
        runs = _by_meaning(roots, sample)
    counts = len(set(valid)), len(valid) - len(set(valid))
    if len(said) < _FEWEST or isinstance(runs, Missing):
        return Trial(said, *counts, [], runs if isinstance(runs, Missing) else too_few(_FEWEST, "answers")), {}
    return Trial(said, *counts, runs, None), {}


def _roots(words: Sequence[str], sample: Sample) -> list[str]:
    """So that "dogs" repeats "dog"."""
    read = read_given(words, sample) if sample.language.grammar else [[] for _ in words]
    roots = []
    for word, line in zip(words, read, strict=True):
        morphs = [m for utterance in line for m in spoken_morphs(utterance) if not (m.joined and m.pos == "ADP")]
        listed = word.lower() in animals(sample.language.code)
        roots.append((word if listed or not morphs else " ".join(morph.lemma for morph in morphs)).lower())
    return roots


def _plain(word: str) -> str:
    """With no accents, and with Hangul as its letters."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.lower()))


def _sounds(word: str) -> set[Any]:
    """Troyer's links, by spelling: the same first two letters, a rhyme, or a difference in the vowels alone."""
    plain = _plain(word)
    rhyme = re.search(r"[aeiouy]+[^aeiouy]+e?$|[^aeiouy][aeiouy]+$", plain)
    return {("start", plain[:2]), ("rhyme", rhyme[0] if rhyme else plain), ("frame", re.sub("[aeiouy]+", "_", plain))}


def _runs(categories: Sequence[set[Any]]) -> list[int]:
    """A run goes on as long as all its answers share a category."""
    runs: list[int] = []
    shared: set[Any] = set()
    for own in categories:
        if shared & own:
            runs[-1] += 1
        else:
            runs.append(1)
        shared = shared & own or own
    return runs


def _by_meaning(roots: Sequence[str], sample: Sample) -> list[int] | Missing:
    """Neighbours are related if they lie on the same side of the trial's average answer."""
    different = list(dict.fromkeys(roots))
    if sample.language.code != "en":  # the encoder's single words are little better than chance in the others
        return _NO_SUBCATEGORIES
    if len(different) < _FEWEST:
        return too_few(_FEWEST, "different answers")
    try:
        vectors = embed(different, sample.memory)
    except ModelUnavailable as error:
        sample.lacking.append(error)
        return Missing(error.problem.cause, error.problem.remedy)
    vectors = vectors - vectors.mean(axis=0)  # what the whole category shares tells nothing
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    alike = vectors @ vectors.T
    runs = [1]
    for first, second in pairwise(map(different.index, roots)):
        if alike[first, second] > 0:
            runs[-1] += 1
        else:
            runs.append(1)
    return runs


def pool(samples: Sequence[Trial]) -> dict[str, Value]:
    runs = [trial.runs for trial in samples if trial.runs]

    def over_trials(measure: Callable[[list[int]], float]) -> Value:
        return sum(map(measure, runs)) / len(runs) if runs else samples[0].lacking or NO_WORDS

    return {
        "fluency_count": sum(trial.different for trial in samples) / len(samples),
        "fluency_repeats": sum(trial.repeats for trial in samples) / len(samples),
        "fluency_clusters": over_trials(lambda lengths: sum(length > 1 for length in lengths)),
        "fluency_cluster_size": over_trials(lambda lengths: sum(lengths) / len(lengths) - 1),
        "fluency_switches": over_trials(lambda lengths: len(lengths) - 1),
    }


def illustrate(samples: Sequence[Trial]) -> dict[str, Any]:
    def grouped(trial: Trial) -> list[list[str]]:
        lengths = trial.runs or [1] * len(trial.answers)
        return [trial.answers[start:stop] for start, stop in pairwise([0, *accumulate(lengths)])]

    return {"fluency_runs": [grouped(trial) for trial in samples]}


PART = Part(
    "semantics", "verbal_fluency", MEASURES, Trial, observe, pool, illustrate, word_based=True,
    reads=("task", "content_units"), applies=lambda given: bool(kind_of_fluency(given)),
)  # fmt: skip

"""How alike in meaning a speaker's utterances are: to each other, to the partner's turn and to peers' tellings."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from loquela.language.embeddings import Vectors, embed
from loquela.measures.declaration import Applied, Column, Fitter, Measure, Missing, Part, Person, Sample, Value
from loquela.measures.interaction.echoes import find_echoes
from loquela.measures.interaction.exchanges import talk
from loquela.measures.semantics.content import sentence
from loquela.measures.semantics.reference import FEWEST_OTHERS, MINIMUM, TOO_FEW_OTHERS, code_of
from loquela.measures.wording import NO_WORDS, PROMPTED, column, mean, too_few

_FEWEST = 5
_GLOSSER, _NEEDS, _MINIMUM = "Glosser and Deser 1991", "the sentence encoder", f"{_FEWEST} pairs of utterances"

# fmt: off
MEASURES = (
    Measure("local_coherence", "Local coherence", "cosine",
            "The similarity of an utterance to the speaker's one before it in the same activity; the mean.", _GLOSSER,
            _NEEDS, per_utterance=True, minimum=_MINIMUM,
            headline="How closely one utterance follows on from the last: about 0.1 if unrelated, 1 if they say the "
                     "same."),
    Measure("global_coherence", "Global coherence", "cosine",
            "The mean similarity of an utterance to all the speaker's others in the same activity; the mean.", _GLOSSER,
            _NEEDS, per_utterance=True, minimum=f"{_FEWEST} utterances"),
    Measure("partner_relevance", "Relevance to the partner's turn", "cosine",
            "The similarity of a reply that is no echo to the last sentence of the partner's turn; the mean.",
            "Conrad §3.2", _NEEDS, per_utterance=True, minimum=f"{_FEWEST} replies"),
    Measure("peer_similarity", "Similarity to peers' tellings", "cosine",
            "The mean similarity of the utterances to the reference group's average utterance in the same activity. "
            "It suits a story or picture that everyone is given.", "Goodkind et al. 2018", _NEEDS, fitted=True,
            minimum=f"{_FEWEST} utterances; {MINIMUM}"),
)
# fmt: on


class Telling(Struct):
    """The utterances of one activity."""

    total: Vectors
    count: int


class Meanings(Struct):
    similarities: dict[str, list[float]]
    tellings: dict[str, Telling]


Peers = dict[str, dict[str, Vectors]]
"""For each activity, each reference speaker's mean utterance."""


def observe(sample: Sample) -> tuple[Meanings | Missing, dict[str, Column]]:
    if sample.transcript.format == "prompt":
        return PROMPTED, {}
    utterances, language = sample.transcript.utterances, sample.language
    fresh = [echo.index for echo in find_echoes(sample) if not echo.kind]
    if not fresh:
        return NO_WORDS, {}
    own = {index: text for index in fresh if (text := sentence(utterances[index], language))}
    answers = _replies(sample, set(fresh))
    texts = list(dict.fromkeys([*own.values(), *(text for pair in answers.values() for text in pair)]))
    vectors = dict(zip(texts, embed(texts, sample.memory), strict=True))
    task = sample.given.get("activity") or sample.given.get("source_text") or sample.given.get("task", "")
    by_activity: dict[str, list[int]] = defaultdict(list)
    for index in own:
        by_activity[code_of(f"{language.code} {(utterances[index].activity or task).casefold()}")].append(index)
    found: dict[str, dict[int, float]] = {"local_coherence": {}, "global_coherence": {}}
    found["partner_relevance"] = {index: float(vectors[a] @ vectors[b]) for index, (a, b) in answers.items()}
    tellings = {}
    for activity, indices in by_activity.items():
        rows = np.stack([vectors[own[index]] for index in indices])
        tellings[activity] = Telling(rows.sum(axis=0), len(rows))
        found["local_coherence"] |= {b: float(vectors[own[a]] @ vectors[own[b]]) for a, b in pairwise(indices)}
        if len(rows) > 1:
            to_others = (rows @ tellings[activity].total - 1) / (len(rows) - 1)
            found["global_coherence"] |= zip(indices, to_others.tolist(), strict=True)
    similarities = {name: list(cells.values()) for name, cells in found.items()}
    return Meanings(similarities, tellings), {name: column(sample, cells) for name, cells in found.items()}


def _replies(sample: Sample, fresh: set[int]) -> dict[int, tuple[str, str]]:
    """The last sentence of each of a partner's turns, and the reply that follows."""
    found, heard = {}, ""
    for index, utterance in talk(sample):
        if utterance.speaker != sample.speaker:
            heard = sentence(utterance, sample.language) or heard
            continue
        if heard and index in fresh and (reply := sentence(utterance, sample.language, fewest=1)):
            found[index] = heard, reply
        heard = ""
    return found


def pool(samples: Sequence[Meanings]) -> dict[str, Value]:
    things = {
        "local_coherence": "pairs of utterances of two words or more",
        "global_coherence": "utterances of two words or more",
        "partner_relevance": "replies that say more than yes or no",
    }
    return {
        name: mean([value for sample in samples for value in sample.similarities[name]], _FEWEST, what)
        for name, what in things.items()
    }


def _tellings(person: Person[Meanings]) -> dict[str, Telling]:
    joined: dict[str, Telling] = {}
    for sample in person.samples:
        for activity, telling in sample.tellings.items():
            so_far = joined.get(activity)
            joined[activity] = (
                Telling(so_far.total + telling.total, so_far.count + telling.count) if so_far else telling
            )
    return joined


class Reference(Struct):
    people: Peers
    totals: dict[str, Vectors]


def fit(people: Sequence[Person[Meanings]]) -> Reference:
    peers: Peers = defaultdict(dict)
    for person in people:
        for activity, telling in _tellings(person).items() if person.reference else ():
            peers[activity][code_of(person.id)] = telling.total / np.float32(telling.count)
    kept = {activity: means for activity, means in peers.items() if len(means) >= FEWEST_OTHERS}
    return Reference(kept, {activity: np.sum(list(means.values()), axis=0) for activity, means in kept.items()})


def apply(model: Reference, person: Person[Meanings]) -> Applied:
    tellings, own = _tellings(person), code_of(person.id)
    similarity, count = 0.0, 0
    for activity, telling in tellings.items():
        peers = model.people.get(activity, {})
        if len(peers) - (own in peers) >= FEWEST_OTHERS:
            others = model.totals[activity] - peers.get(own, 0)
            similarity += float(telling.total @ others / np.linalg.norm(others))
            count += telling.count
    if sum(telling.count for telling in tellings.values()) < _FEWEST:
        return Applied({"peer_similarity": too_few(_FEWEST, "utterances of two words or more")})
    return Applied({"peer_similarity": similarity / count if count >= _FEWEST else TOO_FEW_OTHERS})


PART = Part(
    "semantics",
    "coherence",
    MEASURES,
    Meanings,
    observe,
    pool,
    fitter=Fitter(Reference, fit, apply),
    word_based=True,
    reads=("activity", "task", "source_text"),
)

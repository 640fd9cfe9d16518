"""A retelling against its source text, by words and by meaning."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from loquela.formats.prose import read_prose
from loquela.language.embeddings import embed
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.semantics.content import content_words, own_utterances, read_given, sentence
from loquela.measures.wording import PROMPTED, added, column, mean, too_few

_FEWEST_WORDS = 5
_FEWEST_UTTERANCES = 2
_RELATED = 0.4
_TOLD = 0.6
_SHOWN = 15
_PRUD, _NEEDS = "Prud'hommeaux and Rouhizadeh 2012", "`source_text`"
_ENCODER, _UTTERANCES = f"{_NEEDS}; the sentence encoder", f"{_FEWEST_UTTERANCES} utterances"
_EMPTY = Missing(
    "The source text has hardly any words.",
    "In source_text, give the story itself or the path of a .txt file in the study.",
)

# fmt: off
_BY_WORDS = (
    Measure("source_words_pct", "Source's words retold", "%",
            "Of the different content words and names of the source text, those in the retelling.", _PRUD, _NEEDS,
            minimum=f"{_FEWEST_WORDS} content words", grows=True),
    Measure("digression_words_pct", "Words not in the source", "%",
            "Of the retelling's content words and names, those that the source text lacks.", _PRUD, _NEEDS,
            minimum=f"{_FEWEST_WORDS} content words"),
)
_BY_MEANING = (
    Measure("source_coverage", "Coverage of the source", "cosine",
            "For each sentence of the source, its similarity to the closest utterance; the mean.", "Conrad §3.2",
            _ENCODER, minimum=_UTTERANCES, grows=True,
            headline="How much of the story's meaning is retold, in any words: 1 would be all of it, word for word."),
    Measure("source_similarity", "Closeness to the source", "cosine",
            "For each utterance, its similarity to the closest sentence of the source; the mean.", "Conrad §3.2",
            _ENCODER, per_utterance=True, minimum=_UTTERANCES),
    Measure("digressions_pct", "Digressions", "%", f"Utterances whose similarity to the source is below {_RELATED}.",
            "Conrad §3.2", _ENCODER, minimum=_UTTERANCES),
)
# fmt: on


def has_source(given: Mapping[str, str]) -> bool:
    return bool(given.get("source_text", "").strip())


def _paragraphs(sample: Sample) -> list[str]:
    """A line break is only layout, unless the text has no closing marks."""
    text = sample.given["source_text"]
    return re.split(r"\n\s*\n", text) if re.search("[.?!]", text) else text.splitlines()


def observe_words(sample: Sample) -> tuple[dict[str, int] | Missing, dict[str, Column]]:
    said, language = own_utterances(sample), sample.language
    if isinstance(said, Missing):
        return said, {}
    sentences = [utterance for line in read_given(_paragraphs(sample), sample) for utterance in line]
    source = {word for utterance in sentences for word in content_words(utterance, language, names=True)}
    if len(source) < _FEWEST_WORDS:
        return _EMPTY, {}
    told = Counter(word for _, utterance in said for word in content_words(utterance, language, names=True))
    new = sum(count for word, count in told.items() if word not in source)
    return {"source": len(source), "retold": len(source & told.keys()), "words": told.total(), "new": new}, {}


def pool_words(samples: Sequence[dict[str, int]]) -> dict[str, Value]:
    total = added(samples)
    few = too_few(_FEWEST_WORDS, "content words") if total["words"] < _FEWEST_WORDS else None
    return {
        "source_words_pct": few or 100 * total["retold"] / total["source"],
        "digression_words_pct": few or 100 * total["new"] / total["words"],
    }


class Closeness(Struct):
    source: list[tuple[str, float]]
    """Each of its sentences, and the similarity of the closest utterance."""
    utterances: list[float]


def observe_meaning(sample: Sample) -> tuple[Closeness | Missing, dict[str, Column]]:
    if sample.transcript.format == "prompt":
        return PROMPTED, {}
    language, numbered = sample.language, enumerate(sample.transcript.utterances)
    source = [text for line in _paragraphs(sample) for u in read_prose("", line) if (text := sentence(u, language))]
    own = {index: text for index, u in numbered if u.speaker == sample.speaker and (text := sentence(u, language))}
    if not source or not own:
        return too_few(_FEWEST_UTTERANCES, "utterances of two words or more") if source else _EMPTY, {}
    similarities = embed(list(own.values()), sample.memory) @ embed(source, sample.memory).T
    closest = similarities.max(axis=1).tolist()
    found = Closeness(list(zip(source, similarities.max(axis=0).tolist(), strict=True)), closest)
    return found, {"source_similarity": column(sample, dict(zip(own, closest, strict=True)))}


def pool_meaning(samples: Sequence[Closeness]) -> dict[str, Value]:
    closest = [value for sample in samples for value in sample.utterances]
    covered = [value for sample in samples for _, value in sample.source]
    similarity = mean(closest, _FEWEST_UTTERANCES, "utterances of two words or more")
    if isinstance(similarity, Missing):
        return dict.fromkeys((measure.name for measure in _BY_MEANING), similarity)
    return {
        "source_coverage": sum(covered) / len(covered),
        "source_similarity": similarity,
        "digressions_pct": 100 * sum(value < _RELATED for value in closest) / len(closest),
    }


def illustrate(samples: Sequence[Closeness]) -> dict[str, Any]:
    untold = dict.fromkeys(text for sample in samples for text, value in sample.source if value < _TOLD)
    return {"untold": list(untold)[:_SHOWN]}


WORDS = Part(
    "semantics", "source_words", _BY_WORDS, dict[str, int], observe_words, pool_words,
    word_based=True, reads=("source_text",), applies=has_source,
)  # fmt: skip
MEANING = Part(
    "semantics", "source_meaning", _BY_MEANING, Closeness, observe_meaning, pool_meaning, illustrate,
    word_based=True, reads=("source_text",), applies=has_source,
)  # fmt: skip

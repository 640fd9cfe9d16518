"""Referential cohesion: whether one utterance takes up the words of the one before."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from loquela.language import PARSED, Language
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.semantics.content import content_words, own_utterances
from loquela.measures.wording import added, spoken_morphs, too_few
from loquela.transcript import Morph, Utterance

_FEWEST = 5
_REACH = 2
_NOUNS = ("NOUN", "PROPN")
_GRAESSER, _NEEDS, _MINIMUM = "Graesser et al. 2004", "the parser", f"{_FEWEST} pairs of utterances"
_NO_PARSER = Missing("Loquela has no parser for this language.", "Use the overlap of content words.")

# fmt: off
MEASURES = (
    Measure("noun_overlap_pct", "Utterances that take up a noun", "%",
            "Utterances that share a noun with the speaker's one before in the same activity.", _GRAESSER, _NEEDS,
            languages=PARSED, minimum=_MINIMUM),
    Measure("argument_overlap_pct", "Utterances that take up a noun or pronoun", "%",
            "The same for a noun or a pronoun.", _GRAESSER, _NEEDS, languages=PARSED, minimum=_MINIMUM),
    Measure("content_overlap_pct", "Utterances that take up a content word", "%",
            "The same for a noun, verb, adjective or adverb; with no parser, for any word but a stop word.", _GRAESSER,
            minimum=_MINIMUM),
    Measure("distant_pronouns_pct", "Pronouns far from a noun", "%",
            "Third-person pronouns with no noun before them in the speaker's utterance or the two before it in the "
            "same activity.", "Conrad §2.1", _NEEDS, languages=("en", "de", "fr"), minimum=f"{_FEWEST} such pronouns"),
)
# fmt: on


def observe(sample: Sample) -> tuple[dict[str, int] | Missing, dict[str, Column]]:
    said = own_utterances(sample)
    if isinstance(said, Missing):
        return said, {}
    tally = Counter[str]()
    for _, stretch in groupby((utterance for _, utterance in said), lambda utterance: utterance.activity):
        utterances = list(stretch)
        for before, after in pairwise(_referents(utterance, sample.language) for utterance in utterances):
            tally.update(f"{kind}_pairs" for kind in before)
            tally.update(kind for kind in before if not before[kind].isdisjoint(after[kind]))
        last_noun = -_REACH - 1
        for place, utterance in enumerate(utterances if sample.language.grammar else ()):
            for morph in spoken_morphs(utterance):
                if morph.pos in _NOUNS:
                    last_noun = place
                elif _is_third_person(morph):
                    tally["distant_pairs"] += 1
                    tally["distant"] += place - last_noun > _REACH
    return dict(tally) | {"parsed": int(bool(sample.language.grammar))}, {}


def _referents(utterance: Utterance, language: Language) -> dict[str, set[str]]:
    found = {"content": set(content_words(utterance, language, names=True))}
    if language.grammar:
        morphs = spoken_morphs(utterance)
        found["noun"] = {morph.lemma.lower() for morph in morphs if morph.pos in _NOUNS}
        found["argument"] = found["noun"] | {morph.lemma.lower() for morph in morphs if morph.pos == "PRON"}
    return found


def _is_third_person(morph: Morph) -> bool:
    impersonal = morph.relation.startswith("expl") or morph.lemma.lower() in ("ce", "cela", "ça", "on", "se", "sich")
    return morph.pos == "PRON" and "Person=3" in morph.features and not impersonal


def pool(samples: Sequence[dict[str, int]]) -> dict[str, Value]:
    total = added(samples)

    def share(kind: str, things: str = "pairs of utterances") -> Value:
        if kind != "content" and not total["parsed"]:
            return _NO_PARSER
        whole = total[f"{kind}_pairs"]
        return 100 * total[kind] / whole if whole >= _FEWEST else too_few(_FEWEST, things)

    values = {f"{kind}_overlap_pct": share(kind) for kind in ("noun", "argument", "content")}
    return values | {"distant_pronouns_pct": share("distant", "third-person pronouns")}


PART = Part("semantics", "cohesion", MEASURES, dict[str, int], observe, pool, word_based=True)

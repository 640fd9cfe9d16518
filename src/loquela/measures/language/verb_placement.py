"""Where German finite verbs stand in their clauses."""

from collections import Counter
from collections.abc import Sequence

from loquela.language.german.placement import Clause, Position, clauses
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.language.grammar import counted_trees
from loquela.measures.wording import added, column, too_few

_FEWEST = 3
_CONRAD, _NEEDS, _GERMAN = "Conrad, ch. 5", "the parser", ("de",)
_GERMAN_ONLY = Missing("Verb placement is measured in German.", "Use the measures of clauses.")
_COUNTS = {
    "main_verb_second": "Main clauses with one constituent before the finite verb, even if none follows.",
    "main_verb_first": "Main clauses that begin with the finite verb: questions, commands, or with no subject.",
    "main_verb_third": "Main clauses with a subject pronoun and more before the verb, and more after it.",
    "main_verb_final": "Main clauses that end in the finite verb after two or more constituents.",
    "subordinate_verb_final": "Clauses with a conjunction, relative or embedded question word that end in the verb.",
    "subordinate_verb_second": "Such clauses with the order of a main clause.",
    "subordinate_verb_first": "Such clauses whose verb follows the conjunction at once, and is not last.",
}

# fmt: off
MEASURES = (
    *(
        Measure(name, f"{name.split('_')[0].capitalize()} clauses, verb {name.split('_')[2]}", "count", definition,
                _CONRAD, _NEEDS, languages=_GERMAN, grows=True)
        for name, definition in _COUNTS.items()
    ),
    Measure("main_verb_final_pct", "Main clauses with the verb at the end", "%",
            "Of all main clauses with a finite verb.",
            _CONRAD, _NEEDS, languages=_GERMAN, minimum=f"{_FEWEST} main clauses",
            headline="Standard German puts the verb second. Young children put it last, and some keep doing so."),
    Measure("subordinate_verb_final_pct", "Subordinate clauses with the verb at the end", "%",
            "Of all subordinate clauses with a finite verb.", _CONRAD, _NEEDS, languages=_GERMAN,
            minimum=f"{_FEWEST} subordinate clauses"),
    Measure("verb_placement", "Verb placement", "text",
            "Each clause of the utterance with its kind and its verb's place: `main final: ich Ball haben [will]`.",
            _CONRAD, _NEEDS, languages=_GERMAN, per_sample=False, per_utterance=True),
)
# fmt: on


def _kind(clause: Clause) -> str:
    return "subordinate" if clause.subordinate else "main"


def _written(clause: Clause) -> str:
    words = (f"[{word.morph.text}]" if word is clause.verb else word.morph.text for word in clause.words)
    return f"{_kind(clause)} {clause.position}: {' '.join(words).replace(' ,', ',')}"


def observe(sample: Sample) -> tuple[dict[str, int] | Missing, dict[str, Column]]:
    trees = counted_trees(sample) if sample.language.code == "de" else _GERMAN_ONLY
    if isinstance(trees, Missing):
        return trees, {}
    found = {index: clauses(words, utterance.ending) for index, utterance, words in trees}
    tally = Counter(f"{_kind(clause)}_verb_{clause.position}" for listed in found.values() for clause in listed)
    written = {index: " | ".join(map(_written, listed)) for index, listed in found.items()}
    return dict(tally), {"verb_placement": column(sample, written)}


def pool(samples: Sequence[dict[str, int]]) -> dict[str, Value]:
    total = added(samples)
    values: dict[str, Value] = {name: total[name] for name in _COUNTS}
    for kind in ("main", "subordinate"):
        whole = sum(total[f"{kind}_verb_{position}"] for position in Position)
        few = too_few(_FEWEST, f"{kind} clauses with a finite verb")
        values[f"{kind}_verb_final_pct"] = 100 * total[f"{kind}_verb_final"] / whole if whole >= _FEWEST else few
    return values


PART = Part("language", "verb_placement", MEASURES, dict[str, int], observe, pool, word_based=True)

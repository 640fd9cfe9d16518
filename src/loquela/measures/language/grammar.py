"""Clauses, dependencies and finite verbs, from the parser's trees."""

from collections import Counter
from collections.abc import Iterator, Sequence

from loquela.language import LANGUAGES, PARSED
from loquela.language.base import Grammar
from loquela.language.clauses import clauses, is_subordinate
from loquela.language.sentence import Finding, Word, read_tree
from loquela.measures.conventions import is_counted
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.wording import DRAFTED, added, column, is_draft, parsed, too_few
from loquela.transcript import Utterance

_FEWEST = 5
_TREES = "the parser"
_JUDGED = tuple(language.code for language in LANGUAGES if language.grammar and language.grammar.findings)
_UTTERANCES, _CLAUSES, _CONTEXTS = f"{_FEWEST} utterances", f"{_FEWEST} clauses", f"{_FEWEST} such clauses"
_BEDORE, _CONRAD = "Bedore and Leonard 1998", "Conrad §2.1"
_NO_RULES = Missing("Loquela has no rules for this in the transcript's language.", "See the measure's languages.")
_SHOWN = {
    Finding.UNMARKED: "tense left out",
    Finding.DISAGREEING: "no agreement",
    Finding.OVERREGULARISED: "regularised",
    Finding.WRONG_CASE: "object form as subject",
}

# fmt: off
MEASURES = (
    Measure("clause_density", "Clauses per utterance", "clauses",
            "Main and subordinate clauses over the counted utterances that have a clause: SALT's subordination index. "
            "Infinitives and verbs that share a subject add none.", "Loban 1976", _TREES, languages=PARSED,
            minimum=_UTTERANCES,
            headline="1 means simple sentences only. Above that, clauses are joined, as with because, when or that."),
    Measure("subordinate_clauses_pct", "Subordinate clauses", "%",
            "Adverbial, complement and relative clauses, of all clauses.", "Loban 1976", _TREES, languages=PARSED,
            minimum=_CLAUSES),
    Measure("verbless_utterances_pct", "Utterances with no clause", "%", "Of the counted utterances.", _CONRAD, _TREES,
            languages=PARSED, minimum=_UTTERANCES),
    Measure("dependency_length", "Dependency length", "words",
            "The mean distance from a word to its head, in syntactic words.", "Liu 2008", _TREES, languages=PARSED,
            minimum="20 dependencies"),
    Measure("finite_verb_contexts", "Clauses that call for a marked verb", "count",
            "Clauses with a subject whose verb must show tense or agreement.", _BEDORE, _TREES, languages=_JUDGED,
            grows=True),
    Measure("finite_verb_morphology_pct", "Verbs marked for tense and agreement", "%",
            "Of those clauses, the ones with the right ending, auxiliary or copula, by the transcriber's codes and "
            "else by rule. Irregular verbs count too.", _BEDORE, _TREES, languages=_JUDGED, minimum=_CONTEXTS,
            headline="How often a verb has the ending or helper that the standard language asks for, as in "
                     "\"he runs\" or \"he is running\". Some dialects ask for fewer."),
    Measure("tense_omissions_pct", "Tense left out", "%",
            "Of those clauses, the ones with a bare verb, or with no auxiliary or copula.", "Rice and Wexler 1996",
            _TREES, languages=_JUDGED, minimum=_CONTEXTS),
    Measure("agreement_errors_pct", "Verbs that do not agree", "%", "Of those clauses, the ones like \"they was\".",
            _CONRAD, _TREES, languages=("en", "de"), minimum=_CONTEXTS),
    Measure("overregularisations", "Regularised verbs", "count", "Irregular verbs with -ed, such as \"falled\".",
            "Marcus et al. 1992", _TREES, languages=("en",), grows=True),
    Measure("subject_case_errors", "Object pronouns as subjects", "count", "As in \"her is crying\".",
            "Loeb and Leonard 1991", _TREES, languages=("en",), grows=True),
    Measure("past_tense_pct", "Verbs in the past", "%", "Clauses with a verb in a past form, of all clauses.", _CONRAD,
            _TREES, languages=PARSED, minimum=_CLAUSES),
    Measure("bare_nouns_pct", "Nouns with no article or particle", "%",
            "Singular common nouns that are subjects, objects or adverbials and have no determiner or, in Korean, no "
            "particle. Mass nouns rightly have none.", _CONRAD, _TREES, languages=PARSED, minimum=f"{_FEWEST} nouns"),
    Measure("clauses", "Clauses", "count", "In the utterance.", needs=_TREES, per_sample=False, per_utterance=True),
    Measure("subordinate_clauses", "Subordinate clauses", "count", "In the utterance.", needs=_TREES, per_sample=False,
            per_utterance=True),
    Measure("verb_findings", "Findings on verbs", "text", "What the rules saw amiss, and in which word.", needs=_TREES,
            per_sample=False, per_utterance=True),
)
# fmt: on


def counted_trees(sample: Sample) -> list[tuple[int, Utterance, list[Word]]] | Missing:
    """The speaker's utterances that count for length, each with its index and its tree."""
    transcript = parsed(sample)
    if isinstance(transcript, Missing):
        return transcript
    return [
        (index, utterance, read_tree(utterance))
        for index, utterance in enumerate(transcript.utterances)
        if utterance.speaker == sample.speaker and utterance.morphology and is_counted(utterance, sample.convention)
    ]


def observe(sample: Sample) -> tuple[dict[str, int] | Missing, dict[str, Column]]:
    trees, grammar = counted_trees(sample), sample.language.grammar
    if isinstance(trees, Missing):
        return trees, {}
    assert grammar is not None
    tally = Counter(dict.fromkeys([f"in_{sample.language.code}", *["drafted"] * is_draft(sample)], 1))
    cells: dict[str, dict[int, int | str]] = {"clauses": {}, "subordinate_clauses": {}, "verb_findings": {}}
    for index, utterance, words in trees:
        found = clauses(words)
        subordinate = sum(map(is_subordinate, found))
        cells["clauses"][index], cells["subordinate_clauses"][index] = len(found), subordinate
        tally["utterances"] += 1
        tally["with_clause"] += bool(found)
        tally["clauses"] += len(found)
        tally["subordinate"] += subordinate
        tally["past"] += sum(any(map(_is_past, clause.verbs or [clause])) for clause in found)
        lengths = _dependency_lengths(words)
        tally["dependencies"] += len(lengths)
        tally["distance"] += sum(lengths)
        tally.update(_nouns(words, grammar))
        if grammar.findings and not utterance.drafted:
            findings = list(grammar.findings(words, utterance))
            tally.update(finding.value for finding, _ in findings)
            shown = (
                f"{_SHOWN[finding]}: {_as_said(word, utterance)}" for finding, word in findings if finding in _SHOWN
            )
            cells["verb_findings"][index] = "; ".join(shown)
    return dict(tally), {name: column(sample, found) for name, found in cells.items()}


def _is_past(verb: Word) -> bool:
    return verb.has("Tense=Past") or verb.has("Tense=Imp") or verb.morph.features == "VerbForm=Part"


def _as_said(word: Word, utterance: Utterance) -> str:
    return word.text if word.morph.token is None else utterance.tokens[word.morph.token].text


def _dependency_lengths(words: Sequence[Word]) -> list[int]:
    places = {word: place for place, word in enumerate(word for word in words if word.morph.spoken)}
    return [abs(place - places[word.head]) for word, place in places.items() if word.head in places and word.head]


def _nouns(words: Sequence[Word], grammar: Grammar) -> Iterator[str]:
    for word in words:
        if word.pos == "NOUN" and word.relation in ("nsubj", "obj", "obl") and word.morph.spoken:
            if word.has("Number=Plur"):
                continue
            markers = word.below(grammar.noun_marker, "nummod") + [d for d in word.dependents if _determines(d)]
            yield from ("nouns",) if any(marker.morph.spoken for marker in markers) else ("nouns", "bare")


def _determines(word: Word) -> bool:
    """A possessor, or a preposition that holds the article: "im", "au"."""
    return word.morph.relation == "nmod:poss" or (word.pos == "ADP" and word.has("Number="))


def pool(samples: Sequence[dict[str, int]]) -> dict[str, Value]:
    total = added(samples)

    def share(part: int, whole: int, things: str, *, per: int = 100, fewest: int = _FEWEST) -> Value:
        return per * part / whole if whole >= fewest else too_few(fewest, things)

    utterances, found = total["utterances"], total["clauses"]
    values: dict[str, Value] = {
        "clause_density": share(found, total["with_clause"], "utterances with a clause", per=1),
        "subordinate_clauses_pct": share(total["subordinate"], found, "clauses"),
        "verbless_utterances_pct": share(utterances - total["with_clause"], utterances, "counted utterances"),
        "dependency_length": share(total["distance"], total["dependencies"], "dependencies", per=1, fewest=20),
        "past_tense_pct": share(total["past"], found, "clauses"),
        "bare_nouns_pct": share(total["bare"], total["nouns"], "singular nouns as subjects, objects or adverbials"),
    }
    contexts = total[Finding.MARKED] + total[Finding.UNMARKED] + total[Finding.DISAGREEING]
    calling = "clauses that call for a marked verb"
    judged: dict[str, Value] = {
        "finite_verb_contexts": contexts,
        "finite_verb_morphology_pct": share(total[Finding.MARKED], contexts, calling),
        "tense_omissions_pct": share(total[Finding.UNMARKED], contexts, calling),
        "agreement_errors_pct": share(total[Finding.DISAGREEING], contexts, calling),
        "overregularisations": total[Finding.OVERREGULARISED],
        "subject_case_errors": total[Finding.WRONG_CASE],
    }
    values |= dict.fromkeys(judged, DRAFTED) if total["drafted"] else judged
    return values | {m.name: _NO_RULES for m in MEASURES if m.name in judged and not _in(m.languages, total)}


def _in(languages: Sequence[str], total: Counter[str]) -> bool:
    return any(total[f"in_{code}"] for code in languages)


PART = Part("language", "grammar", MEASURES, dict[str, int], observe, pool, word_based=True)

"""A language-sample report for each participant, and length against age for the study."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from loquela.language.english.ipsyn import ITEMS
from loquela.report.axes import Axis
from loquela.report.html import render
from loquela.report.plot import Plot
from loquela.report.summary import AGE, Group
from loquela.report.topics import SHOWN, Row, Topic, most, rows_of, say, section
from loquela.study.results import Participant, Results

_FEWEST_AGES = 5
_CLAUSES_LISTED = 300
_UNUSED_LISTED = 8
_NOTE = (
    "Grammar is analysed by a program, which errs most on unusual sentences. Read the utterances before you rely on a "
    "figure."
)


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    dots = [
        [
            (age / 12, sample.target.measured.values["mlu_words"])
            for member in group.members
            for sample in member.samples
            if isinstance(age := sample.variables[AGE], int | float) and "mlu_words" in sample.target.measured.values
            if sample.result.status != "prompt"
        ]
        for group in groups
    ]
    points = [point for found in dots for point in found]
    if len({age for age, _ in points}) < _FEWEST_AGES:
        return Markup()
    ages, lengths = zip(*points, strict=True)
    plot = Plot(
        Axis.linear(ages, "Age (years)", ticks=8), Axis.linear([0, *lengths], "Words"), "Length by age", height=260
    )
    for group, found in zip(groups, dots, strict=True):
        if found:
            plot.dots(*zip(*found, strict=True), colour=group.colour, label=group.label if len(groups) > 1 else "")
    return render("language.html", plot=plot)


def participant_section(participant: Participant) -> Markup:
    if participant.status == "prompt":
        return Markup()
    own = [row for row in rows_of(participant) if row.own]
    topics = [topic for tell in (_words, _grammar, _placement, _fluency) for topic in tell(participant, own)]
    return section("Language sample", topics, _NOTE if "verbless_utterances_pct" in participant.measured.values else "")


def _words(person: Participant, own: Sequence[Row]) -> Iterator[Topic]:
    usual = person.measured.values.get("mlu_words", 0)
    typical = most((row for row in own if row["in_mlu"]), lambda row: -abs(row["words"] - usual), 3)
    text = say(
        person,
        "The {mlu_utterances} utterances that count for length hold {mlu_words} words on average.",
        "With endings and contractions counted too, they hold {mlu_morphemes} morphemes.",
    )
    quotes = [(row["words"], row["morphemes"], row["text"]) for row in typical]
    yield Topic("Length", text, ("Words", "Morphemes", "Utterances of typical length"), quotes)
    text = say(
        person,
        "Of the {word_tokens} words, {word_types} are different.",
        "Different nouns: {noun_types}. Verbs: {verb_types}. Adjectives: {adjective_types}.",
    )
    kinds = person.measured.figures.get("kinds_of_word", {})
    listed = [(kind, ", ".join(f"{word} ({n})" for word, n in found) or "none") for kind, found in kinds.items()]
    yield Topic("Vocabulary", text, ("Kind", "Words used, and how often"), listed)


def _grammar(person: Participant, own: Sequence[Row]) -> Iterator[Topic]:
    text = say(
        person,
        "The average number of clauses in a sentence is {clause_density}.",
        "Of the clauses, {subordinate_clauses_pct}% depend on another.",
        "Of the utterances, {verbless_utterances_pct}% are only a word or phrase.",
    )
    complex = most((row for row in own if row["subordinate_clauses"]), lambda row: (row["clauses"], -row["words"]))
    yield Topic(
        "Sentences", text, ("Clauses", "The most complex utterances"), [(r["clauses"], r["text"]) for r in complex]
    )
    text = say(
        person,
        "Clauses that call for a verb with tense or agreement: {finite_verb_contexts}.",
        "Of those, {finite_verb_morphology_pct}% have one; in {tense_omissions_pct}% an ending, a helper or a form of "
        "“be” seems to be left out.",
    )
    found = list({row["text"]: (row["verb_findings"], row["text"]) for row in own if row["verb_findings"]}.values())
    folded = f"All {len(found)} utterances to check" if len(found) > 2 * SHOWN else ""
    yield Topic("Verb forms", text, ("Finding", "Utterance"), found[:_CLAUSES_LISTED], folded)
    marked = most((row for row in own if row["errors"]), lambda row: row["errors"])
    text = say(person, "The transcriber marked an error in {utterances_with_errors_pct}% of the utterances.")
    yield Topic(
        "Marked errors", text * bool(marked), ("Errors", "Utterance"), [(r["errors"], r["text"]) for r in marked]
    )
    if items := person.measured.figures.get("ipsyn"):
        unused = [ITEMS[item] for item, (points, _) in items.items() if not points and item[0] != "Q"]
        text = say(person, "The Index of Productive Syntax is {ipsyn} of 118, from {ipsyn_utterances} utterances.")
        text += f" Among the structures that were not heard: {'; '.join(unused[:_UNUSED_LISTED])}." * bool(unused)
        table = [(item, ITEMS[item], points, example) for item, (points, example) in items.items()]
        yield Topic("Range of structures", text, ("Item", "Structure", "Points", "First example"), table, "Score sheet")


def _placement(person: Participant, own: Sequence[Row]) -> Iterator[Topic]:
    clauses = [
        clause.split(": ", 1) for row in own if row["verb_placement"] for clause in row["verb_placement"].split(" | ")
    ]
    usual = ("main second", "main first", "subordinate final")
    text = say(
        person,
        "Main clauses with the finite verb second: {main_verb_second}; first: {main_verb_first}; third: "
        "{main_verb_third}; last: {main_verb_final}.",
        "Subordinate clauses with the verb last: {subordinate_verb_final}; second: {subordinate_verb_second}; first: "
        "{subordinate_verb_first}.",
    )
    listed = [(*kind.split(), words) for kind, words in clauses if kind not in usual]
    header = ("Clause", "Verb", "Words, with the finite verb in brackets")
    yield Topic("Verb placement", text, header, listed[:_CLAUSES_LISTED])
    standard = [(*kind.split(), words) for kind, words in clauses if kind in usual]
    text = "These clauses have the order of standard German." * bool(standard)
    yield Topic("Verbs in their usual place", text, header, standard[:_CLAUSES_LISTED], f"{len(standard)} clauses")


def _fluency(person: Participant, own: Sequence[Row]) -> Iterator[Topic]:
    text = say(
        person,
        "{maze_words_pct}% of what was said is fillers, repetitions and restarts.",
        "Fillers: {filled_pauses}. Repetitions: {repetitions}.",
        "Revisions: {revisions}.",
        "While talking, the speaker says {words_per_minute} words a minute.",
    )
    mazed = most((row for row in own if row["mazes"] and row["words"]), lambda row: row["mazes"], 3)
    yield Topic("Fluency", text, ("Mazes", "Utterances with the most"), [(row["mazes"], row["text"]) for row in mazed])
    unclear = most(
        (row for row in own if "xxx" in row["text"] or "yyy" in row["text"]), lambda row: row["words"] or 0, 3
    )
    text = say(person, "In {intelligibility_pct}% of the utterances, the transcriber understood every word.")
    yield Topic(
        "Intelligibility", text, ("Utterances with something unclear, written xxx",), [(r["text"],) for r in unclear]
    )

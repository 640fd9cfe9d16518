"""What a participant's utterances mean together."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from loquela.report.topics import Row, Topic, most, rows_of, say, section
from loquela.study.results import Participant


def participant_section(participant: Participant) -> Markup:
    own = [row for row in rows_of(participant) if row.own]
    return section("Meaning", [*_task(participant, own), *_discourse(participant, own)])


def _discourse(person: Participant, own: Sequence[Row]) -> Iterator[Topic]:
    text = say(
        person,
        "One utterance follows the last with a similarity of {local_coherence}; unrelated sentences have about 0.1.",
        "Of the utterances, {noun_overlap_pct}% take up a noun from the one before.",
    )
    steps = [row for row in own if row["local_coherence"] is not None]
    ends = (
        most(steps, lambda row: row["local_coherence"], 2) + most(steps, lambda row: -row["local_coherence"], 2)[::-1]
    )

    def earlier(row: Row) -> object:
        return row.previous(lambda r: r["global_coherence"] is not None and r["activity"] == row["activity"])["text"]

    quotes = [(row["local_coherence"], earlier(row), row["text"]) for row in ends if len(steps) >= len(ends)]
    yield Topic("Staying on topic", text, ("Similarity", "The closest and the widest steps, from", "to"), quotes)
    text = say(
        person, "{unexpected_words_pct}% of the content words are ones that hardly anyone in the reference group used."
    )
    if words := person.measured.figures.get("unexpected_words"):
        text += f" The commonest: {', '.join(f'{word} ({count})' for word, count in words)}."
    yield Topic("Unusual words", text)


def _task(person: Participant, own: Sequence[Row]) -> Iterator[Topic]:
    figures = person.measured.figures
    text = say(
        person,
        "The retelling has {source_words_pct}% of the source's content words, and {digression_words_pct}% of its own "
        "are not in the source.",
        "By meaning, it covers the source with a similarity of {source_coverage}.",
    )
    yield Topic(
        "Retelling", text, ("Sentences of the source with no close match",), [(t,) for t in figures.get("untold", ())]
    )
    if person.measured.values.get("digressions_pct"):
        far = most(
            (row for row in own if row["source_similarity"] is not None), lambda row: -row["source_similarity"], 3
        )
        text = say(person, "{digressions_pct}% of the utterances are far from every sentence of the source.")
        yield Topic(
            "Digressions",
            text,
            ("Similarity", "The farthest"),
            [(r["source_similarity"], r["text"]) for r in far],
        )
    quoted = {name: row["text"] for row in reversed(own) for name in (row["units_mentioned"] or "").split("; ")}
    units = [
        (name, quoted.get(name, "") if found else "not mentioned")
        for listed in figures.get("content_units", ())
        for name, found in listed
    ]
    text = say(person, "{content_units_pct}% of the content units are mentioned.")
    yield Topic("Content", text, ("Unit", "First mention"), units)
    text = say(
        person,
        "Different answers in a trial: {fluency_count}. Repeats: {fluency_repeats}.",
        "Clusters of related answers: {fluency_clusters}. Switches: {fluency_switches}.",
    )
    runs = [(" | ".join(", ".join(run) for run in trial),) for trial in figures.get("fluency_runs", ())]
    yield Topic("Verbal fluency", text, ("The answers of each trial, with a bar at each switch",), runs)

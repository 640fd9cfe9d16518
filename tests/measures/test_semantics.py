import math

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import causes, chat

from loquela.formats.chat.reader import read_chat
from loquela.language import language_named
from loquela.language.embeddings import embed
from loquela.measures.declaration import Missing, Person, Sample
from loquela.measures.semantics import coherence, unexpected
from loquela.measures.semantics.content_units import read_units
from loquela.measures.semantics.trigrams import surprisal, trigrams, with_contexts
from loquela.study.cache import pack, unpack

FROG = [
    "a boy had a frog",
    "the frog ran away",
    "the boy looked for the frog",
    "he found the frog in a pond",
    "he took the frog home",
    "the boy was happy",
]
SCATTERED = [
    "taxes are due in April",
    "my shoe is wet",
    "planets are round",
    "she plays the violin",
    "buses stop here",
    "cheese is tasty",
]


def lines(sentences):
    return [f"CHI: {sentence} ." for sentence in sentences]


def observed(part, sentences):
    sample = Sample(read_chat(chat(*lines(sentences))), "CHI", language_named("en"), "clan", Missing("", ""))
    return part.observe(sample)[0]


def task(text, **cells):
    return {
        "a.txt": f"Participant: {text}",
        "recordings.csv": pd.DataFrame([{"file": "a.txt", "participant": "a", **cells}]).to_csv(index=False),
    }


def test_translations_lie_close_and_no_vector_depends_on_its_batch(monkeypatch):
    texts = ["The dog barks.", "Der Hund bellt.", "Le chien aboie.", "개가 짖는다.", "I pay my taxes."]
    vectors = embed(texts)
    assert (vectors[1:4] @ vectors[0]).min() > 0.85
    assert vectors[4] @ vectors[0] < 0.25
    monkeypatch.setattr("loquela.language.embeddings._recent._known", {})
    assert np.array_equal(embed(texts[:1])[0], vectors[0])


def test_coherence_is_the_mean_cosine():
    vectors = embed([f"{sentence}." for sentence in FROG])
    cosines = vectors @ vectors.T
    found = coherence.pool([observed(coherence.PART, FROG)])
    assert found["local_coherence"] == pytest.approx(np.diag(cosines, 1).mean(), abs=1e-5)
    assert found["global_coherence"] == pytest.approx(cosines[np.triu_indices(6, 1)].mean(), abs=1e-5)
    assert coherence.pool([observed(coherence.PART, SCATTERED)])["local_coherence"] < 0.2 < found["local_coherence"]


def test_relevant_replies_score_higher_and_echoes_do_not_count(analyze):
    questions = [
        "what do you eat",
        "which pet do you have",
        "where do you swim",
        "what is the weather like",
        "who teaches you",
    ]
    answers = ["pizza and pasta", "a little dog", "in the pool", "sunny and warm", "my teacher at school"]

    def talk(replies):
        return chat(*(line for q, a in zip(questions, replies, strict=True) for line in (f"EXA: {q} ?", f"CHI: {a} .")))

    files = {"a.cha": talk(answers), "b.cha": talk(answers[2:] + answers[:2]), "c.cha": talk(questions)}
    apt, astray, echoed = analyze(files, measures="semantics").by_recording.partner_relevance
    assert apt > astray + 0.2
    assert pd.isna(echoed)


def test_cohesion(measure):
    row = measure({"a.cha": chat(*lines(FROG))}, measures="semantics")
    assert (row.noun_overlap_pct, row.argument_overlap_pct, row.content_overlap_pct) == (80, 80, 80)
    row = measure(
        {"a.cha": chat(*lines(["he ran", "a dog came", "it barked", "it sat", "it ate", "it slept"]))},
        measures="semantics",
    )
    assert (row.noun_overlap_pct, row.argument_overlap_pct, row.distant_pronouns_pct) == (0, 60, 60)


def people(part, tellings):
    return [Person(f"P{n}", "", [observed(part, sentences)]) for n, sentences in enumerate(tellings)]


@pytest.mark.parametrize("part", [coherence.PART, unexpected.PART])
def test_the_reference_never_holds_the_speaker(part):
    group = people(part, [FROG[n:] + FROG * 2 + SCATTERED[: n + 1] for n in range(6)])
    twice = Person("P0", "", [*group[0].samples, observed(part, SCATTERED * 3)])
    stored = unpack(pack(part.fitter.fit([twice, *group[1:]])), part.fitter.model)
    without = part.fitter.fit(group[1:])
    for person in (twice, group[0]):  # the whole person, and one of their recordings
        assert part.fitter.apply(stored, person).values == pytest.approx(
            part.fitter.apply(without, person).values, abs=1e-5
        )
    assert all(isinstance(value, Missing) for value in part.fitter.apply(without, group[1]).values.values())


def test_peer_similarity_is_the_cosine_to_the_others_centroid():
    group = people(coherence.PART, [FROG] * 5 + [SCATTERED])
    centroid = embed([f"{sentence}." for sentence in FROG]).mean(axis=0)
    expected = (embed([f"{sentence}." for sentence in SCATTERED]) @ centroid).mean() / np.linalg.norm(centroid)
    assert coherence.apply(coherence.fit(group), group[5]).values["peer_similarity"] == pytest.approx(
        expected, abs=1e-5
    )


def test_unexpected_words_by_hand():
    others = [Person(str(n), "", [unexpected.Usage("en", {"dog": 8, "cat": 2}, {})]) for n in range(5)]
    speaker = Person("x", "", [unexpected.Usage("en", {"dog": 15, "laser": 5}, {})], reference=False)
    found = unexpected.apply(unexpected.fit([*others, speaker]), speaker)
    odds = 0.75 * math.log(3 / (40.5 / 10.5)) + 0.25 * math.log((1 / 3) / (0.5 / 50.5))
    assert [found.values[name] for name in ("unexpected_words_pct", "word_log_odds", "word_tfidf")] == pytest.approx(
        [25, odds, 0.25 * math.log(6)]
    )
    assert found.figures["unexpected_words"] == [("laser", 5)]


def test_scrambled_grammar_is_perplexing_and_the_model_quotes_nobody():
    group = people(unexpected.PART, [[*FROG, "Zebedee saw Tom@z:masked"]] * 6)
    scrambled = people(unexpected.PART, [[" ".join(sentence.split()[::-1]) for sentence in FROG]])[0]
    model = unexpected.fit(group[1:])
    usual, odd = (unexpected.apply(model, person).values for person in (group[0], scrambled))
    assert odd["pos_perplexity"] > 3 * usual["pos_perplexity"]
    assert odd["function_word_perplexity"] > 3 * usual["function_word_perplexity"]
    text = msgspec.json.encode(model).decode().lower()
    assert not any(word in text for word in ("frog", "zebedee", '"tom', "name", '"p1"'))


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=6), st.sampled_from(["a b", "# #", "x y"]))
def test_the_trigram_model_is_a_distribution(utterances, context):
    model = with_contexts(trigrams(utterances))
    symbols = ["a", "b", "c", "#", *map(str, range(196))]
    assert sum(math.exp(-surprisal({f"{context} {s}": 1}, model, {})) for s in symbols) == pytest.approx(1)


def test_a_retelling_against_its_source(analyze):
    files = task("A boy lost his frogs. He searched the forest. I like pizza with cheese.", source_text="story.txt")
    files["story.txt"] = "A boy lost his frog. He searched\nthe forest.\n\nAn owl chased him."
    result = analyze(files, measures="semantics")
    row = result.by_recording.iloc[0]
    # Of boy, lose, frog, search, forest, owl and chase, five are retold; like, pizza and cheese are new.
    assert [row.source_words_pct, row.digression_words_pct, row.digressions_pct] == pytest.approx(
        [500 / 7, 37.5, 100 / 3], abs=1e-3
    )
    assert 0.65 < row.source_coverage < 0.85
    assert result.by_utterance.source_similarity[1] == pytest.approx(1, abs=1e-3)


def test_content_units(measure):
    text = "The boys are stealing some cookies. A lady is there. It is nice weather."
    row = measure(
        task(text, content_units="boy; mother, lady; theft: steal a cookie | take cookie; sink; wash dishes"),
        measures="semantics",
    )
    assert (row.content_units_found, row.content_units_pct) == (3, 60)
    assert [row.content_units_per_100_words, row.utterances_without_unit_pct] == pytest.approx(
        [300 / 14, 100 / 3], abs=1e-3
    )


@pytest.mark.parametrize("text", ["boy\r\n\r\nsink\r\n", "1. boy\n2) sink", "- boy\n- sink", "boy, sink", "boy;sink;"])
def test_lists_as_people_type_them(text):
    assert [unit.name for unit in read_units(text)] == ["boy", "sink"]


def test_ordinary_recordings_have_no_task_columns(analyze):
    result = analyze({"a.cha": chat(*lines(FROG))}, measures="semantics")
    assert not {"fluency_count", "source_coverage", "content_units_pct"} & set(result.by_recording)
    assert "other people of the reference group" in causes(result)


@pytest.mark.parametrize(
    "text",
    [
        "Um, cat, dog, cow, a pig, polar bear. I can't think of any more. Oh, dogs.",
        "cat dog cow pig um polar bear and dogs",
    ],
)
def test_semantic_fluency_with_troyers_subcategories(measure, text):
    listed = "pets: cat, dog; farm: cow, pig, dog; arctic: polar bear"
    row = measure(task(text, task="Animal fluency (B)", content_units=listed), measures="semantics")
    # cat dog | cow pig | polar bear | dogs
    assert (row.fluency_count, row.fluency_repeats, row.fluency_clusters, row.fluency_switches) == (5, 1, 2, 3)
    assert row.fluency_cluster_size == 0.5


def test_phonemic_fluency(measure):
    row = measure(task("fly, flat, flag, fish, fat, fit, phone, fly.", task="letter fluency: F"), measures="semantics")
    # fly flat flag | fish | fat fit | phone | fly
    assert (row.fluency_count, row.fluency_repeats, row.fluency_clusters, row.fluency_switches) == (6, 1, 2, 4)


def test_semantic_clusters_need_no_list(measure):
    row = measure(
        task("apple, banana, pear, hammer, screwdriver, wrench, shirt, trousers, jacket.", task="semantic fluency"),
        measures="semantics",
        language="en",
    )
    assert (row.fluency_count, row.fluency_clusters, row.fluency_switches, row.fluency_cluster_size) == (9, 3, 2, 2)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "dog cat lion tiger whale guinea pig dogs"),
        ("de", "Hund, Katze, Löwe, Tiger, Wal, Meerschweinchen, Hunde."),
        ("fr", "le chien, le chat, un lion, un tigre, la baleine, le hamster, les chiens."),
        ("ko", "개, 고양이, 사자, 호랑이, 고래, 햄스터, 개."),
    ],
)
def test_animals_have_their_subcategories_built_in(measure, language, text):
    row = measure(task(text, task="fluency"), measures="semantics", language=language)
    # dog cat | lion tiger | whale | guinea pig, dogs
    assert (row.fluency_count, row.fluency_repeats, row.fluency_clusters, row.fluency_switches) == (6, 1, 3, 3)


def test_babble_has_no_meaning(measure):
    row = measure({"a.cha": chat(*(f"CHI: ba{n}@b dada@u gugus@b ." for n in range(8)))}, measures="language,semantics")
    assert (row.mlu_morphemes, row.nouns) == (3, 0)
    assert row[["local_coherence", "word_frequency_zipf"]].isna().all()


@pytest.mark.parametrize("name", ["reading fluency", "Speech fluency", "disfluency sample", "Leseflüssigkeit"])
def test_how_fluently_someone_talks_is_no_trial_of_verbal_fluency(measure, name):
    assert "fluency_count" not in measure(task("dog, cat, cow, pig, horse.", task=name), measures="semantics")


def test_a_list_of_animals_stays_out_of_the_length_of_utterances(analyze):
    files = {
        "talk.txt": "Child: The dog ran.\nChild: He fell.",
        "list.txt": "Child: dog, cat, cow, pig, hen, fox, owl.",
    }
    files["recordings.csv"] = "file,participant,task\ntalk.txt,P1,story\nlist.txt,P1,animal fluency\n"
    assert analyze(files, measures="language").by_participant.mlu_words.tolist() == [2.5]

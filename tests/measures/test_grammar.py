"""The parts of the language family beyond the counts, through whole studies."""

import math

import pandas as pd
import pytest
from msgspec.structs import replace
from samples import causes, chat

from loquela.formats.chat.reader import read_chat
from loquela.language import language_named, parser, parsing
from loquela.measures.declaration import Missing, Sample
from loquela.measures.families import PARTS, parts_of
from loquela.measures.wording import DRAFTED
from loquela.pretrained.store import ModelUnavailable

STORY = [
    "CHI: the dog wants a bone .",
    "CHI: he is sad because the cat took it .",
    "CHI: he want this bone .",
    "CHI: they was running .",
    "CHI: I think the cat falled .",
    "CHI: a big bone .",
]


@pytest.fixture
def language(measure):
    return lambda files, **options: measure(files, measures="language", **options)


def test_every_measure_is_declared_in_full():
    measures = [m for part in parts_of(["language", "interaction", "semantics"]) for m in part.measures if m.per_sample]
    assert [m.name for m in measures if not (m.definition and m.reference)] == []


def test_lees_features_from_typed_tags(language):
    row = language(
        {
            "a.cha": chat(
                "CHI: big dogs run in gardens .",
                "%mor: adj|big n|dog-PL v|run prep|in n|garden-PL .",
                "CHI: the dog runs quickly .",
                "%mor: det:art|the n|dog v|run-3S adv|quickly .",
            )
        }
    )
    assert (row.word_tokens, row.stop_words, row.word_syllables, row.word_types, row.mlu_utterances) == (9, 2, 11, 9, 2)
    assert (row.adjectives, row.adpositions, row.adverbs, row.nouns, row.verbs) == (1, 1, 1, 3, 2)
    assert (row.adjective_types, row.adposition_types, row.adverb_types, row.noun_types, row.verb_types) == (
        1,
        1,
        1,
        2,
        1,
    )
    assert (row.nouns_per_word, row.nouns_per_utterance) == pytest.approx((3 / 9, 3 / 2), abs=1e-4)
    assert (row.noun_variation, row.verb_variation, row.mlu_syllables) == pytest.approx((2 / 3, 1 / 2, 5.5), abs=1e-4)


def test_grammar_of_a_plain_transcript(analyze):
    result = analyze({"a.cha": chat(*STORY)}, measures="language")
    row = result.by_recording.iloc[0]
    assert (row.clause_density, row.subordinate_clauses_pct) == pytest.approx((7 / 5, 200 / 7), abs=1e-3)
    assert (row.verbless_utterances_pct, row.past_tense_pct) == pytest.approx((100 / 6, 300 / 7), abs=1e-3)
    # wants, is, took and falled are marked; "he want" and "they was" are not; "I think" calls for nothing.
    assert (row.finite_verb_contexts, row.overregularisations, row.subject_case_errors) == (6, 1, 0)
    assert [row.finite_verb_morphology_pct, row.tense_omissions_pct, row.agreement_errors_pct] == pytest.approx(
        [400 / 6, 100 / 6, 100 / 6], abs=1e-3
    )
    # Of 28 words: wants, want and think; sad; this; I. Five pronouns stand against six nouns.
    shares = [row.mental_state_words_pct, row.emotion_words_pct, row.deictics_pct, row.first_person_words_pct]
    assert shares == pytest.approx([300 / 28, 100 / 28, 100 / 28, 100 / 28], abs=1e-3)
    assert (row.pronoun_share, row.bare_nouns_pct, row.vague_words_pct) == pytest.approx((5 / 11, 0, 0), abs=1e-3)
    assert result.by_utterance.verb_findings[2] == "tense left out: want"
    assert pd.isna(row.ipsyn)
    assert "fewer than 50 scorable utterances" in causes(result)


def test_dependency_length_and_bare_nouns(language):
    # the>dog 1, dog>ate 1, cake>ate 1; the>boy 1, boy>saw 1, a>cat 2, big>cat 1, cat>saw 3
    row = language({"a.cha": chat(*["CHI: the dog ate cake .", "CHI: the boy saw a big cat ."] * 3)})
    assert (row.dependency_length, row.bare_nouns_pct) == (11 / 8, 25)


def test_word_frequency_agrees_with_wordfreq(language):
    from wordfreq import zipf_frequency

    words = "the dog and a giraffe went to see my elephant".split()
    row = language({"a.cha": chat(*[f"CHI: {' '.join(words)} ."] * 2)})
    assert row.word_frequency_zipf == pytest.approx(sum(zipf_frequency(w, "en") for w in words) / 10, abs=0.01)
    assert row.rare_words_pct == 10


def test_marked_errors_and_omissions(language):
    row = language(
        {"a.slt": "$ Child\nC he *is go/ing.\nC he want/*3s two dog/*s.\nC (he go/*ed) he went.\nC me do it [EU]."}
    )
    assert (row.errors, row.omitted_words, row.omitted_morphemes, row.utterances_with_errors_pct) == (4, 1, 2, 75)
    assert row.errors_per_100_words == pytest.approx(400 / 11, abs=1e-3)


def test_errors_are_unknown_where_nobody_marked_any(language):
    assert pd.isna(language({"a.txt": "Child: He go home.\nMother: Yes."}).errors)


def test_ipsyn_gives_two_points_for_two_different_examples(language):
    lines = [f"CHI: {number} dogs ." for number in range(2, 52)]
    row = language({"a.cha": chat(*lines)})
    # One noun and one plural; many modifiers, two-word phrases and two-word utterances.
    assert (row.ipsyn_nouns, row.ipsyn_verbs, row.ipsyn_questions, row.ipsyn_sentences) == (6, 0, 0, 2)
    assert (row.ipsyn, row.ipsyn_50, row.ipsyn_utterances) == (8, 8, 50)


def test_german_clauses_are_counted_and_listed(analyze):
    text = "Kind: Ich Ball haben will.\nMutter: Warum?\nKind: Ich will spielen, weil ich Zeit habe.\nKind: Kommst du?"
    result = analyze({"a.txt": text}, measures="language")
    row = result.by_recording.iloc[0]
    assert (row.main_verb_final, row.main_verb_second, row.main_verb_first, row.subordinate_verb_final) == (1, 1, 1, 1)
    assert row.main_verb_final_pct == pytest.approx(100 / 3, abs=1e-3)
    assert result.by_utterance.verb_placement[0] == "main final: Ich Ball haben [will]"
    assert "ipsyn" not in result.by_recording
    (page,) = (result.folder / "participants").iterdir()
    assert "Ich Ball haben [will]" in page.read_text()
    assert "Ball" not in (result.folder / "report.html").read_text()


def test_korean_has_eojeols_morphemes_and_syllables(language):
    row = language({"a.cha": chat("CHI: 엄마가 사과를 먹었어요 .", language="kor")})
    assert (row.mlu_words, row.mlu_morphemes, row.mlu_syllables, row.adpositions) == (3, 7, 10, 2)


def test_a_language_with_no_parser_gets_all_that_needs_none(language):
    row = language({"a.cha": chat(*["CHI: el perro come la comida ."] * 4, language="spa")})
    assert (row.mlu_words, row.mlu_syllables, row.stop_words) == (5, 9, 8)
    assert 4 < row.word_frequency_zipf < 8
    assert pd.isna(row.get("mlu_morphemes", math.nan))


TAGGED = chat("CHI: dogs run .", "%mor: n|dog v|run .")  # its typist saw no plural


def test_a_study_takes_everyones_morphemes_from_one_source(analyze):
    files = {"a.cha": TAGGED, "b.cha": chat("CHI: dogs run .")}
    assert list(analyze(files, measures="language").by_recording.mlu_morphemes) == [3, 3]
    result = analyze(files, measures="language", morphology="transcript")
    assert list(result.by_recording.mlu_morphemes.fillna(0)) == [2, 0]
    assert "uses its transcripts' own morphology" in causes(result)


def test_without_the_model_the_counts_survive_and_the_rest_follows_later(analyze, monkeypatch):
    def absent(model):
        raise ModelUnavailable(f"The model {model.name} is not on this computer.", "Get it.")

    files = {"a.cha": chat(*STORY)}
    with monkeypatch.context() as offline:
        offline.setattr(parser, "load", absent)
        parsing._recent.cache_clear()
        result = analyze(files, measures="language", jobs=1)
    row = result.by_recording.iloc[0]
    assert (row.word_tokens, pd.isna(row.mlu_morphemes), pd.isna(row.clause_density)) == (28, True, True)
    assert "en_core_web_sm is not on this computer" in causes(result)
    assert analyze(files, measures="language").by_recording.iloc[0].clause_density == 1.4


def sample_of(text, **changes):
    """With changes to the last utterance."""
    transcript = read_chat(text)
    *earlier, last = transcript.utterances
    changed = replace(transcript, utterances=(*earlier, replace(last, **changes)))
    return Sample(changed, "CHI", language_named("en"), "clan", Missing("", ""), morphology="mor")


def values(part, sample):
    evidence, _ = PARTS[part].observe(sample)
    return evidence if isinstance(evidence, Missing) else PARTS[part].pool([evidence])


def test_an_utterance_that_a_person_retyped_is_parsed_among_the_transcripts_own():
    text = chat(*["CHI: dog .", "%mor: n|dog ."] * 4, "CHI: the cats jumped .")
    assert values("counts", sample_of(text))["mlu_morphemes"] == 1  # as CLAN, which passes over an untagged line
    assert values("counts", sample_of(text, line=None))["mlu_morphemes"] == 9 / 5


def test_a_draft_gives_no_counts_of_what_a_recogniser_tidies_away():
    sample = sample_of(chat(*STORY), drafted=True)
    found = values("counts", sample) | values("grammar", sample)
    withheld = ["filled_pauses", "mazes", "revisions", "errors", "intelligibility_pct", "finite_verb_morphology_pct"]
    assert {found[name] for name in withheld} == {values("fillers", sample)} == {DRAFTED}
    assert found["clause_density"] == 1.4

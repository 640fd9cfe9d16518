import pandas as pd
import pytest
from samples import causes, chat

OLDER = "%mor: det:art|the n|dog v|want-3S n|cookie-PL ."
NEWER = "%mor: det|the-Def-Art noun|dog verb|want-Fin-Ind-Pres-S3 noun|cookie-Plur-Acc ."
COOKIES = "CHI: &-um <the dog> [/] the dog wants cookies ."


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("&-um <the dog> [/] the dog ran .", 3),
        ("no [x 3] .", 1),
        ("I need 0a cup .", 3),
        ("<the xxx> [//] a cup , &+pl please &=laughs .", 3),
        ("I wanna [: want to] go .", 4),
        ("uh yes .", 1),
    ],
)
def test_words_that_clan_counts(measure, line, words):
    assert measure({"a.cha": chat(f"CHI: {line}")}).mlu_words == words


def test_utterances_that_clan_leaves_out_of_mlu_but_not_of_freq(measure):
    row = measure({"a.cha": chat("CHI: I want xxx now .", "CHI: 0 .", "CHI: www .", "CHI: I go .", "EXA: good .")})
    assert (row.mlu_utterances, row.mlu_words, row.word_tokens, row.word_types) == (1, 2, 5, 4)
    assert (row.utterances, row.intelligibility_pct) == (3, 50)


def test_clan_joins_an_interrupted_utterance_to_its_completion(measure):
    row = measure({"a.cha": chat("CHI: I want +/.", "EXA: yes ?", "CHI: +, a cup .")})
    assert (row.mlu_utterances, row.mlu_words) == (1, 4)


@pytest.mark.parametrize(("convention", "morphemes"), [("clan", 5), ("salt", 6)])
@pytest.mark.parametrize(
    "files",
    [
        {"a.cha": chat(COOKIES, OLDER)},
        {"a.cha": chat(COOKIES, NEWER)},
        {"a.slt": "$ Child\nC (um the dog) the dog want/3s cookie/s."},
    ],
)
def test_the_two_conventions_on_any_source(measure, files, convention, morphemes):
    row = measure(files, convention=convention)
    assert (row.mlu_words, row.mlu_morphemes, row.filled_pauses, row.repetitions, row.mazes) == (4, morphemes, 1, 1, 1)


@pytest.mark.parametrize(
    ("word", "older", "newer", "clan", "salt"),
    [
        ("went", "v|go&PAST", "verb|go-Fin-Ind-Past-S3-irr", 1, 1),
        ("went", "v|go&PAST", "verb|go-Fin-Ind-Past-S3", 1, 1),
        ("jumped", "v|jump-PAST", "verb|jump-Fin-Ind-Past-S3", 2, 2),
        ("jumps", "v|jump-3S", "verb|jump-Fin-Ind-Pres-S3", 1, 2),
        ("jump", "v|jump", "verb|jump-Fin-Ind-Pres-S3", 1, 1),
        ("is", "cop|be&3S", "aux|be-Fin-Ind-Pres-S3", 1, 1),
        ("jumping", "part|jump-PRESP", "verb|jump-Part-Pres-S", 2, 2),
        ("children", "n|child&PL", "noun|child-Plur", 2, 1),
        ("dog's", "adj|dog&dn-POSS", "noun|dog~part|s", 2, 2),
        ("dogs'", "n|dog-PL~poss|s", "noun|dog-Plur~part|s", 2, 3),
        ("he's", "pro:sub|he~cop|be&3S", "pron|he-Prs-Nom-S3~aux|be-Fin-Ind-Pres-S3", 2, 2),
        ("there's", "pro:exist|there~cop|be&3S", "pron|there-Int-S1~verb|be-Fin-Ind-Pres-S3", 1, 2),
        ("can't", "mod|can~neg|not", "aux|can-Fin-S~part|not", 2, 2),
        ("don't", "mod|do~neg|not", "aux|do-Fin-Ind-Pres-S1~part|not", 2, 1),
        ("quickly", "adv|quick&dadj-LY", "adv|quickly", 1, 1),
    ],
)
def test_morphemes_are_alike_in_both_dialects(analyze, word, older, newer, clan, salt):
    files = {f"{name}.cha": chat(f"CHI: {word} .", f"%mor: {mor} .") for name, mor in (("a", older), ("b", newer))}
    assert analyze(files).by_recording.mlu_morphemes.tolist() == [clan, clan]
    assert analyze(files, convention="salt").by_recording.mlu_morphemes.tolist() == [salt, salt]


@pytest.mark.parametrize(("convention", "utterances", "mlu"), [("clan", 2, 2), ("salt", 1, 1)])
@pytest.mark.parametrize(
    "files", [{"a.cha": chat("CHI: and then he +...", "CHI: no .")}, {"a.slt": "$ C\nC and then he>\nC no."}]
)
def test_an_abandoned_utterance(measure, files, convention, utterances, mlu):
    row = measure(files, convention=convention)
    assert (row.mlu_utterances, row.mlu_words) == (utterances, mlu)


def test_the_default_convention(analyze):
    assert analyze({"a.cha": chat("CHI: hi .")}).run["settings"]["convention"] == "clan"
    assert analyze({"b.txt": "Child: hi."}).run["settings"]["convention"] == "salt"


def test_salt_counts_roots_and_clan_forms(measure):
    files = {"a.slt": "$ Child\nC Dog/s like the dog."}
    assert (measure(files).word_types, measure(files, convention="clan").word_types) == (3, 4)


def test_plain_text_says_what_it_cannot_show(analyze):
    analysis = analyze({"a.txt": "Child: um the dog, the dog wants cookies"})
    row = analysis.by_recording.iloc[0]
    assert (row.mlu_words, row.filled_pauses, row.repetitions) == (4, 1, 1)
    assert (row.mlu_morphemes, row.nouns) == (6, 2)
    assert row[["revisions", "errors", "vocd_d"]].isna().all()
    assert all(name in causes(analysis) for name in ("revisions", "errors", "vocd_d"))


def test_salt_without_slashes_has_no_morphemes_unless_none_is_needed(measure):
    assert pd.isna(measure({"a.slt": "$ Child\nC the dog wants cookies."}, morphology="transcript").mlu_morphemes)
    assert measure({"a.slt": "$ Child\nC dog want cookie."}, morphology="transcript").mlu_morphemes == 3
    assert measure({"a.slt": "$ Child\nC the dog wants cookies."}).mlu_morphemes == 6


def test_subtitles_without_fillers_are_not_zero_fillers(measure):
    assert pd.isna(measure({"a.srt": "1\n00:00:01,000 --> 00:00:02,000\nThe dog ran.\n"}).filled_pauses)


def test_untranscribed_speech_is_not_zero_words(measure):
    assert pd.isna(measure({"a.cha": chat("CHI: www .")}).word_tokens)


@pytest.mark.parametrize("mor", [OLDER, NEWER])
def test_parts_of_speech(measure, mor):
    row = measure({"a.cha": chat(COOKIES, mor)})
    assert (row.nouns, row.verbs, row.determiners, row.adverbs, row.lexical_density) == (2, 1, 1, 0, 0.75)


def test_mazes(measure):
    row = measure({"a.cha": chat("CHI: &-um <a cat> [//] the dog &+r ran .", "CHI: no [x 3] .")})
    assert (row.mazes, row.revisions, row.repetitions, row.filled_pauses) == (3, 1, 2, 1)
    assert row.maze_words_pct == pytest.approx(100 * 6 / 10)


def test_vocd_is_of_lemmas_where_there_is_morphology(measure):
    forms = [f"CHI: w{n}a w{n}as the ." for n in range(20)]
    tagged = [line for n, form in enumerate(forms) for line in (form, f"%mor: n|w{n}a n|w{n}a-PL det|the .")]
    same = [form.replace("as ", "a ") for form in forms]
    assert measure({"a.cha": chat(*tagged)}).vocd_d == measure({"a.cha": chat(*same)}).vocd_d
    assert measure({"a.cha": chat(*forms)}).vocd_d > measure({"a.cha": chat(*same)}).vocd_d


def test_sixty_words_in_thirty_seconds_of_a_two_minute_sample(analyze):
    twenty = " ".join(["dog"] * 20)
    lines = [
        "EXA: go . 0-10",
        *(f"CHI: {twenty} . {start}-{start + 10}" for start in (10, 40, 70)),
        "EXA: end . 110-120",
    ]
    analysis = analyze({"a.cha": chat(*lines)})
    row, labels = analysis.by_recording.iloc[0], analysis.dictionary.set_index("name")["label"]
    assert (row.words_per_minute, row.words_per_minute_elapsed) == (120, 30)
    assert "own" in labels["words_per_minute"]
    assert "SALT" in labels["words_per_minute_elapsed"]


def test_salts_clock_gives_the_elapsed_rate_and_no_utterance_times(analyze):
    analysis = analyze({"a.slt": "$ Child\n- 1:00\nC one two three.\n- 1:30\nC after the clock."})
    assert analysis.by_recording.words_per_minute_elapsed[0] == 6
    assert analysis.by_recording.words_per_minute.isna().all()
    assert analysis.by_utterance.start_s.isna().all()


def test_a_participant_is_pooled_not_averaged(analyze):
    files = {
        "P1_a.cha": chat("CHI: one two three four five ."),
        "P1_b.cha": chat("CHI: one .", "CHI: two .", "CHI: six ."),
    }
    row = analyze(files | {"participants.csv": "participant\nP1"}).by_participant.iloc[0]
    assert (row.recordings, row.mlu_words, row.word_tokens, row.word_types) == (2, 2, 8, 6)

import pytest
from samples import said

from loquela.formats.prose import read_prose
from loquela.formats.registry import read_file
from loquela.formats.subtitles import read_subtitles
from loquela.formats.text import has_speaker_prefixes, read_text_transcript
from loquela.transcript import Anchor, Span

TALK = [("Examiner", "What is it", None), ("Child", "A big dog", None), ("Child", "It barks", None)]


@pytest.mark.parametrize(
    "text",
    [
        "Examiner: What is it?\nChild: A big dog.\nChild: It barks.",
        "Examiner:\tWhat is it?\n\n\nChild : A big dog. It barks.",
        "Play session\nDate: 3 May\n\nExaminer: What is it?\nChild: A big\n  dog.\nIt barks.",
        "Examiner:\nWhat is it?\n\nChild:\nA big dog.\nchild: It barks.",
        "[00:00:05] Examiner: What is it?\n[00:00:09] Child: A big dog! It barks!",
        "**Examiner:** What is it?\n**Child:** “A big dog.” It barks",
        "Examiner\tWhat is it?\nChild\tA big dog.\nChild\tIt barks.",
        "Examiner - What is it?\nChild \u2013 A big dog.\nChild - It barks.",
        "[Examiner] What is it?\n[Child] A big dog.\nIt barks.",
        "1. Examiner: What is it?\n2. Child: A big dog.\n3) Child: It barks.",
        "1\tExaminer:\tWhat is it?\n2\tChild:\tA big dog.\n3\tIt barks.",
        "- Examiner: What is it?\n- Child (laughing): A big dog.\n• Child; It barks.",
        "Examiner: What is it? Child: A big dog. Child: It barks.",
        "Examiner  0:03\nWhat is it?\n\nChild  0:05\nA big dog. It barks.\n\nTranscribed by https://example.org",
        "00:00:03 Examiner\nWhat is it?\n00:00:05 Child\nA big dog.\nIt barks.",
        "Examiner (00:03):\nWhat is it?\n\nChild (00:05):\nA big dog. It barks.",
        "Child: Tim\nAge: 5;3\nExaminer: Jane Doe\n\nExaminer: What is it?\nChild: A big dog. It barks.",
    ],
)
def test_prefixed_text_as_people_type_it(text):
    assert said(read_text_transcript(text)) == TALK
    assert has_speaker_prefixes(text)


@pytest.mark.parametrize(
    "text", ["Mom - look\nthe dog; he ran\n[music] Dad\n3 dogs", "0:03 Mom\n0:05 Dad\n0:07 Mom\n0:09 3-4 dogs"]
)
def test_speech_that_looks_a_little_like_a_label_stays_speech(text):
    assert [(who, bool(words)) for who, words, _ in said(read_text_transcript(text))] == [("SPK", True)] * 4


@pytest.mark.parametrize("times", ["0.500000\t2.000000\t", "0:00.5 - 0:02 ", "[00:00.500 --> 00:02.000]  "])
def test_times_before_the_words(times):
    assert said(read_text_transcript(f"{times}Child: A dog.")) == [("Child", "A dog", (0.5, 2))]


def test_a_late_prefix_does_not_turn_the_speech_above_it_into_a_title():
    transcript = read_text_transcript("the dog ran.\n" * 20 + "Mom: stop.")
    assert [utterance.speaker for utterance in transcript.utterances] == ["SPK"] * 20 + ["Mom"]
    assert [problem.line for problem in transcript.problems] == [1]


def test_time_stamps_are_anchors_and_not_times():
    transcript = read_text_transcript("[00:05] Child: one.\n[01:05] Child: two.")
    assert transcript.anchors == (Anchor(0, 5), Anchor(1, 65))
    assert not any(utterance.span for utterance in transcript.utterances)


def test_without_prefixes_a_line_or_a_sentence_is_an_utterance():
    text = "the dog ran\nHe said: stop. Mr. Fox came at 5:30 with 1.5 apples\n"
    assert [words for _, words, _ in said(read_text_transcript(text))] == [
        "the dog ran",
        "He said stop",
        "Mr Fox came at 5:30 with 1.5 apples",
    ]


@pytest.mark.parametrize(
    "text", ["Notes on the study.\nNote: ask about it.\nWarning: loud.", "dog\tD AO G\ncat\tK AE T\n"]
)
def test_notes_and_word_lists_are_not_conversations(text):
    assert not has_speaker_prefixes(text)


def test_remarks_in_brackets_are_not_words():
    (utterance,) = read_prose("A", "the [inaudible] ca- cat (laughs) of [NAME] {door} <noise> is...")
    kinds = "word unintelligible fragment word event word word comment event word"
    assert [token.kind for token in utterance.tokens] == kinds.split()
    assert utterance.ending == "abandoned"


def test_quotation_marks_go_and_apostrophes_stay():
    (utterance,) = read_prose("A", "tha(t)'s the girls' 'big dog'.")
    assert utterance.words == ["that's", "the", "girls'", "big", "dog"]


def test_sentences_that_share_a_span_get_estimated_times():
    first, second = read_prose("A", "One two. Six ten.", Span(2, 4))
    assert (first.span, second.span, first.estimated) == (Span(2, 3), Span(3, 4), True)


SRT = "1\n00:00:01,000 --> 00:00:02,000\nChild: <i>The dog</i>\nand the cat\n\n"
SRT += "2\n00:00:02,200 --> 00:00:03,000\nran off.\n"
VTT = "WEBVTT\n\nNOTE a remark\n\nfirst\n00:01.000 --> 00:03.000 align:start\n"
VTT += "<v Child>The dog and the cat ran&nbsp;off.</v>\n"


@pytest.mark.parametrize("text", [SRT, VTT, SRT.replace("\n\n", "\n"), SRT.replace("\n", "\n\n")])
def test_subtitles_are_joined_into_sentences(text):
    assert said(read_subtitles(text, "srt")) == [("Child", "The dog and the cat ran off", (1, 3))]


def cues(*texts):
    return "\nWEBVTT\n\n" + "".join(f"cue\n00:0{n}.000 --> 00:0{n + 1}.000\n{t}\n\n" for n, t in enumerate(texts))


def test_the_names_that_video_calls_give():
    names = ["Doe, Jane", "Tim's iPad (he/him)"] * 2
    read = read_subtitles(cues(*(f"{name}: Hi." for name in names)), "vtt")
    assert [row[:2] for row in said(read)] == [("Doe, Jane", "Hi"), ("Tim's iPad", "Hi")] * 2


def test_two_voices_on_one_line():
    read = read_subtitles(cues("<v Mother>Hello.</v> <v Child>Hi mum.</v>"), "vtt")
    assert [row[:2] for row in said(read)] == [("Mother", "Hello"), ("Child", "Hi mum")]


def test_rolling_captions_count_once_and_a_repeated_word_twice():
    rolling = cues(" \nthe<00:00.500><c> dog</c>", "the dog\n ", "the dog\nran off", "ran off\n ")
    assert [words for _, words, _ in said(read_subtitles(rolling, "vtt"))] == ["the dog", "ran off"]
    assert len(read_subtitles(cues("No.", "No.", "No."), "vtt").utterances) == 3


@pytest.mark.parametrize(("text", "format"), [(SRT, "srt"), (VTT, "srt"), ("E What?\nC The dog/s.\n", "slt")])
def test_a_txt_that_holds_another_format(tmp_path, text, format):
    (tmp_path / "a.txt").write_text(text)
    assert read_file(tmp_path / "a.txt").format == format


def test_bad_subtitle_times_are_named():
    transcript = read_subtitles("1\n00:00:05,000 --> 00:00:02,000\nHello.\n", "srt")
    assert (said(transcript), transcript.problems[0].line) == ([("SPK", "Hello", None)], 2)


def test_a_mistyped_title_is_no_new_speaker():
    labels = ["Child", "Examiner", "Child", "Chlid", "Child", "Chloe", "Anna", "Anna", "Anna", "Anne"]
    read = read_text_transcript("".join(f"{label}: look here.\n" for label in labels))
    assert [utterance.speaker for utterance in read.utterances] == [*labels[:3], "Child", *labels[4:]]

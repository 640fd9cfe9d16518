"""The checks on Whisper's words, with a recogniser that fails on cue."""

from itertools import pairwise

import numpy as np
import pytest
from dialogues import joined, recorded, turns
from hypothesis import given
from hypothesis import strategies as st

from loquela.pretrained.whisper import whisper_named
from loquela.recognition.draft import draft
from loquela.recognition.speakers.hearing import Heard, spans
from loquela.recognition.words import faults
from loquela.recognition.words.passages import LONGEST_S, passages
from loquela.recognition.words.recogniser import Reading, Recogniser, Word
from loquela.recognition.words.transcription import PROMPTS, placed
from loquela.transcript import Kind, Label, Span, merge, subtract


def spread(text, start, end):
    times = np.linspace(start, end, len(text.split()) + 1).tolist()
    return [Word(word, a, b, 0.9) for word, (a, b) in zip(text.split(), pairwise(times), strict=True)]


def text_of(words):
    return " ".join(word.text for word in words)


@pytest.mark.parametrize("text", ["no no no no", "아니 아니 아니", "I want it. I want it. I want it."])
def test_repeats_that_take_time_are_kept(text):
    words = spread(text, 0, 0.25 * len(text.split()))
    assert faults.without_loops(Reading(words, True)) == (words, False)


def test_copies_with_no_time_of_their_own_are_a_loop():
    kept, looped = faults.without_loops(Reading(spread("the dog ran", 0, 1) + spread("the dog ran " * 3, 1, 1.1), True))
    assert (text_of(kept), looped) == ("the dog ran", True)


def test_copies_that_never_end_are_a_loop_even_with_time():
    kept, looped = faults.without_loops(Reading(spread("so " + "thank you " * 20 + "tha", 0, 20), False))
    assert (text_of(kept), looped) == ("so thank you", True)


@pytest.fixture
def drafted(monkeypatch):
    """Drafts three turns with a recogniser that gives `answer(seconds, prompt)`; also gives the number of readings."""

    def run(answer, language="en", count=3):
        calls = []

        def read(_self, encoded, _language, prompt=""):
            calls.append(prompt)
            return [answer(seconds, prompt) for seconds in encoded.durations_s]

        monkeypatch.setattr(Recogniser, "read", read)
        samples, times = joined(turns("CHI")[:count], gap_s=1.5)
        return draft(recorded(samples), whisper_named("tiny"), language=language), times, len(calls)

    return run


def test_sentences_that_a_prompt_makes_vanish_are_read_again(drafted):
    def answer(seconds, prompt):
        return Reading(spread("First one.", 0.3, 1.8) if prompt else spread("a b c d e f g h i j.", 0.3, seconds), True)

    transcript, _, readings = drafted(answer)
    assert [word for u in transcript.utterances for word in u.words] == ["First", "one", *"abcdefghij"]
    assert (readings, transcript.problems) == (2, ())


def test_speech_that_never_gets_words_is_flagged_and_keeps_its_time(drafted):
    transcript, times, _ = drafted(lambda _, prompt: Reading(spread("First one.", 0.3, 1.8) if prompt else [], True))
    assert [u.text for u in transcript.utterances] == ["First one.", "www", "www"]
    assert np.allclose([(u.span.start, u.span.end) for u in transcript.utterances[1:]], times[1:], atol=0.35)
    assert "no words in the draft at 0:04, 0:08" in transcript.problems[0].cause


def test_a_loop_that_comes_again_is_flagged_and_left_out(drafted):
    transcript, _, _ = drafted(lambda seconds, _: Reading(spread("go on " * 40, 0.3, seconds), False))
    assert [word for u in transcript.utterances for word in u.words] == ["go", "on"]
    assert "stuck in a loop at 0:01" in transcript.problems[0].cause


@pytest.mark.parametrize("language", PROMPTS)
def test_an_echo_of_the_prompt_is_not_kept(drafted, language):
    transcript, _, _ = drafted(lambda s, prompt: Reading(spread(prompt or "a b c d.", 0.3, s - 0.3), True), language, 1)
    assert [u.text for u in transcript.utterances] == ["a b c d."]


@pytest.mark.parametrize(
    ("language", "text", "utterances", "fillers"),
    [
        ("en", "I um want uh that", ["I um want uh that"], ["um", "uh"]),
        ("en", 'Mr. Bear is... here! "Is he?"', ["Mr Bear is here!", "Is he?"], []),
        ("en", "A b- ball, er, 3.5", ["A b- ball, er, 3.5"], ["er"]),
        ("de", "Er geht, ähm, um 5.", ["Er geht, ähm, um 5."], ["ähm"]),
        ("fr", "Euh, c'est quoi ? Rien", ["Euh, c'est quoi?", "Rien"], ["Euh"]),
        ("ko", "음, 사과 주세요.", ["음, 사과 주세요."], ["음"]),
    ],
)
def test_words_become_utterances_with_their_languages_fillers(drafted, language, text, utterances, fillers):
    transcript, _, _ = drafted(lambda seconds, _: Reading(spread(text, 0.3, seconds - 0.3), True), language, 1)
    assert [u.text for u in transcript.utterances] == utterances
    assert [t.text for u in transcript.utterances for t in u.tokens if t.kind is Kind.FILLER] == fillers


def test_a_repeat_is_a_maze_and_insisting_is_not(drafted):
    for text, mazed in (("the boy the boy fell.", {0, 1}), ("no no no no.", set())):
        transcript, _, readings = drafted(lambda s, _, t=text: Reading(spread(t, 0.3, s - 0.3), True), count=1)
        (utterance,) = transcript.utterances
        assert (utterance.text, utterance.marked({Label.REPETITION}), readings) == (text, mazed, 1)


def test_swiss_german_is_its_own_language_and_the_draft_says_that_it_is_translated(drafted):
    transcript, _, _ = drafted(lambda s, _: Reading(spread("Ich bin heim gegangen.", 0.3, s - 0.3), True), "gsw", 1)
    assert transcript.language == "gsw" and "Standard German" in transcript.problems[0].cause


@given(st.lists(st.integers(1, 900), min_size=2, max_size=12), st.lists(st.floats(0, 1), max_size=30))
def test_passages_hold_all_speech_and_words_land_in_order_within_it(lengths, shares):
    flags = np.repeat(np.arange(len(lengths)) % 2, lengths).astype("f4")
    heard = Heard(flags, 0 * flags, np.zeros((len(flags), 2, 3)), np.zeros((len(flags), 3)), flags[:, None])
    speech = spans(heard.speaking)
    found = passages(heard, speech, len(flags) * 0.04)
    stretches = [stretch for passage in found for stretch in passage.stretches]
    assert all(a.end <= b.start for a, b in pairwise(stretches))
    assert sum(left.duration for span in speech for left in subtract(span, merge(stretches))) < 1e-6
    for passage in found:
        assert passage.duration_s <= LONGEST_S + 0.01
        own = [shared for stretch in passage.stretches for span in speech if (shared := span & stretch)]
        times = sorted(share * passage.duration_s for share in shares)
        reading = Reading([Word(f"w{i}", a, b, 1) for i, (a, b) in enumerate(pairwise(times))], True)
        words = placed(reading, passage, own)[0] if own else []
        edges = [time for word in words for time in (word.start, word.end)]
        assert edges == sorted(edges)
        assert all(time in Span(own[0].start - 0.05, own[-1].end + 0.01) for time in edges)

"""Drafts by the smallest real Whisper."""

import difflib

import ctranslate2
import numpy as np
import pytest
from dialogues import dialogue, hiss, joined, recorded, turns

from loquela import LoquelaError
from loquela.audio.simulation import noise
from loquela.audio.sound import RATE, Sound
from loquela.pretrained.whisper import whisper_named
from loquela.recognition.draft import draft
from loquela.recognition.words import recogniser
from loquela.transcript import Ending, Kind, Label, Role

TINY = whisper_named("tiny")


@pytest.fixture(scope="module")
def drafted():
    return draft(recorded(dialogue()[0]), TINY)


def said(utterances):
    return [(word.casefold(), u.speaker == "CHI") for u in utterances for word in u.words]


def test_a_dialogue_gets_its_language_speakers_and_words(drafted):
    assert (drafted.language, drafted.format) == ("en", "draft")
    assert {(s.id, s.role, s.doubt) for s in drafted.speakers} == {("CHI", Role.CHILD, ""), ("ADU", Role.ADULT, "")}
    assert difflib.SequenceMatcher(None, said(drafted.utterances), said(dialogue()[1]), False).ratio() > 0.85
    assert all(utterance.drafted for utterance in drafted.utterances)
    assert sum(u.ending is Ending.QUESTION for u in drafted.said_by("ADU")) >= 3


def test_words_have_confidences_and_lie_within_their_speakers_turns(drafted):
    tokens = [(u.speaker == "CHI", t) for u in drafted.utterances for t in u.tokens if t.kind is Kind.WORD]
    assert all(0 <= token.confidence <= 1 for _, token in tokens)
    inside = [any(t.span.middle in u.span for u in dialogue()[1] if (u.speaker == "CHI") == c) for c, t in tokens]
    assert np.mean(inside) > 0.98


def test_fillers_and_repeats_are_kept(drafted):
    assert sum(token.kind is Kind.FILLER for u in drafted.utterances for token in u.tokens) >= 2
    assert [u.words[1] for u in drafted.utterances if u.has(Label.REPETITION)] == ["funny"]


def test_what_is_really_said_again_and_again_is_kept():
    transcript = draft(recorded(joined([turns("EXA")[3]] * 4, gap_s=0.3)[0]), TINY, language="en")
    assert [word for word, _ in said(transcript.utterances)] == ["and", "then", "what"] * 4
    assert transcript.problems == ()


@pytest.mark.parametrize("kind", ["pink", "fan", "clatter", "hum"])
def test_room_noise_gives_an_empty_transcript(kind):
    samples = 0.02 * noise(kind, Sound(hiss(30), RATE), np.random.default_rng(1)).samples
    transcript = draft(recorded(samples), TINY)
    assert transcript.utterances == () and "No speech" in transcript.problems[0].cause


@pytest.mark.parametrize("seconds", [0.001, 0.3, 10.0, 120.01])
def test_silence_of_any_length_gives_an_empty_transcript(seconds):
    assert draft(recorded(hiss(seconds, level=0)), TINY).utterances == ()


def test_a_language_that_the_model_lacks_is_named():
    with pytest.raises(LoquelaError, match="does not know the language 'xx'"):
        draft(recorded(turns("EXA")[0]), TINY, language="xx")


def test_a_gpu_that_cannot_be_used_leaves_the_cpu(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    loaded = recogniser.load_recogniser.__wrapped__(TINY.get(), 1, 1)
    assert loaded.read(loaded.encode([turns("EXA")[0]]), "en")[0].words[1].text == "me"

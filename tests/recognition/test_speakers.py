from itertools import product

import numpy as np
import pytest
from dialogues import dialogue, joined, recorded, turns
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from loquela import LoquelaError
from loquela.audio.simulation import reverberate
from loquela.audio.sound import RATE, Sound
from loquela.recognition.speakers.blocks import best_path
from loquela.recognition.speakers.channels import balance
from loquela.recognition.speakers.hearing import hear
from loquela.recognition.speakers.roles import Voice, name_speakers
from loquela.recognition.speakers.separation import Hints, separate, separate_again, voice_of
from loquela.transcript import Role, Span, Speaker, Transcript, Utterance


def who(heard, times, hints=None):
    found = separate(heard, hints or Hints())
    return [found.speakers[found.active[heard.steps(Span(*each))].sum(axis=0).argmax()].id for each in times]


def alternating(first, second, count=4):
    return joined([turn for pair in zip(first[:count], second[:count], strict=True) for turn in pair])


def test_a_quiet_child_and_a_loud_adult_in_one_room():
    samples, times = alternating(turns("EXA"), [0.2 * turn for turn in turns("CHI")])
    room = reverberate(Sound(samples, RATE), np.random.default_rng(0), rt60_s=0.4, direct_db=3)
    assert who(hear(recorded(room.samples)), times) == ["ADU", "CHI"] * 4


@pytest.mark.parametrize(
    ("speaker", "expected"), [("CHI", Speaker("CHI", Role.CHILD)), ("EXA", Speaker("ADU", Role.ADULT))]
)
def test_one_voice_is_one_speaker(speaker, expected):
    for parts in (turns(speaker)[:1], turns(speaker)):
        assert separate(hear(recorded(joined(parts)[0])), Hints()).speakers == (expected,)


def test_the_level_of_the_recording_changes_nothing():
    samples = dialogue()[0][: 15 * RATE]
    loud, faint = (separate(hear(recorded(gain * samples)), Hints()) for gain in (1, 0.01))
    assert loud.speakers == faint.speakers and (loud.active == faint.active).mean() > 0.99


def test_two_people_with_one_voice_are_told_apart_by_their_channels_alone():
    own = turns("CHI")
    left, times = alternating(own, [0.2 * turn for turn in own[4:]])
    right, _ = alternating([0.2 * turn for turn in own], own[4:])
    heard = hear(recorded(left, right))
    found = who(heard, times)
    assert found == found[:2] * 4 and found[0] != found[1]
    assert any(speaker.doubt for speaker in separate(heard, Hints()).speakers)


def test_the_child_on_the_left_and_the_adult_on_the_right_are_both_heard():
    left, times = alternating([0 * turn for turn in turns("EXA")], turns("CHI"))
    right, _ = alternating(turns("EXA"), [0 * turn for turn in turns("CHI")])
    assert who(hear(recorded(left, right)), times) == ["ADU", "CHI"] * 4


@pytest.mark.parametrize("gain", [1, 0.1, 0])
def test_channels_that_hold_the_same_voices_stand_for_nobody(gain):
    samples, _ = alternating(turns("EXA"), turns("CHI"), 2)
    assert balance(hear(recorded(samples, gain * samples))) is None


def test_the_number_of_speakers_and_marked_voices_are_obeyed():
    samples, times = alternating(turns("EXA"), turns("CHI"))
    heard = hear(recorded(samples))
    assert len(set(who(heard, times, Hints(count=1)))) == 1
    marked = {"Mia": [Span(*times[3])], "MOT": [Span(*times[0])]}
    assert who(heard, times, Hints(marked=marked)) == ["MOT", "Mia"] * 4
    with pytest.raises(LoquelaError, match="no speech where the voice of MOT"):
        separate(heard, Hints(marked={"MOT": [Span(500, 503)]}))


def test_an_examiner_is_known_again_in_another_recording_and_is_never_the_target():
    samples, _ = joined(turns("EXA")[:3])
    hints = Hints(known={"EXA": voice_of(recorded(samples), Span(0, 7), "EXA")})
    samples, times = alternating(turns("EXA", "S02")[2:], turns("CHI", "S02"), 3)
    assert who(hear(recorded(samples)), times, hints) == ["EXA", "CHI"] * 3
    (alone,) = separate(hear(recorded(joined(turns("EXA", "S02"))[0])), hints).speakers
    assert "examiner" in alone.doubt


def test_a_transcript_is_separated_again_from_marked_voices():
    samples, times = alternating(turns("EXA"), turns("CHI"))
    utterances = (*(Utterance("X", (), span=Span(*each)) for each in times), Utterance("X", ()))
    marked = {"A": [Span(*times[0])], "B": [Span(*times[1])]}
    assert separate_again(recorded(samples), Transcript(utterances, ()), marked) == [*"ABABABAB", "X"]


@pytest.mark.parametrize(
    ("odds", "participant", "names", "doubted"),
    [
        ([4, -4], None, ["CHI", "ADU"], False),
        ([-4, -3], None, ["AD1", "AD2"], False),
        ([4, 0.3], None, ["CHI", "ADU"], False),
        ([1.0, -4], None, ["CHI", "ADU"], True),
        ([1.5, -4], Role.CHILD, ["CHI", "ADU"], False),
        ([0.3, -4], Role.ADULT, ["AD1", "AD2"], False),
        ([1.2, 0.8], Role.CHILD, ["CHI", "ADU"], True),
        ([4.5, 2], None, ["CHI", "ADU"], False),
        ([4.5, 4], None, ["CHI", "ADU"], True),
        ([-4], None, ["ADU"], False),
        ([-4], Role.CHILD, ["ADU"], True),
        ([4, -4], Role.ADULT, ["CHI", "ADU"], True),
    ],
)
def test_roles_and_doubts(odds, participant, names, doubted):
    speakers = name_speakers([Voice("", 30, each, np.ones(2)) for each in odds], range(len(odds)), {}, participant)
    assert ([s.id for s in speakers], any(s.doubt for s in speakers)) == (names, doubted)


def test_a_child_who_is_heard_only_in_short_bits_beside_an_adult_is_doubted():
    samples, _ = alternating(turns("EXA"), [turn[: round(0.9 * RATE)] for turn in turns("CHI")])
    assert [s.role for s in separate(hear(recorded(samples)), Hints()).speakers if "bits" in s.doubt] == [Role.CHILD]


def test_a_lone_childs_voice_with_a_less_childlike_part_is_doubted_unless_it_is_said_to_be_one():
    samples, times = joined(turns("CHI"))
    heard = hear(recorded(samples))
    for rows in (heard.voices[heard.steps(Span(*each))] for each in times[::3]):
        rows[:, 1] = 0  # even odds of a child, in a voice that is a little different
        rows[:, 2:4] += 1.2 * rows[:, :1]
    assert [bool(s.doubt) for count in (None, 1) for s in separate(heard, Hints(count)).speakers] == [True, False]


def test_of_two_adults_the_one_who_is_not_the_examiner_is_the_target():
    voices = [Voice("INV", 30, -4, np.ones(2)), Voice("", 30, -4, np.ones(2))]
    assert [speaker.target for speaker in name_speakers(voices, [0, 1], {}, None)] == [False, True]


def test_a_child_who_is_known_from_other_visits_stays_the_child():
    voices = [Voice("", 30, 4, np.array([1.0, 0])), Voice("", 30, -3, np.array([0, 1.0]))]
    speakers = name_speakers(voices, [0, 1], {"Emma": np.array([1.0, 0])}, Role.CHILD)
    assert speakers == (Speaker("Emma", Role.CHILD), Speaker("ADU", Role.ADULT))


def test_the_adult_beside_the_examiner_is_not_measured_as_a_silent_child():
    voices = [Voice("EXA", 30, -4, np.ones(2)), Voice("", 30, -3, np.ones(2))]
    assert "participant is a child" in name_speakers(voices, [0, 1], {}, Role.CHILD)[1].doubt


@given(arrays(float, (5, 3), elements=st.integers(-5, 5)), arrays(float, 5, elements=st.integers(0, 4)))
def test_the_best_path_is_the_best_of_all_paths(scores, costs):
    def total(path):
        return scores[range(5), path].sum() - costs[1:] @ (np.diff(path) != 0)

    assert total(best_path(scores, costs)) == max(map(total, product(range(3), repeat=5)))

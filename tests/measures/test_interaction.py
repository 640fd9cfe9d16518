import numpy as np
import pandas as pd
import pytest
from samples import causes, chat

from loquela.audio.tracks import Tracks
from loquela.formats.chat.reader import read_chat
from loquela.language import language_named
from loquela.measures.declaration import Missing, Sample
from loquela.measures.interaction import echoes, entrainment

TALK = [
    "EXA: what is that ? 0-1",
    "CHI: a big dog . 1.5-2.5",
    "CHI: he runs . 3-4",
    "EXA: is he fast ? 4-5",
    "EXA: where does he go ? 5-6",
    "CHI: home . 7-8",
    "EXA: why ? 8.5-9",
    "CHI: 0 [=! shrugs] .",
    "EXA: is he tired ? 10-11",
    "CHI: are you ? 10.5-12",
    "EXA: no . 12-13",
    "CHI: good . 15-16",
    "EXA: bye . 16-17",
    "CHI: bye . 17.2-18",
]


def sample_of(lines, tracks=Missing("", ""), language="en"):  # noqa: B008
    return Sample(read_chat(chat(*lines)), "CHI", language_named(language), "clan", tracks)


def test_turns_questions_and_times(analyze):
    result = analyze({"a.cha": chat(*TALK)}, measures="interaction")
    row = result.by_recording.iloc[0]
    assert (row.turns, row.utterances_per_turn, row.words_per_turn, row.partner_questions) == (5, 1.2, 2, 5)
    assert (row.share_of_words_pct, row.questions_asked_pct) == pytest.approx((1000 / 26, 100 / 6), abs=1e-3)
    assert (row.questions_answered_pct, row.response_latency_s) == (60, 0.5)  # of 0.5, 1, -0.5, 2 and 0.2
    assert (row.overlapping_utterances_pct, row.overlap_time_pct) == pytest.approx((100 / 6, 50 / 6.3), abs=1e-3)
    assert row.share_of_time_pct == pytest.approx(630 / 12.8, abs=1e-3)
    assert pd.isna(row.wh_answered_pct)
    rows = result.by_utterance
    assert list(rows.previous_speaker[1:4]) == ["EXA", "CHI", "CHI"]
    assert list(rows.previous_turn[1:4]) == ["partner", "own", "partner"]
    assert list(rows.previous_sentence_type[[1, 4, 8]]) == ["wh", "yes_no", "wh"]


def test_answers_by_kind_of_question(measure):
    lines = ["EXA: who ? 0-1", "CHI: me . 1.25-2", "EXA: sure ?", "EXA: well ."]
    lines = [
        line.replace("0-1", f"{3 * n}-{3 * n + 1}").replace("1.25-2", f"{3 * n + 1.25}-{3 * n + 2}")
        for n in range(5)
        for line in lines
    ]
    row = measure(
        {"a.cha": chat(*(f"{line} 20-21" if "well" in line else line for line in lines))}, measures="interaction"
    )
    assert (row.wh_answered_pct, row.yes_no_answered_pct, row.answer_latency_s) == (100, 0, 0.25)


def test_times_that_abut_show_no_latency(analyze):
    lines = [f"{'CHI' if n % 2 else 'EXA'}: well then . {n}-{n + 1}" for n in range(12)]
    result = analyze({"a.cha": chat(*lines)}, measures="interaction")
    assert result.by_recording.iloc[0][["response_latency_s", "overlap_time_pct"]].isna().all()
    assert "begin where the one before ends" in causes(result)


def test_a_monologue_has_no_turns(analyze):
    result = analyze({"a.cha": chat(*["CHI: a dog ."] * 12)}, measures="interaction")
    row = result.by_recording.iloc[0]
    assert (pd.isna(row.turns), pd.isna(row.echoes_pct)) == (True, True)
    assert row.self_repetitions_pct == pytest.approx(1100 / 12, abs=1e-3)
    assert "Nobody else speaks" in causes(result)


@pytest.mark.parametrize(
    "files",
    [
        {"a.cha": chat("CHI: &-um &-uh I &-um go .", "CHI: um it is &-uh &-um big .")},
        {"a.txt": "Kind: Ähm äh ich ähm gehe.\nKind: Ähm das ist äh ähm groß."},
    ],
)
def test_um_and_uh_by_position(measure, files):
    row = measure(files, measures="interaction")
    assert (row.um_initial, row.um_medial, row.uh_initial, row.uh_medial) == (2, 2, 1, 1)
    assert (row.um_share, pd.isna(row.um_share_initial)) == (pytest.approx(4 / 6, abs=1e-4), True)


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["EXA: do you want juice ?", "CHI: do you want juice ?"], "exact"),
        (["EXA: oh , a train !", "CHI: &-um a train ."], "exact"),
        (["EXA: look at the train .", "EXA: okay ?", "CHI: look at the train ."], "exact"),
        (["EXA: do you want juice ?", "CHI: want juice ."], "modified"),
        (["EXA: here is a car .", "CHI: car ."], "modified"),
        (["EXA: you want the ball .", "CHI: I want the ball ."], "modified"),
        (["EXA: do you want milk or juice ?", "CHI: juice ."], ""),
        (["EXA: hi .", "CHI: hi ."], ""),
        (["EXA: I don't know .", "CHI: I don't know ."], ""),
        (["EXA: it is a dog .", "CHI: my cat is a very bad one ."], ""),
        (["EXA: a train . 0-1", "CHI: a train . 20-21"], ""),
        (["EXA: a train .", "EXA: look .", "EXA: come here .", "CHI: a train ."], ""),
        (["CHI: a train .", "CHI: a train ."], "self"),
        (["CHI: a train .", "EXA: a train ?", "CHI: a train ."], "self"),
    ],
)
def test_echoes(lines, kind):
    assert list(echoes.find_echoes(sample_of(lines)))[-1].kind == kind


def test_echoes_are_counted_and_quoted(analyze):
    lines = [
        "EXA: a red bus .",
        "CHI: a red bus .",
        "EXA: see the <b>plane</b> .",
        "CHI: no .",
        "EXA: big fish .",
        "CHI: fish .",
    ]
    result = analyze({"a.cha": chat(*lines * 4)}, measures="interaction")
    row = result.by_recording.iloc[0]
    assert [row.exact_echoes_pct, row.modified_echoes_pct, row.echoes_pct] == pytest.approx(
        [100 / 3, 100 / 3, 200 / 3], abs=1e-3
    )
    (page,) = (result.folder / "participants").iterdir()
    assert "<td>big fish.</td><td>fish.</td>" in page.read_text()


def conversation(partner, own, lines):
    """Second by second, the partner and the speaker in turn, each with a contour in semitones and a level."""
    contours = [contour for pair in zip(partner, own, strict=True) for contour in pair]
    pitch = np.concatenate(
        [(300 if n % 2 else 150) * 2 ** (np.broadcast_to(st, 100) / 12) for n, (st, _) in enumerate(contours)]
    )
    level = np.repeat([level for _, level in contours], 100)
    tracks = Tracks(pitch.astype("float32"), level.astype("float32"), np.zeros((0, len(pitch)), "float32"))
    timed = [f"{'CHI' if n % 2 else 'EXA'}: {line} . {n}-{n + 1}" for n, line in enumerate(lines)]
    evidence, _ = entrainment.observe(sample_of(timed, tracks))
    return entrainment.pool([evidence])


def test_entrainment_is_the_correlation_of_neighbouring_turns():
    random = np.random.default_rng(0)
    pitch, level, noise = random.uniform(-2, 2, (3, 20))
    lengths = random.integers(1, 6, 20)
    lines = [" ".join([word] * count) for n in lengths for word, count in (("cat", n), ("dog", n + 1))]
    found = conversation(zip(pitch, level - 20, strict=True), zip(pitch + noise, -30 - level, strict=True), lines)
    assert found["pitch_entrainment"] == pytest.approx(np.corrcoef(pitch, pitch + noise)[0, 1], abs=1e-3)
    assert (found["loudness_entrainment"], found["rate_entrainment"]) == pytest.approx((-1, 1), abs=1e-3)
    assert found["pitch_convergence"] == pytest.approx(-np.corrcoef(12 + noise, np.arange(20))[0, 1], abs=1e-3)


@pytest.mark.parametrize(("sign", "r", "distance"), [(1, 1, 0), (-1, -1, 2 * 2 / 3**0.5)])
def test_an_echo_that_copies_the_melody_an_octave_up(sign, r, distance):
    rise = np.linspace(-2, 2, 100)
    lines = [line for word in ("bus", "car", "van") for line in [f"red {word}"] * 2]
    found = conversation([(rise, -20)] * 3, [(sign * rise, -20)] * 3, lines)
    assert (found["echo_pitch_r"], found["echo_pitch_distance_st"]) == pytest.approx((r, distance), abs=0.1)
    assert isinstance(found["reply_pitch_r"], Missing)


def test_each_activity_is_measured_alone(analyze):
    lines = ["@G:\tplay", "EXA: go .", "CHI: a big red ball .", "@G:\tbook", "EXA: see the cat .", "CHI: cat ."]
    table = analyze({"a.cha": chat(*lines)}, measures="interaction", by_activity=True).by_activity
    assert dict(zip(table.activity, table.share_of_words_pct, strict=True)) == {"play": 80, "book": 25}

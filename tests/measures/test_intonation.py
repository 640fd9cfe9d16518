import numpy as np
import pandas as pd
import pytest
from samples import causes, chat
from signals import RATE, silence, vowel, wav

from loquela.measures.intonation import slam

PARAMETERS = list(slam.PARAMETERS)


def recording(name, sounds, *, endings="."):
    """A file of utterances with pauses between them, and its transcript."""
    starts = np.cumsum([0] + [len(sound) / RATE + 0.5 for sound in sounds])
    lines = [f"CHI: ah {endings[n % len(endings)]} {starts[n]:.2f}-{starts[n + 1]:.2f}" for n in range(len(sounds))]
    parts = [part for sound in sounds for part in (silence(0.25), sound, silence(0.25))]
    return {f"{name}.wav": wav(*parts), f"{name}.cha": chat(*lines)}


def glides(start, end, count):
    return [vowel((start, end + number), 0.6 + 0.02 * number) for number in range(count)]


def statement(phrase, accents, feet_s):
    """A contour of the model, written apart from the one that made the training data."""
    edges = 100 * np.cumsum([0, *feet_s])
    frames = np.arange(round(edges[-1]))
    pitch = np.interp(frames, [0, edges[-2], edges[-1]], phrase)
    for start, end, height in zip(
        edges, edges[1:], [accents[0], *[accents[1]] * (len(feet_s) - 2), accents[2]], strict=False
    ):
        turn = np.interp(frames, [start, start + 0.4 * (end - start), end], [0, np.pi, 2 * np.pi])
        pitch += height * (1 - np.cos(turn)) / 2
    return pitch


def statements(phrase, accents, count):
    rng = np.random.default_rng(0)
    return [statement(phrase, accents, rng.uniform(0.35, 0.6, 2 + number % 3)) for number in range(count)]


def sung(pitch):
    phase = 2 * np.pi * np.cumsum(np.interp(np.arange(160 * len(pitch)) / 160, np.arange(len(pitch)), pitch)) / RATE
    return 0.2 * np.sin(phase) + 0.1 * np.sin(2 * phase)


def test_rises_and_falls_lie_at_the_two_ends_of_the_first_component(analyze):
    files = recording("P1", glides(200, 280, 18)) | recording("P2", [*glides(400, 300, 4), vowel(300, 0.2)])
    analysis = analyze(files | {"participants.csv": "participant,group\nP1,a\nP2,b"}, measures="intonation")
    people, utterances = analysis.by_participant, analysis.by_utterance
    # A straight contour with an SD of 1 has a norm of 1, and with the groups balanced the mean is flat.
    assert people.f0_pc1.tolist() == pytest.approx([1, -1], abs=0.05)
    assert people.f0_pc1_abs.tolist() == pytest.approx([1, 1], abs=0.05)
    assert people.shape_utterances.tolist() == [18, 4]
    assert pd.isna(utterances.f0_pc1.iloc[-1])
    assert utterances.groupby("participant").f0_rc5.mean().tolist() == pytest.approx(people.f0_rc5.tolist(), abs=1e-5)
    assert "How pitch contours differ" in analysis.report.read_text("utf-8")


def test_too_few_utterances_are_missing_with_the_minimum(analyze):
    analysis = analyze(recording("a", glides(200, 280, 4)), measures="intonation")
    assert analysis.by_recording[["f0_pc1", "slam_phrase_start_hz"]].isna().all(axis=None)
    assert "need 20 utterances in the study" in causes(analysis) and "needs 10 whole" in causes(analysis)


def test_pauses_part_a_recording_with_no_transcript(measure):
    row = measure({"a.wav": recording("a", glides(200, 280, 10))["a.wav"]}, transcribe=False, measures="intonation")
    assert (row.shape_utterances, row.slam_statements) == (10, 10)
    assert pd.isna(row.slam_accent_medial_hz)


@pytest.mark.parametrize(
    ("phrase", "accents"),
    [((300, 270, 220), (90, 40, 60)), ((250, 400, 330), (30, 150, 200)), ((125, 110, 90), (40, 15, 25))],
)
def test_the_models_parameters_are_recovered(phrase, accents):
    outlines = np.array([slam.outline(np.arange(len(pitch)), pitch) for pitch in statements(phrase, accents, 60)])
    assert slam.estimate(outlines) == pytest.approx([*phrase, *accents], abs=0.1 * phrase[1])


def test_the_model_is_of_statements_in_the_sound(analyze):
    sounds = [
        sound
        for pitch in statements((300, 270, 220), (90, 40, 60), 12)
        for sound in (sung(pitch), vowel((200, 600), 0.4))
    ]
    analysis = analyze(recording("a", sounds, endings=".?"), measures="intonation")
    row = analysis.by_recording.iloc[0]
    assert row.slam_statements == 12
    assert row[PARAMETERS].tolist() == pytest.approx([300, 270, 220, 90, 40, 60], abs=27)
    assert "medial accent" in analysis.report.read_text("utf-8")

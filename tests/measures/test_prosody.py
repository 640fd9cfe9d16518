from functools import partial

import numpy as np
import pandas as pd
import pytest
from samples import causes, chat
from signals import noise, silence, vowel, wav

TURNS = wav(vowel(120), vowel(300), vowel(120), vowel(400))


@pytest.fixture
def analyze(analyze):
    return partial(analyze, measures="prosody")


def hertz(value):
    return pytest.approx(value, rel=0.005)


def test_silence_is_not_zero_hertz(measure):
    row = measure({"a.wav": wav(vowel(300), silence(1))}, transcribe=False)
    assert (row.f0_median_hz, row.f0_mean_hz, row.f0_median_st) == (hertz(300), hertz(300), hertz(12 * np.log2(3)))
    assert row.f0_histogram_peak > 0.98


def test_a_high_vowel(measure):
    assert measure({"a.wav": wav(vowel(550))}, transcribe=False).f0_median_hz == hertz(550)


def test_depth_and_rate_do_not_change_the_measures(analyze):
    files = {
        f"{subtype}{rate}.wav": wav(
            vowel((200, 320), rate=rate) * np.linspace(0.3, 1, rate), rate=rate, subtype=subtype
        )
        for subtype in ("PCM_16", "PCM_24", "FLOAT")
        for rate in (16_000, 44_100)
    }
    table = analyze(files, transcribe=False).by_recording
    for name in ("f0_median_hz", "f0_sd_st", "f0_range_hz", "intensity_mean_db", "intensity_sd_db", "voiced_s"):
        assert table[name].tolist() == pytest.approx([table[name][0]] * 6, rel=0.005)


def test_a_glide_of_one_octave_in_two_seconds(analyze):
    analysis = analyze({"a.wav": wav(silence(1), vowel((200, 400), 2), silence(1)), "a.txt": "ah"})
    row = analysis.by_utterance.iloc[0]
    assert (row.f0_range_st, row.f0_excursion_st_per_s, row.f0_iqr_st) == pytest.approx((12, 6, 6), rel=0.02)
    assert (row.f0_p25_hz, row.f0_sd_st) == pytest.approx((200 * 2**0.25, 12 / 12**0.5), rel=0.02)
    assert (row.start_s, row.end_s, row.times_estimated) == (0, 4, True)


def test_statistics_per_utterance_over_frames_and_over_utterances(analyze):
    sound = wav(vowel(200), vowel(250), vowel(300, 4))
    analysis = analyze({"a.wav": sound, "a.cha": chat("CHI: a . 0.1-0.9", "CHI: b . 1.1-1.9", "CHI: c . 2.1-5.9")})
    row = analysis.by_recording.iloc[0]
    assert analysis.by_utterance.f0_median_hz.tolist() == hertz([200, 250, 300])
    assert (row.f0_median_hz, row.f0_median_hz_utt_median, row.f0_median_hz_utt_sd) == hertz((300, 250, 50))
    assert (row.prosody_utterances, row.voiced_s) == (3, 5.4)


def test_only_the_targets_own_time_is_measured(analyze):
    lines = ("EXA: a . 0-1", "CHI: b . 1-3", "EXA: c . 2-3", "CHI: d . 3-4")
    analysis = analyze({"a.wav": TURNS, "a.cha": chat(*lines)})
    assert analysis.by_utterance.f0_median_hz.tolist() == pytest.approx(
        [np.nan, 300, np.nan, 400], rel=0.005, nan_ok=True
    )
    assert analysis.by_recording.f0_min_hz[0] > 280


def test_an_overlap_that_the_times_do_not_show_is_left_out(measure):
    lines = ("CHI: b . 1-2", "CHI: <d> [>] . 3-4", "EXA: <e> [<] .")
    assert measure({"a.wav": TURNS, "a.cha": chat(*lines)}).f0_p90_hz == hertz(300)


@pytest.mark.parametrize("transcript", [{"a.cha": chat("CHI: a .")}, {"a.txt": "Child: a.\nMother: b."}])
def test_the_mixtures_pitch_is_never_given(analyze, transcript):
    analysis = analyze({"a.wav": TURNS, "b.txt": "Child: hi."} | transcript)
    assert pd.isna(analysis.by_recording.f0_median_hz[0])
    assert "several speakers and no times" in causes(analysis)


@pytest.mark.parametrize("marked", ["&-um d .", "d xxx .", "d &=coughs .", "d [*] .", "d . [+ imit]"])
def test_kiss_filters(measure, marked):
    files = {"a.wav": TURNS, "a.cha": chat("CHI: b . 1-2", f"CHI: {marked} 3-4")}
    assert measure(files).f0_p90_hz == hertz(400)
    assert measure(files, exclude="kiss").f0_p90_hz == hertz(300)


@pytest.mark.parametrize("sound", [vowel(300, 0.015), silence(1), noise(1, 0.05)], ids=["15 ms", "silence", "whisper"])
def test_too_little_voice_is_missing_with_the_minimum(analyze, sound):
    analysis = analyze({"a.wav": wav(sound), "a.txt": "ah"})
    assert pd.isna(analysis.by_recording.f0_median_hz[0])
    assert "under 50 ms" in causes(analysis)


def test_hum_and_a_blip_are_not_the_voice_but_a_squeal_is(measure):
    parts = [vowel(100, level=0.02), silence(0.3), vowel(300, 2), silence(0.1), vowel(1000, 0.06), silence(0.1)]
    row = measure({"a.wav": wav(*parts)}, transcribe=False)
    assert (row.f0_min_hz, row.f0_max_hz) == pytest.approx((300, 300), rel=0.02)
    assert measure({"a.wav": wav(*parts, vowel(900, 0.4))}, transcribe=False).f0_max_hz == pytest.approx(900, rel=0.02)


def test_loose_times_do_not_mix_a_father_and_his_child(measure):
    father, child = [vowel((120, 90), 0.6), silence(0.2)], [vowel((350, 420), 0.4), silence(0.2)]
    lines = ("EXA: a . 0-0.35", "CHI: b . 0.35-1.3", "EXA: c . 1.3-2.5", "CHI: d . 2.5-3.45", "EXA: e . 3.45-4.4")
    files = {"a.wav": wav(*father, *child, *father, *father, *child, *father), "a.cha": chat(*lines)}
    row = measure(files)
    assert row.f0_min_hz > 330 and row.voiced_s > 0.75
    assert measure(files, speaker="EXA").f0_max_hz < 130


def test_a_child_who_often_squeals_keeps_both_registers_beside_a_woman(measure):
    sound = wav(vowel(230, 2), silence(0.2), vowel(290), silence(0.2), vowel(800))
    row = measure({"a.wav": sound, "a.cha": chat("EXA: a . 0-2.1", "CHI: b . 2.1-4.4")})
    assert (row.f0_p10_hz, row.f0_p90_hz) == hertz((290, 800))


def stereo(left, right):
    return wav(np.stack([left, right], axis=1))


def test_child_left_and_examiner_right(measure):
    child = np.concatenate([vowel(300, level=0.1), silence(1)])
    adult = np.concatenate([vowel(120, level=0.03), vowel(120)])
    files = {"a.wav": stereo(child, adult), "a.cha": chat("CHI: a . 0-1", "EXA: b . 1-2")}
    assert tuple(measure(files)[["f0_median_hz", "channel_used"]]) == (hertz(300), 1)
    assert tuple(measure(files, speaker="EXA")[["f0_median_hz", "channel_used"]]) == (hertz(120), 2)


def test_speech_that_moves_between_channels_is_all_heard(measure):
    left, right = np.concatenate([vowel(300), silence(1)]), np.concatenate([silence(1), vowel(200, level=0.1)])
    row = measure({"a.wav": stereo(left, right)}, transcribe=False)
    assert (row.f0_p10_hz, row.f0_p90_hz) == hertz((200, 300))


def test_channels_that_are_not_apart_are_mixed_unless_they_cancel(measure):
    voice = vowel(300)
    assert pd.isna(measure({"a.wav": stereo(voice, 0.8 * voice)}, transcribe=False).channel_used)
    assert measure({"a.wav": stereo(voice, -voice)}, transcribe=False).f0_median_hz == hertz(300)


def test_a_participants_frames_are_pooled(analyze):
    files = {"P1_a.wav": wav(vowel(200, 3)), "P1_b.wav": wav(vowel(300)), "participants.csv": "participant\nP1"}
    row = analyze(files, transcribe=False).by_participant.iloc[0]
    assert (row.f0_median_hz, row.f0_mean_hz) == hertz((200, 225))


def test_a_change_of_gain_between_visits_is_no_variation(analyze):
    swell, lines = vowel(300, 3) * np.geomspace(0.2, 1, 48_000), chat("CHI: a . 0-1", "CHI: b . 1-2", "CHI: c . 2-3")
    files = {"P1_a.wav": wav(swell), "P1_b.wav": wav(swell / 10), "P1_a.cha": lines, "P1_b.cha": lines}
    analysis = analyze(files | {"participants.csv": "participant\nP1"})
    for name in ("intensity_mean_db", "intensity_sd_db", "intensity_mean_db_utt_mad"):
        assert analysis.by_participant[name][0] == pytest.approx(analysis.by_recording[name].mean(), abs=0.05)


def test_a_mans_own_peak_stays_beside_a_woman(measure):
    sound = wav(vowel(110, 3), silence(0.2), vowel(175, 0.3), silence(0.2), vowel(250, 2))
    assert measure({"a.wav": sound, "a.cha": chat("CHI: a . 0-3.6", "EXA: b . 3.6-5.7")}).f0_max_hz > 170


def test_times_past_the_end_of_the_recording_are_named(analyze):
    analysis = analyze({"a.wav": TURNS, "a.cha": chat("CHI: a . 60-61")})
    assert pd.isna(analysis.by_recording.f0_median_hz[0])
    assert analysis.problems.line[0] == 7

import numpy as np
import pytest
from samples import chat
from signals import RATE, noise, silence, wav
from voices import syllables, voice

ALONE = {"transcribe": False, "measures": "timing"}


@pytest.mark.parametrize(("each_s", "hiss"), [(0.14, 1e-4), (0.25, 0.01), (0.6, 1e-4)])
def test_rates_and_pauses_of_babble(measure, each_s, hiss):
    babble = np.concatenate(
        [silence(1), syllables(6, each_s=each_s), silence(1), syllables(4, each_s=each_s), silence(2)]
    )
    row = measure({"a.wav": wav(babble + noise(len(babble) / RATE, hiss))}, **ALONE)
    assert (row.nuclei_count, row.nuclei_pauses) == (10, 1)
    found = (row.nuclei_articulation_rate_per_s, row.nuclei_speech_rate_per_s, row.nuclei_pause_mean_s)
    assert found == pytest.approx((1 / each_s, 10 / (10 * each_s + 1), 1), rel=0.06)


def test_a_sustained_vowel_is_one_syllable_and_has_no_pause(measure):
    row = measure({"a.wav": wav(voice(150, 3, jitter=0.005, shimmer=0.05))}, **ALONE)
    assert (row.nuclei_count, row.nuclei_pauses) == (1, 0) and np.isnan(row.nuclei_pause_mean_s)


def test_another_speakers_turn_is_no_pause(analyze):
    sound = wav(syllables(4, each_s=0.25), syllables(4, each_s=0.25, hertz=110), syllables(2, each_s=0.25))
    analysis = analyze({"a.wav": sound, "a.cha": chat("CHI: xxx . 0-2.5", "EXA: xxx . 1-2")}, measures="timing")
    assert (analysis.by_recording.nuclei_pauses[0], analysis.by_recording.nuclei_total_s[0]) == (0, 1.5)
    assert analysis.by_utterance.nuclei_count[0] == 6

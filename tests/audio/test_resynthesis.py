import numpy as np
import parselmouth
import pytest
from signals import RATE, cents, noise, silence, vowel

from loquela.audio.intensity import track_intensity
from loquela.audio.resynthesis import delexicalise, hum
from loquela.audio.sound import Sound


def praat_pitch(sound, times):
    track = parselmouth.Sound(sound.samples.astype(float), RATE).to_pitch(pitch_floor=60, pitch_ceiling=1300)
    return np.array([track.get_value_at_time(time) for time in times])


@pytest.mark.parametrize("start, end", [(80, 140), (400, 1100)])
def test_praat_hears_the_track_in_the_hum(start, end):
    pitch = np.concatenate([np.geomspace(start, end, 300), np.full(50, np.nan)]).astype(np.float32)
    intensity = np.linspace(-35, -20, 350, dtype=np.float32)
    sound = hum(pitch, intensity)
    assert cents(praat_pitch(sound, np.arange(5, 295) / 100), pitch[5:295]).max() < 10
    np.testing.assert_allclose(track_intensity(sound)[5:295], intensity[5:295], atol=1)
    assert not sound.samples[301 * RATE // 100 :].any()


def test_delexicalised_speech_keeps_pitch_loudness_and_timing():
    source = Sound(np.concatenate([vowel((200, 300), level=0.2), noise(0.3, 0.01), silence(0.333)]), RATE)
    sound = delexicalise(source)
    assert len(sound.samples) == len(source.samples)
    assert cents(praat_pitch(sound, np.arange(5, 95) / 100), np.geomspace(200, 300, 101)[5:95]).max() < 20
    steady = np.r_[5:95, 106:126, 135:160]
    np.testing.assert_allclose(track_intensity(sound)[steady], track_intensity(source)[steady], atol=2)


def test_two_vowels_come_out_with_one_spectrum():
    shares = []
    for harmonics in ((1, 0.1, 0.1, 0.1), (0.3, 0.3, 1, 0.8)):
        power = np.abs(np.fft.rfft(delexicalise(Sound(vowel(200, harmonics=harmonics), RATE)).samples)) ** 2
        shares.append(power[100:1100].reshape(5, 200).sum(axis=1) / power.sum())
    np.testing.assert_allclose(*shares, atol=0.02)


@pytest.mark.parametrize("samples", [0, 1, 500])
def test_silence_stays_silent(samples):
    assert delexicalise(Sound(np.zeros(samples), RATE)).samples.tolist() == [0] * samples

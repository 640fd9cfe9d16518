import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from signals import RATE, cents, noise, silence, vowel

from loquela.audio import simulation
from loquela.audio.intensity import track_intensity
from loquela.audio.pitch import track_pitch
from loquela.audio.sound import Sound


def pitch(*parts):
    return track_pitch(Sound(np.concatenate(parts), RATE))


@given(st.floats(60, 1200), st.floats(0.003, 0.9))
def test_a_steady_voice_at_any_pitch_and_level(hertz, level):
    assert cents(pitch(vowel(hertz, 0.3, level=level))[4:-4], hertz).max() < 10


@pytest.mark.parametrize(
    "harmonics",
    [(1,), (1, 0, 1 / 3, 0, 1 / 5), [1 / number for number in range(1, 8)], (1,) * 7],
    ids=["sine", "square", "saw", "pulses"],
)
@pytest.mark.parametrize("hertz", [62, 100, 120, 220, 440, 550, 1000])
def test_plain_tones_that_last(harmonics, hertz):
    assert cents(pitch(vowel(hertz, 4, harmonics=harmonics))[4:-4], hertz).max() < 10


@pytest.mark.parametrize("hertz", [80, 125, 200, 320, 500, 800])
@pytest.mark.parametrize(
    "formants", [(730, 1090, 2440), (270, 2290, 3010), (1000, 1400, 3200)], ids=["a", "i", "child"]
)
def test_pulses_through_formants(hertz, formants):
    samples = (np.arange(RATE) % (RATE // hertz) == 0).astype(float)
    for centre in (0, *formants):
        pole = np.exp((-np.pi * 90 + 2j * np.pi * centre) / RATE)
        samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    samples = np.diff(samples)
    assert cents(pitch(0.3 * samples / np.abs(samples).max())[5:-4], hertz).max() < 10


def test_a_missing_fundamental():
    assert cents(pitch(vowel(150, harmonics=(0, 1, 0.8, 0.6, 0.4)))[4:-4], 150).max() < 10


@pytest.mark.parametrize("usual", [110, 350])
def test_syllables_in_a_humming_room(usual):
    syllable = vowel((usual * 1.1, usual * 0.9), 0.25) * signal.windows.tukey(4000, 0.15)
    dry = Sound(np.concatenate([silence(0.5), *[syllable, silence(0.25)] * 6]), RATE)
    room = simulation.Setup(rt60_s=0.4, direct_db=3, noises=(("pink", 15), ("hum", 20)))
    rows = track_pitch(room.record(dry, np.random.default_rng(0))).reshape(7, 50)
    assert np.mean(cents(rows[1:, 2:23], np.geomspace(usual * 1.1, usual * 0.9, 26)[2:23]) < 150) > 0.95
    assert np.isnan(rows[0, :48]).all() and np.isnan(rows[1:, 30:48]).mean() > 0.95


def test_a_faint_hum_in_a_long_pause_is_unvoiced():
    assert np.isnan(pitch(vowel(100, 6, level=0.003) + noise(6, 0.0005))).mean() > 0.98


def test_the_gain_changes_nothing():
    sound = np.concatenate([silence(0.3), vowel((200, 300), 0.5), silence(0.3)]) + noise(1.1, 0.01)
    np.testing.assert_allclose(pitch(sound / 100), pitch(sound), rtol=1e-3)


def test_the_second_harmonic_is_the_strongest():
    assert cents(pitch(vowel(110, harmonics=(0.3, 1, 0.4, 0.2)))[4:-4], 110).max() < 50


def test_a_glide_is_followed_in_time():
    assert cents(pitch(vowel((200, 400)))[4:-4], np.geomspace(200, 400, 101)[4:96]).max() < 10


def test_silence_noise_and_an_offset_are_unvoiced():
    track = pitch(vowel(300), silence(1), noise(1, 0.1), silence(1) + 0.2)
    assert not np.isnan(track[3:98]).any()
    assert np.isnan(track[104:]).all()


def test_a_loud_adult_and_a_door_slam_leave_a_quiet_child_unchanged():
    child, room = vowel((280, 340), level=0.005), noise(4, 0.0001)
    slam = noise(1, 0.5) * np.exp(-np.arange(RATE) / 800)
    alone = pitch(np.concatenate([silence(1.5), child, silence(1.5)]) + room)
    beside = pitch(np.concatenate([vowel(120, 1.2, level=0.9), silence(0.3), child, silence(0.5), slam]) + room)
    assert not np.isnan(alone[153:247]).any()
    np.testing.assert_allclose(beside[150:250], alone[150:250], rtol=0.002)


@pytest.mark.parametrize("samples", [0, 1, 159])
def test_sounds_shorter_than_a_frame(samples):
    assert np.isnan(pitch(np.zeros(samples))).all()


def test_intensity_is_rms_in_decibels():
    sine = vowel(500, level=0.5, harmonics=(1,))
    assert track_intensity(Sound(sine + 0.1, RATE))[5:-5] == pytest.approx(20 * np.log10(0.5 / 2**0.5), abs=0.01)

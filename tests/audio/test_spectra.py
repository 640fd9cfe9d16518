import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal
from signals import noise, silence, vowel
from voices import A, I, read_aloud, sound, syllables, voice

from loquela.audio.formants import choose_ceiling, formant_spectra, formants_of
from loquela.audio.lpc import predictors
from loquela.audio.mel import log_mel, mfcc
from loquela.audio.pitch import track_pitch
from loquela.audio.rasta import Rasta, critical_bands, plp_cepstra
from loquela.audio.simulation import equalise
from loquela.audio.sound import Sound
from loquela.audio.spectra import HERTZ, power_spectra


def spectra(of):
    return np.concatenate(list(power_spectra(of)))


def test_a_spectrum_sums_to_the_mean_square_and_peaks_at_the_tone():
    power = spectra(sound(vowel(1000, harmonics=[1], level=0.5)))[50]
    assert (power.sum(), HERTZ[power.argmax()]) == pytest.approx((0.125, 1000), rel=0.001)


def test_mel_bands_of_white_noise_are_its_density():
    levels = log_mel(sound(noise(4, 0.1)))[5:-5]
    assert 10 * np.log10((10 ** (levels / 10)).mean(axis=0)) == pytest.approx(10 * np.log10(0.01 / 8000), abs=0.8)


def test_mfccs_are_librosas():
    librosa = pytest.importorskip("librosa")
    speech = sound(syllables(3) + noise(0.66, 0.003))
    theirs = librosa.feature.mfcc(
        y=speech.samples, sr=16_000, n_mfcc=13, n_fft=512, win_length=400, hop_length=160, n_mels=40
    )
    assert mfcc(speech)[:, 1:] == pytest.approx(theirs.T[:66, 1:], abs=0.05)


@given(st.integers(0, 1000), st.integers(1, 12))
def test_predictors_solve_the_normal_equations(seed, order):
    samples = np.random.default_rng(seed).normal(size=60)
    lags = np.correlate(samples, samples, "full")[59 : 60 + order]
    assert predictors(lags[None])[0, 1:] == pytest.approx(-linalg.solve_toeplitz(lags[:-1], lags[1:]), abs=1e-6)


def test_formants_are_praats():
    speech = sound(voice((110, 130), 0.5, A), voice((130, 110), 0.5, I))
    theirs = parselmouth.Sound(speech.samples.astype(float), 16_000).to_formant_burg(0.002, maximum_formant=5000)
    frames = np.r_[5:45, 55:95]
    expected = [[theirs.get_value_at_time(n, frame / 100) for n in (1, 2, 3)] for frame in frames]
    assert np.median(np.abs(formants_of(formant_spectra(speech, frames), 5000) - expected)) < 5


def test_silence_has_no_formants():
    assert np.isnan(formants_of(formant_spectra(sound(silence(0.1))), 5500)).all()


def test_the_ceiling_follows_the_vocal_tract_where_the_pitch_is_said_to_be_the_same():
    ceilings = []
    for speed in (0.9, 1.15):
        speech = Sound(read_aloud().samples, round(16_000 * speed)).resampled(16_000)
        spectra = formant_spectra(speech, np.flatnonzero(~np.isnan(track_pitch(speech))))
        ceilings.append(choose_ceiling(spectra, pitch_hz=250)[1])
    assert ceilings[1] >= ceilings[0] + 1000


def test_rasta_is_the_published_filter_however_the_speech_is_cut():
    bands = critical_bands(spectra(sound(syllables(9))))
    rasta = Rasta()
    found = np.concatenate([rasta.filter(part) for part in np.split(bands, [1, 70, 73])])
    assert found == pytest.approx(signal.lfilter([0.2, 0.1, 0, -0.1, -0.2], [1, -0.94], bands - bands[0], 0), abs=1e-4)


def test_a_microphones_colouring_moves_mfccs_but_not_rasta_plp():
    plain = sound(syllables(12) + noise(2.64, 0.003))
    coloured = equalise(plain, [0, 3, 6, 3, 0, -3, -6, -9])
    rasta = [plp_cepstra(Rasta().filter(critical_bands(spectra(each))))[100:-5] for each in (plain, coloured)]
    mel = [mfcc(each)[100:-5, 1:] for each in (plain, coloured)]
    moved = [np.abs(one - other).mean() / one.std(axis=0).mean() for one, other in (rasta, mel)]
    assert moved[0] < 0.1 and moved[1] > 3 * moved[0]

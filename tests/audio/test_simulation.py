import numpy as np
import pytest
from scipy import signal
from signals import RATE, vowel

from loquela.audio import simulation
from loquela.audio.sound import Sound

GLIDE = Sound(vowel((150, 600)).astype(np.float32), RATE)


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples)))


def test_a_room_has_its_reverberation_time_and_direct_share():
    response = simulation.impulse_response(np.random.default_rng(0), rt60_s=0.6, direct_db=3)
    assert -10 * np.log10(np.sum(response[1:] ** 2)) == pytest.approx(3, abs=0.01)
    band = signal.sosfilt(signal.butter(3, [350, 700], "band", fs=RATE, output="sos"), response[1:])
    decay = 10 * np.log10(np.cumsum(band[::-1] ** 2)[::-1] / np.sum(band**2))
    assert 3 * np.sum((decay < -5) & (decay > -25)) / RATE == pytest.approx(0.6, rel=0.2)


@pytest.mark.parametrize("kind", simulation.NOISES)
def test_noise_is_mixed_at_the_stated_ratio(kind):
    noisy = simulation.mix(GLIDE, simulation.noise(kind, GLIDE, np.random.default_rng(0)), snr_db=12)
    assert decibels(GLIDE.samples) - decibels(noisy.samples - GLIDE.samples) == pytest.approx(12, abs=0.01)


@pytest.mark.parametrize("codec", simulation.CODECS)
def test_a_codec_keeps_the_clock(codec):
    coded = simulation.compress(GLIDE, codec).samples
    assert len(coded) == len(GLIDE.samples)
    assert abs(signal.correlate(coded, GLIDE.samples).argmax() - len(coded) + 1) <= 2


def test_the_default_setup_changes_nothing_and_random_ones_repeat():
    np.testing.assert_allclose(
        simulation.Setup().record(GLIDE, np.random.default_rng(0)).samples, GLIDE.samples, 0, 2e-3
    )
    for seed in range(20):
        rngs = np.random.default_rng(seed), np.random.default_rng(seed)
        first, second = (simulation.Setup.random(rng).record(GLIDE, rng).samples for rng in rngs)
        assert len(first) == len(GLIDE.samples) and np.isfinite(first).all()
        np.testing.assert_array_equal(first, second)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from signals import noise, vowel
from voices import sound, voice

from loquela.audio.frames import near, runs_of
from loquela.audio.harmonicity import harmonicity
from loquela.audio.periodicity import periodic_pitch
from loquela.audio.perturbation import perturbations
from loquela.audio.pulses import find_pulses


@pytest.mark.parametrize("hertz", [81.3, 207.7, 533.1])
def test_pulses_of_a_steady_voice_are_one_period_apart(hertz):
    times, amplitudes = find_pulses(sound(vowel(hertz)), np.full(100, hertz * 1.05, np.float32))
    assert len(times) == pytest.approx(hertz, abs=3)
    assert np.diff(times) == pytest.approx(1 / hertz, rel=0.001)
    assert np.nanstd(amplitudes) < 0.01 * np.nanmean(amplitudes)


def test_terms_of_periods_and_amplitudes_that_alternate():
    terms = perturbations(np.cumsum(np.tile([0.0099, 0.0101], 20)), np.tile([0.9, 1.1], 20))
    means = {name: np.nanmean(values) for name, values in terms.items()}
    assert [means[name] for name in ("period_step", "period_of_3", "period_of_5")] == pytest.approx(
        [0.0002, 0.0002 * 2 / 3, 0.0002 * 2 / 5]
    )
    assert [means[f"amplitude_{name}"] for name in ("step", "of_11", "step_db")] == pytest.approx(
        [0.2, 0.2 * 6 / 11, 20 * np.log10(11 / 9)]
    )


def test_a_pause_or_a_leap_is_no_jitter():
    periods = [*[0.01] * 5, 0.5, *[0.01] * 5, *[0.005] * 5]
    assert np.nanmax(perturbations(np.cumsum(periods), np.ones(16))["period_step"]) < 1e-12


@pytest.mark.parametrize("snr_db", [10, 20, 30, 40])
def test_harmonicity_is_the_ratio_of_tone_to_noise(snr_db):
    tone = vowel(123.4)
    noisy = sound(tone + noise(1, tone.std() * 10 ** (-snr_db / 20)))
    levels = harmonicity(noisy, np.arange(5, 95), np.full(90, 0.3, np.float32), floor_hz=75)
    assert levels.mean() == pytest.approx(snr_db, abs=0.7)


def test_noise_and_near_silence_are_not_periodic():
    parts = sound(voice(150, 0.5), noise(0.5, 0.1), voice(150, 0.5, level=0.003))
    pitch = periodic_pitch(parts, np.arange(150), np.full(150, 0.3, np.float32), floor_hz=75, ceiling_hz=600)
    assert pitch[3:47] == pytest.approx(150, rel=0.01)
    assert np.isnan(pitch[53:]).all()


@given(st.lists(st.booleans(), max_size=30), st.integers(0, 5))
def test_runs_and_neighbours(marks, reach):
    marked = np.array(marks, bool)
    assert [frame for start, stop in runs_of(marked) for frame in range(start, stop)] == list(np.flatnonzero(marked))
    assert near(marked, reach).tolist() == [any(marks[max(0, i - reach) : i + reach + 1]) for i in range(len(marks))]

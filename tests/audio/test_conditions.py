import numpy as np
import pytest
from signals import RATE, encoded, noise, silence, vowel, wav
from voices import read_aloud, sound, syllables, voice

from loquela.audio.clipping import clipped_frames
from loquela.audio.conditions import estimate_conditions
from loquela.audio.recorded import Recorded
from loquela.audio.simulation import compress, reverberate
from loquela.study.tracking import track_piece

TALK = np.concatenate([silence(0.7), *[syllables(4), silence(0.7)] * 4])
SECONDS = len(TALK) / RATE


def conditions(samples):
    recorded = Recorded.of(sound(samples)) if isinstance(samples, np.ndarray) else samples
    return estimate_conditions(recorded, track_piece(recorded, 0))


@pytest.mark.parametrize("snr_db", [10, 25, 40])
def test_signal_to_noise_ratio(snr_db):
    found = conditions(TALK + noise(SECONDS, syllables(4).std() * 10 ** (-snr_db / 20)))
    assert found.snr_db == pytest.approx(snr_db, abs=1.5)
    assert (found.clipped_pct, found.bandwidth_hz) == (0, 8000) and (found.hum_db or 0) < 12


@pytest.mark.parametrize("samples", [voice(seconds=3), silence(2), silence(0.001), np.append(voice(), silence(1))])
def test_what_a_recording_does_not_show_is_unknown(samples):
    found = conditions(samples)
    assert (found.snr_db, found.reverberation_s, found.clarity_db) == (None,) * 3 and (found.hum_db or 0) < 12


def test_a_hoarse_stretch_in_a_vowel_is_not_the_rooms_noise():
    clear = voice(seconds=1.5)
    assert conditions(np.concatenate([clear, noise(1.2, 0.8 * clear.std()), clear])).snr_db is None


def test_reverberation():
    rooms = [reverberate(read_aloud(), np.random.default_rng(0), rt60_s=time).samples for time in (0.35, 0.8)]
    dry, small, large = (conditions(samples + noise(16, 2e-4)) for samples in (read_aloud().samples, *rooms))
    assert dry.reverberation_s < 0.2 and dry.clarity_db > 20
    assert (small.reverberation_s, large.reverberation_s) == pytest.approx((0.35, 0.8), rel=0.35)
    assert large.clarity_db < small.clarity_db < dry.clarity_db - 5


@pytest.mark.parametrize("mains", [50, 60])
def test_hum(mains):
    found = conditions(TALK + noise(SECONDS, 3e-4) + vowel(mains, SECONDS, level=0.002))
    assert found.hum_db > 20


def test_telephone_bandwidth():
    assert 3400 < conditions(compress(sound(TALK + noise(SECONDS, 1e-3)), "telephone").samples).bandwidth_hz < 4100


def test_clipping_is_found_at_the_files_own_rate_and_in_its_own_channel(study):
    clean = voice(seconds=2, rate=44_100)
    cut = np.where(np.arange(len(clean)) < 44_100, np.clip(clean, -0.12, 0.12), 0.3 * clean)
    recorded = Recorded.open(study({"a.wav": wav(np.column_stack([clean, cut]), rate=44_100)}) / "a.wav")
    assert [conditions(recorded.through(n)).clipped_pct for n in (0, 1)] == pytest.approx([0, 50], abs=3)


@pytest.mark.parametrize(("hertz", "level"), [(60, 0.03), (60, 1), (200, 1.5), (100, 0.3), (1000, 1)])
def test_round_peaks_are_not_clipped(hertz, level):
    tone = np.round(vowel(hertz, level=level, rate=96_000, harmonics=[1]) * 32_767) / 32_768
    assert not len(clipped_frames(tone.astype(np.float32), 96_000))


def test_clipping_shows_through_a_lossy_codec(study):
    loud = np.clip(10 * voice(seconds=2, rate=48_000), -1, 1)
    assert conditions(Recorded.open(study({"a.mp3": encoded(loud, "mp3", "libmp3lame")}) / "a.mp3")).clipped_pct > 30

import numpy as np
import pytest
from msgspec.structs import replace
from samples import causes, chat
from signals import RATE, noise, silence, vowel, wav
from voices import A, I, R, U, sound, voice

from loquela.audio.recorded import Recorded
from loquela.formats.registry import read_file
from loquela.language import language_named
from loquela.measures.declaration import Missing, Sample
from loquela.measures.spectrum import vowels
from loquela.study.tracking import track_piece
from loquela.transcript import Span
from loquela.transcript.phone import Phone

ALONE = {"transcribe": False, "measures": "spectrum"}


def said(formants, *, hertz=120, scale=1.0):
    samples = np.concatenate([voice((hertz * 1.1, hertz * 0.9), 0.3, each, scale=scale) for each in formants])
    return samples + noise(len(samples) / RATE, 1e-4)


@pytest.mark.parametrize(("hertz", "scale"), [(110, 1), (210, 1.15), (290, 1.4)], ids=["man", "woman", "child"])
def test_formants_under_a_ceiling_that_suits_the_speaker(measure, hertz, scale):
    row = measure({"a.wav": wav(said([A] * 3, hertz=hertz, scale=scale))}, **ALONE)
    assert (row.f1_median_hz, row.f2_median_hz, row.f3_median_hz) == pytest.approx(np.multiply(A, scale), rel=0.06)
    assert row.formant_ceiling_hz == pytest.approx(5000 * scale, rel=0.15)


def test_a_sustained_r_needs_no_words(measure):
    assert measure({"a.wav": wav(said([R] * 3))}, **ALONE).f3_f2_median_hz == pytest.approx(R[2] - R[1], abs=60)


def test_the_vowel_space_shrinks_with_mumbling_but_not_with_size_or_length(analyze):
    clear = [A, I, U] * 4
    mumbled = [np.sqrt(np.multiply(each, (500, 1500, 2500))) for each in clear]
    files = {"a": said(clear), "b": said(clear * 3), "c": said(clear, hertz=150, scale=1.25), "d": said(mumbled)}
    analysis = analyze({f"{name}.wav": wav(samples) for name, samples in files.items()}, **ALONE)
    first, longer, smaller, mumbling = analysis.by_recording.vowel_space_oct2
    assert (longer, smaller) == pytest.approx((first, first), rel=0.15) and mumbling < first / 2
    page = (analysis.folder / "report.html").read_text()
    assert 'aria-label="Vowel space"' in page and 'aria-label="Long-term average spectrum"' in page


def test_the_long_term_spectrum_of_known_harmonics(measure):
    tone = vowel(400, harmonics=(1, 0, 0, 0.1)) + noise(1, 5e-3)
    row = measure({"a.wav": wav(silence(1), tone, silence(1))}, **ALONE)
    levels = (row.alpha_ratio_db, row.ltas_1600_db, row.band_1000_2000_mean_db, row.log_energy_mean_db)
    assert levels == pytest.approx((-20, -20, -20, 20 * np.log10(tone.std())), abs=1)
    assert (row.spectral_centroid_hz, row.rolloff_50_mean_hz) == pytest.approx((412, 400), abs=12)


def test_energy_changes_at_each_time_scale(measure):
    swelling = vowel(200, 2) * 10 ** (np.linspace(-20, 0, 2 * RATE) / 20)
    row = measure({"a.wav": wav(swelling)}, **ALONE)
    changes = [row[f"energy_change_{ms}ms_mean_db"] for ms in (10, 50, 200)]
    assert changes == pytest.approx([0.1, 0.5, 2], abs=0.04)


def test_a_louder_second_recording_adds_no_variation(analyze):
    files = {"a.wav": wav(said([A, I, U])), "b.wav": wav(0.1 * said([A, I, U]))}
    analysis = analyze(files | {"recordings.csv": "file,participant\na.wav,P\nb.wav,P\n"}, **ALONE)
    assert analysis.by_participant.log_energy_sd_db[0] == pytest.approx(
        analysis.by_recording.log_energy_sd_db[0], rel=0.05
    )


def test_bands_that_a_telephone_lacks_are_missing(analyze):
    analysis = analyze({"a.wav": wav(sound(said([A] * 3)).resampled(8000).samples, rate=8000)}, **ALONE)
    row = analysis.by_recording.iloc[0]
    assert row[["ltas_5000_db", "band_4000_7500_mean_db", "alpha_ratio_db"]].isna().all()
    assert row.spectrum_caution == "narrow band" and "does not reach" in causes(analysis)
    assert (row.f1_median_hz, row.f2_median_hz, row.f3_median_hz) == pytest.approx(A, rel=0.06)


def aligned(study, symbols, formants, offset_s=0.5):
    """A sample of one word whose phones last 0.3 s each."""
    transcript = read_file(study({"a.cha": chat(f"CHI: word . 0-{0.3 * len(symbols):.1f}")}) / "a.cha")
    (utterance,) = transcript.utterances
    phones = tuple(Phone(symbol, Span(0.3 * n, 0.3 * n + 0.3), stress=1) for n, symbol in enumerate(symbols))
    utterance = replace(utterance, tokens=(replace(utterance.tokens[0], phones=phones),))
    recorded = Recorded.of(sound(silence(offset_s), said(formants)))
    transcript = replace(transcript, utterances=(utterance,))
    return Sample(transcript, "CHI", language_named("en"), "clan", track_piece(recorded, 0), offset_s, sound=recorded)


def test_corner_vowels_and_r_from_aligned_phones(study):
    evidence, columns = vowels.observe(aligned(study, "ɑiuɹ" * 3, [A, I, U, R] * 3))
    values = vowels.pool([evidence])
    found = [values[f"vowel_{corner}_f{n}_hz"] for corner in "aiu" for n in (1, 2)]
    assert found == pytest.approx([*A[:2], *I[:2], *U[:2]], rel=0.03, abs=40)
    assert values["vowel_triangle_khz2"] == pytest.approx(0.3086, rel=0.12)
    assert values["formant_centralisation"] == pytest.approx(2530 / 3020, rel=0.05)
    assert values["r_f3_f2_hz"] == columns["r_f3_f2_hz"][0] == pytest.approx(340, abs=70)


def test_too_few_tokens_are_missing_until_recordings_are_pooled(study):
    evidence, _ = vowels.observe(aligned(study, "ɑiu", [A, I, U]))
    assert isinstance(vowels.pool([evidence])["vowel_triangle_khz2"], Missing)
    assert vowels.pool([evidence] * 3)["vowel_triangle_khz2"] > 0.2

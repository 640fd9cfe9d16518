import io

import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from samples import causes, chat
from signals import RATE, noise, silence, wav
from voices import sound, syllables, voice

from loquela.audio.simulation import reverberate

CONTRACT = ["jitter_local_pct", "shimmer_local_pct", "hnr_db", "cpps_db"]
ALONE = {"transcribe": False, "measures": "voice"}


def rough(hertz=130, seconds=1.5, **options):
    return voice(hertz, seconds, **{"jitter": 0.006, "shimmer": 0.04} | options) + noise(seconds, 0.002)


def praat(samples, ceiling_hz=330):
    speech = parselmouth.Sound(samples.astype(float), RATE)
    pulses, periods = call(speech, "To PointProcess (periodic, cc)", 75, 600), (0, 0, 0.0001, 0.02, 1.3)
    found = {
        f"jitter_{kind}_pct": 100 * call(pulses, f"Get jitter ({kind})", *periods) for kind in ("local", "rap", "ppq5")
    }
    for kind in ("local", "apq3", "apq5", "apq11"):
        found[f"shimmer_{kind}_pct"] = 100 * call([speech, pulses], f"Get shimmer ({kind})", *periods, 1.6)
    found["hnr_db"] = call(speech.to_harmonicity_cc(0.01, 75, 0.1, 1), "Get mean", 0, 0)
    cepstrogram = call(speech, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    for name, smoothing in (("cpps_db", (0.01, 0.001)), ("cpp_db", (0, 0))):
        search = (60, ceiling_hz, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
        found[name] = call(cepstrogram, "Get CPPS", "no", *smoothing, *search)
    return found


def opus(samples):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, "OPUS", format="OGG", compression_level=0.96)
    return file.getvalue()


def assert_alike(row, expected):
    for name, value in expected.items():
        assert row[name] == (
            pytest.approx(value, abs=0.3) if name.endswith("_db") else pytest.approx(value, rel=0.05)
        ), name


@pytest.mark.parametrize(("hertz", "ceiling_hz"), [((100, 125), 330), (220, 330), (380, 500)])
def test_agreement_with_praat(measure, hertz, ceiling_hz):
    samples = rough(hertz, 3)
    assert_alike(measure({"a.wav": wav(samples)}, **ALONE), praat(samples, ceiling_hz))


@pytest.mark.parametrize("hertz", [66, 110])
def test_known_jitter_and_shimmer(measure, hertz):
    row = measure({"a.wav": wav(voice(hertz, 4, jitter=0.01, shimmer=0.05))}, **ALONE)
    step_per_sd = 2 / np.sqrt(np.pi)
    assert (row.jitter_local_pct, row.shimmer_local_pct) == pytest.approx((step_per_sd, 5 * step_per_sd), rel=0.15)


def test_a_voice_above_praats_usual_ceiling(measure):
    row = measure({"a.wav": wav(voice(760, 1, scale=1.5) + noise(1, 0.001))}, **ALONE)
    assert row.jitter_local_pct < 0.3 and row.hnr_db > 25 and row.voice_breaks == 0


def test_voice_breaks_and_voice_detection(measure):
    row = measure({"a.wav": wav(rough(), noise(0.5, 0.002), rough(), noise(0.5, 0.002), rough(seconds=1))}, **ALONE)
    assert (row.voice_breaks, row.voice_breaks_pct) == (2, pytest.approx(20, abs=1.5))
    assert row.cpps_voiced_db > row.cpps_db + 1 and row.cpp_voiced_db > row.cpp_db + 1


def test_depth_rate_and_level_do_not_change_the_measures(analyze):
    speech = sound(rough(), syllables(3) + noise(0.66, 0.002))
    files = {
        f"{subtype}{rate}.wav": wav(speech.resampled(rate).samples * gain, rate=rate, subtype=subtype)
        for subtype, gain in (("PCM_16", 1), ("PCM_24", 0.1), ("FLOAT", 2))
        for rate in (16_000, 44_100)
    }
    table = analyze(files, transcribe=False, measures="voice,spectrum,timing").by_recording
    for name in (*CONTRACT, "f1_median_hz", "f2_median_hz", "alpha_ratio_db", "ltas_1000_db", "nuclei_count"):
        assert table[name].tolist() == pytest.approx([table[name][0]] * 6, rel=0.01), name
    assert np.ptp(table.mfcc_1_mean) < 1


def test_a_quiet_child_between_a_loud_adult_and_a_bang(analyze):
    child, adult = 0.1 * rough(280, 3), rough(110, 1, jitter=0.03, level=0.8)
    lines = ("EXA: a . 0-1", "CHI: b . 1-4", "EXA: c . 4-5")
    files = {"a.wav": wav(adult, child, adult, noise(0.1, 0.3)), "a.cha": chat(*lines)}
    analysis = analyze(files, measures="voice")
    expected = {name: value for name, value in praat(child).items() if name in CONTRACT}
    assert_alike(analysis.by_recording.iloc[0], expected)
    assert_alike(analysis.by_utterance.iloc[1], expected)
    assert analysis.by_utterance[CONTRACT].iloc[[0, 2]].isna().all(axis=None)


def test_a_long_recording_gives_what_its_parts_give(analyze):
    part = np.append(rough(seconds=4), noise(0.7, 0.002))
    table = analyze({"long.wav": wav(*[part] * 15), "short.wav": wav(part)}, **ALONE).by_recording
    assert_alike(table.iloc[0], table.iloc[1][CONTRACT])
    assert table.voice_breaks.tolist() == [14, 0]


def test_pooling_weighs_periods_and_not_loudness(analyze):
    files = {
        "a.wav": wav(rough(shimmer=0.02)),
        "b.wav": wav(0.1 * rough(shimmer=0.1)),
        "c.wav": wav(np.clip(9 * rough(), -1, 1)),
    }
    analysis = analyze(files | {"recordings.csv": "file,participant\na.wav,P\nb.wav,P\nc.wav,P\n"}, **ALONE)
    assert analysis.by_participant.shimmer_local_pct[0] == pytest.approx(
        analysis.by_recording.shimmer_local_pct.mean(), rel=0.02
    )


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (voice(200, 0.015), "minimum length is 100 ms"),
        (np.concatenate([silence(1), voice(200, 0.015), silence(1)]), "minimum length is 100 ms"),
        (silence(2), "silent"),
        (np.convolve(noise(3, 0.2), voice(1, 0.02), "same") / 4, "whispered"),
        (np.clip(10 * rough(), -1, 1), "clipped"),
    ],
    ids=["15 ms", "15 ms in silence", "silence", "whisper", "clipping"],
)
def test_missing_with_a_reason(analyze, samples, reason):
    analysis = analyze({"a.wav": wav(samples), "b.wav": wav(rough())}, transcribe=False, measures="voice,spectrum")
    values = analysis.by_recording[[*CONTRACT, "voice_breaks", "f1_median_hz", "mfcc_1_mean"]]
    assert values.iloc[0].isna().all() and values.iloc[1].notna().all()
    assert reason in causes(analysis)


def test_a_recording_that_cannot_support_the_measures_says_so(analyze):
    talk = sound(silence(0.6), *[syllables(4), silence(0.7)] * 3)
    quiet = talk.samples + noise(len(talk.samples) / RATE, 2e-4)
    files = {
        "clean.wav": wav(quiet),
        "clipping.wav": wav(np.clip(quiet * np.where(np.arange(len(quiet)) < RATE, 8, 1), -1, 1)),
        "compression.opus": opus(quiet),
        "narrow band.wav": wav(sound(quiet).resampled(8000).samples, rate=8000),
        "noise.wav": wav(quiet + noise(len(quiet) / RATE, 0.02)),
        "reverberation.wav": wav(
            reverberate(talk, np.random.default_rng(0), rt60_s=0.5).samples + quiet - talk.samples
        ),
    }
    analysis = analyze(files, **ALONE)
    table = analysis.by_recording.set_index("recording")
    assert pd.isna(table.voice_caution["clean"]) and table.hnr_db.notna().all()
    assert [name for name, caution in table.voice_caution.items() if name not in str(caution)] == ["clean"]
    assert "the room echoes" in causes(analysis)
    pages = [path.read_text() for path in (analysis.folder / "participants").iterdir()]
    assert sum("⚠ reverberation" in page for page in pages) == 1

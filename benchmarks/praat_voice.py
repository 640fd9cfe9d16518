"""The voice and spectrum measures as a lab gets them today, from parselmouth and librosa."""

import librosa
import parselmouth
from parselmouth.praat import call

PERIODS = (0, 0, 0.0001, 0.02, 1.3)


def voice(samples, *, cepstrum_ceiling_hz=330):
    sound = parselmouth.Sound(samples.astype(float), 16_000)
    pulses = call(sound, "To PointProcess (periodic, cc)", 75, 600)
    found = {
        f"jitter_{kind}_pct": 100 * call(pulses, f"Get jitter ({kind})", *PERIODS) for kind in ("local", "rap", "ppq5")
    }
    for kind in ("local", "apq3", "apq5", "apq11"):
        found[f"shimmer_{kind}_pct"] = 100 * call([sound, pulses], f"Get shimmer ({kind})", *PERIODS, 1.6)
    found["shimmer_local_db"] = call([sound, pulses], "Get shimmer (local_dB)", *PERIODS, 1.6)
    found["hnr_db"] = call(sound.to_harmonicity_cc(0.01, 75, 0.1, 1.0), "Get mean", 0, 0)
    cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    search = (60, cepstrum_ceiling_hz, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
    return found | {"cpps_db": call(cepstrogram, "Get CPPS", "no", 0.01, 0.001, *search)}


def everything(samples):
    """Less than Loquela's set: one cepstral peak prominence of four, one formant ceiling, no RASTA-PLP, no room."""
    sound = parselmouth.Sound(samples.astype(float), 16_000)
    cepstra = librosa.feature.mfcc(
        y=samples, sr=16_000, n_mfcc=13, n_fft=512, win_length=400, hop_length=160, n_mels=40
    )
    return voice(samples), sound.to_formant_burg(0.01), call(sound, "To Ltas", 100), sound.to_intensity(), cepstra

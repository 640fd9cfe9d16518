"""Formants and syllable counts on real speech.

Formants: TIMIT's speakers are played 15% and 30% faster, which raises each formant by a known factor. Syllables: nuclei
against the vowels of TIMIT's phone labels and of speechocean762's prompts, beside de Jong and Wempe's method in Praat.
"""

from collections import defaultdict

import numpy as np
import pandas as pd
import parselmouth
from harness import data_folder, print_table
from scipy import signal
from voice_speed import measures_of

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound

VOWELS = "iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr ax-h el em en eng".split()


def praat_formants(samples, ceiling_hz):
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch, intensity, formants = (
        sound.to_pitch(),
        sound.to_intensity(),
        sound.to_formant_burg(maximum_formant=ceiling_hz),
    )
    times = pitch.xs()[pitch.selected_array["frequency"] > 0]
    levels = np.interp(times, intensity.xs(), intensity.values[0])
    times = times[levels > np.quantile(levels, 0.95) - 15]
    return np.nanmedian([[formants.get_value_at_time(n, time) for n in (1, 2, 3)] for time in times], axis=0)


def formants(folder):
    errors = defaultdict(list)
    for (_, sex), files in pd.read_csv(folder / "index.csv").groupby(["speaker", "sex"])["file"]:
        samples = np.concatenate([Recorded.open(folder / name).read().samples for name in files[-4:]])
        truth = praat_formants(samples, 5000 if sex == "m" else 5500)
        for speed in (1, 1.15, 1.3):
            faster = Sound(samples, round(RATE * speed)).resampled(RATE).samples
            ours = measures_of(faster, ["formants"])
            found = {
                "Loquela": [ours[f"f{n}_median_hz"] for n in (1, 2, 3)],
                "Praat, 5500 Hz": praat_formants(faster, 5500),
            }
            for name, hertz in found.items():
                errors[speed, name].append(100 * np.abs(hertz / (truth * speed) - 1))
    rows = [[*key, *np.mean(found, axis=0).round(1)] for key, found in errors.items()]
    print_table(["speed", "mean error, %", "F1", "F2", "F3"], rows)


def de_jong_and_wempe(samples):
    sound = parselmouth.Sound(samples.astype(float), RATE)
    intensity, pitch = sound.to_intensity(50), sound.to_pitch_ac(0.02, 30, 4, False, 0.03, 0.25, 0.01, 0.35, 0.25, 450)
    levels = intensity.values[0]
    peaks = signal.find_peaks(levels, np.quantile(levels, 0.99) - 25, prominence=2)[0]
    return sum(pitch.get_value_at_time(time) > 0 for time in intensity.xs()[peaks])


def syllables(speech):
    phones = pd.read_csv(speech / "timit/phones.csv")
    words = pd.read_csv(speech / "speechocean762/words.csv", dtype=str)
    index = pd.read_csv(speech / "speechocean762/index.csv", dtype={"utt": str})
    index = index[index["file"].str.endswith("flac") & (index["age"] <= 12)].groupby("speaker").tail(1)
    prompted = words["ref_phones"].str.count("[AEIOU][A-Z]").groupby(words["utt"]).sum()
    sets = {
        "timit": phones["label"].isin(VOWELS).groupby(phones["file"]).sum()[1::2],
        "speechocean762": prompted[index["utt"]].set_axis(index["file"]),
    }
    rows = []
    for name, truth in sets.items():
        clips = [Recorded.open(speech / name / file).read().samples for file in truth.index]
        counters = {
            "Loquela": lambda clip: measures_of(clip, ["nuclei"])["nuclei_count"],
            "de Jong and Wempe": de_jong_and_wempe,
        }
        for method, count in counters.items():
            errors = 100 * (np.array([count(clip) for clip in clips]) / truth - 1)
            rows.append([f"{name} ({len(clips)})", method, f"{errors.abs().mean():.0f}", f"{errors.mean():+.0f}"])
    print_table(["sentences", "method", "mean error, %", "bias, %"], rows)


if __name__ == "__main__":
    speech = data_folder(__doc__) / "speech"
    formants(speech / "timit")
    syllables(speech)

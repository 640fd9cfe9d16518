"""How many words Whisper still gets from delexicalised speech, and how well pitch and loudness are kept."""

import re

import jiwer
import numpy as np
import pandas as pd
import parselmouth
import soundfile
from harness import data_folder, print_table

from loquela.audio.intensity import track_intensity
from loquela.audio.resynthesis import delexicalise
from loquela.audio.simulation import equalise
from loquela.audio.sound import RATE, Sound
from loquela.pretrained.whisper import whisper_named
from loquela.recognition.words.recogniser import load_recogniser

SENTENCES = 10
"""Of each set."""
CONTEXT_S = 10


def plain(text: str) -> str:
    return " ".join(re.findall(r"[a-z']+", text.lower()))


def praat_pitch(sound: Sound) -> np.ndarray:
    return parselmouth.Sound(sound.samples.astype(float), RATE).to_pitch(0.01).selected_array["frequency"]


def main() -> None:
    speech, texts, originals = data_folder(__doc__) / "speech", [], []
    for name, which in (("timit", "age > 0"), ("speechocean762", "is_child == 1 and accuracy_median >= 8")):
        index = pd.read_csv(speech / name / "index.csv").query(f"{which} and duration_s < 5")
        rows = index[index["file"].str.endswith(".flac")].sample(SENTENCES, random_state=0)
        texts += map(plain, rows["text"])
        originals += [Sound(*soundfile.read(speech / name / file, dtype="float32")) for file in rows["file"]]
    recogniser, rows = load_recogniser(whisper_named("base").get(), 1, 1), []
    ways = {"original": lambda sound: sound, "delexicalised": delexicalise}
    for label, way in (ways | {"low-passed at 400 Hz": lambda sound: equalise(sound, high_hz=400)}).items():
        sounds = [way(sound) for sound in originals]
        readings = [recogniser.read(recogniser.encode([sound.samples], CONTEXT_S), "en")[0] for sound in sounds]
        found = jiwer.process_words(texts, [plain(" ".join(word.text for word in r.words)) for r in readings])
        before, after = (np.concatenate([praat_pitch(sound) for sound in group]) for group in (originals, sounds))
        voiced = (before > 0) & (after > 0)
        levels = [np.concatenate([track_intensity(sound) for sound in group]) for group in (originals, sounds)]
        loud = levels[0] > np.quantile(levels[0], 0.95) - 30
        rows.append(
            [
                label,
                f"{100 * found.hits / sum(len(text.split()) for text in texts):.1f}",
                f"{np.median(np.abs(1200 * np.log2(after[voiced] / before[voiced]))):.0f}",
                f"{np.median(np.abs(levels[1] - levels[0])[loud]):.1f}",
            ]
        )
    print_table([f"{len(texts)} sentences", "Words right, %", "Median change of pitch, cents", "of level, dB"], rows)


if __name__ == "__main__":
    main()

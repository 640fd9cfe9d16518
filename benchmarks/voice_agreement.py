"""The voice columns of by_recording.csv against Praat's, on sustained vowels and on children's sentences."""

import shutil
import tempfile

import pandas as pd
import praat_voice
from harness import data_folder, print_table

import loquela
from loquela.audio.recorded import Recorded


def differences(paths):
    """A row for each file: in dB for levels, else in percent of Praat's value."""
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            shutil.copyfile(path, f"{folder}/{path.name}")
        ours = loquela.analyze(folder, measures=["voice"], transcribe=False, jobs=1).by_recording.set_index("recording")
    praat = pd.DataFrame({path.stem: praat_voice.voice(Recorded.open(path).read().samples) for path in paths}).T
    found = ours[praat.columns] - praat
    relative = [name for name in praat if name.startswith(("jitter", "shimmer"))]
    found[relative] *= 100 / praat[relative]
    return found


def main():
    speech = data_folder(__doc__) / "speech"
    index = pd.read_csv(speech / "speechocean762/index.csv")
    children = index[index["file"].str.endswith("flac") & (index["age"] <= 12)].groupby("speaker").tail(1)
    sets = {
        "sustained vowels": sorted(speech.glob("minsk_als/audio/*.flac")),
        "children's sentences": [speech / "speechocean762" / name for name in children["file"]],
    }
    for name, paths in sets.items():
        found = differences(paths)
        rows = [
            [
                measure,
                *(f"{value:.2f}" for value in (*each.abs().quantile([0.5, 0.9]), each.median())),
                each.isna().sum(),
            ]
            for measure, each in found.items()
        ]
        print_table([f"{len(paths)} {name}", "median distance", "90th percentile", "bias", "missing"], rows)


if __name__ == "__main__":
    main()

"""How far the pitch statistics of `analyze`, and Praat's, lie from those of laryngograph contours."""

import numpy as np
import pandas as pd
import parselmouth
import soundfile
from harness import copy_of, data_folder, print_table

import loquela

STATISTICS = {"f0_median_st": np.median, "f0_mean_st": np.mean, "f0_sd_st": np.std, "f0_range_st": np.ptp}
STATISTICS["f0_iqr_st"] = lambda values: np.subtract(*np.quantile(values, [0.75, 0.25]))


def statistics(hertz: np.ndarray) -> dict[str, float]:
    return {name: compute(12 * np.log2(hertz[hertz > 0] / 100)) for name, compute in STATISTICS.items()}


def praat(samples: np.ndarray, rate: int) -> np.ndarray:
    return parselmouth.Sound(samples, rate).to_pitch_ac(time_step=0.01).selected_array["frequency"]


def main() -> None:
    with copy_of(data_folder(__doc__) / "pitch") as study:
        ours = loquela.analyze(study, transcribe=False, measures="prosody").by_recording.set_index("recording")
        sounds = {id: soundfile.read(study / f"{id}.flac") for id in ours.index}
        truth = pd.DataFrame([statistics(pd.read_csv(study / f"{id}.csv")["f0_hz"].to_numpy()) for id in sounds])
    peer = pd.DataFrame([statistics(praat(*sound)) for sound in sounds.values()])
    rows = [
        [f"`{name}`", *(f"{np.abs(table[name].to_numpy() - truth[name]).mean():.2f}" for table in (ours, peer))]
        for name in STATISTICS
    ]
    print_table([f"Mean error in semitones, {len(truth)} files", "Loquela", "Praat's defaults"], rows)


if __name__ == "__main__":
    main()

"""Which speakers of speechocean762 train the voice network, which set its thresholds, and which test it."""

from pathlib import Path

import pandas as pd


def clips(data: Path) -> pd.DataFrame:
    """The corpus's index, with `path` and `part`: `train`, `tune` or `test`. Each part has every age and both sexes."""
    folder = data / "speech/speechocean762"
    index = pd.read_csv(folder / "index.csv", dtype={"speaker": str, "utt": str})
    ordered = index.sort_values(["is_child", "sex", "age", "speaker"]).speaker.unique()
    parts = {
        speaker: "test" if place % 5 == 2 else "tune" if place % 15 in (0, 9) else "train"
        for place, speaker in enumerate(ordered)
    }
    return index.assign(part=index.speaker.map(parts), path=[folder / file for file in index.file])

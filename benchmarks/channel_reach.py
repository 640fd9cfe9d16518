"""How far hum, rooms and codecs move each measure of the sound: the same speakers, before and after.

A shift is the mean change, in standard deviations between speakers. `auditing.reach.STEADY` is chosen from the
measures whose worst shift is small.
"""

import tempfile
from pathlib import Path

import alterations
import numpy as np
from harness import data_folder, print_table
from studies import altered_study, speakers_of

import loquela
from loquela.audio import simulation
from loquela.auditing.reach import STEADY
from loquela.study.inference import measure_columns

SPEAKERS, CLIPS, SMALL = 20, 5, 0.155


def noisy(site):
    return lambda sound, rng: simulation.mix(sound, simulation.noise("pink", sound, rng), snr_db=20)


def echoing(site):
    return lambda sound, rng: simulation.reverberate(sound, rng, rt60_s=0.7, direct_db=-3)


CHANNELS = {
    "clean": alterations.nothing,
    "room and hum": alterations.both(alterations.room, alterations.hum),
    "hall": echoing,
    "noise": noisy,
    "telephone": lambda site: lambda sound, rng: simulation.compress(sound, "telephone"),
}


def main():
    speakers = list(speakers_of(data_folder(__doc__), CLIPS).items())[::6][:SPEAKERS]
    tables, rng = {}, np.random.default_rng(0)
    for name, kind in CHANNELS.items():
        alter = kind(np.random.default_rng(1))
        with tempfile.TemporaryDirectory() as folder:
            study = altered_study(Path(folder), [(id, "", rows, alter) for id, rows in speakers], rng)
            found = loquela.analyze(
                study, measures="prosody,intonation,timing,voice,pronunciation", jobs=1
            ).by_participant
        tables[name] = found[measure_columns(found)]
    clean = tables.pop("clean")
    shifts = {name: ((table - clean).mean() / clean.std()).reindex(clean.columns) for name, table in tables.items()}
    worst = {column: np.max([abs(shift[column]) for shift in shifts.values()]) for column in clean}
    shown = [c for c in clean if c in STEADY or (worst[c] < SMALL and "_utt_" not in c)]
    shown += [
        c for c in ("nuclei_speech_rate_per_s", "f0_sd_st", "intensity_sd_db", "hnr_db", "gop_mean") if c not in shown
    ]
    rows = [(c, "yes" * (c in STEADY), *(f"{shift[c]:+.2f}" for shift in shifts.values())) for c in shown]
    print_table(["Measure", "Steady", *shifts], rows)


if __name__ == "__main__":
    main()

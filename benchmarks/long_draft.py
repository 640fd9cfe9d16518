"""Time and peak memory for an hour of spliced talk between a child and a woman, on one core. Needs Linux."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from conversations import splice
from harness import LOQUELA, print_table
from speaker_cases import people
from speechocean_speakers import clips

from loquela.audio.sound import RATE

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="small")
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()
    index, rng = clips(arguments.data).query("part == 'test'"), np.random.default_rng(0)
    pair = [people(index.query(query))[0] for query in ("age <= 10", "age >= 18 and sex == 'f'")]
    talk = splice(pair, rng, seconds=240)[0].samples
    with tempfile.TemporaryDirectory() as study:
        soundfile.write(Path(study, "talk.wav"), np.resize(talk, 60 * RATE * arguments.minutes), RATE)
        subprocess.run([LOQUELA, "transcribe", study, "--model", arguments.model, "--jobs", "1"], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    row = [arguments.model, arguments.minutes, f"{used.ru_utime + used.ru_stime:.0f}", f"{used.ru_maxrss / 1e6:.2f}"]
    print_table(["Model", "Minutes", "CPU s", "Peak GB"], [row])

"""How time and memory grow to 10,000 recordings and to ten hours, with `prosody` alone."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile
from harness import LOQUELA, data_folder, print_table, timed
from studies import long_recording, write_table


def row(label: str, study: Path) -> list[str]:
    command = [LOQUELA, "analyze", ".", "--no-transcribe", "--measures", "prosody"]
    cold, warm = timed(command, study), timed(command, study)
    return [label, f"{cold.seconds:.1f}", f"{warm.seconds:.2f}", f"{cold.megabytes:.0f}"]


def main(data: Path, work: Path) -> None:
    rows = []
    second = soundfile.read(min((data / "speech/speechocean762/audio").glob("*.flac")))[0][8000:24_000]
    for count in (1000, 10_000):
        (study := work / f"many{count}").mkdir()
        for number in range(count):
            soundfile.write(study / f"P{number // 10}_{number}.wav", np.roll(second, number), 16_000)
        write_table(study / "participants.csv", [{"participant": f"P{number}"} for number in range(count // 10)])
        rows.append(row(f"{count:,} recordings of 1 s", study))
    for hours in (1, 10):
        (study := work / f"long{hours}").mkdir()
        long_recording(data, study / "long.w64", minutes=60 * hours)
        rows.append(row(f"{hours} h, 44.1 kHz stereo", study))
    print_table(["Study", "First run, s", "Second run, s", "Peak MB"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(data_folder(__doc__), Path(scratch))

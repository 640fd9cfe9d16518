"""Processor time of the voice and spectrum measures against parselmouth and librosa, and the command's memory."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import praat_voice
import soundfile
from harness import LOQUELA, data_folder, print_table

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound
from loquela.language import LANGUAGES
from loquela.measures.declaration import Sample
from loquela.measures.families import PARTS
from loquela.study.tracking import track_piece
from loquela.study.transcripts import one_voice


def measures_of(samples, parts=("voice", "formants", "spectrum", "nuclei")):
    """The pitch track too, though the other families share it."""
    sound, transcript = Recorded.of(Sound(samples, RATE)), one_voice()
    sample = Sample(transcript, transcript.speakers[0].id, LANGUAGES[0], "salt", track_piece(sound, 0), sound=sound)
    return {key: value for name in parts for key, value in PARTS[name].pool([PARTS[name].observe(sample)[0]]).items()}


def seconds(function, clips):
    function(clips[0][: 3 * RATE])
    start = time.process_time()
    for clip in clips:
        function(clip)
    return time.process_time() - start


def command(speech, minutes, rate, channels):
    """The processor time and the peak memory in MB of a first run on that speech, repeated to that length."""
    samples = np.repeat(Sound(speech, RATE).resampled(rate).samples[:, None], channels, axis=1)
    with tempfile.TemporaryDirectory() as folder:
        with soundfile.SoundFile(Path(folder, "long.wav"), "w", rate, channels) as file:
            for _ in range(round(60 * minutes * RATE / len(speech))):
                file.write(samples)
        words = [LOQUELA, "analyze", folder, "--no-transcribe", "--measures", "voice,spectrum", "--jobs", "1"]
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    folder = data_folder(__doc__) / "speech"
    paths = [*sorted(folder.glob("timit/audio/*"))[::4], *sorted(folder.glob("speechocean762/audio/*.flac"))[::30]]
    clips = [Recorded.open(path).read().samples for path in paths]
    speech = np.concatenate(clips)[: 120 * RATE]
    measures_of(speech[: 3 * RATE])  # numba compiles now
    commands = [(length, rate, channels, *command(speech, length, rate, channels)) for length, rate, channels in FILES]
    rows = []
    for name, sounds in (("120 s in one file", [speech]), (f"{len(clips)} single sentences", clips)):
        theirs, mine = seconds(praat_voice.everything, sounds), seconds(measures_of, sounds)
        rows.append([name, f"{theirs:.1f}", f"{mine:.2f}", f"{theirs / mine:.0f}", ""])
    for minutes, rate, channels, mine, memory in commands:
        theirs = float(rows[0][1]) * minutes / 2
        name = f"command, {minutes} min, {rate / 1000:g} kHz, {'stereo' if channels > 1 else 'mono'}"
        rows.append([name, f"{theirs:.0f} (scaled)", f"{mine:.1f}", f"{theirs / mine:.0f}", f"{memory:.0f}"])
    print_table(["", "parselmouth and librosa, s", "Loquela, s", "times as fast", "peak MB"], rows)


FILES = [(30, 16_000, 1), (30, 44_100, 2), (60, 44_100, 2), (240, 44_100, 2)]

if __name__ == "__main__":
    main()

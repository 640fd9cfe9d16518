"""Label real and text-to-speech sentences on their clean signal, for `examples.py` to degrade.

    python training/pitch/speech.py DATA WORK [--teacher]

Without `--teacher`, only frames about which Praat leaves no doubt get a label. With it, the tracker's present weights
label the rest, which are mostly the edges of voicing; it has learnt where those lie from the synthetic voices.
"""

import argparse
import csv
import pickle
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import parselmouth
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy import ndimage, signal, special
from voices import STEP, Labelled

from loquela.audio.pitch import decode, weigh
from loquela.audio.sound import RATE, Sound

PIPER_VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium")
SENTENCES_PER_VOICE = 90


def index(folder: Path) -> list[dict[str, str]]:
    with (folder / "index.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def recorded(data: Path) -> Iterator[tuple[str, bool, np.ndarray]]:
    """Each lossless clip of the sets whose licences allow it: its set, whether it is held out, and its samples."""
    for name in ("speechocean762", "emodb", "fleurs"):
        rows = index(data / "speech" / name)
        held_out = sorted({row["speaker"] for row in rows})[3::8]
        for row in rows:
            if row["file"].endswith(".flac"):
                yield (
                    name,
                    row["speaker"] in held_out,
                    soundfile.read(data / "speech" / name / row["file"], dtype="f")[0],
                )


def spoken(data: Path) -> Iterator[tuple[str, bool, np.ndarray]]:
    """Piper's public-domain voices bring the voiced stops and fricatives that Mandarin speakers lack."""
    onnxruntime.set_seed(0)
    texts = [row["text"].capitalize() + "." for row in index(data / "speech/speechocean762")]
    for offset, name in enumerate(PIPER_VOICES):
        voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx{e}") for e in ("", ".json")))
        for number, text in enumerate(texts[::-1][offset::9][:SENTENCES_PER_VOICE]):
            chunk = next(iter(voice.synthesize(text)))
            yield "piper", number % 10 == 0, Sound(chunk.audio_float_array, chunk.sample_rate).resampled(RATE).samples


def beyond_doubt(samples: np.ndarray) -> Labelled:
    ms = np.arange(len(samples) // STEP)
    sound = parselmouth.Sound(samples.astype(float), RATE)
    track = sound.to_pitch_ac(0.005, 65, pitch_ceiling=800, voicing_threshold=0.4, silence_threshold=0.02)
    nearest = np.clip(np.round((ms / 1000 - track.x1) / track.dx).astype(int), 0, track.nx - 1)
    pitch, strength = (track.selected_array[name][nearest] for name in ("frequency", "strength"))
    low = signal.sosfiltfilt(signal.butter(2, [70, 900], "band", fs=RATE, output="sos"), samples)
    level = 10 * np.log10(np.maximum(ndimage.uniform_filter1d(low**2, 12 * STEP)[::STEP][: len(ms)], 1e-14))
    level -= np.quantile(level, 0.95)
    usual = np.median(pitch[(pitch > 0) & (level > -10)])
    sure = ndimage.minimum_filter1d(
        (strength > 0.7) & (level > -18) & (np.abs(np.log2(pitch / usual + 1e-9)) < 0.7), 31
    )
    silent = ndimage.minimum_filter1d((pitch == 0) & (level < -22) | (level < -38), 41)
    return Labelled(samples, np.select([sure, silent], [1, 0], np.nan), np.where(sure, pitch, np.nan))


def taught(known: Labelled) -> Labelled:
    """The tracker's answer every 2.5 ms, where it does not contradict what is known."""
    tracks, odds = [], []
    for shift in range(4):
        verdict = weigh(Sound(np.pad(known.samples[shift * 40 :], (0, shift * 40)), RATE))
        tracks.append(decode(verdict))
        odds.append(verdict.voicing)
    ms, times = np.arange(len(known.pitch)), 2.5 * np.arange(4 * len(odds[0]))
    voiced = special.expit(2 * np.interp(ms, times, ndimage.uniform_filter1d(np.transpose(odds).ravel(), 3)))
    octaves = np.log2(np.transpose(tracks).ravel())
    steady = ndimage.maximum_filter1d(np.abs(np.nan_to_num(np.diff(octaves, append=np.nan))), 4) < 0.15
    pitch = 2 ** np.interp(ms, times, np.where(steady, octaves, np.nan))
    pitch[np.abs(np.log2(pitch / known.pitch)) > 0.2] = np.nan
    return Labelled(known.samples, np.where(np.isnan(known.voiced), voiced, known.voiced), pitch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--teacher", action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    known = options.work / "known.pickle"
    if not known.exists():
        pools: dict[bool, dict[str, list[Labelled]]] = {False: {}, True: {}}
        for name, held_out, samples in (*recorded(options.data), *spoken(options.data)):
            if np.nansum((labelled := beyond_doubt(samples)).voiced) > 100:
                pools[held_out].setdefault(name, []).append(labelled)
        known.write_bytes(pickle.dumps(pools))
    pools = pickle.loads(known.read_bytes())
    if options.teacher:
        for pool in (pool for part in pools.values() for pool in part.values()):
            pool[:] = map(taught, pool)
    (options.work / "speech.pickle").write_bytes(pickle.dumps(pools))


if __name__ == "__main__":
    main()

"""Make the synthetic example study that ships in the package.

    uv run --group example scripts/make_example_study.py

The voices are Piper's, trained on public-domain recordings. Praat raises their pitch and formants towards a child's.
Piper's sampling is not seeded, so the words are the same in every run and the sound differs a little.
"""

import random
from pathlib import Path

import av
import numpy as np
import parselmouth
import soxr
from example_dialogue import conversation
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from loquela.transcript import format_age

STUDY = Path(__file__).parents[1] / "src/loquela/example"
RATE = 16_000
BIT_RATE = 20_000
CHILDREN = 16
CHILD_VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_GB/cori/high/en_GB-cori-high")
ACCENTS = ("US", "UK")
EXAMINER_VOICE = "en/en_US/john/medium/en_US-john-medium"


def load(name: str) -> PiperVoice:
    model, config = (hf_hub_download("rhasspy/piper-voices", f"{name}.onnx{end}") for end in ("", ".json"))
    return PiperVoice.load(model, config)


def say(voice: PiperVoice, text: str, slowness: float) -> np.ndarray:
    chunks = list(voice.synthesize(text, SynthesisConfig(length_scale=slowness)))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    return soxr.resample(samples[loud[0] : loud[-1]].astype(np.float64), chunks[0].sample_rate, RATE)


def as_child(samples: np.ndarray, pitch_hz: float, liveliness: float) -> np.ndarray:
    sound = parselmouth.Sound(samples, RATE)
    return parselmouth.praat.call(sound, "Change gender", 120, 500, 1.2, pitch_hz, liveliness, 1).values[0]


def write_opus(path: Path, samples: np.ndarray) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono")
        stream.bit_rate = BIT_RATE
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame) + stream.encode(None))


def with_activities(lines: list[str]) -> list[str]:
    """Two gems, which part at the examiner's turn nearest the middle. The speech does not differ between them."""
    turns = [place for place, line in enumerate(lines) if line.startswith("*EXA")]
    middle = min(turns[1:], key=lambda place: abs(2 * place - turns[0] - len(lines)))
    return [*lines[: turns[0]], "@G:\tfirst book", *lines[turns[0] : middle], "@G:\tsecond book", *lines[middle:]]


def make_child(number: int, child_voices: list[PiperVoice], examiner: PiperVoice) -> str:
    """Write one recording and its transcript, and return the child's row of the table."""
    rng = random.Random(number)
    id, typical, sex = f"S{number + 1:02}", number % 2 == 0, ("female", "male")[number // 2 % 2]
    age = 48 + 3 * (number // 2) + rng.randint(0, 2)
    skill = (0.62 if typical else 0.25) + (age - 48) / 110 + rng.gauss(0, 0.09)
    pitch, liveliness = 305 - 1.2 * (age - 48) + rng.gauss(0, 14), rng.gauss(1.0 if typical else 0.7, 0.12)
    slowness = rng.gauss(1.08 if typical else 1.18, 0.05)
    lines = ["@UTF8", "@Begin", "@Languages:\teng", "@Participants:\tCHI Target_Child, EXA Investigator"]
    lines += [f"@ID:\teng|synthetic|CHI|{format_age(age, days=True)}|{sex}|||Target_Child|||"]
    lines += ["@ID:\teng|synthetic|EXA|||||Investigator|||", f"@Media:\t{id}, audio"]
    lines += ["@Comment:\tSynthetic: the words come from a grammar and the voices from a synthesiser."]
    pieces = [np.zeros(RATE // 2)]
    for line in conversation(rng, skill):
        if line.speaker == "CHI":
            voice = child_voices[number // 4 % 2]
            samples = as_child(say(voice, line.spoken, slowness), pitch * rng.gauss(1, 0.04), liveliness)
        else:
            samples = say(examiner, line.spoken, 1.0)
        start = sum(map(len, pieces))
        bullet = f"\x15{1000 * start // RATE}_{1000 * (start + len(samples)) // RATE}\x15"
        lines += [f"*{line.speaker}:\t{line.main} {bullet}", f"%mor:\t{line.mor}"]
        pieces += [samples * rng.uniform(0.3, 0.5) / np.abs(samples).max(), np.zeros(int(RATE * rng.uniform(0.3, 0.9)))]
    sound = np.concatenate(pieces)
    write_opus(STUDY / f"{id}.opus", sound + np.random.default_rng(number).normal(0, 0.0005, len(sound)))
    (STUDY / f"{id}.cha").write_text("\n".join([*with_activities(lines), "@End", ""]), encoding="utf-8", newline="\n")
    return f"{id},{'typical' if typical else 'delayed'},{format_age(age)},{sex},{ACCENTS[number // 4 % 2]}\n"


def main() -> None:
    child_voices, examiner = [load(name) for name in CHILD_VOICES], load(EXAMINER_VOICE)
    rows = [make_child(number, child_voices, examiner) for number in range(CHILDREN)]
    (STUDY / "participants.csv").write_text("participant,group,age,sex,accent\n" + "".join(rows), newline="\n")


if __name__ == "__main__":
    main()

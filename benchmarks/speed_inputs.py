"""The inputs of the speed benchmark. Each function fills a folder at a scale of 1 or 10, and says what it made."""

import shutil
import subprocess
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from harness import LOQUELA
from studies import index_of, linked_study, long_recording, speakers_of, write_table

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE

CHAT_HEADER = """@UTF8
@Begin
@Languages:\teng
@Participants:\tCHI Target_Child, EXA Investigator
@ID:\teng|spliced|CHI|7;00.||||Target_Child|||
@ID:\teng|spliced|EXA|||||Investigator|||
@Media:\ttalk, audio
"""


def prepare(folder: Path, command: str) -> None:
    """Run a command whose result is an input, and forget what it cached."""
    subprocess.run([LOQUELA, *command.split()], cwd=folder, check=True, capture_output=True)
    shutil.rmtree(folder / "study/.loquela", ignore_errors=True)


def narratives(data: Path, folder: Path, scale: int) -> str:
    source = data / "transcripts/gillam"
    chosen = index_of(source)[:400][:: 10 // scale]
    rows = [{"file": row["file"], "participant": f"C{n}", "group": row["group"]} for n, row in enumerate(chosen)]
    linked_study(source, folder / "study", rows)
    return f"{len(rows)} transcripts"


def narratives_and_model(data: Path, folder: Path, scale: int) -> str:
    (small := folder / "small").mkdir()
    narratives(data, small, 1)
    prepare(small, "train study --target group --measures language --out ../model")
    shutil.rmtree(small)
    return narratives(data, folder, scale)


def one_transcript(data: Path, folder: Path, scale: int) -> str:
    text = max((data / "transcripts/eigsti").glob("*.cha"), key=lambda path: path.stat().st_size).read_text("utf-8")
    head, mark, body = text.partition("\n*")
    (folder / "talk.cha").write_text(head + (mark + body.rpartition("\n@End")[0]) * scale + "\n@End\n", "utf-8")
    return f"{scale * text.count(mark):,} utterances"


def _clips(data: Path, folder: Path, speakers: int, each: int) -> list[dict[str, object]]:
    """The corpus's last speakers; the other benchmarks begin with the first."""
    rows = [
        {"file": row["file"], "participant": id, "group": "AB"[place % 2], "text": row["text"]}
        for place, (id, own) in enumerate(list(speakers_of(data, each).items())[-speakers:])
        for row in own
    ]
    linked_study(data / "speech/speechocean762", folder / "study", rows)
    return rows


def clips(data: Path, folder: Path, scale: int) -> str:
    return f"{len(_clips(data, folder, 10 * scale, 4))} clips"


def unlabelled_clips(data: Path, folder: Path, scale: int) -> str:
    rows = _clips(data, folder, scale, 10)
    (folder / "prompts.txt").write_text("\n".join(str(row.pop("text")) for row in rows), "utf-8")
    write_table(folder / "study/recordings.csv", rows)
    return f"{len(rows)} clips and prompts"


def _turns(data: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Two children's clips as one child's, in turns with two women's."""
    everyone = list(speakers_of(data, 20).values())[::-1]
    children = [row for rows in everyone if int(rows[0]["age"]) <= 8 for row in rows][:40]
    women = [row for rows in everyone if int(rows[0]["age"]) >= 18 and rows[0]["sex"] == "f" for row in rows][:40]
    for child, woman in cycle(zip(children, women, strict=True)):
        yield from (("EXA", woman), ("CHI", child))


def _conversation(data: Path, folder: Path, seconds: int) -> str:
    """Writes the sound, and gives the transcript."""
    (folder / "study").mkdir()
    lines, start = [], 0
    with soundfile.SoundFile(folder / "study/talk.wav", "w", RATE, 1) as file:
        for speaker, row in _turns(data):
            file.write(Recorded.open(row["path"]).read().samples)
            lines.append(
                f"*{speaker}:\t{row['text'].lower()} . \x15{start}_{(start := 1000 * file.frames // RATE)}\x15"
            )
            if start >= 1000 * seconds:
                break
    return CHAT_HEADER + "\n".join([*lines, "@End\n"])


def session(data: Path, folder: Path, scale: int) -> str:
    transcript = _conversation(data, folder, 60 * scale)
    (folder / "study/talk.cha").write_text(transcript, "utf-8")
    return f"{scale} min of talk"


def bare_session(data: Path, folder: Path, scale: int) -> str:
    _conversation(data, folder, 20 * scale)
    return f"{20 * scale} s of talk"


def one_voice(data: Path, folder: Path, scale: int) -> str:
    (folder / "study").mkdir()
    paths = islice(cycle(sorted((data / "speech/korean_talks/audio").iterdir())), 15 * scale)
    speech = np.concatenate([Recorded.open(path).read().samples for path in paths])
    soundfile.write(folder / "study/talk.wav", np.resize(speech, 30 * scale * RATE), RATE)
    return f"{30 * scale} s"


def stereo(data: Path, folder: Path, scale: int) -> str:
    (folder / "study").mkdir()
    long_recording(data, folder / "study/talk.wav", minutes=6 * scale)
    return f"{6 * scale} min, stereo"


def people(data: Path, folder: Path, scale: int) -> str:
    """Synthetic: three groups that differ a little in age and IQ, and in the first of 30 measures."""
    rng, count = np.random.default_rng(scale), 100 * scale
    group = rng.integers(3, size=count)
    table = {"participant": np.arange(count), "group": np.array(list("ABC"))[group]}
    table |= {"age": rng.normal(70 + 3 * group, 12), "iq": rng.normal(100 - 4 * group, 15).round()}
    table |= {f"m{n}": rng.gamma(2 + n, size=count) + 0.5 * group * (n < 5) for n in range(30)}
    pd.DataFrame(table).round(3).to_csv(folder / "table.csv", index=False)
    return f"{count:,} people"


def utterances(data: Path, folder: Path, scale: int) -> str:
    table = pd.read_csv(data / "reference/mixed_models/utterances45k.csv")[:: 10 // scale]
    table.to_csv(folder / "table.csv", index=False)
    return f"{len(table):,} rows"


def ratings(data: Path, folder: Path, scale: int) -> str:
    table = pd.concat(map(pd.read_csv, sorted((data / "ratings/mos/vcc2018").glob("*.csv"))))
    table = table[table.WAV_PATH.isin(table.WAV_PATH.unique()[:: 10 // scale])]
    table.set_axis(["item", "mean", "score", "rater"], axis=1).to_csv(folder / "table.csv", index=False)
    return f"{len(table):,} ratings"


def listening(data: Path, folder: Path, scale: int) -> str:
    made = clips(data, folder, scale)
    prepare(folder, "listen create study --approved --out listening")
    return made


def rated_listening(data: Path, folder: Path, scale: int) -> str:
    from listening_speed import rate_all

    made = listening(data, folder, scale)
    rate_all(folder / "listening")
    return made

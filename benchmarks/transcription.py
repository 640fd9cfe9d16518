"""Error rates and time of drafts, beside faster-whisper's defaults with the same checkpoint, on one core."""

import argparse
import tempfile
import time
from pathlib import Path

from faster_whisper import WhisperModel
from harness import print_table
from huggingface_hub import snapshot_download
from word_sets import HESITATIONS, error_rate, word_sets

from loquela.audio.recorded import Recorded
from loquela.pretrained.whisper import whisper_named
from loquela.pretrained.whisper_conversion import convert
from loquela.recognition.draft import draft


def ours(model: str):
    def read(path: Path, language: str) -> str:
        transcript = draft(Recorded.open(path), whisper_named(model), language=language)
        return " ".join(u.text for u in transcript.utterances if u.text != "www")

    return read


def half_precision(model: str, folder: Path) -> None:
    """Make the checkpoint as those are that faster-whisper downloads."""
    source = Path(snapshot_download(whisper_named(model).source, allow_patterns=["*.json", "model.safetensors"]))
    folder.mkdir(exist_ok=True)
    convert(source, folder, name=model, quantization="float16")


def peer(model: str):
    """With its defaults."""
    with tempfile.TemporaryDirectory() as folder:
        half_precision(model, Path(folder))
        loaded = WhisperModel(folder, cpu_threads=1)
    return lambda path, language: "".join(s.text for s in loaded.transcribe(str(path), language=language or None)[0])


def run(read, clips, language: str) -> tuple[list[str], float]:
    started = time.process_time()
    return [read(path, language) for path, _ in clips], time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--every", type=int, default=1, help="take every Nth clip of the larger sets")
    parser.add_argument("--detect", action="store_true", help="tell neither the language")
    arguments = parser.parse_args()
    readers, sets, rows = [ours(arguments.model), peer(arguments.model)], word_sets(arguments.data), []
    for read in readers:
        run(read, sets["EmoDB"][1][:1], "de")
    for name, (language, clips) in sets.items():
        clips = clips[:: arguments.every if len(clips) > 20 else 1]
        references = [text for _, text in clips]
        (texts, seconds), (peer_texts, peer_seconds) = (
            run(r, clips, "" if arguments.detect else language) for r in readers
        )
        rates = [f"{error_rate(references, each, language):.1f}" for each in (texts, peer_texts)]
        fillers = [len(HESITATIONS.findall(" ".join(each).casefold())) for each in (references, texts, peer_texts)]
        rows.append(
            [
                name,
                len(clips),
                *rates,
                f"{seconds:.0f}",
                f"{peer_seconds:.0f}",
                f"{peer_seconds / seconds:.1f}",
                *fillers,
            ]
        )
    header = ["Set", "Clips", "Error %", "Peer's", "CPU s", "Peer's", "Ratio", "Fillers said", "Written", "Peer's"]
    print_table(header, rows)

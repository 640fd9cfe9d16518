"""What the benchmarks of alignment and pronunciation share: clips with their words, and aligning one."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.formats.prose import read_prose
from loquela.language import language_named
from loquela.memory import Memory
from loquela.recognition.alignment import align
from loquela.transcript import Speaker, Transcript, Utterance


class Kept(Memory):
    """So that a clip is heard once, however many texts are tried on it."""

    def __init__(self):
        self.heard = {}

    def recall(self, stage, key, type, compute):
        if type is bytes and key not in self.heard:
            self.heard[key] = compute()
        return self.heard[key] if type is bytes else compute()


@dataclass
class Clip:
    path: Path
    text: str
    language: str
    row: dict
    memory: Memory = field(default_factory=Kept)

    def aligned(self, text=None, span=None):
        """The clip's text, or another, as one utterance."""
        tokens = tuple(token for part in read_prose("A", text or self.text) for token in part.tokens)
        transcript = Transcript((Utterance("A", tokens, span=span),), (Speaker("A"),))
        result = align(transcript, Recorded.open(self.path), language_named(self.language), memory=self.memory)
        return replace(result.utterances[0], tokens=tuple(t for t in result.utterances[0].tokens if t.vocal))


def clips_of(data, name, language=None):
    folder = data / "speech" / name
    rows = pd.read_csv(folder / "index.csv", dtype={"utt": str, "speaker": str}).to_dict("records")
    return [
        Clip(folder / row["file"], _plain(row.get("text", ""), name), language or row["language"], row) for row in rows
    ]


def _plain(text, name):
    if name == "sppas":  # [standard,said], (elided), + for a pause, @ for a laugh, $name$
        text = re.sub(r"\{[^}]*\}|[()+@$*#]", "", re.sub(r"\[([^,\]]*),[^\]]*\]", r"\1", text))
    return text.lower() if name == "speechocean762" else text


def unseen_speechocean(data):
    """The speakers on whom nothing was trained: every fourth in the order of age."""
    clips = clips_of(data, "speechocean762", "en")
    speakers = [speaker for _, speaker in sorted({(clip.row["age"], clip.row["speaker"]) for clip in clips})][1::4]
    return [clip for clip in clips if clip.row["speaker"] in speakers]

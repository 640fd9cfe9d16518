"""Mutates real transcripts in every format, and formulas, for half a minute each. A crash or a slow case is a find."""

import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import data_folder, print_table

import loquela
from loquela.files import read_text
from loquela.formats.chat.reader import read_chat
from loquela.formats.registry import WRITABLE
from loquela.language.english import ENGLISH
from loquela.measures.declaration import Missing, Sample
from loquela.measures.families import PARTS
from loquela.problems import fault
from loquela.stats.mixed.formula import Formula
from loquela.study.transcripts import write_as

SECONDS, SLOW_S = 30, 1
PIECES = [
    *"<>[](){}|/\\*%@&+-=:;.,!?^~$#_0x \t\n\x15'\"",
    "[/]",
    "[//]",
    "[: ",
    "[x 9]",
    "xxx",
    "%mor:\t",
    "%gra:\t",
    "%wor:\t",
    "9" * 30,
    "||",
    "한",
]
LAYOUTS = [
    "Child: Tim Doe\nDate: 3 May\n\n1. Mother (laughing): What? Child: A dog.\n2. [Child] It barks.\n",
    "Speaker 1  0:03\nWhat is it?\n\nSpeaker 2  0:05\nA dog.\n0.5\t2.0\tChild - It barks.\n",
]
SUBTITLES = [
    "WEBVTT\n\na\n0:01.0 --> 0:02.0\n<v Mother>What?</v> <v Child>A dog\n\n0:02.0 --> 0:03.0\nA dog\nran.\n",
    "1\n00:00:01,000 --> 00:00:02,000\n- Child: <i>A dog</i>\n- [laughs] Yes.\n\n2\n0:03,0 --> 0:04,0\nNo.\n",
]
FORMULAS = [
    "y ~ a * b + (1 + a | s) + (1 | s:i)",
    "log(y) ~ 0 + (a + b)^2 - a:b + (a || s/i)",
    "`a b` ~ I(x^2) + scale(x) + (1|g)",
]


def mutated(text: str, rng: random.Random) -> str:
    for _ in range(rng.randint(1, 8)):
        start = rng.randrange(len(text) + 1)
        stop = start + rng.choice([0, 0, 1, 3, 20])
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), "", text[rng.randrange(len(text) + 1) :][:30]])
        text = text[:start] + piece * rng.choice([1, 1, 1, 1, 2, 60]) + text[stop:]
    return text


def read_count_and_write(path: Path, text: str) -> None:
    path.write_text(text, "utf-8")
    transcript = loquela.read_transcript(path)
    for speaker in transcript.speakers[:2]:
        for convention in ("clan", "salt"):
            sample = Sample(transcript, speaker.id, ENGLISH, convention, Missing("", ""))
            for part in (PARTS["counts"], PARTS["turns"]):
                if not isinstance(seen := part.observe(sample)[0], Missing):
                    part.pool([seen])
    for format in set(WRITABLE) - {"cha"}:
        write_as(transcript, format, "en")
    write_as(transcript, "cha", "xx")  # a language with no parser


def main() -> None:
    data, rng, rows = data_folder(__doc__) / "transcripts", random.Random(0), []
    chat = [
        read_text(path)[:1500]
        for path in [*sorted(data.glob("testchat/good/*.cha")), *sorted(data.glob("nadig/*.cha"))]
    ]
    salt = [read_text(path)[:1500] for path in sorted(data.glob("salt/**/*.[sS][lL][tT]"))]
    texts, grids, elans = (
        [write_as(read_chat(text), format, "en")[0].decode() for text in chat[-20:]]
        for format in ("txt", "textgrid", "eaf")
    )
    texts += LAYOUTS
    with tempfile.TemporaryDirectory() as scratch:
        targets = {
            "CHAT": (chat, lambda text: read_count_and_write(Path(scratch, "a.cha"), text)),
            "SALT": (salt, lambda text: read_count_and_write(Path(scratch, "a.slt"), text)),
            "text": (texts, lambda text: read_count_and_write(Path(scratch, "a.txt"), text)),
            "subtitles": (SUBTITLES, lambda text: read_count_and_write(Path(scratch, "a.vtt"), text)),
            "TextGrid": (grids, lambda text: read_count_and_write(Path(scratch, "a.TextGrid"), text)),
            "ELAN": (elans, lambda text: read_count_and_write(Path(scratch, "a.eaf"), text)),
            "formula": (FORMULAS, lambda text: str(Formula.parse(text))),
        }
        for name, (seeds, run) in targets.items():
            counts, end = Counter(), time.process_time() + SECONDS
            while (start := time.process_time()) < end:
                text, outcome = mutated(rng.choice(seeds), rng), "read"
                try:
                    run(text)
                except loquela.LoquelaError:
                    outcome = "refused"
                except Exception as error:
                    outcome = fault(error)
                outcome = "slow" if counts and time.process_time() - start > SLOW_S else outcome
                counts[outcome] += 1
                if outcome not in ("read", "refused") and counts[outcome] == 1:
                    print(name, outcome, repr(text), sep="\n", end="\n\n")
            rows.append((name, counts.pop("read", 0), counts.pop("refused", 0), dict(counts) or "none"))
    print_table(["Input", "Read", "Refused", "Finds"], rows)


if __name__ == "__main__":
    main()

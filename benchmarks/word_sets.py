"""Clips with known words, and how a recogniser's text is scored against them."""

import re
import unicodedata
from pathlib import Path

import jiwer
import pandas as pd
from num2words import num2words
from speechocean_speakers import clips

HESITATIONS = re.compile(r"\b(?:u+[hm]+|e+r+m?|m+|h+m+|mhm|äh+m*|h?euh*|음|어)\b")


def word_sets(data: Path) -> dict[str, tuple[str, list[tuple[Path, str]]]]:
    """For each set, its language and its clips."""

    def index(name: str) -> pd.DataFrame:
        rows = pd.read_csv(data / "speech" / name / "index.csv")
        return rows.assign(path=[data / "speech" / name / file for file in rows.file])

    turns = pd.read_csv(data / "speech/ami/turns.csv").dropna(subset="text").sort_values("start_s")
    ami = index("ami").merge(turns.groupby("file").text.agg(" ".join), on="file")
    sppas = index("sppas").query("language == 'fr'")
    sppas["text"] = sppas.text.replace({r"\[([^,\]]*),[^\]]*\]": r"\1", r"[()$]": "", r"\{[^}]*\}": ""}, regex=True)
    sets = {
        "speechocean762 children": ("en", clips(data).query("age <= 10").iloc[::10]),
        "AMI": ("en", ami),
        "EmoDB": ("de", index("emodb").query("speech_end_s <= 2")),
        "Korean talks": ("ko", index("korean_talks")),
        "French": ("fr", pd.concat([index("fleurs"), sppas])),
    }
    return {name: (code, list(zip(rows.path, rows.text, strict=True))) for name, (code, rows) in sets.items()}


def normalised(text: str, language: str) -> str:
    """Without case, punctuation and filled pauses, and with numbers spelled out. The children read digit by digit."""
    text = unicodedata.normalize("NFC", text.casefold())
    text = re.sub(r"\d" if language == "en" else r"\d{1,9}", lambda n: f" {num2words(int(n[0]), lang=language)} ", text)
    text = re.sub(r"[\W_]+", " ", re.sub("['’]", "" if language == "en" else " ", text))
    return " ".join(HESITATIONS.sub("", text).split())


def error_rate(references: list[str], readings: list[str], language: str) -> float:
    """Per hundred words, or in Korean per hundred syllables."""
    texts = [[normalised(text, language) for text in each] for each in (references, readings)]
    if language == "ko":
        texts = [[" ".join(text.replace(" ", "")) for text in each] for each in texts]
    return 100 * jiwer.wer(*texts)

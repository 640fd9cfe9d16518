"""Finding a rated utterance again. Correcting a transcript afterwards may have split or joined earlier ones."""

from difflib import SequenceMatcher
from math import isnan
from typing import NamedTuple

import pandas as pd

from loquela.formats.frames import Frame
from loquela.study.results import Columns

_STILL_THE_SAME = 0.6
"""The share of its words that an utterance keeps through a correction."""


class Clue(NamedTuple):
    """What a table says of an utterance beside its number."""

    text: str
    middle_s: float


def clues(frame: Frame) -> list[Clue]:
    """One for each row; empty and NaN where the table does not say."""
    text, start, end = map(frame.find, ("text", "start_s", "end_s"))
    texts = frame.labels(text).fillna("") if text else pd.Series("", frame.data.index)
    middles = (frame.numbers(start) + frame.numbers(end)) / 2 if start and end else pd.Series(None, texts.index, float)
    return list(map(Clue, texts, middles))


def find(number: int, clue: Clue, utterances: Columns) -> int | None:
    """Its number now: by its words where they stand unchanged, else by its time, else by most of its words."""
    texts = utterances.get("text", [])
    if number < len(texts) and (clue.text == texts[number] if clue.text else isnan(clue.middle_s)):
        return number
    then = [
        place
        for place, (start, end) in enumerate(zip(*(utterances.get(c, ()) for c in ("start_s", "end_s")), strict=True))
        if isinstance(start, int | float) and isinstance(end, int | float) and start <= clue.middle_s <= end
    ]
    same = [place for place, text in enumerate(texts) if clue.text and text == clue.text]
    if number in then:
        return number
    if len(found := then if len(then) == 1 else same) == 1:
        return found[0]
    if number >= len(texts) or same:
        return None
    kept = SequenceMatcher(None, clue.text.casefold().split(), str(texts[number]).casefold().split()).ratio()
    return number if kept >= _STILL_THE_SAME or not clue.text else None

"""Which cells of our tables may go into a test, a model or a norm."""

import re
from typing import TYPE_CHECKING

from loquela.measures.families import PARTS

if TYPE_CHECKING:
    import pandas as pd

STATUS = "transcript_status"
_UNCHECKED = "drafted|partly checked"


def is_unchecked(status: str) -> bool:
    """Whether a transcript, or any of a participant's, holds words that no person has checked."""
    return bool(re.search(_UNCHECKED, status))


def measure_columns(frame: "pd.DataFrame") -> list[str]:
    """The numeric measures among a table's columns: not ids, the user's variables or facts about the channel."""
    declared = {measure.name for part in PARTS.values() for measure in part.measures if not measure.about_recording}
    numeric = map(str, frame.select_dtypes("number"))
    return [column for column in numeric if column in declared or column.startswith("label_")]


def without_drafts(frame: "pd.DataFrame") -> tuple["pd.DataFrame", int]:
    """The table without the word-based measures of rows that rest on an unchecked draft, and how many rows do."""
    if STATUS not in frame:
        return frame, 0
    unchecked = frame[STATUS].astype("string").str.contains(_UNCHECKED, na=False).astype(bool)
    worded = [m.name for part in PARTS.values() if part.word_based for m in part.measures if m.name in frame]
    if not unchecked.any() or not worded:
        return frame, 0
    frame = frame.copy()
    frame[worded] = frame[worded].mask(unchecked, axis=0)
    return frame, int(unchecked.sum())

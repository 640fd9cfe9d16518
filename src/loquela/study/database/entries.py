"""What is entered beside the transcripts: participants' details, the annotation scheme and clinical scores."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Literal

from msgspec import Struct

DETAILS, SCHEME, SCORE = "details", "scheme", "score"
"""The topics. Details are keyed by recording, the scheme by nothing, a score by recording, scale and rater."""


class Details(Struct, frozen=True):
    """Of one recording, as cells of `recordings.csv` would hold them. Empty ones leave the tables to speak."""

    participant: str = ""
    age: str = ""
    sex: str = ""
    language: str = ""
    group: str = ""
    date: str = ""
    task: str = ""


class LabelType(Struct, frozen=True):
    name: str
    """Lower case with underscores, as it stands in column names."""
    title: str
    scope: Literal["word", "span", "utterance"]
    description: str = ""
    number: int = 0
    """Counts up as labels are defined, and is never used twice."""


class Scale(Struct, frozen=True):
    """A clinical score: whole numbers from `lowest`, one for each level."""

    name: str
    title: str
    levels: tuple[str, ...]
    lowest: int = 1
    rule: Literal["majority", "mean"] = "majority"

    def combined(self, scores: Iterable[int | None]) -> int | None:
        """The level that over half of the raters gave, or their mean rounded half up. `None` is "cannot be rated"."""
        scores = list(scores)
        given = [score for score in scores if score is not None]
        if 2 * len(given) <= len(scores):
            return None
        if self.rule == "mean":
            return math.floor(fmean(given) + 0.5)
        level, votes = Counter(given).most_common(1)[0]
        return level if 2 * votes > len(scores) else None


class Scheme(Struct, frozen=True):
    labels: tuple[LabelType, ...] = ()
    scales: tuple[Scale, ...] = ()
    newest: int = 0
    """The highest number that a label has had."""

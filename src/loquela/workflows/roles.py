"""What the columns of a table are for: measures to test, and covariates that describe the participants.

The declarations of our measures are slow to import, so they are loaded only for our own tables.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from loquela.formats.columns import folded
from loquela.formats.frames import Frame
from loquela.formats.headings import column_name, is_private
from loquela.problems import Problem, counted

if TYPE_CHECKING:
    from loquela.measures.declaration import Measure

_STATUS = "transcript_status"
_DESCRIBES = re.compile(
    r"(?:\w+_)?(?:age|sex|gender|site|ses|education|(?:f|fs|v|p|nv)?iq)(?:_(?!of_acq).+)?|(?:centre|center|language)(?:_id)?"
)
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+")
_BOOKKEEPING = frozenset(
    "recording participant speaker utterance is_target role start_s end_s times_estimated text sentence_type labels"
    " word word_index phone phone_index activity visit date item rater file pair".split()
)
_MARKS = ({_STATUS}, {"is_target", "recording", "utterance"}, {"identified", "listeners"})
_ONLY_IN_OURS = ("identified", _STATUS)
_OTHER_NUMBERS = ("gop",)


@dataclass(frozen=True)
class Roles:
    measures: list[str]
    covariates: list[str]
    ours: bool
    """Whether Loquela wrote the table."""


def is_ours(frame: Frame) -> bool:
    return any(marks <= set(frame.data) for marks in _MARKS)


def is_covariate(column: str) -> bool:
    """Whether a heading is that of age, sex, IQ, site or the like."""
    return bool(_DESCRIBES.fullmatch(folded(column_name(column))))


def declared() -> "dict[str, tuple[Measure, str]]":
    """Each of our measures by name, with its family."""
    from loquela.measures.families import PARTS

    return {measure.name: (measure, part.family) for part in PARTS.values() for measure in part.measures}


def roles(frame: Frame, taken: Collection[str | None]) -> Roles:
    """In our tables the measures are the declared ones, and the study's variables stand before them. In others every
    numeric column is a measure, and covariates are known by their headings."""
    columns = [column for column in frame.data.columns if column not in taken and not is_private(column)]
    if not is_ours(frame):
        known = list(filter(is_covariate, columns))
        return Roles([c for c in columns if frame.is_numeric(c) and not _UNNAMED.fullmatch(c)], known, ours=False)
    from loquela.study.inference import measure_columns

    measures = measure_columns(frame.data[columns]) + [column for column in _OTHER_NUMBERS if column in columns]
    if "listeners" in columns and _STATUS not in columns:  # of a listening study, whose measures are its questions
        measures = list(filter(frame.is_numeric, columns[columns.index("listeners") + 1 :]))
    end = min((columns.index(column) for column in _ONLY_IN_OURS if column in columns), default=len(columns))
    others = _BOOKKEEPING | {*declared(), *measures, *["age"] * ("age_months" in columns)}
    return Roles(measures, [column for column in columns[:end] if column not in others], ours=True)


def usable(frame: Frame, columns: Collection[str], *, allow_drafts: bool) -> tuple[Frame, list[Problem]]:
    """Without what may go into no test: word-based measures of unchecked drafts, and recordings of nobody known."""
    problems = []
    if not allow_drafts and is_ours(frame):
        from loquela.study.inference import without_drafts

        data, count = without_drafts(frame.data)
        if count and any(data[column].count() < frame.data[column].count() for column in columns):
            cause = f"Word-based measures were left out of {counted(count, 'row')}, whose drafts nobody has checked."
            problems.append(Problem(frame.file, None, cause, "Check them in loquela review, or add --allow-drafts."))
        frame = replace(frame, data=data)
    if is_ours(frame) and "identified" in frame.data and not (known := frame.is_true("identified")).all():
        cause = f"{counted(int((~known).sum()), 'row')} had to be left out, because no table says who is speaking."
        remedy = "List the participants in the study's participants.csv, or fill in recordings_to_fill_in.csv."
        problems.append(Problem(frame.file, None, cause, remedy))
        frame = frame.rows(known)
    return frame, problems

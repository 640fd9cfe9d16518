"""From the rows of a table to participants in groups, with everyone who is left out named."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from loquela.formats.columns import folded
from loquela.formats.frames import Frame, TableSource, read_frame
from loquela.formats.headings import column_name, is_private
from loquela.problems import LoquelaError, Problem, UsageError, counted
from loquela.stats.groups.protocol import in_order
from loquela.workflows.arguments import listed, some
from loquela.workflows.roles import is_covariate

MOST_GROUPS = 30
NOBODY = "none"
"""In place of a column of participants: each row is another person."""
_PERSON = re.compile(r"(?:participant|subject|subj|sub|child|patient|person|client|speaker|talker)_?(?:id|no|nr|code)?")
CROSS = "-"
"""Joins the values of several columns of groups, as in `typical-US`."""


def group_columns(frame: Frame, group: str) -> list[str]:
    """`group,accent` names two columns, unless one has that name."""
    return list(dict.fromkeys(map(frame.column, [group] if frame.find(group) else listed(group) or [group])))


def groups_of(frame: Frame, columns: Sequence[str]) -> pd.Series:
    """Each row's group, which is missing where any of the columns is."""
    first, *others = map(frame.categories, columns)
    for other in others:
        first = (first.fillna("") + CROSS + other.fillna("")).where(first.notna() & other.notna())
    return first.rename(",".join(columns))


def participant_column(frame: Frame, named: str | None, group: Sequence[str] = ()) -> str | None:
    """The column that says whose each row is: the one named, or else the first that is headed like one."""
    if named:
        return None if named.casefold() == NOBODY and not frame.find(named) else frame.column(named)
    columns = [column for column in frame.data.columns if column not in group]
    found = [
        c for c in columns if _PERSON.fullmatch(folded(c)) or column_name(c) == "participant" or folded(c) == "pid"
    ]
    found.sort(key=lambda column: {"participant": 0, "speaker": 2, "talker": 2, "id": 3}.get(folded(column), 1))
    if group and (not found or (folded(found[0]) == "id" and frame.data[found[0]].is_unique)):
        _refuse_hidden_repeats(frame, group)
    return found[0] if found else None


def _refuse_hidden_repeats(frame: Frame, group: Sequence[str]) -> None:
    """Codes that repeat, each within one group, look like people whose rows must not count as independent.

    Whole numbers count as codes only in the first columns, and if each has two rows or more.
    """
    groups = groups_of(frame, group)
    for place, column in enumerate(frame.data.columns):
        values, numeric = frame.data[column].dropna(), frame.is_numeric(column)
        if column in group or is_covariate(column) or (numeric and (place > 1 or (values % 1).any())):
            continue
        counts = values.value_counts()
        repeats = 3 * groups.nunique() <= len(counts) <= 0.9 * len(values) and (not numeric or counts.min() > 1)
        if repeats and groups.groupby(values).nunique().max() == 1:
            cause = f"The rows seem to repeat people: each value of the column {column} belongs to one group."
            remedy = f"Add --participant {column}, or --participant {NOBODY} if each row is another person."
            raise UsageError(cause, remedy, file=frame.file)


def cohort_of(cohort: TableSource, column: str | None, known: pd.Index) -> tuple[pd.Index, list[Problem]]:
    """A cohort's ids, and a problem if some are not `known` in the table, whose own are in `column`."""
    table = read_frame(cohort, text=[*filter(None, [column])])
    own = (column and table.find(column)) or participant_column(table, None)
    if not column or not own:
        cause = f"The {'cohort' if column else 'table'} has no column of participants."
        raise UsageError(cause, "Give both the same one, and name it with --participant.", file=table.file)
    ids = pd.Index(table.labels(own).dropna().unique())
    unknown = ids.difference(known)
    cause = f"{counted(len(unknown), 'participant')} of the cohort cannot be found in the table: {some(unknown)}."
    remedy = "Check the ids; without them the groups may not be matched."
    return ids, [Problem(table.file, None, cause, remedy)] * bool(len(unknown))


def _row_names(frame: Frame) -> pd.Series:
    """What to call the rows of a table that has no column of participants."""
    for column in frame.data.columns[:3]:
        if not frame.is_numeric(column) and not is_private(column):
            labels = frame.labels(column)
            if labels.notna().all() and labels.is_unique:
                return labels
    return pd.Series([f"{'line' if frame.file else 'row'} {index}" for index in frame.data.index], frame.data.index)


@dataclass
class People:
    data: pd.DataFrame
    """A row for each participant, indexed by id. Numbers are pooled over the participant's rows."""
    group: pd.Series
    all_groups: pd.Series
    """Of those who were left out, too."""
    owner: pd.Series
    """For each row of the table, whose it is."""
    frame: Frame
    column: str | None
    problems: list[Problem]
    left_out: dict[str, str]
    """Why, by participant."""

    @classmethod
    def of(
        cls,
        frame: Frame,
        group: Sequence[str],
        participant: str | None,
        columns: Sequence[str],
        *,
        categorical: Sequence[str] = (),
        pool: str = "mean",
    ) -> Self:
        columns = list(dict.fromkeys(columns))
        owner = frame.labels(participant) if participant else _row_names(frame)
        groups, problems = groups_of(frame, group), frame.problems(columns)
        problems += [problem for column in group for problem in frame.respellings(column)]
        if owner.isna().any():
            cause = f"{counted(int(owner.isna().sum()), 'row')} with no {participant} had to be left out."
            problems.append(Problem(frame.file, frame.line(owner.isna().idxmax()), cause, "Fill it in."))
        numeric = [column for column in columns if frame.is_numeric(column) and column not in categorical]
        texts = {column: frame.categories(column) for column in columns if column not in numeric}
        by_person = groups.groupby(owner, sort=False)
        if len(torn := by_person.nunique().loc[lambda counts: counts > 1]):
            rows = groups[owner == torn.index[0]].dropna()
            cause = f"The {participant} {torn.index[0]} is in more than one group: {some(in_order(rows))}."
            remedy = (
                "Give each person an id of their own and one group. For conditions within people use loquela mixed;"
                f" if each row is another person, add --participant {NOBODY}."
            )
            raise LoquelaError(cause, remedy, file=frame.file, line=frame.line((rows != rows.iloc[0]).idxmax()))
        numbers = frame.data[numeric].groupby(owner, sort=False)
        data = numbers.agg(pool)
        if len(data) < owner.count() and numeric:
            data = data.mask((lowest := numbers.min()) == numbers.max(), lowest)  # a mean of equal values can be off
        pooled = {}
        for column, text in texts.items():
            problems += frame.respellings(column)
            varies = text.groupby(owner, sort=False).nunique() > 1
            pooled[column] = text.groupby(owner, sort=False).first().mask(varies)
            if varies.any():
                cause = f"The {column} differs between the rows of {some(varies.index[varies])}, and counts as missing."
                problems.append(Problem(frame.file, None, cause, ""))
        data = pd.concat([data, pd.DataFrame(pooled, data.index)], axis=1)[columns].rename_axis(None)
        groups = by_person.first().rename_axis(None)
        people = cls(data, groups, groups, owner, frame, participant, problems, {})
        people.leave_out(people.group.isna(), f"no value for {' or '.join(group)}", "Fill it in.")
        return people

    @property
    def groups(self) -> list[str]:
        return in_order(self.group)

    def leave_out(self, who: pd.Series, why: str, remedy: str = "") -> None:
        if len(names := who.index[who]):
            line = self.frame.line((self.owner == names[0]).idxmax()) if len(names) == 1 else None
            cause = f"Left out {counted(len(names), 'participant')} with {why}: {some(names, 20)}."
            self.problems.append(Problem(self.frame.file, line, cause, remedy))
            self.left_out |= dict.fromkeys(names, why)
            self.keep(~who)

    def keep(self, who: pd.Series) -> None:
        self.data, self.group = self.data[who], self.group[who]

    def check_groups(self, *, most_people: int) -> None:
        """Name the groups that have become empty, and refuse what cannot be compared."""
        groups, column, file = self.groups, self.group.name, self.frame.file
        if len(groups) > MOST_GROUPS:
            cause = f"The column {column} has {len(groups):,} different values, and the limit is {MOST_GROUPS} groups."
            raise UsageError(cause, "Name the column of groups.", file=file)
        if len(groups) < 2:
            reasons = "".join(f" {problem.cause} {problem.remedy}".rstrip() for problem in self.problems[-3:])
            left = f"only the group {groups[0]}" if groups else "no group"
            raise LoquelaError(f"The column {column} leaves {left}, and two are needed.{reasons}", file=file)
        if len(self.data) > most_people:
            cause = f"There are {len(self.data):,} participants, and the limit is {most_people:,}."
            raise LoquelaError(cause, "If people have several rows, name their column with --participant.", file=file)

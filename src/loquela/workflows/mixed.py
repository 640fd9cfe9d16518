"""A linear mixed model of any table."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from loquela.formats.frames import Frame, TableSource, read_frame
from loquela.problems import LoquelaError, Problem, UsageError, choose, counted
from loquela.stats.groups.protocol import in_order
from loquela.stats.mixed import selection
from loquela.stats.mixed.formula import Formula
from loquela.stats.mixed.model import Data, Model
from loquela.stats.mixed.variables import FACTOR, check_functions, factor
from loquela.workflows import roles
from loquela.workflows.arguments import Names, assignments, group_named, some
from loquela.workflows.modelled import MixedModel, conclude
from loquela.workflows.people import cohort_of, participant_column
from loquela.workflows.result import output_folder


def mixed(
    table: TableSource,
    formula: str,
    *,
    cohort: TableSource | None = None,
    participant: str | None = None,
    ml: bool = False,
    reference: Names | Mapping[str, str] = (),
    yeo_johnson: bool = False,
    select: str | None = None,
    allow_drafts: bool = False,
    out: str | PathLike[str] | None = None,
) -> MixedModel:
    """Fit a linear mixed model, with Satterthwaite's degrees of freedom, type III tests and marginal means.

    Args:
        table: A CSV or Excel file, or a DataFrame.
        formula: As for lme4, such as `"rate ~ group * activity + age + (activity | child)"`. It is never run as code.
        cohort: A table of the participants to use, such as `match` gives.
        participant: The column of ids, if its heading does not show it.
        ml: Maximum likelihood, in place of REML.
        reference: The level that a factor's others are compared with, such as `"group=TD"`; by default the first.
        yeo_johnson: Transform the response by the power that suits the model best.
        select: `backward` or `aic`, to report the submodel that this search chooses.
        allow_drafts: Use the word-based measures of drafts that nobody has checked.
        out: A folder for the tables, the figures and the report.

    Raises:
        UsageError: The formula or an argument is wrong.
        LoquelaError: The data cannot support the model.
    """
    select, folder = select and choose(select, ("backward", "aic"), what="way to select"), output_folder(out)
    typed = Formula.parse(formula)
    for node in (typed.response, *typed.predictors()):
        check_functions(node)
    wanted = [name for node in (typed.response, *typed.predictors()) for name in node.names()]
    text = [name for name in (*(node.text for node in typed.groupings()), participant) if name and name not in wanted]
    frame = read_frame(table, text=text, wanted=wanted)
    full = Formula.parse(formula, frame.column)
    participant, unknown = participant_column(frame, participant), list[Problem]()
    if cohort is not None:
        owner = frame.labels(participant) if participant else pd.Series()
        ids, unknown = cohort_of(cohort, participant, pd.Index(owner.dropna().unique()))
        frame = frame.rows(owner.isin(ids))
    frame, rows, problems = _complete_rows(frame, full, unknown, allow_drafts=allow_drafts)
    data = Data.of(full, rows, _references(frame, full, rows, reference))
    power, chosen, steps = None, full, pd.DataFrame()
    if yeo_johnson:
        power, data.y = selection.yeo_johnson(full, data)
    if select:
        chosen, steps = (selection.backward if select == "backward" else selection.lowest_aic)(full, data)
    title = "Table" if isinstance(table, pd.DataFrame) else Path(table).name
    return conclude(
        Model(chosen, data, reml=not ml),
        full=full,
        rows=rows,
        power=power,
        select=select,
        steps=steps,
        cautions=_unmodelled_repeats(frame, participant, rows, data, chosen),
        problems=problems,
        title=title,
        matched=cohort is not None,
        out=folder,
    )


def _complete_rows(
    frame: Frame, formula: Formula, earlier: list[Problem], *, allow_drafts: bool
) -> tuple[Frame, pd.DataFrame, list[Problem]]:
    """The formula's columns in the rows that have them all, and what was left out."""
    predictors = [name for node in formula.predictors() for name in node.names()]
    columns = list(
        dict.fromkeys([*formula.response.names(), *predictors, *(node.text for node in formula.groupings())])
    )
    frame = frame if "is_target" in columns else frame.target_rows()
    frame, problems = roles.usable(frame, columns, allow_drafts=allow_drafts)
    problems = [*earlier, *problems, *frame.problems(columns)]

    def values(column: str) -> pd.Series:
        if column in formula.response.names() or (column in predictors and frame.is_numeric(column)):
            return frame.numbers(column)
        if any(node.text == column for node in formula.groupings()):
            return frame.labels(column)
        problems.extend(frame.respellings(column))
        return frame.categories(column)

    table = pd.DataFrame({column: values(column) for column in columns})
    missing = table.isna()
    for column, count in missing.sum().items():
        if count:
            lines = f"{'lines' if frame.file else 'rows'}: {some(table.index[missing[column]])}"
            cause = f"Left out {counted(count, 'row')} with no value for {column} ({lines})."
            problems.append(Problem(frame.file, None, cause, ""))
    rows = table[~missing.any(axis=1)]
    for column in table.select_dtypes(exclude="number") if len(rows) < len(table) else ():
        if len(rows) and (gone := set(table[column].dropna().unique()) - set(rows[column].unique())):
            problems.append(Problem(frame.file, None, f"No row is left of {column} {some(in_order(gone))}.", ""))
    if len(rows) < 3:
        reasons = "".join(f" {problem.cause} {problem.remedy}".rstrip() for problem in problems[:4])
        raise LoquelaError(f"Too few rows have every value: {len(rows)}.{reasons}", file=frame.file)
    return frame, rows, problems


def _references(frame: Frame, formula: Formula, rows: pd.DataFrame, given: Names | Mapping[str, str]) -> dict[str, str]:
    named = {name for node in formula.predictors() for name in node.names()}
    coded = {node.parts[0].text for node in formula.predictors() if node.kind == "call" and node.text in FACTOR}
    references = {}
    for name, level in assignments(given, option="--reference", example="group=TD").items():
        column = frame.column(name)
        if column not in named or (rows[column].dtype == float and column not in coded):
            raise UsageError(
                f"{column} is not a factor in the formula.", f"Numeric codes become one as factor({column})."
            )
        references[column] = group_named(level, factor(rows[column]).levels, what=f"level of {column}")
    return references


def _unmodelled_repeats(
    frame: Frame, column: str | None, rows: pd.DataFrame, data: Data, formula: Formula
) -> list[str]:
    """A caution if people have several rows, and neither a grouping factor nor a fixed one stands for them."""
    if not column or column in rows:
        return []
    people = frame.labels(column)[rows.index].dropna()
    for random in formula.random:
        level = pd.Series(data.term(random).block.codes, rows.index)[people.index]
        if level.nunique() == people.nunique() == len(set(zip(level, people, strict=True))):
            return []
    remedy = f"The model counts them as independent, which can make p far too small. Add + (1 | {column})."
    return [] if people.is_unique else [f"Each {column} has several rows. {remedy}"]

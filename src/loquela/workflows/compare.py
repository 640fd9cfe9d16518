"""Group differences in a study or in any table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from loquela.formats.frames import Frame, TableSource, read_frame
from loquela.problems import LoquelaError, Problem, UsageError, choose
from loquela.stats.corrections import CORRECTIONS
from loquela.stats.groups.findings import compare_groups
from loquela.stats.groups.protocol import POST_HOC, TESTS, Protocol
from loquela.study.workers import Progress
from loquela.workflows import contrasts, roles
from loquela.workflows.arguments import Names, assignments, group_named, listed, number, some
from loquela.workflows.compared import Comparison, conclude
from loquela.workflows.people import People, cohort_of, group_columns, participant_column
from loquela.workflows.result import output_folder
from loquela.workflows.study_options import StudyOptions, check_options

MOST_PEOPLE = 50_000
_PROSODIC = ("prosody", "intonation", "timing")


def compare(
    source: TableSource,
    *,
    group: str,
    participant: str | None = None,
    cohort: TableSource | None = None,
    measures: Names = (),
    primary: Names = (),
    covariates: Names = (),
    adjust: Names = (),
    categorical: Names = (),
    scores: Names = (),
    pair: Sequence[str | tuple[str, str]] | str = (),
    merge: Names | Mapping[str, Sequence[str]] = (),
    family: Names | Mapping[str, Sequence[str]] = (),
    subgroups: str | None = None,
    test: str = "auto",
    posthoc: str = "bonferroni",
    correction: str = "fdr",
    pool: str = "mean",
    permutations: int = 10_000,
    bootstraps: int = 2000,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[StudyOptions],
) -> Comparison:
    """Test every measure for differences between groups, on one value for each participant.

    Args:
        source: A study folder, which is analyzed first; a CSV or Excel file; or a DataFrame.
        group: The column of groups, or several such as `"group,accent"`, which are crossed.
        participant: The column of ids, if its heading does not show it; `none` if each row is another person.
        cohort: A table of the participants to use, such as `match` gives.
        measures: Columns, or families of our measures; by default all.
        primary: Measures chosen in advance, to be corrected apart from the rest; `headline` for our headline ones.
        covariates: More columns whose balance is shown, and which are not tested as measures.
        adjust: Covariates to adjust every test for.
        categorical: Columns of numbers that are codes, such as a site.
        scores: Clinical scores to correlate with each measure; by default a study's numeric variables.
        pair: Planned pairs such as `"ALN:TD"`, in place of all pairs.
        merge: Merged groups such as `"ASD=ALN+ALI"`.
        family: Measures to test jointly, such as `"pitch=f0_mean,f0_sd"`; by default our families, or all.
        subgroups: A group to cluster.
        test: `auto`, `anova`, `welch`, `kruskal` or `permutation`.
        posthoc: `bonferroni` or `tukey`.
        correction: `fdr`, `by`, `holm`, `bonferroni` or `none`.
        pool: How a participant's rows become one value: `mean` or `median`.
        permutations: For the Monte Carlo tests; 0 for none.
        bootstraps: For the intervals of the effect sizes; 0 for none.
        seed: For both.
        out: A folder for the tables, the figures and the report.
        progress, options: For a study, as for `analyze`. `allow_drafts` also holds for one of its tables.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: Nothing can be compared.
    """
    test = choose(test, TESTS, what="test")
    if listed(adjust) and test == "kruskal":
        raise UsageError(f"The test {test} cannot adjust for covariates.", "Use --test permutation, or the default.")
    protocol = Protocol(
        (),
        test=test,
        posthoc=choose(posthoc, POST_HOC, what="post hoc test"),
        correction=choose(correction, CORRECTIONS, what="correction"),
        permutations=int(
            number(permutations, option="--permutations", low=99 * (test == "permutation"), high=10**6, whole=True)
        ),
        bootstraps=int(number(bootstraps, option="--bootstraps", low=200 * bool(bootstraps), high=20_000, whole=True)),
        seed=int(number(seed, option="--seed", low=0, whole=True)),
    )
    pool, folder = choose(pool, ("mean", "median"), what="way to pool"), output_folder(out)
    path = None if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    check_options(options)
    allow_drafts = bool(options.get("allow_drafts"))
    title, noted = path.name if path else "Table", list[Problem]()
    if path and path.is_dir():
        from loquela.workflows.study_source import analyzed

        analysis, noted = analyzed(path, folder, listed(measures), progress, options)
        source, title = analysis.by_participant, analysis.run["settings"]["title"]
        allow_drafts = bool(analysis.run["settings"]["allow_drafts"])
    frame = read_frame(
        source, text=[group, *listed(group), *filter(None, [participant]), *listed(categorical)]
    ).target_rows()
    for name in listed(categorical):
        frame.column(name)
    grouping = group_columns(frame, group)
    participant = participant_column(frame, participant, grouping)
    protocol = _columns(frame, protocol, [*grouping, participant], measures, covariates, adjust, scores, family)
    protocol = replace(protocol, primary=_primary(frame, protocol, primary))
    frame, problems = roles.usable(
        frame.with_numbers([*protocol.measures, *protocol.scores]), protocol.measures, allow_drafts=allow_drafts
    )
    columns = [*protocol.measures, *protocol.covariates, *protocol.scores]
    people = People.of(frame, grouping, participant, columns, pool=pool)
    people.problems[:0] = noted + problems
    if cohort is not None:
        ids, unknown = cohort_of(cohort, people.column, people.all_groups.index)
        people.problems += unknown
        people.keep(people.group.index.to_series().isin(ids))
    protocol = contrasts.plan(people, protocol, pair, merge, most_people=MOST_PEOPLE)
    if subgroups:
        protocol = replace(protocol, subgroups=group_named(subgroups, [*people.groups, *protocol.merged]))
    findings = compare_groups(people.data, people.group, protocol)
    for cause, names in findings.untested.items():
        people.problems.append(Problem(frame.file, None, f"These measures {cause}: {some(names, 500)}.", ""))
    if findings.comparisons.empty:
        reasons = "".join(f" {problem.cause[:300]} {problem.remedy}".rstrip() for problem in people.problems[-4:])
        raise LoquelaError(f"No measure can be compared.{reasons}", file=frame.file)
    audit = None
    if path and roles.is_ours(frame):
        from loquela.workflows.study_source import audited

        audit = audited(path, grouping, people.data.index.tolist(), progress, options)
    return conclude(findings, people, title=title, pool=pool, matched=cohort is not None, audit=audit, out=folder)


def _columns(
    frame: Frame,
    protocol: Protocol,
    keys: list[str | None],
    measures: Names,
    covariates: Names,
    adjust: Names,
    scores: Names,
    families: Names | Mapping[str, Sequence[str]],
) -> Protocol:
    """The protocol with the part that each column plays."""

    def found(names: Names) -> list[str]:
        columns = list(dict.fromkeys(map(frame.column, listed(names, known=frame.data.columns))))
        if clash := [column for column in columns if column in keys]:
            raise UsageError(f"The column {clash[0]} names the groups or the participants, and can have no other use.")
        return columns

    adjusted, shown, correlated = found(adjust), found(covariates), found(scores)
    known = roles.roles(frame, keys)
    tested = [column for column in known.measures if column not in (*adjusted, *shown, *correlated)]
    declared, ours = roles.declared() if known.ours else {}, dict[str, list[str]]()
    for column in filter(declared.__contains__, tested):
        ours.setdefault(declared[column][1], []).append(column)
    joint = {
        name: found(own)
        for name, own in assignments(families, option="--family", example="pitch=f0,sd", many=True).items()
    }
    if names := listed(measures, known=frame.data.columns):
        tested = [column for name in names for column in ours.get(name.lower()) or found([name])]
    tested = list(dict.fromkeys([*tested, *(column for own in joint.values() for column in own)]))
    if both := set(tested) & set(adjusted):
        raise UsageError(f"A measure cannot be adjusted for itself: {some(sorted(both))}.")
    if not tested:
        raise LoquelaError(
            "The table has no column of numbers to compare.", "Name some with --measures.", file=frame.file
        )
    usual = [column for column in known.covariates if frame.data[column].nunique() > 1]
    usual = [column for column in usual if frame.is_numeric(column) or frame.data[column].nunique() <= 30]
    return replace(
        protocol,
        measures=tested,
        covariates=list(dict.fromkeys([*adjusted, *shown, *usual])),
        adjust=adjusted,
        scores=correlated or [column for column in usual if known.ours and frame.is_numeric(column)],
        families=joint or ours or {"all measures": tested},
        clustered=[c for family in _PROSODIC for c in ours.get(family, ()) if c in tested and not names] or tested,
    )


def _primary(frame: Frame, protocol: Protocol, names: Names) -> list[str]:
    if listed(names) == ["headline"] and roles.is_ours(frame):
        return [name for name, (measure, _) in roles.declared().items() if measure.headline]
    columns = [frame.column(name) for name in listed(names, known=frame.data.columns)]
    if others := [column for column in columns if column not in protocol.measures]:
        raise UsageError(f"--primary names what is not tested: {some(others)}.", "Add it to --measures.")
    return columns

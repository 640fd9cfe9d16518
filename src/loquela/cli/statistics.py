"""The commands that match groups, compare them and fit mixed models."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli.app import AllowDraftsOption, GroupOption, OpenOption, OutOption, app
from loquela.cli.calling import call, show, study_options

TableArgument = Annotated[Path, typer.Argument(metavar="TABLE", help="Any CSV or xlsx file.")]
ParticipantOption = Annotated[
    str | None, typer.Option(metavar="COL", help="The column of ids, or none. Default: one that is headed like one.")
]
CohortOption = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Use only these participants.")]
SeedOption = Annotated[int, typer.Option(metavar="N", help="For the random numbers.")]
Many = list[str] | None
CategoricalOption = Annotated[Many, typer.Option(metavar="COL,COL", help="Columns of numbers that are codes.")]


@app.command()
def match(
    table: TableArgument,
    group: GroupOption,
    on: Annotated[list[str], typer.Option(metavar="VARS[:GROUPS]", help="A criterion: age, or viq,piq:SLI,ALI.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="For the kept rows; the report goes beside it.")],
    keep: Annotated[Many, typer.Option(metavar="GROUP", help="A group that loses nobody.")] = None,
    prefer: Annotated[Many, typer.Option(metavar="G,G", help="Groups to spare, the most protected first.")] = None,
    alpha: Annotated[float, typer.Option(metavar="A", help="The p that every test must reach.")] = 0.2,
    tests: Annotated[
        Many, typer.Option(metavar="T,T", help="t, ad, levene, u, ks, fisher, chi2. Default: t,ad.")
    ] = None,
    categorical: CategoricalOption = None,
    proportions: Annotated[Many, typer.Option(metavar="G=N,G=N", help="Relative sizes to stay near.")] = None,
    max_drop: Annotated[Many, typer.Option(metavar="N|G=N", help="How many may go, in all or from a group.")] = None,
    min_size: Annotated[int, typer.Option(metavar="N", help="The fewest that a group may keep.")] = 2,
    participant: ParticipantOption = None,
    method: Annotated[
        str, typer.Option(metavar="M", help="anneal, random, lda, greedy, lookahead, lookahead-votes or exhaustive.")
    ] = "anneal",
    lookahead: Annotated[int, typer.Option(metavar="N", help="Steps for the look-ahead methods.")] = 2,
    solutions: Annotated[int, typer.Option(metavar="N", help="How many equally good matches to write.")] = 1,
    effort: Annotated[float, typer.Option(metavar="X", help="Multiplies the work of search and proof.")] = 1,
    seed: SeedOption = 0,
    open: OpenOption = False,
) -> None:
    """Keep the most participants such that the groups are matched."""
    result = call(loquela.match, locals())
    found = f"; found {len(result.solutions)} of the {solutions} matches asked for."
    show(result, f"Wrote {out}{found * (solutions > 1)}", open=open)


@app.command()
@study_options()
def compare(
    source: Annotated[Path, typer.Argument(metavar="STUDY|TABLE", help="A study folder, or any CSV or xlsx file.")],
    group: GroupOption,
    out: OutOption,
    participant: ParticipantOption = None,
    cohort: CohortOption = None,
    measures: Annotated[Many, typer.Option(metavar="M,M", help="Columns or families. Default: all.")] = None,
    primary: Annotated[Many, typer.Option(metavar="M,M", help="Measures to correct apart from the rest.")] = None,
    covariates: Annotated[Many, typer.Option(metavar="COL,COL", help="More columns to show the balance of.")] = None,
    adjust: Annotated[Many, typer.Option(metavar="COL,COL", help="Covariates to adjust for.")] = None,
    categorical: CategoricalOption = None,
    scores: Annotated[Many, typer.Option(metavar="COL,COL", help="Clinical scores to correlate with.")] = None,
    pair: Annotated[Many, typer.Option(metavar="A:B", help="A planned pair, in place of all pairs.")] = None,
    merge: Annotated[Many, typer.Option(metavar="NAME=A+B", help="A merged group.")] = None,
    family: Annotated[Many, typer.Option(metavar="NAME=M,M", help="Measures to test jointly.")] = None,
    subgroups: Annotated[str | None, typer.Option(metavar="GROUP", help="Look for clusters in this group.")] = None,
    test: Annotated[str, typer.Option(metavar="T", help="auto, anova, welch, kruskal or permutation.")] = "auto",
    posthoc: Annotated[str, typer.Option(metavar="bonferroni|tukey", help="After an ANOVA.")] = "bonferroni",
    correction: Annotated[str, typer.Option(metavar="C", help="fdr, by, holm, bonferroni or none.")] = "fdr",
    pool: Annotated[str, typer.Option(metavar="mean|median", help="Of a participant's rows.")] = "mean",
    permutations: Annotated[int, typer.Option(metavar="N", help="For the Monte Carlo tests.")] = 10_000,
    bootstraps: Annotated[int, typer.Option(metavar="N", help="For the effect sizes' intervals.")] = 2000,
    seed: SeedOption = 0,
    open: OpenOption = False,
    **options: object,
) -> None:
    """Test every measure for differences between groups."""
    show(call(loquela.compare, locals()), open=open)


@app.command()
def mixed(
    table: TableArgument,
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="As for lme4: 'rate ~ group + (1 | participant)'.")],
    out: OutOption,
    cohort: CohortOption = None,
    participant: ParticipantOption = None,
    ml: Annotated[bool, typer.Option("--ml", help="Maximum likelihood, in place of REML.")] = False,
    reference: Annotated[Many, typer.Option(metavar="COL=LEVEL", help="A factor's reference level.")] = None,
    yeo_johnson: Annotated[bool, typer.Option("--yeo-johnson", help="Transform the response by a power.")] = False,
    select: Annotated[str | None, typer.Option(metavar="backward|aic", help="Search for a smaller model.")] = None,
    allow_drafts: AllowDraftsOption = False,
    open: OpenOption = False,
) -> None:
    """Fit a linear mixed model."""
    result = call(loquela.mixed, locals())
    formats = {"estimate": "{:.4g}".format, "se": "{:.3g}".format, "df": "{:.1f}".format, "p": "{:.2g}".format}
    show(result, result.fixed[["term", *formats]].to_string(index=False, formatters=formats, max_rows=40), open=open)

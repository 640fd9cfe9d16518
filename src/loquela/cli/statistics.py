"""The commands that match groups, compare them and fit mixed models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import AllowDraftsOption, LanguageOption, OpenOption, OutOption, app
from loquela.problems import counted

if TYPE_CHECKING:
    from loquela.workflows.result import Result

_PROBLEMS_SHOWN, _LONGEST_PROBLEM = 10, 320

TableArgument = Annotated[Path, typer.Argument(metavar="TABLE", help="Any CSV or xlsx file.")]
GroupOption = Annotated[str, typer.Option(metavar="COL", help="The column of groups.")]
ParticipantOption = Annotated[
    str | None, typer.Option(metavar="COL", help="The column of ids, or none. Default: one that is headed like one.")
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="For the random numbers.")]
Many = list[str] | None
CategoricalOption = Annotated[Many, typer.Option(metavar="COL,COL", help="Columns of numbers that are codes.")]


def _say(*lines: str) -> None:
    for line in lines:
        print(printing.printable(line))


def _finish(result: "Result", *, open: bool) -> None:
    texts = [str(problem) for problem in result.problems[:_PROBLEMS_SHOWN]]
    shown = [text if len(text) <= _LONGEST_PROBLEM else f"{text[:_LONGEST_PROBLEM]}…" for text in texts]
    printing.show_problems(shown, len(result.problems))
    printing.show_backups(result.backups)
    if result.report:
        printing.show_report(result.report, open=open)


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
    result = loquela.match(
        table,
        group=group,
        on=on,
        keep=keep or (),
        prefer=prefer or (),
        alpha=alpha,
        tests=tests or (),
        categorical=categorical or (),
        proportions=proportions or (),
        max_drop=max_drop or (),
        min_size=min_size,
        participant=participant,
        method=method,
        lookahead=lookahead,
        solutions=solutions,
        effort=effort,
        seed=seed,
        out=out,
    )
    sizes = result.sizes
    _say(
        f"Kept {counted(sizes['kept'].sum(), 'participant')} and dropped {sizes['dropped'].sum():,}: "
        + ", ".join(f"{row.group} keeps {row.kept} of {row.before}" for row in sizes.itertuples())
        + f". The smallest p is {result.balance['p_after'].min():.3f}.",
        "This is proven to be the largest match." if result.proven else "This is not proven to be the largest match.",
        *result.cautions,
        f"Wrote {out}" + (f"; found {len(result.solutions)} of the {solutions} matches asked for." * (solutions > 1)),
    )
    _finish(result, open=open)


@app.command()
def compare(
    source: Annotated[Path, typer.Argument(metavar="STUDY|TABLE", help="A study folder, or any CSV or xlsx file.")],
    group: GroupOption,
    out: OutOption,
    participant: ParticipantOption = None,
    cohort: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Use only these participants.")] = None,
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
    allow_drafts: AllowDraftsOption = False,
    language: LanguageOption = None,
    convention: Annotated[str | None, typer.Option(metavar="clan|salt", help="For a study: how to count.")] = None,
    no_transcribe: Annotated[bool, typer.Option("--no-transcribe", help="For a study: as for analyze.")] = False,
    open: OpenOption = False,
) -> None:
    """Test every measure for differences between groups."""
    with printing.progress_bar() as progress:
        result = loquela.compare(
            source,
            group=group,
            participant=participant,
            cohort=cohort,
            measures=measures or (),
            primary=primary or (),
            covariates=covariates or (),
            adjust=adjust or (),
            categorical=categorical or (),
            scores=scores or (),
            pairs=pair or (),
            merge=merge or (),
            families=family or (),
            subgroups=subgroups,
            test=test,
            posthoc=posthoc,
            correction=correction,
            pool=pool,
            permutations=permutations,
            bootstraps=bootstraps,
            seed=seed,
            allow_drafts=allow_drafts or None,
            language=language,
            convention=convention,
            transcribe=False if no_transcribe else None,
            out=out,
            progress=progress,
        )
    pairs = result.comparisons
    _say(
        f"Compared {', '.join(f'{name} ({size})' for name, size in result.sizes.items())}"
        f" on {counted(pairs['measure'].nunique(), 'measure')}; those with an adjusted p < 0.05:"
        f" {pairs['measure'][pairs['p_adjusted'] < 0.05].nunique():,}.",
        *result.cautions,
    )
    _finish(result, open=open)


@app.command()
def mixed(
    table: TableArgument,
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="As for lme4: 'rate ~ group + (1 | participant)'.")],
    out: OutOption,
    ml: Annotated[bool, typer.Option("--ml", help="Maximum likelihood, in place of REML.")] = False,
    reference: Annotated[Many, typer.Option(metavar="COL=LEVEL", help="A factor's reference level.")] = None,
    yeo_johnson: Annotated[bool, typer.Option("--yeo-johnson", help="Transform the response by a power.")] = False,
    select: Annotated[str | None, typer.Option(metavar="backward|aic", help="Search for a smaller model.")] = None,
    allow_drafts: AllowDraftsOption = False,
    open: OpenOption = False,
) -> None:
    """Fit a linear mixed model."""
    options = {"reml": not ml, "yeo_johnson": yeo_johnson, "allow_drafts": allow_drafts}
    result = loquela.mixed(table, formula, reference=reference or (), select=select, out=out, **options)
    formats = {"estimate": "{:.4g}".format, "se": "{:.3g}".format, "df": "{:.1f}".format, "p": "{:.2g}".format}
    _say(
        f"Fitted {result.formula} to {counted(result.n, 'row')}.",
        result.fixed[["term", *formats]].to_string(index=False, formatters=formats, max_rows=40),
        f"R-squared: {result.r2_marginal:.3f} marginal, {result.r2_conditional:.3f} conditional.",
        *result.cautions,
    )
    _finish(result, open=open)

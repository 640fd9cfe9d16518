"""The commands that audit recordings, and that make and use models and norms."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import (
    AllowDraftsOption,
    ConventionOption,
    JobsOption,
    LanguageOption,
    MeasuresOption,
    NoTranscribeOption,
    OpenOption,
    OutOption,
    StudyArgument,
    app,
)
from loquela.problems import counted

_SHOWN = 5


@app.command()
def audit(
    study: StudyArgument,
    out: OutOption,
    group: Annotated[str, typer.Option(metavar="COL", help="The column of groups.")] = "group",
    jobs: JobsOption = None,
    open: OpenOption = False,
) -> None:
    """Can the recording conditions tell the groups apart?"""
    with printing.progress_bar() as progress:
        found = loquela.audit(study, group=group, out=out, jobs=jobs, progress=progress)
    print(printing.printable(found.summary))
    for finding in found.verdict.imbalances:
        print(printing.printable(f"The groups are confounded with {finding.title} ({finding.detail})."))
    printing.show_problems(found.problems[:_SHOWN], len(found.problems))
    printing.show_backups(found.backups)
    printing.show_report(out / "report.html", open=open)


@app.command()
def train(
    study: StudyArgument,
    target: Annotated[str, typer.Option(metavar="COL", help="The column to predict.")],
    out: OutOption,
    measures: MeasuresOption = None,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where the target is, if not in the study's tables.")
    ] = None,
    covariates: Annotated[str, typer.Option(metavar="COL,COL", help="Your own columns to use as features.")] = "",
    extra: Annotated[
        str, typer.Option(metavar="X,X", help="speech_embedding, sentence_embedding, opensmile, labels.")
    ] = "",
    model: Annotated[
        str, typer.Option(metavar="NAME", help="default, ridge, svm, svr, knn, bayes, network or ensemble.")
    ] = "default",
    kind: Annotated[
        str | None, typer.Option(metavar="class|score|number", help="Default: as the values suggest.")
    ] = None,
    levels: Annotated[str, typer.Option(metavar="A,B,C", help="The words of an ordered score, lowest first.")] = "",
    level: Annotated[
        str | None, typer.Option(metavar="participant|recording|utterance", help="Default: as the target varies.")
    ] = None,
    folds: Annotated[str | None, typer.Option(metavar="N|loo|COL", help="How to split the participants.")] = None,
    ignore_age: Annotated[bool, typer.Option("--ignore-age", help="Do not take measures relative to age.")] = False,
    use_tainted: Annotated[
        bool, typer.Option("--use-tainted", help="Keep the measures that a confound reaches.")
    ] = False,
    allow_drafts: AllowDraftsOption = False,
    language: LanguageOption = None,
    convention: ConventionOption = None,
    no_transcribe: NoTranscribeOption = False,
    jobs: JobsOption = None,
    open: OpenOption = False,
) -> None:
    """Evaluate and fit a classifier or a rating model."""
    with printing.progress_bar() as progress:
        trained = loquela.train(
            study,
            target=target,
            out=out,
            measures=measures,
            table=table,
            covariates=covariates,
            extra=extra,
            model=model,
            kind=kind,
            levels=levels,
            level=level,
            folds=folds,
            ignore_age=ignore_age,
            use_tainted=use_tainted,
            allow_drafts=allow_drafts or None,
            language=language,
            convention=convention,
            transcribe=False if no_transcribe else None,
            jobs=jobs,
            progress=progress,
        )
    for line in trained.summary:
        print(printing.printable(line))
    printing.show_problems(trained.problems[:_SHOWN], len(trained.problems))
    printing.show_backups(trained.backups)
    printing.show_report(out / "report.html", open=open)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL_DIR", help="The folder that train wrote.")],
    study: StudyArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write.")],
    allow_drafts: AllowDraftsOption = False,
    language: LanguageOption = None,
    no_transcribe: NoTranscribeOption = False,
    jobs: JobsOption = None,
) -> None:
    """Apply a trained model to a study."""
    with printing.progress_bar() as progress:
        table = loquela.predict(
            model,
            study,
            out=out,
            allow_drafts=allow_drafts or None,
            language=language,
            transcribe=False if no_transcribe else None,
            jobs=jobs,
            progress=progress,
        )
    print(f"Wrote {counted(int(table['prediction'].notna().sum()), 'prediction')} to {out}")
    if len(notes := table["outside"].dropna()):
        print(f"{counted(len(notes), 'row')} lie outside what the model saw; see the column outside. Most often:")
        print(f"  {printing.printable(notes.mode().iloc[0])}")
    printing.show_problems(table.attrs["problems"][:_SHOWN], len(table.attrs["problems"]))
    printing.show_backups(table.attrs["backups"])


@app.command()
def norms(
    study: StudyArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write, such as norms.json.")],
    reference: Annotated[
        str | None, typer.Option(metavar="GROUP", help="Whom to use. Default: the typical group.")
    ] = None,
    measures: MeasuresOption = None,
    allow_drafts: AllowDraftsOption = False,
    language: LanguageOption = None,
    convention: ConventionOption = None,
    no_transcribe: NoTranscribeOption = False,
    jobs: JobsOption = None,
) -> None:
    """Fit age norms to a reference group, for analyze --norms."""
    from loquela.transcript import format_age

    with printing.progress_bar() as progress:
        made = loquela.norms(
            study,
            out=out,
            reference=reference,
            measures=measures,
            allow_drafts=allow_drafts or None,
            language=language,
            convention=convention,
            transcribe=False if no_transcribe else None,
            jobs=jobs,
            progress=progress,
        )
    for stratum in made.norms.strata:
        who = f"{counted(stratum.people, 'participant')}{f' of the group {made.norms.group}' * bool(made.norms.group)}"
        ages = f"{format_age(stratum.ages_months[0])} to {format_age(stratum.ages_months[-1])}"
        kind = ", ".join(filter(None, (stratum.language, stratum.task)))
        print(
            printing.printable(f"Norms of {counted(len(stratum.curves), 'measure')} from {who}, aged {ages} ({kind}).")
        )
    printing.show_problems(made.problems[:_SHOWN], len(made.problems))
    printing.show_backups(made.backups)
    print(f"Wrote {out}")

"""The commands that audit recordings, and that make and use models and norms."""

from pathlib import Path
from typing import Annotated

import typer

import loquela
from loquela.cli import printing
from loquela.cli.app import (
    GroupOption,
    MeasuresOption,
    OpenOption,
    OutOption,
    StudyArgument,
    app,
)
from loquela.cli.calling import call, show, show_problems, study_options
from loquela.problems import Problem, counted


@app.command()
@study_options("jobs", "scheduler")
def audit(
    study: StudyArgument,
    out: OutOption,
    group: GroupOption = "group",
    open: OpenOption = False,
    **options: object,
) -> None:
    """Can the recording conditions tell the groups apart?"""
    show(call(loquela.audit, locals()), open=open)


@app.command()
@study_options()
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
    open: OpenOption = False,
    **options: object,
) -> None:
    """Evaluate and fit a classifier or a rating model."""
    show(call(loquela.train, locals()), open=open)


@app.command()
@study_options("language", "speaker", "no_transcribe", "allow_drafts", "jobs", "scheduler")
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL_DIR", help="The folder that train wrote.")],
    study: StudyArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write.")],
    **options: object,
) -> None:
    """Apply a trained model to a study."""
    table = call(loquela.predict, locals())
    print(f"Wrote {counted(int(table['prediction'].notna().sum()), 'prediction')} to {out}")
    if len(notes := table["outside"].dropna()):
        print(f"Unlike what the model saw: {counted(len(notes), 'row')}; see the column outside. Most often:")
        print(f"  {printing.printable(notes.mode().iloc[0])}")
    show_problems([Problem(**problem) for problem in table.attrs["problems"]])
    printing.show_backups(table.attrs["backups"])


@app.command()
@study_options()
def norms(
    study: StudyArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write, such as norms.json.")],
    reference: Annotated[
        str | None, typer.Option(metavar="GROUP", help="Whom to use. Default: the typical group.")
    ] = None,
    measures: MeasuresOption = None,
    **options: object,
) -> None:
    """Fit age norms to a reference group, for analyze --norms."""
    show(call(loquela.norms, locals()), f"Wrote {out}")

"""From a command to the function of its name, whose keywords are its options, and from the result to the screen."""

import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from loquela.cli import printing
from loquela.cli.app import (
    AllowDraftsOption,
    ConventionOption,
    JobsOption,
    LanguageOption,
    NoTranscribeOption,
    SchedulerOption,
)
from loquela.problems import Problem
from loquela.report.briefly import briefly

if TYPE_CHECKING:
    from loquela.workflows.result import Result

T = TypeVar("T")
Command = Callable[..., None]

_LONGEST_PROBLEM = 320
_OF_A_STUDY = {
    "language": (LanguageOption, None),
    "convention": (ConventionOption, None),
    "speaker": (Annotated[str | None, typer.Option(metavar="S", help="Whom to measure. Default: the target.")], None),
    "no_transcribe": (NoTranscribeOption, False),
    "allow_drafts": (AllowDraftsOption, False),
    "jobs": (JobsOption, None),
    "scheduler": (SchedulerOption, None),
}


def study_options(*names: str) -> Callable[[Command], Command]:
    """Give a command these options of `analyze`, or all that `StudyOptions` has, as its `**options`."""

    def extended(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        for name in names or _OF_A_STUDY:
            annotation, default = _OF_A_STUDY[name]
            own.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
            command.__annotations__[name] = annotation
        command.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        return command

    return extended


def call(function: Callable[..., T], given: dict[str, Any]) -> T:
    """`given` is the command's `locals()`. An option that was not given keeps its default, or the study's setting."""
    given = {**given, **given.get("options", {})}
    given["transcribe"] = False if given.get("no_transcribe") else None
    given["allow_drafts"] = given.get("allow_drafts") or None
    keywords = {
        name: value
        for name, value in given.items()
        if value is not None and name not in ("options", "open", "no_transcribe")
    }
    if "progress" not in inspect.signature(function).parameters:
        return function(**keywords)
    with printing.progress_bar() as progress:
        return function(**keywords, progress=progress)


def show_problems(problems: Sequence[Problem]) -> None:
    texts = list(map(str, briefly(problems)))
    shown = [text if len(text) <= _LONGEST_PROBLEM else f"{text[:_LONGEST_PROBLEM]}…" for text in texts]
    printing.show_problems(shown)


def show(result: "Result", *more: str, open: bool = False) -> None:
    """`more` stands between the summary and the cautions."""
    for line in (result.summary, *more, *result.cautions):
        print(printing.printable(line))
    show_problems(result.problems)
    printing.show_backups(result.backups)
    if result.report:
        printing.show_report(result.report, open=open)

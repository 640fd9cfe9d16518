"""What the commands show."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from loquela.problems import counted

if TYPE_CHECKING:
    from loquela.workflows.analysis import Analysis
    from loquela.workflows.convert import Conversion

_PROBLEMS_SHOWN = 10
_LOG_EVERY_S = 10


def printable(text: object) -> str:
    """Without the control characters by which a file's name could command the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", str(text))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal; in a log, a line now and then."""
    try:
        if sys.stderr.isatty():
            yield from _bar()
        else:
            yield _log_line()
    except KeyboardInterrupt:
        print("Stopped. What was finished is kept: run the command again to go on.", file=sys.stderr)
        sys.exit(130)


def _bar() -> Iterator[Callable[[str, float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        current, task = "", bar.add_task("Starting", total=1)

        def show(stage: str, share: float) -> None:
            nonlocal current
            if stage != current:
                bar.reset(task, description=(current := stage))
            bar.update(task, completed=share)

        yield show


def _log_line() -> Callable[[str, float], None]:
    last = time.monotonic()

    def show(stage: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_EVERY_S:
            last = time.monotonic()
            print(f"{stage}: {share:.0%}", file=sys.stderr)

    return show


def show_analysis(analysis: "Analysis", *, open: bool) -> None:
    counts = analysis.run["counts"]
    print(printable(analysis))
    show_problems(analysis.run["first_problems"], counts["problems"])
    if counts["passed_over"]:
        print(f"Passed over {counted(counts['passed_over'], 'other file')}.")
    if counts["problems"] or counts["passed_over"] or counts["missing"]:
        print(f"What was skipped, and why values are missing: {analysis.folder / 'problems.csv'}")
    show_backups(analysis.backups)
    show_report(analysis.report, open=open)


def show_report(report: Path, *, open: bool) -> None:
    print(f"Report: {report}")
    if open:
        import webbrowser

        webbrowser.open(report.resolve().as_uri())


def show_conversion(conversion: "Conversion") -> None:
    print(printable(conversion.summary))
    show_problems(conversion.problems)
    show_backups(conversion.backups)


def show_problems(problems: Sequence[object], total: int | None = None, *, most: int = _PROBLEMS_SHOWN) -> None:
    """The first few, and the count of the rest. `total` is for a list that has been cut already."""
    shown, total = problems[:most], len(problems) if total is None else total
    for problem in shown:
        print(f"  {printable(problem)}")
    if total > len(shown):
        print(f"  and {counted(total - len(shown), 'more problem')}.")


def show_backups(backups: Sequence[Path]) -> None:
    for backup in backups:
        print(f"A file that someone had made or changed was in the way, and is kept as {backup}")

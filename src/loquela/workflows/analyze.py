"""The main job: a study folder to measures and a report."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from loquela.files import is_writable
from loquela.formats.tidy import write_csv
from loquela.garbage import few_collections
from loquela.problems import LoquelaError, UsageError
from loquela.study.cache import digest
from loquela.study.outputs import OutputFolder
from loquela.study.pipeline import run
from loquela.study.plan import Plan
from loquela.study.results import Results
from loquela.study.settings import load_settings
from loquela.study.tables import Tabulator
from loquela.study.workers import Progress, Workers
from loquela.workflows.analysis import Analysis
from loquela.workflows.planning import planned
from loquela.workflows.run_record import run_record

if TYPE_CHECKING:
    from loquela.workflows.findings import Findings


@few_collections()
def analyze(
    study: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    measures: str | Sequence[str] | None = None,
    language: str | None = None,
    convention: str | None = None,
    speaker: str | None = None,
    transcribe: bool | None = None,
    model: str | None = None,
    speakers: int | None = None,
    exclude: str | Sequence[str] | None = None,
    morphology: str | None = None,
    first: int | None = None,
    by_activity: bool | None = None,
    reference: str | None = None,
    norms: str | PathLike[str] | None = None,
    allow_drafts: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Compute every measure that a study's files allow, and write the tables and the report.

    An option left at `None` is taken from the study's `loquela.toml`, or has its default.

    Args:
        study: The folder of recordings and transcripts.
        out: Where to write; by default `results` in the study.
        measures: The families to compute; by default all.
        language: The language spoken, if the transcripts do not say.
        convention: `clan` or `salt`; by default `clan` where all transcripts are CHAT.
        speaker: Whom to measure; by default the transcript's target.
        transcribe: `False` declares that a recording with no transcript holds one voice, to be measured whole.
        model: The recogniser for drafts: a size of Whisper, a repository on the hub, or a folder.
        speakers: How many people speak in each recording that is drafted; by default that is found out.
        exclude: Kinds of utterance to leave out of the acoustic measures; `kiss` stands for those of Kiss 2017.
        morphology: `transcript` or `parser`; by default the transcripts' own where nearly all have it.
        first: Measure only so many utterances of each sample, so that the samples are of equal length.
        by_activity: Also measure each activity alone.
        reference: The group that others are compared with; by default the one named as typical, else everyone.
        norms: A file that `norms` wrote, for percentiles.
        allow_drafts: Let the word-based measures of unchecked drafts into tests, reference models and percentiles.
        jobs: How many processes to use; by default one for each core.
        scheduler: The address of a dask scheduler, to use its workers instead.
        progress: Called with the name of the current stage and the share of it that is done.

    Raises:
        UsageError: An argument is wrong.
        LoquelaError: Nothing in the study can be used, or the results cannot be written.
    """
    root = Path(study).expanduser()
    settings = load_settings(
        root,
        measures=measures,
        language=language,
        convention=convention,
        speaker=speaker,
        transcribe=transcribe,
        model=model,
        speakers=speakers,
        exclude=exclude,
        morphology=morphology,
        first=first,
        by_activity=by_activity,
        reference=reference,
        norms=None if norms is None else str(Path(norms).expanduser().absolute()),
        allow_drafts=allow_drafts,
        jobs=jobs,
        scheduler=scheduler,
    )
    folder = OutputFolder(root / settings.out if out is None else Path(out).expanduser())
    if out is None and root.is_dir() and not folder.path.exists() and not is_writable(root):
        raise UsageError("The study is read-only.", "Choose a folder for the results with --out.", file=root)
    curves = None
    if settings.norms:
        from loquela.prediction.norms import read_norms

        curves = read_norms(root / settings.norms)
    plan = planned(root, settings, progress, out=folder.path)
    progress = plan.progress
    key = digest(plan.key, curves)
    if files := folder.current(key):
        return _checked(Analysis(folder.path, files, computed=0))
    from loquela.workflows.findings import find

    with Workers(settings.jobs, progress, settings.scheduler) as workers:
        results = run(plan, workers)
        found = find(plan, results, workers, curves)
    files = {}
    with folder:
        for number, (name, data) in enumerate(_files(plan, results, found)):
            progress("Writing the results", number / (len(results.participants) + 9))
            folder.write(name, data)
            if not name.endswith(".html"):
                files[name] = data
        folder.finish("" if results.provisional else key, replaces=("*.csv", "audit.json", "participants/*.html"))
    return _checked(Analysis(folder.path, files, results.computed, folder.backups))


def _checked(analysis: Analysis) -> Analysis:
    if not analysis.run["counts"]["measured"] and not analysis.run["counts"]["utterances"]:
        reasons = "".join(f"\n  {problem}" for problem in analysis.run["first_problems"])
        raise LoquelaError(f"Nothing could be measured.{reasons}\n", f"All are in {analysis.folder / 'problems.csv'}.")
    return analysis


def _files(plan: Plan, results: Results, found: "Findings") -> Iterator[tuple[str, bytes]]:
    from loquela.report.pages import pages
    from loquela.workflows.findings import comparison

    tabulator = Tabulator(results)
    text_columns, leading = tabulator.text_columns(), [found.audit]
    for name, table in (tabulator.tables() | found.tables).items():
        yield f"{name}.csv", (data := write_csv(*table))
        if name == "by_participant":
            # A confound is read before the differences that it taints.
            leading.insert(
                found.confounded, comparison(results, data, text_columns, list(tabulator.measures), found.tainted)
            )
    yield from found.files.items()
    for name, page in pages(results, tabulator.measures, leading, found.own):
        yield name, page.encode()
    yield "run.json", run_record(plan, results, found.cautions, text_columns)

"""Finding which prompt each clip of a study holds."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd
from msgspec import Struct

from loquela.audio.recorded import Recorded
from loquela.files import read_text, replace_file
from loquela.formats.frames import write_frame
from loquela.formats.headings import column_name
from loquela.formats.limits import check_count
from loquela.formats.prefixes import without_list_marks
from loquela.formats.prose import read_prose
from loquela.formats.registry import format_name
from loquela.formats.tables import TABLE_FORMATS, read_table
from loquela.language import guess_language, language_named
from loquela.problems import LoquelaError, UsageError
from loquela.recognition.alignment.lexicon import english_or_refuse
from loquela.recognition.alignment.prompts import Recognised, recognise_prompt, spoken_tokens
from loquela.recognition.alignment.wording import wording
from loquela.study.cache import Cache, CachedMemory
from loquela.study.inputs import Source
from loquela.study.plan import Plan
from loquela.study.settings import load_settings
from loquela.study.study import Study
from loquela.study.workers import Progress, Workers, unheard

MOST_PROMPTS = 10_000
_LONGEST_PROMPT = 10_000


class _Task(Struct, frozen=True):
    store: Cache
    media: Source
    prompts: tuple[str, ...]
    language: str

    @property
    def cost_s(self) -> float:
        return 0.03 + self.media.size / 1e6

    def cached(self) -> None:
        return None

    def run(self, _advance: Callable[[float], None]) -> Recognised:
        language = language_named(self.language)
        assert language is not None
        memory = CachedMemory(self.store, self.media.content)
        try:
            return recognise_prompt(Recorded.open(self.media.path), self.prompts, language, memory)
        except LoquelaError as error:
            if error.problem.file != str(self.media.path):
                raise
            return Recognised("", None, error.problem.cause)


def prompts(
    study: str | PathLike[str],
    prompts: str | PathLike[str] | Sequence[str],
    *,
    out: str | PathLike[str] | None = None,
    language: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """A table of recordings in which `text` is the prompt that each clip holds, fit to be saved as `recordings.csv`.

    The rows of the study's own table are kept, and so is a `text` that is already there. `prompt_closest` is the best
    fit, `prompt_margin` its lead, and `prompt_doubt` says why `text` was left empty or should be checked.

    Args:
        study: The folder of clips. Those with a transcript are not listened to.
        prompts: A text file with a prompt on each line, a table with a `text` column, or the prompts themselves.
        out: A CSV file to write; by default nothing is written. A file in the way is kept as `.bak`.
        language: The prompts' language, if neither the study's tables nor their own words tell it.
        jobs: How many processes to use.
        progress: Hears the stage and the share of it that is done.
    """
    root, listed = Path(study).expanduser(), _listed(prompts)
    opened, settings = Study.open(root), load_settings(root, language=language, jobs=jobs)
    target = Path(out).expanduser() if out else None
    if target and (target.is_dir() or any(target.resolve() == file.path.resolve() for file in opened.inputs)):
        raise UsageError("This is a folder, or a file of the study.", "Name a new CSV file.", file=target)
    plan = Plan(opened, settings, progress or unheard)
    words = [token.text for prompt in listed for token in spoken_tokens(prompt)]
    guessed = guess_language(words)
    tasks = {}
    for recording in opened.recordings:
        if recording.media in plan.sources and not recording.transcript:
            spoken = language_named(opened.language_of(recording) or settings.language) or guessed
            spoken = spoken or english_or_refuse(words)
            tasks[recording.id] = _Task(plan.store, plan.sources[recording.media], listed, spoken.code)
    if not tasks:
        raise LoquelaError("The study has no clip without a transcript.", "Check the folder.", file=root)
    with Workers(settings.jobs, plan.progress) as workers:
        found = dict(zip(tasks, workers.run("Listening for the prompts", list(tasks.values()))[0], strict=True))
    table = _table(opened, found)
    if target:
        replace_file(target, write_frame(table))
    return table


def _listed(prompts: str | PathLike[str] | Sequence[str]) -> tuple[str, ...]:
    """Of prompts that differ only in case or commas, the first is kept."""
    file: object = ""
    if isinstance(prompts, str | PathLike):
        file = path = Path(prompts).expanduser()
        if not path.is_file():
            raise UsageError("There is no such file.", "Name a text file with a prompt on each line.", file=path)
        if format_name(path) in TABLE_FORMATS:
            rows = read_table(path, key="text", name_column=column_name, verbatim=["text"]).rows
            prompts = [row.cells["text"] for row in rows]
        else:
            prompts = without_list_marks([line.strip() for line in read_text(path).splitlines() if line.strip()])
    typed, remedy = list(dict.fromkeys(prompts)), "List what the speakers were asked to say, one prompt on each line."
    check_count(len(typed), MOST_PROMPTS, "prompts", remedy, file=file)
    check_count(max(map(len, typed), default=0), _LONGEST_PROMPT, "characters in a prompt", remedy, file=file)
    distinct = {_words(prompt): prompt.strip() for prompt in reversed(typed)}
    distinct.pop("", None)
    if not distinct:
        raise LoquelaError("There are no prompts.", remedy, file=file)
    return tuple(reversed(distinct.values()))


def _words(prompt: str) -> str:
    return wording(read_prose("", prompt))


def _table(study: Study, found: dict[str, Recognised]) -> pd.DataFrame:
    rows: dict[str, dict[str, object]] = {str(row.line): dict(row.cells) for row in study.roster.recordings.rows}
    for recording in study.recordings:
        if not (heard := found.get(recording.id)):
            continue
        doubt = heard.doubt
        if not doubt and recording.prompt and _words(recording.prompt).strip("?!") != _words(heard.closest).strip("?!"):
            doubt = "Another prompt fits better than the text that was given."
        text = recording.prompt or ("" if doubt else heard.closest)
        for key in [str(row.line) for row in recording.rows] or [f"/{recording.id}"]:
            row = rows.setdefault(key, {"file": str(recording.file.name)})
            row |= {"text": text, "prompt_closest": heard.closest, "prompt_margin": heard.margin, "prompt_doubt": doubt}
    return pd.DataFrame(rows.values()).replace("", None)

"""The design of a listening study: a preset, changed by a TOML file and then by options."""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from loquela.language import language_named
from loquela.panels.presets import LANGUAGES, PRESETS, wording
from loquela.panels.questions import TYPES, Block, Question, QuizItem, Range, Task
from loquela.panels.settings import Count, Settings, checked
from loquela.problems import UsageError, choose
from loquela.study.settings import read_toml

MAX_QUESTIONS = 60
EXCLUSIONS = ("unintelligible", "non_speech", "errors", "echolalia", "overlap", "noise")
_CHOICES = {
    "select": ("all", "random", "diverse", "matched", "atypical"),
    "version": ("original", "delexicalised", "pitch", "text"),
    "unit": ("utterance", "recording"),
    "show_speaker": ("age", "band", "no"),
}
_SYNONYMS = {"mid": "diverse", "mep": "matched", "delexicalized": "delexicalised", "false": "no", "true": "age"}
_OPTIONS = {"binary": (2, 2), "vas": (2, 2), "plane": (4, 4), "likert": (2, 11), "same": (2, 11), "words": (1, 1)}
_TAKEN = (
    "item rater recording participant utterance group speaker file text pair identified listeners"
    " kind block position answered plays response_ms heard caught counts"
).split()
_PATHS = ("after", "cohort")


class Catch(Struct, frozen=True, forbid_unknown_fields=True):
    """A clip whose answer is known: an utterance of the study, or a file from elsewhere."""

    expect: str | float | dict[str, str | float]
    recording: str = ""
    utterance: int = 0
    file: str = ""
    text: str = ""


class Design(Settings, frozen=True):
    preset: str = "speech"
    language: str = ""
    select: str = "random"
    per_participant: Count | None = None
    group: str = "group"
    groups: tuple[str, ...] = ()
    after: str = ""
    cohort: str = ""
    keep: tuple[str, ...] = ()
    version: str = "original"
    unit: str = "utterance"
    max_seconds: Annotated[float, Meta(gt=0, le=900)] = 120
    show_text: bool = True
    show_speaker: str = "age"
    approved: bool = False
    seed: Annotated[int, Meta(ge=0)] = 0
    sound: str = ""
    instructions: str = ""
    question: tuple[dict[str, Any], ...] = ()
    quiz: tuple[QuizItem, ...] | None = None
    catch: tuple[Catch, ...] = ()
    wording: dict[str, Any] = msgspec.field(default_factory=dict)


def load_design(file: Path | None, **options: object) -> Design:
    """Options that are `None` are not given. Paths in the file are relative to it."""
    written = read_toml(file, Design.__struct_fields__) if file else {}
    if file:
        written |= {
            name: str(file.parent / Path(str(written[name])).expanduser()) for name in _PATHS if name in written
        }
    given = written | {name: value for name, value in options.items() if value is not None}
    name = choose(str(given.get("preset", "speech")), PRESETS, what="preset", file=file or "")
    preset = {key: value for key, value in PRESETS[name].items() if key not in ("question", "quiz", "instructions")}
    values: dict[str, Any] = preset | given | {"preset": name}
    for key in _CHOICES.keys() & values.keys():
        spelt = str(values[key]).casefold()
        values[key] = choose(_SYNONYMS.get(spelt, spelt), _CHOICES[key], what=f"value of {key}", file=file or "")
    for key in {"groups", "keep"} & values.keys():
        values[key] = [part.strip() for part in values[key].split(",")] if isinstance(values[key], str) else values[key]
    design = checked(values, Design, file or "")
    if design.minimum > design.ratings and "minimum" in given and "ratings" in given:
        raise UsageError("The minimum is above the average number of ratings.", "Lower it.", file=file or "")
    ratings = max(design.ratings, design.minimum if "minimum" in given else 0)
    folder = file.parent if file else Path()
    return msgspec.structs.replace(
        design,
        ratings=ratings,
        minimum=min(ratings, design.minimum),
        keep=tuple(choose(kind, EXCLUSIONS, what="kind of utterance", file=file or "") for kind in design.keep),
        catch=tuple(msgspec.structs.replace(c, file=c.file and str(folder / c.file)) for c in design.catch),
    )


def listeners_language(design: Design, spoken: str) -> str:
    """The one asked for, else that of the recordings if we have its wording, else English."""
    if not design.language:
        return spoken if spoken in LANGUAGES else "en"
    code = named.code if (named := language_named(design.language)) else design.language
    if code not in LANGUAGES and not design.wording:
        remedy = f"Choose {', '.join(LANGUAGES)}, or translate the wording in a design file."
        raise UsageError(f"There is no wording in '{design.language}'.", remedy)
    return code


@dataclass(frozen=True)
class Worded:
    """A design in the listeners' language."""

    task: Task
    settings: Settings
    speaker: dict[str, str]
    """How to describe who is speaking."""


def put_into_words(design: Design, language: str, file: object) -> Worded:
    words, preset = wording(language, design.wording, file), PRESETS[design.preset]
    sound = design.sound or words["page"]["target_sound"]
    blocks: dict[str, list[Question]] = {}
    for written in design.question or preset["question"]:
        fields = _with_wording(written, words, file)
        for key in {"prompt", "hint"} & fields.keys():
            fields[key] = str(fields[key]).replace("{sound}", sound)
        blocks.setdefault(str(fields.pop("block", "")), []).append(checked(fields, Question, file))
    own = bool(design.question)
    instructions = words["instructions"]["own" if own else preset["instructions"]].replace("{sound}", sound)
    usual_quiz = [] if own else [QuizItem(**words["quiz"][name]) for name in preset.get("quiz", ())]
    task = Task(
        name="own" if own else design.preset.removesuffix("-detailed"),
        language=language,
        instructions=design.instructions or instructions,
        blocks=tuple(Block(tuple(asked), words["blocks"].get(name, "")) for name, asked in blocks.items()),
        quiz=tuple(usual_quiz) if design.quiz is None else design.quiz,
        parts={"text": 0, "pitch": 2}.get(design.version, 1),
        page=words["page"],
    )
    _check(task, design, file)
    values = {name: getattr(design, name) for name in Settings.__struct_fields__}
    values["title"] = design.title or words["page"]["title" if task.parts else "title_text"]
    values["consent"] = design.consent or words["instructions"]["consent"]
    values["headphones"] = design.headphones and task.parts > 0
    values |= {name: values[name] or secrets.token_hex(4).upper() for name in ("completion_code", "stopped_code")}
    return Worded(task, Settings(**values), words["speaker"])


def _with_wording(written: dict[str, Any], words: dict[str, Any], file: object) -> dict[str, Any]:
    fields = dict(written)
    if "wording" in fields:
        fields = words["question"][choose(str(fields.pop("wording")), words["question"], what="question")] | fields
    kind = fields["type"] = choose(str(fields.get("type", "likert")), TYPES, what="type of question", file=file)
    if not isinstance(fields.setdefault("dont_know", ""), str):
        fields["dont_know"] = words["page"]["dont_know"] if fields["dont_know"] else ""
    if isinstance(options := fields.setdefault("options", words["options"].get(kind, ())), list):
        fields["options"] = [str(option) for option in options]
    return fields | ({"needs_text": True} if kind == "words" else {})


def _check(task: Task, design: Design, file: object) -> None:
    def refuse(cause: str, remedy: str = "Correct it.") -> None:
        raise UsageError(cause, remedy, file=file)

    names = [name for question in task.questions for name in {question.id, *question.scales}]
    if len(task.questions) > MAX_QUESTIONS:
        refuse(f"There are more than {MAX_QUESTIONS} questions.", "Split the study.")
    for name in names:
        if not re.fullmatch(r"[^\W\d]\w{0,39}", name) or name in _TAKEN or names.count(name) > 1:
            refuse(f"'{name}' cannot be a question's id.", "It names a column: use a word that no other column has.")
    for question in task.questions:
        least, most = _OPTIONS.get(question.type, (0, 0))
        if not least <= len(question.options) <= most:
            refuse(f"The question {question.id} needs {least}{f' to {most}' * (most > least)} options.")
        if question.type == "words" and not design.show_text:
            refuse(f"The question {question.id} is about words, which are not shown.", "Set show_text = true.")
    if not task.scales:
        refuse("No question gives a score.", "Add one that is not of the type text.")
    if design.version == "text" and not design.show_text:
        refuse("Listeners would neither hear nor see the clips.", "Set show_text = true.")
    if design.unit == "recording" and (design.version == "pitch" or design.select in ("diverse", "matched")):
        refuse("Pitch checks, and diverse or matched sets, are made of utterances.", 'Set unit = "utterance".')
    for item in task.quiz:
        if not 1 <= item.answer <= len(item.options):
            refuse(f"The answer to '{item.prompt}' is not the number of one of its options.", "Count them from 1.")
    for catch in design.catch:
        if bool(catch.file) == bool(catch.recording):
            refuse("A catch trial needs either a file or a recording.")
        expected_ranges(catch, task, file)


def expected_ranges(catch: Catch, task: Task, file: object) -> dict[str, Range]:
    """For each score, the answers that pass: one half of the scale, or one value."""
    scales = {name: ends for name, ends in task.scales.items() if ends}
    expect = catch.expect if isinstance(catch.expect, dict) else dict.fromkeys(scales, catch.expect)
    ranges: dict[str, Range] = {}
    for written, value in expect.items():
        name = choose(written, scales, what="score for a catch trial", file=file)
        low, high = scales[name]
        if isinstance(value, str):
            upper = choose(value, ("high", "low", "yes", "no"), what="expected answer", file=file) in ("high", "yes")
            ranges[name] = ((low + high) / 2 + 1e-9, high) if upper else (low, (low + high) / 2 - 1e-9)
        elif low <= value <= high:
            ranges[name] = (value, value)
        else:
            raise UsageError(f"{value:g} is not on the scale of {name}.", f"It runs from {low} to {high}.", file=file)
    return ranges

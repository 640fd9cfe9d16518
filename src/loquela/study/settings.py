"""The settings of a run, from `loquela.toml` and the caller's options."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from loquela.files import read_text
from loquela.formats.own_morphology import SETTINGS
from loquela.language import LANGUAGES, language_named
from loquela.measures.conventions import CONVENTIONS
from loquela.measures.families import FAMILIES
from loquela.measures.own_speech import FILTERS, KISS_FILTERS
from loquela.problems import UsageError, choose

FILE_NAME = "loquela.toml"
NORMS_NAME = "norms.json"
"""Where the workbench keeps a study's norms."""
MAX_SPEAKERS = 8
_MOST_CHARACTERS = 50_000
_KINDS = {"int": "a whole number", "bool": "true or false", "str": "text in quotation marks"}


class Settings(msgspec.Struct, frozen=True):
    measures: tuple[str, ...] = tuple(FAMILIES)
    language: str = ""
    convention: str = ""
    speaker: str = ""
    transcribe: bool = True
    model: str = ""
    speakers: int | None = None
    exclude: tuple[str, ...] = ()
    morphology: str = "auto"
    first: int | None = None
    by_activity: bool = False
    reference: str = ""
    norms: str = ""
    """Relative to the study."""
    allow_drafts: bool = False
    jobs: int | None = None
    scheduler: str = ""
    out: str = "results"
    """Relative to the study."""
    title: str = ""


def load_settings(root: Path, **options: object) -> Settings:
    """The study's settings file, overridden by each option that is not `None`."""
    path = _file_in(root)
    values = _checked(_read(path), path) if path else {}
    values |= _checked({name: value for name, value in options.items() if value is not None}, "")
    return msgspec.convert(values, Settings, strict=False)


def _file_in(root: Path) -> Path | None:
    with suppress(OSError):
        return max((path for path in root.iterdir() if path.name.lower() == FILE_NAME and path.is_file()), default=None)
    return None


def read_toml(path: Path, names: Iterable[str]) -> dict[str, Any]:
    """A file's settings, under the spellings in `names`."""
    text, names = read_text(path), list(names)
    try:
        written = tomllib.loads(text) if len(text) <= _MOST_CHARACTERS else None
    except RecursionError:
        written = None
    except ValueError as error:
        remedy = 'Write each setting as name = "value", with straight quotation marks, and with / in paths.'
        raise UsageError(f"{error}.", remedy, file=path) from error
    if written is None:
        cause = f"The settings have over {_MOST_CHARACTERS:,} characters, or lists within lists."
        raise UsageError(cause, "Check that it is the right file.", file=path)
    return {choose(name, names, what="setting", file=path): value for name, value in written.items()}


def _read(path: Path) -> dict[str, Any]:
    values = read_toml(path, [*Settings.__struct_fields__, "no_transcribe"])
    if values.get("scheduler"):  # a study may come from someone else, and a scheduler gets its data and runs code
        cause = "A study's settings cannot send its work to another computer."
        raise UsageError(cause, "Remove the scheduler here, and pass --scheduler.", file=path)
    if "no_transcribe" in values:
        refused = values.pop("no_transcribe")
        values["transcribe"] = not refused if isinstance(refused, bool) else refused
    paths = {name: value for name in ("out", "norms") if isinstance(value := values.get(name), str)}
    return values | {name: str(Path(value).expanduser()) for name, value in paths.items() if value.startswith("~/")}


def _checked(values: dict[str, Any], file: object) -> dict[str, Any]:
    if "measures" in values:
        chosen = _several(values["measures"], FAMILIES, "measure family", file)
        values["measures"] = [name for name in FAMILIES if name in chosen or not chosen]
    if "exclude" in values:
        chosen = _several(values["exclude"], [*FILTERS, "kiss"], "kind of utterance", file)
        values["exclude"] = [name for name in FILTERS if name in chosen or ("kiss" in chosen and name in KISS_FILTERS)]
    try:
        settings = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        name = str(error).rpartition("$.")[2].strip("`")
        remedy = next((f"Give {words}." for kind, words in _KINDS.items() if f"Expected `{kind}" in str(error)), "")
        raise UsageError(f"The setting {name} has the wrong kind of value.", remedy, file=file) from error
    if settings.convention:
        values["convention"] = choose(settings.convention, CONVENTIONS, what="convention", file=file)
    if "morphology" in values:
        values["morphology"] = choose(settings.morphology, SETTINGS, what="source of morphology", file=file)
    if language := language_named(settings.language):
        if language not in LANGUAGES and not re.fullmatch(r"[a-z]{2,3}(?:[-_]\w+)?", language.code):
            remedy = f"Give a two- or three-letter code, such as {', '.join(known.code for known in LANGUAGES)}."
            raise UsageError(f"'{settings.language}' is not a known language.", remedy, file=file)
        values["language"] = language.code
    if settings.speakers is not None and not 1 <= settings.speakers <= MAX_SPEAKERS:
        raise UsageError(f"The number of speakers must be from 1 to {MAX_SPEAKERS}.", "Correct it.", file=file)
    if settings.first is not None and settings.first < 1:
        raise UsageError("The number of utterances must be at least 1.", "Leave it out to use all.", file=file)
    if settings.jobs is not None and settings.jobs < 1:
        raise UsageError("The number of jobs must be at least 1.", "Leave it out to use every core.", file=file)
    return values


def _several(value: object, choices: Iterable[str], what: str, file: object) -> set[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return {
        choose(name, choices, what=what, file=file) for item in items for name in re.findall(r"[^\s,;]+", str(item))
    }

"""The settings of a run, from `loquela.toml` and the caller's options."""

import re
import tomllib
from collections.abc import Iterable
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
    path = root / FILE_NAME
    values = _checked(_read(path), path) if path.is_file() else {}
    values |= _checked({name: value for name, value in options.items() if value is not None}, "")
    return msgspec.convert(values, Settings)


def _read(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{error}.", 'Write each setting as name = "value".', file=path) from error
    names = [*Settings.__struct_fields__, "no_transcribe"]
    values = {choose(name, names, what="setting", file=path): value for name, value in written.items()}
    if "no_transcribe" in values:
        refused = values.pop("no_transcribe")
        values["transcribe"] = not refused if isinstance(refused, bool) else refused
    return values


def _checked(values: dict[str, Any], file: object) -> dict[str, Any]:
    if "measures" in values:
        chosen = _several(values["measures"], FAMILIES, "measure family", file)
        values["measures"] = [name for name in FAMILIES if name in chosen or not chosen]
    if "exclude" in values:
        chosen = _several(values["exclude"], [*FILTERS, "kiss"], "kind of utterance", file)
        values["exclude"] = [name for name in FILTERS if name in chosen or ("kiss" in chosen and name in KISS_FILTERS)]
    try:
        settings = msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"A setting has the wrong kind of value: {error}.", "Correct it.", file=file) from error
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

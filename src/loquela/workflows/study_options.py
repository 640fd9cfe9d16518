"""The options of `analyze` that every command which measures a study takes too."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from loquela.study.settings import Settings


class StudyOptions(TypedDict, total=False):
    """One that is absent or `None` is taken from the study's `loquela.toml`, or has its default."""

    language: str | None
    convention: str | None
    speaker: str | None
    transcribe: bool | None
    allow_drafts: bool | None
    jobs: int | None
    scheduler: str | None


def check_options(options: Mapping[str, object]) -> None:
    """Python itself lets a misspelt keyword into `**options`."""
    for name in options.keys() - StudyOptions.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument '{name}'")


def settings_of(root: Path, options: StudyOptions, **own: object) -> "Settings":
    """A command's `own` settings come before the caller's options."""
    from loquela.study.settings import load_settings

    check_options(options)
    return load_settings(root, **{**options, **own})

"""What can go wrong, in the words that a user reads."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct


class Problem(Struct, frozen=True):
    """Something skipped or a value missing: one row of `problems.csv`.

    Problems appear in the study's report, so they never quote what anyone said.
    """

    file: str
    line: int | None
    cause: str
    remedy: str

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        text = f"{self.cause} {self.remedy}".strip()
        return f"{place}: {text}" if place else text


class LoquelaError(Exception):
    """The job cannot be done. The message names the cause and what to do."""

    def __init__(self, cause: str, remedy: str = "", *, file: object = "", line: int | None = None) -> None:
        self.problem = Problem(str(file), line, cause, remedy)
        super().__init__(cause, remedy)

    def __str__(self) -> str:
        return str(self.problem)


class UsageError(LoquelaError):
    """The call itself is wrong: an unknown option value, or a path that does not exist."""


def choose(value: str, choices: Iterable[str], *, what: str, file: object = "") -> str:
    """The choice that `value` spells, in any letter case, or a `UsageError` that suggests the nearest."""
    known = {choice.casefold().replace("-", "_"): choice for choice in choices}
    wanted = value.strip().casefold().replace("-", "_")
    if wanted in known:
        return known[wanted]
    hint = "".join(f"Did you mean {known[near]}? " for near in get_close_matches(wanted, known, n=1))
    raise UsageError(f"'{value}' is not a known {what}.", f"{hint}Choose from: {', '.join(known.values())}.", file=file)


def counted(count: int, noun: str) -> str:
    """`1 file`, `1,200 files`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fault(error: Exception) -> str:
    """Where an error that we did not foresee came from. Its message might quote someone, so it is left out."""
    origin = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(origin.filename).name}:{origin.lineno}"

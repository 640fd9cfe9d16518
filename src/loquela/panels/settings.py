"""The settings of a listening study that may still change once it exists."""

import json
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from loquela.problems import UsageError
from loquela.stats.ratings.screening import FASTEST_MS
from loquela.study.settings import read_toml

FILE_NAME = "settings.toml"
Count = Annotated[int, Meta(ge=1, le=10_000)]
Code = Annotated[str, Meta(pattern=r"^[\w-]{0,64}$")]
Checked = TypeVar("Checked")


class Settings(Struct, frozen=True):
    title: str = ""
    consent: str = ""
    ratings: Count = 5
    minimum: Count = 3
    clips_per_listener: Count = 40
    practice: Annotated[int, Meta(ge=0, le=100)] = 2
    catches: Annotated[int, Meta(ge=0, le=1000)] = 10
    headphones: bool = True
    fastest_ms: Annotated[float, Meta(ge=0, le=1e6)] = FASTEST_MS
    idle_minutes: Annotated[float, Meta(gt=0, le=1e7)] = 30
    completion_code: Code = ""
    stopped_code: Code = ""


_MEANINGS = {
    "title": "Listeners see it, so it should not tell what the study is about.",
    "consent": "What listeners agree to. Put in what your ethics board approved, with a contact.",
    "ratings": "For each clip, on average. The study is full when it has them.",
    "minimum": "For every clip. Further ratings go where the standard error is largest.",
    "clips_per_listener": "Besides practice and catch trials.",
    "practice": "Trials before each block that are not scored.",
    "catches": "Catch trials in each block, as far as the study has them.",
    "headphones": "Whether listeners must pass the headphone check.",
    "fastest_ms": "A listener whose median answer is quicker is left out.",
    "idle_minutes": "After so long without an answer, a listener's remaining clips go to others.",
    "completion_code": "Shown to those who finish. It must equal the one set on Prolific or Mechanical Turk.",
    "stopped_code": "Shown to those who fail the headphone check or the quiz twice.",
}


def as_toml(settings: Settings) -> bytes:
    lines = ["# Read each time that `loquela listen serve` starts."]
    for name, value in msgspec.structs.asdict(settings).items():
        text = json.dumps(value, ensure_ascii=False).replace("\x7f", "")
        if isinstance(value, str) and "\n" in value:
            text = '"""\n' + "\n".join(json.dumps(line, ensure_ascii=False)[1:-1] for line in value.split("\n")) + '"""'
        lines.append(f"\n# {_MEANINGS[name]}\n{name} = {text}")
    return "\n".join([*lines, ""]).encode()


def checked(values: object, kind: type[Checked], file: object) -> Checked:
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        cause = f"A setting is wrong: {str(error).replace('`$.', '`')}."
        raise UsageError(cause, "The settings are listed in docs/listening.md.", file=file) from error


def read_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    return checked(read_toml(path, Settings.__struct_fields__), Settings, path)

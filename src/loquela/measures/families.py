"""Every family of measures, by the name that `--measures` takes, and its parts."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from loquela.measures.declaration import Part

_MODULES = (
    "language interaction semantics prosody intonation timing.nuclei timing.phones voice spectrum pronunciation"
).split()


def _exists(module: str) -> bool:
    path = Path(__file__).parent.joinpath(*module.split("."))
    return path.with_suffix(".py").exists() or (path / "__init__.py").exists()


PARTS: dict[str, Part[Any]] = {
    part.name: part
    for module in filter(_exists, _MODULES)
    for part in getattr(import_module(f"loquela.measures.{module}"), "PARTS", ())
}
FAMILIES = tuple(dict.fromkeys(part.family for part in PARTS.values()))


def parts_of(families: Iterable[str]) -> list[Part[Any]]:
    wanted = set(families)
    return [part for part in PARTS.values() if part.family in wanted]

"""Every family of measures, by the name that `--measures` takes, and its parts."""

from collections.abc import Iterable
from typing import Any

from loquela.measures import interaction, intonation, language, pronunciation, prosody, semantics, spectrum, voice
from loquela.measures.declaration import Part
from loquela.measures.timing import nuclei, phones

_MODULES = (language, interaction, semantics, prosody, intonation, nuclei, phones, voice, spectrum, pronunciation)

PARTS: dict[str, Part[Any]] = {part.name: part for module in _MODULES for part in module.PARTS}
FAMILIES = tuple(dict.fromkeys(part.family for part in PARTS.values()))


def parts_of(families: Iterable[str]) -> list[Part[Any]]:
    wanted = set(families)
    return [part for part in PARTS.values() if part.family in wanted]

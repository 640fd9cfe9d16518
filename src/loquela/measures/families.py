"""Every family of measures, by the name that `--measures` takes, and its parts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from loquela.measures import interaction, intonation, language, pronunciation, prosody, semantics, spectrum, voice
from loquela.measures.declaration import Missing, Part
from loquela.measures.semantics import verbal_fluency
from loquela.measures.semantics.fluency_items import kind_of_fluency
from loquela.measures.timing import nuclei, phones

_MODULES = (language, interaction, semantics, prosody, intonation, nuclei, phones, voice, spectrum, pronunciation)

_OF_TALK = ("language", "interaction", "semantics")
_A_LIST = Missing(
    "The task is verbal fluency, whose list of words is no sample of talk.",
    "If it is connected speech, give the task another name in recordings.csv.",
)


def _sparing_lists(part: Part[Any]) -> Part[Any]:
    """Thirty animals in a row would pass for a long utterance, and for a rich vocabulary."""
    if part.family not in _OF_TALK or part is verbal_fluency.PART:
        return part
    return replace(
        part,
        reads=(*part.reads, "task"),
        observe=lambda sample: (_A_LIST, {}) if kind_of_fluency(sample.given) else part.observe(sample),
    )


PARTS: dict[str, Part[Any]] = {part.name: _sparing_lists(part) for module in _MODULES for part in module.PARTS}
FAMILIES = tuple(dict.fromkeys(part.family for part in PARTS.values()))


def parts_of(families: Iterable[str]) -> list[Part[Any]]:
    wanted = set(families)
    return [part for part in PARTS.values() if part.family in wanted]

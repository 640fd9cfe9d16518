"""From what the families observed in one or more samples to a speaker's measures."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from loquela.formats.tidy import DECIMALS
from loquela.measures.declaration import Missing
from loquela.measures.families import PARTS
from loquela.study.cache import unpack

Evidence = dict[str, bytes | Missing]
"""What each family observed in one sample."""


class Gap(Struct, frozen=True):
    """Measures that are missing for one reason."""

    why: Missing
    family: str
    measures: list[str]
    """Empty where the whole family is missing."""


class Measured(Struct):
    """The measures of a recording's speaker, or of a participant."""

    values: dict[str, int | float] = {}
    gaps: list[Gap] = []
    figures: dict[str, Any] = {}


def pool(samples: Sequence[Evidence]) -> Measured:
    """The measures of one or more samples of a speaker, as if they were one."""
    measured = Measured()
    for name, first in samples[0].items():
        family = PARTS[name]
        observed = [unpack(data, family.evidence) for sample in samples if isinstance(data := sample[name], bytes)]
        if not observed and isinstance(first, Missing):
            measured.gaps.append(Gap(first, family.family, []))
            continue
        missing: dict[Missing, list[str]] = {}
        for measure, value in family.pool(observed).items():
            if isinstance(value, Missing):
                missing.setdefault(value, []).append(measure)
            else:
                measured.values[measure] = round(value, DECIMALS)
        measured.gaps += [Gap(why, family.family, names) for why, names in missing.items()]
        measured.figures |= family.illustrate(observed)
    return measured

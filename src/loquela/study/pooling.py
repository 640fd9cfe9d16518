"""From what the parts observed in one or more samples to a speaker's measures."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import Any

from msgspec import Struct

from loquela.formats.tidy import DECIMALS, Cell
from loquela.measures.declaration import Caution, Missing, Part, Value
from loquela.study.cache import unpack
from loquela.study.recipe import Recipe

Evidence = dict[str, bytes | Missing]
"""What each part observed in one stretch of talk."""
BLOCKS = 8
_FEWEST_BLOCKS = 5


class Observed(Struct):
    """All that is kept of one sample for pooling."""

    whole: Evidence
    activities: dict[str, list[Evidence]] = {}
    blocks: list[Evidence] = []
    """Consecutive stretches of the whole, for standard errors."""
    short: bool = False
    """It has fewer utterances than `--first` asks for."""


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
    cautions: dict[str, Caution] = {}
    activities: dict[str, dict[str, int | float]] = {}
    observed: list[str] = []
    """The parts that had something to go on."""
    errors: dict[str, float] = {}
    short: bool = False
    """No sample has as many utterances as `--first` asks for."""

    def cell(self, measure: str) -> Cell:
        return self.cautions[measure].label if measure in self.cautions else self.values.get(measure)

    def lack(self, family: str, reasons: Sequence[Missing]) -> None:
        self.gaps += [Gap(why, family, []) for why in reasons]

    def add(self, family: str, values: dict[str, Value]) -> None:
        missing: dict[Missing, list[str]] = defaultdict(list)
        for measure, value in values.items():
            if isinstance(value, Missing):
                missing[value].append(measure)
            elif isinstance(value, Caution):
                self.cautions[measure] = value
            else:
                self.values[measure] = round(value, DECIMALS)
        self.gaps += [Gap(why, family, names) for why, names in missing.items()]


def observations(part: Part[Any], samples: Sequence[Evidence]) -> list[Any]:
    return [unpack(data, part.evidence) for sample in samples if isinstance(data := sample.get(part.name), bytes)]


def pool(samples: Sequence[Observed], recipe: Recipe) -> Measured:
    """The measures of one or more samples of a speaker, as if they were one."""
    measured = _pool([sample.whole for sample in samples], recipe.parts)
    if recipe.first:
        _equalise(measured, samples, recipe)
    if recipe.errors:
        measured.errors = _standard_errors(samples, recipe)
    for activity in dict.fromkeys(name for sample in samples for name in sample.activities):
        stretches = [stretch for sample in samples for stretch in sample.activities.get(activity, ())]
        measured.activities[activity] = _pool(stretches, recipe.parts).values
    return measured


def _pool(samples: Sequence[Evidence], parts: Sequence[Part[Any]]) -> Measured:
    measured, absent = Measured(), defaultdict(list)
    for part in parts:
        if observed := observations(part, samples):
            measured.observed.append(part.name)
            measured.add(part.family, part.pool(observed))
            measured.figures |= part.illustrate(observed)
        elif part.optional:
            continue
        elif why := next((found for sample in samples if isinstance(found := sample.get(part.name), Missing)), None):
            absent[part.family, why].append(part)
    for (family, why), gone in absent.items():
        whole = len(gone) == sum(
            part.family == family and part.name in samples[0] and not part.optional for part in parts
        )
        names = [measure.name for part in gone for measure in part.measures if measure.per_sample]
        measured.gaps.append(Gap(why, family, [] if whole else names))
    return measured


def _equalise(measured: Measured, samples: Sequence[Observed], recipe: Recipe) -> None:
    """A measure that grows with the sample is the mean over the samples that have the full number of utterances."""
    full = [sample for sample in samples if not sample.short]
    measured.short = not full
    if len(full) == len(samples) == 1:
        return
    why = Missing(f"The speaker has fewer than {recipe.first} utterances that count.", "Give --first a smaller number.")
    for part in recipe.parts:
        growing = [m.name for m in part.measures if m.grows and measured.values.pop(m.name, None) is not None]
        each = [_pool([sample.whole], [part]).values for sample in full] if growing else []
        found = {name: [values[name] for values in each if name in values] for name in growing}
        measured.add(part.family, {name: fmean(values) if values else why for name, values in found.items()})


def _standard_errors(samples: Sequence[Observed], recipe: Recipe) -> dict[str, float]:
    """By the jackknife, leaving out stretches of talk rather than utterances, which resemble their neighbours."""
    blocks = [block for sample in samples for block in sample.blocks]
    count, errors = min(BLOCKS, len(blocks)), {}
    for part in recipe.parts if count >= _FEWEST_BLOCKS else ():
        seen = [observations(part, [block]) for block in blocks]
        rests = [
            [one for n, own in enumerate(seen) if n * count // len(seen) != out for one in own] for out in range(count)
        ]
        without = [part.pool(rest) if rest else {} for rest in rests]
        for measure in (m for m in part.measures if m.headline):
            values = [value for pooled in without if isinstance(value := pooled.get(measure.name), int | float)]
            if len(values) == count:
                errors[measure.name] = pstdev(values) * (count - 1) ** 0.5 / (len(samples) if measure.grows else 1)
    return errors

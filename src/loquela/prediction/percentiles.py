"""Placing participants on norms, and refusing to where the norms do not hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from loquela.measures.declaration import Measure, Missing, Part
from loquela.prediction.curves import Curve
from loquela.prediction.noise import T_ALONE, with_errors
from loquela.prediction.norms import OF_TAGS, Norms, Stratum, normable, on_equal_samples
from loquela.study.inference import is_unchecked
from loquela.study.occasions import Occasion, measure_again, occasions_of
from loquela.study.pooling import Measured
from loquela.study.recipe import Recipe
from loquela.study.results import Results
from loquela.study.workers import Workers
from loquela.transcript import format_age

FAMILY = "norms"
_NEAR, _FEWEST_NEAR = 0.2, 5
"""So many of the reference group must be within this share of the age."""
_NO_AGE = Missing("The age is not known, so there is no place on the norms.", "Give it in participants.csv.")
_DRAFT = Missing("The transcript is an unchecked draft.", "Check it in `loquela review`, or pass --allow-drafts.")


@dataclass(frozen=True)
class Place:
    """One occasion's measure on the norms."""

    measure: Measure
    curve: Curve
    value: float
    """From the norms' number of utterances, where the measure grows with the sample."""
    percentile: float
    interval: tuple[float, float] | None
    """The percentiles of the ends of the value's 95% interval."""


@dataclass(frozen=True)
class Placed:
    occasion: Occasion
    stratum: Stratum | None
    places: list[Place]
    refused: dict[Missing, list[str]]


def _stratum(norms: Norms, occasion: Occasion) -> Stratum | Missing:
    own = [stratum for stratum in norms.strata if stratum.language == occasion.language]
    if not own:
        languages = ", ".join(sorted({stratum.language or "an unknown language" for stratum in norms.strata}))
        return Missing(
            f"The norms are for {languages}, and this sample is not.", "Use norms of its language, or pass --language."
        )
    tasks = ", ".join(stratum.task or "an unnamed task" for stratum in own)
    own = [s for s in own if s.task == occasion.task] or [
        s for s in own if not (s.task and occasion.task) and not own[1:]
    ]
    if not own or (own[0].task != occasion.task and "prompted" in (own[0].task, occasion.task)):
        remedy = "Use norms of the same task. If it is the same, give its name in the task column of recordings.csv."
        return Missing(f"The norms are for another task ({tasks}).", remedy)
    age, ages = occasion.age_months, own[0].ages_months
    if age is None:
        return _NO_AGE
    if (
        not ages[0] - 0.5 <= age <= ages[-1] + 0.5
        or sum(abs(other - age) <= _NEAR * age for other in ages) < _FEWEST_NEAR
    ):
        cause = f"The norms, from {format_age(ages[0])} to {format_age(ages[-1])}, have too few people of this age."
        return Missing(cause, "Use norms that cover the age.")
    return own[0]


def _unlike(norms: Norms, recipe: Recipe, part: Part[Any]) -> Missing | None:
    """Why this run's values of a part cannot be set beside the norms'."""
    if part.word_based and not part.needs_alignment and recipe.convention != norms.convention:
        return Missing(
            f"The norms count words as {norms.convention.upper()} does.", f"Pass --convention {norms.convention}."
        )
    if part.name in OF_TAGS and recipe.morphology not in ("parser", norms.morphology):
        return Missing("The norms have another source of morphology.", "Pass --morphology parser.")
    if (part.needs_audio or part.needs_alignment) and list(recipe.exclude) != norms.exclude:
        return Missing("The norms leave other utterances out.", f"Pass --exclude '{','.join(norms.exclude)}'.")
    return None


def place(results: Results, norms: Norms, recipe: Recipe, workers: Workers) -> dict[str, list[Placed]]:
    """Each participant's occasions, the earliest first."""
    occasions = [occasion for participant in results.participants for occasion in occasions_of(participant)]
    strata = [_stratum(norms, occasion) for occasion in occasions]
    placed = [
        Placed(o, None, [], {s: []}) if isinstance(s, Missing) else Placed(o, s, [], defaultdict(list))
        for o, s in zip(occasions, strata, strict=True)
    ]
    for stratum in norms.strata:
        own = [one for one in placed if one.stratum is stratum]
        if own:
            _place(own, stratum, norms, recipe, workers, allow_drafts=results.settings.allow_drafts)
    found = defaultdict(list)
    for one in placed:
        found[one.occasion.participant.id].append(one)
    return found


def _place(
    placed: Sequence[Placed], stratum: Stratum, norms: Norms, recipe: Recipe, workers: Workers, *, allow_drafts: bool
) -> None:
    occasions, recipe = [one.occasion for one in placed], replace(recipe, first=norms.first)
    curves = stratum.curves | (stratum.own_morphology if recipe.morphology != "parser" else {})
    for grows, under in ((False, recipe), (True, on_equal_samples(recipe, stratum.first or 1))):
        wanted = [(part, m) for part, m in normable(under.parts) if m.grows == grows and m.name in curves]
        if not wanted:
            continue
        values = measure_again("Placing on the norms", occasions, under, workers)
        leading = tuple(p.name for p in under.parts if any(m.headline and m.grows == grows for m in p.measures))
        noises = with_errors(occasions, replace(under, part_names=leading), workers) if leading else values
        for one, measured, noise in zip(placed, values, noises, strict=True):
            age = one.occasion.age_months or 0
            for part, measure in wanted:
                draft = _DRAFT if part.word_based and is_unchecked(one.occasion.status) and not allow_drafts else None
                value, curve = measured.values.get(measure.name), curves[measure.name]
                if why := _unlike(norms, recipe, part) or draft or _too_short(measured, measure, under):
                    one.refused[why].append(measure.name)
                elif value is not None:
                    margin = T_ALONE * noise.errors.get(measure.name, 0)
                    ends = curve.percentile(value - margin, age), curve.percentile(value + margin, age)
                    one.places.append(
                        Place(measure, curve, value, curve.percentile(value, age), ends if margin else None)
                    )


def _too_short(measured: Measured, measure: Measure, recipe: Recipe) -> Missing | None:
    if measure.grows and measured.short:
        cause = f"The norms take measures that grow with the sample from {recipe.first} utterances, and it has fewer."
        return Missing(cause, "Record a longer sample.")
    return None


def _columns(measure: Measure) -> list[Measure]:
    about = "Its percentile among people of the same age in the norms" + ", on samples of equal length" * measure.grows
    found = [Measure(f"{measure.name}_percentile", f"{measure.label}, percentile", "0-100", f"{about}.", needs="norms")]
    for end in ("low", "high") if measure.headline else ():
        about = f"The {end} end of the percentile's 95% interval, from the length of the sample."
        found.append(
            Measure(
                f"{measure.name}_percentile_{end}", f"{measure.label}, percentile, {end}", "0-100", about, needs="norms"
            )
        )
    return found


def enter(results: Results, norms: Norms, placed: dict[str, list[Placed]]) -> Part[None]:
    """Put the percentiles among the measures: a recording gets its occasion's, and a participant the latest."""
    for own in placed.values():
        for one in own:
            values: dict[str, Any] = {f"{name}_percentile": why for why, names in one.refused.items() for name in names}
            for found in one.places:
                numbers = (found.percentile, *(found.interval or ()))
                values |= {
                    column.name: round(n, 1) for column, n in zip(_columns(found.measure), numbers, strict=False)
                }
            targets = [sample.target.measured for sample in one.occasion.samples] + [
                one.occasion.participant.measured
            ] * (one is own[-1])
            for measured in {id(target): target for target in targets}.values():
                measured.add(FAMILY, values)
                measured.lack(FAMILY, [why for why, names in one.refused.items() if not names])
    normed = {name for stratum in norms.strata for name in (*stratum.curves, *stratum.own_morphology)}
    measures = tuple(column for _, m in normable(results.parts) if m.name in normed for column in _columns(m))
    return Part(FAMILY, FAMILY, measures, type(None), lambda _: (None, {}), lambda _: {})

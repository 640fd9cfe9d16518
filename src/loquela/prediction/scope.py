"""Whether a row is like those that a model has seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from loquela.audio.sound import Floats
from loquela.prediction.learning import Learned
from loquela.prediction.stored import Seen
from loquela.study.occasions import task_of
from loquela.study.results import SampleResult
from loquela.transcript import format_age

_SLACK_MONTHS = 3
_SLACK = 1.25
MANY_MISSING, NEARLY_ALL_MISSING = 0.3, 0.8


def strangeness(learned: Learned, values: Floats) -> Floats:
    """The root mean square of a row's known features, in standard deviations."""
    known = np.maximum((~np.isnan(values)).sum(axis=1), 1)
    return np.asarray(
        np.sqrt(np.where(np.isnan(values), 0, learned.scaler(values) ** 2).sum(axis=1) / known), np.float32
    )


def _format(sample: SampleResult) -> str:
    channel = sample.result.channel
    return f"{channel.codec} at {channel.sample_rate_hz:,} Hz" if channel else ""


def _age(sample: SampleResult) -> float | None:
    return age if isinstance(age := sample.variables["age_months"], int | float) else None


def seen_in(samples: Sequence[SampleResult], distances: Floats, *, heard: bool) -> Seen:
    ages = [age for age in map(_age, samples) if age is not None]
    return Seen(
        sorted({sample.target.language for sample in samples} - {""}),
        (min(ages), max(ages)) if ages else None,
        sorted(set(map(_format, samples)) - {""}) if heard else [],
        sorted(set(map(task_of, samples))),
        round(_SLACK * float(np.quantile(distances, 0.99)), 4),
    )


def departures(seen: Seen, samples: Sequence[SampleResult], distance: float, missing: float) -> Iterator[str]:
    for sample in samples:
        if seen.languages and sample.target.language not in ("", *seen.languages):
            yield f"the language is {sample.target.language}, not {' or '.join(seen.languages)}"
        low, high = seen.ages_months or (-np.inf, np.inf)
        if (age := _age(sample)) is not None and not low - _SLACK_MONTHS <= age <= high + _SLACK_MONTHS:
            yield f"the age is outside {format_age(low)} to {format_age(high)}"
        if seen.formats and _format(sample) not in ("", *seen.formats):
            yield f"the sound is {_format(sample)}, which the model never heard"
        task = task_of(sample)
        if task not in seen.tasks and ((task and "" not in seen.tasks) or "prompted" in (task, *seen.tasks)):
            yield f"the task is {task or 'not prompted'}, unlike the model's"
    if missing > MANY_MISSING:
        yield f"{missing:.0%} of the model's measures are missing"
    if distance > seen.farthest:
        yield "the measures are far from any that the model saw"

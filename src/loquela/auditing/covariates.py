"""What else may differ between the groups: who is in them, who recorded them, and how they were transcribed."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from loquela.auditing.separation import Probe
from loquela.auditing.survey import Unit
from loquela.formats.tidy import Cell
from loquela.study.results import SampleResult

AGE = "age"
_COLUMNS = re.compile(
    r"sex|language|activity|task|site|cent(er|re)|clinic|school|room|location|standort|examiner|tester|interviewer"
    r"|clinician|therapist|transcriber|device|recorder|microphone|mic"
)


def _how_made(sample: SampleResult) -> Cell:
    file = sample.recording.transcript
    return f"{sample.result.status} .{file.format}" if file else sample.result.status or "none"


def ages(units: Sequence[Unit]) -> list[float]:
    """In months; NaN where unknown."""
    known = ([age for s in u.samples if isinstance(age := s.variables["age_months"], int | float)] for u in units)
    return [float(np.mean(own)) if own else np.nan for own in known]


def categories(units: Sequence[Unit], *, besides: Collection[str]) -> Iterator[tuple[str, list[list[str]]]]:
    """Each variable's name, and for each unit the values of its recordings."""
    columns = [name for name in units[0].samples[0].variables if name not in besides]
    readers: dict[str, Callable[[SampleResult], Cell]] = {
        name: lambda sample, name=name: sample.variables[name]  # type: ignore[misc]
        for name in columns
        if _COLUMNS.fullmatch(re.sub(r"[\W_]*(id|name)$", "", name.casefold()))
    }
    readers["how the transcript was made"] = _how_made
    readers["having audio"] = lambda sample: "yes" if sample.recording.media else "no"
    for name, read in readers.items():
        yield name, [[str(value) for sample in unit.samples if (value := read(sample))] for unit in units]


def covariate_probes(units: Sequence[Unit], *, besides: Collection[str]) -> dict[str, Probe]:
    """`besides` has the columns that hold the labels."""
    probes = {} if {"age", "age_months"} & set(besides) else {AGE: Probe(np.array(ages(units))[:, None])}
    for name, values in categories(units, besides=besides):
        levels = sorted({value for own in values for value in own})
        shares = [[own.count(level) / len(own) if own else np.nan for level in levels] for own in values]
        probes |= {name: Probe(np.array(shares))} if levels else {}
    return probes

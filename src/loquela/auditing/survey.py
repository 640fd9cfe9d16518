"""From a measured study to the units that the audit compares: one participant's recordings under one label."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.problems import LoquelaError, Problem
from loquela.study.cache import Cache
from loquela.study.hearing import Heard, heard_before, hearing
from loquela.study.inputs import Source
from loquela.study.plan import Plan
from loquela.study.results import SampleResult
from loquela.study.workers import Workers

Label = str | float


class _HearTask(Struct, frozen=True):
    store: Cache
    media: Source

    @property
    def cost_s(self) -> float:
        return 0.003 + self.media.size / 1e7

    def cached(self) -> Heard | None:
        return heard_before(self.media.content, self.store)

    def crashed(self) -> Problem:
        return Problem(self.media.name, None, "The process died on this recording, so it was not audited.", "")

    def run(self, _advance: Callable[[float], None]) -> Heard | Problem:
        try:
            return hearing(Recorded.open(self.media.path), self.media.content, self.store)
        except LoquelaError as error:
            if error.problem.file != str(self.media.path):
                raise
            return replace(error.problem, file=self.media.name)


@dataclass(frozen=True)
class Unit:
    participant: str
    label: Label
    samples: list[SampleResult]
    heard: list[Heard]


def hear(plan: Plan, samples: Sequence[SampleResult], workers: Workers) -> tuple[dict[str, Heard], list[Problem]]:
    """By recording, of those whose sound can be read; and why the others' cannot."""
    media = {s.recording.id: plan.sources[s.recording.media] for s in samples if s.recording.media in plan.sources}
    found, _ = workers.run("Listening to the rooms", [_HearTask(plan.store, source) for source in media.values()])
    heard = {id: one for id, one in zip(media, found, strict=True) if isinstance(one, Heard)}
    return heard, [one for one in found if isinstance(one, Problem)]


def units_of(labelled: Sequence[tuple[SampleResult, Label]], heard: dict[str, Heard]) -> list[Unit]:
    """Recordings whose participant is not known are left out: two of them may be one person."""
    together: dict[tuple[str, Label], list[SampleResult]] = defaultdict(list)
    for sample, label in labelled:
        if sample.identified and label != "" and not (isinstance(label, float) and np.isnan(label)):
            together[sample.participant, label].append(sample)
    return [
        Unit(participant, label, own, [heard[s.recording.id] for s in own if s.recording.id in heard])
        for (participant, label), own in sorted(together.items(), key=lambda item: item[0])
    ]

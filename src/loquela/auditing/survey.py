"""From a measured study to the units that the audit compares: one participant's recordings under one label."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from loquela.audio.recorded import Recorded
from loquela.auditing.ambience import Ambience, ambience_of
from loquela.auditing.probes import Heard
from loquela.problems import LoquelaError
from loquela.study.cache import Cache, code_version
from loquela.study.inputs import Source
from loquela.study.plan import Plan
from loquela.study.results import SampleResult
from loquela.study.workers import Workers

Label = str | float


class _Hearing(Struct):
    ambience: Ambience | None = None
    format: tuple[str, ...] = ()


class _HearTask(Struct, frozen=True):
    store: Cache
    media: Source

    @property
    def name(self) -> str:
        return self.store.name(self.media.content, self.media.content, "ambience", code_version("audio", "auditing"))

    @property
    def cost_s(self) -> float:
        return 0.003 + self.media.size / 1e7

    def cached(self) -> _Hearing | None:
        return self.store.get(self.name, _Hearing)

    def crashed(self) -> _Hearing:
        return _Hearing()

    def run(self, _advance: Callable[[float], None]) -> _Hearing:
        recorded = Recorded.open(self.media.path)
        try:
            ambience, media = ambience_of(recorded), recorded.media
        except LoquelaError:  # the run that measured the study has named the file
            return _Hearing()
        assert media is not None
        channels = "mono" if media.channels == 1 else f"{media.channels} channels"
        self.store.put(self.name, found := _Hearing(ambience, (media.codec, f"{media.rate:,} Hz", channels)))
        return found


@dataclass(frozen=True)
class Unit:
    participant: str
    label: Label
    samples: list[SampleResult]
    heard: list[Heard]


def hear(plan: Plan, samples: Sequence[SampleResult], workers: Workers) -> dict[str, Heard]:
    """By recording, of those whose sound can be read."""
    media = {s.recording.id: plan.sources[s.recording.media] for s in samples if s.recording.media in plan.sources}
    found, _ = workers.run("Listening to the rooms", [_HearTask(plan.store, source) for source in media.values()])
    return {id: Heard(one.ambience, one.format) for id, one in zip(media, found, strict=True) if one.ambience}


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

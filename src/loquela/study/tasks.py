"""The second stage of the pipeline, as tasks that take plain values, return results and run in any process."""

from collections.abc import Callable
from contextlib import nullcontext

from msgspec import Struct

from loquela.problems import LoquelaError, Problem, fault
from loquela.study.cache import Cache, measurer_version
from loquela.study.inputs import Inputs, Source
from loquela.study.pooling import Measured, Observed, pool
from loquela.study.recipe import Recipe
from loquela.study.results import RecordingResult
from loquela.study.tracking import tracker_version

Advance = Callable[[float], None]
_LONG_S = 1800


class RecordingTask(Struct, frozen=True):
    """Measure the target speakers of one recording."""

    store: Cache
    inputs: Inputs
    recipe: Recipe
    name: str
    """Its name in the cache, which stays the same when the study folder is moved."""
    audited: bool = False
    """An audit will follow, for which the sound need not be decoded again."""

    @classmethod
    def of(cls, store: Cache, inputs: Inputs, recipe: Recipe, *, audited: bool = False) -> "RecordingTask":
        versions = [measurer_version(), tracker_version() if inputs.media else None]
        return cls(store, inputs, recipe, store.name(inputs.source.content, inputs.key, recipe, versions), audited)

    @property
    def source(self) -> Source:
        return self.inputs.source

    @property
    def cost_s(self) -> float:
        media, transcript, parts = self.inputs.media, self.inputs.transcript, self.recipe.parts
        pace = 1 / 30 if any(part.needs_alignment for part in parts) else 1 / 200
        return 0.005 + (pace * media.guessed_s if media else 0) + (transcript.size / 2e5 if transcript else 0)

    @property
    def risky(self) -> bool:
        """It is long enough to run out of memory, or an earlier run ended while it was being decoded or measured."""
        media = self.inputs.media
        return bool(media and (media.guessed_s > _LONG_S or self.store.died_on(self.name)))

    def cached(self) -> RecordingResult | None:
        result = self.store.get(self.name, RecordingResult)
        return None if result is None or result.provisional else result

    def run(self, advance: Advance) -> RecordingResult:
        try:
            with self.store.attempt(self.name) if self.inputs.media else nullcontext():
                return self._run(advance)[0]
        except LoquelaError:
            raise
        except Exception as error:  # a fault of ours in one recording must not cost the others
            return self._left_out(f"Loquela failed on this recording ({fault(error)})", "Please report this.")

    def crashed(self) -> RecordingResult:
        remedy = "Close other programs, or run again with fewer --jobs; if it stays, please report it."
        return self._left_out("The process died on this recording, perhaps for lack of memory", remedy)

    def _left_out(self, cause: str, remedy: str) -> RecordingResult:
        problem = Problem(self.source.name, None, f"{cause}, so it was left out.", remedy)
        return RecordingResult(problems=[problem], provisional=True)

    def observed(self) -> list[Observed]:
        """One for each of the result's targets."""
        return self.store.get(f"{self.name}-evidence", list[Observed]) or self._run(lambda _: None)[1]

    def _run(self, advance: Advance) -> tuple[RecordingResult, list[Observed]]:
        from loquela.study.hearing import hearing
        from loquela.study.measurement import Measurement

        measurement = Measurement(self.inputs, self.recipe, self.store, advance)
        result, observed = measurement.finish()
        if self.audited and result.channel and measurement.sound and self.inputs.media:
            hearing(measurement.sound, self.inputs.media.content, self.store)
        self.store.put(f"{self.name}-evidence", observed)
        self.store.put(self.name, result)
        return result, observed


class SampleRef(Struct, frozen=True):
    """One target speaker of a task that has run."""

    task: RecordingTask
    index: int
    provisional: bool

    @property
    def key(self) -> tuple[str, int, bool]:
        return self.task.name, self.index, self.provisional

    def observed(self) -> Observed:
        return self.task.observed()[self.index]


class ParticipantTask(Struct, frozen=True):
    """Pool one participant's samples."""

    samples: list[SampleRef]

    @property
    def name(self) -> str:
        return Cache.name(self.samples[0].task.source.content, [sample.key for sample in self.samples])

    @property
    def cost_s(self) -> float:
        return 0.002 * len(self.samples)

    def cached(self) -> Measured | None:
        settled = not any(sample.provisional for sample in self.samples)
        return self.samples[0].task.store.get(self.name, Measured) if settled else None

    def run(self, _advance: Advance) -> Measured:
        task = self.samples[0].task
        measured = pool([sample.observed() for sample in self.samples], task.recipe)
        task.store.put(self.name, measured)
        return measured

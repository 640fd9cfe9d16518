"""Features that are no measures: a speech encoder's and a sentence encoder's vectors, and openSMILE's."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Floats
from loquela.prediction.features import Feature, Rows
from loquela.problems import LoquelaError, UsageError
from loquela.study.cache import Cache, measurer_version
from loquela.study.inference import is_unchecked
from loquela.study.inputs import Source
from loquela.study.plan import Plan
from loquela.study.recipe import LABELS
from loquela.study.results import SampleResult
from loquela.study.settings import Settings
from loquela.study.workers import Workers

SPEECH, SENTENCES, OPENSMILE = "speech_embedding", "sentence_embedding", "opensmile"
EXTRAS = (SPEECH, SENTENCES, OPENSMILE, LABELS)
"""Annotators' labels are measures, but of people who may have known the target, so they too must be asked for."""
_SHORTEST_S, _LONGEST_S = 0.1, 30


class _Vectors(Struct):
    utterances: list[int]
    values: Floats


class _VectorTask(Struct, frozen=True):
    store: Cache
    source: Source
    kind: str
    channel: int | None
    utterances: list[tuple[int, float, float, str]]

    @property
    def name(self) -> str:
        key = self.source.content, self.kind, self.channel, self.utterances, measurer_version()
        return self.store.name(self.source.content, key)

    @property
    def cost_s(self) -> float:
        return 0.05 * (1 + len(self.utterances))

    def cached(self) -> _Vectors | None:
        return self.store.get(self.name, _Vectors)

    def run(self, _advance: Callable[[float], None]) -> _Vectors:
        if self.kind == SENTENCES:
            from loquela.language.embeddings import embed

            values: Any = embed([text for *_, text in self.utterances])
        else:
            recorded, vector = Recorded.open(self.source.path).through(self.channel), _of_sound(self.kind)
            values = [
                vector(recorded.read(start, min(end, start + _LONGEST_S))) for _, start, end, _ in self.utterances
            ]
        self.store.put(self.name, found := _Vectors([u[0] for u in self.utterances], np.array(values, np.float32)))
        return found


def _of_sound(kind: str) -> Callable[[Any], Floats]:
    if kind == SPEECH:
        from loquela.recognition.alignment.hearing import embedding_of

        return embedding_of
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.Functionals)
    return lambda sound: np.asarray(smile.process_signal(sound.samples, RATE).to_numpy()[0])


def check_installed(kinds: Sequence[str]) -> None:
    if OPENSMILE in kinds and not find_spec("opensmile"):
        remedy = 'Its licence allows research only. If that is your use: pip install ".[opensmile]".'
        raise UsageError("openSMILE is not installed.", remedy)


def with_sound(settings: Settings, kinds: Sequence[str]) -> Settings:
    """A run reads the sound, and finds the utterances in it, only for a family that needs it."""
    wanted = {SPEECH, OPENSMILE} & set(kinds) and "prosody" not in settings.measures
    return replace(settings, measures=(*settings.measures, "prosody")) if wanted else settings


def _task(plan: Plan, sample: SampleResult, kind: str, allow_drafts: bool) -> _VectorTask | None:
    file = sample.recording.file if kind == SENTENCES else sample.recording.media
    table, speaker, channel = sample.result.utterances, sample.target.speaker, sample.result.channel
    untrusted = sample.result.status == "prompt" or (is_unchecked(sample.result.status) and not allow_drafts)
    if file not in plan.sources or speaker is None or (untrusted if kind == SENTENCES else channel is None):
        return None
    own = []
    for number, (who, start, end, text) in enumerate(
        zip(*(table[c] for c in ("speaker", "start_s", "end_s", "text")), strict=True)
    ):
        if who == speaker.id and kind == SENTENCES and text:
            own.append((number, 0.0, 0.0, str(text)))
        elif (
            who == speaker.id and kind != SENTENCES and channel and isinstance(start, float) and isinstance(end, float)
        ):
            own += [(number, max(start, 0), end, "")] * (min(end, channel.duration_s) - max(start, 0) >= _SHORTEST_S)
    return _VectorTask(plan.store, plan.sources[file], kind, sample.target.channel, own) if own else None


def add_extras(rows: Rows, kinds: Sequence[str], plan: Plan, workers: Workers) -> None:
    """A row's vector is the mean of its utterances'."""
    samples = [sample for person in rows.people for sample in person.samples]
    for kind in (kind for kind in kinds if kind != LABELS):
        tasks = {id(s): task for s in samples if (task := _task(plan, s, kind, rows.allow_drafts))}
        found = dict(zip(tasks, workers.run(f"Computing {kind}", list(tasks.values()))[0], strict=True))
        if not found:
            needed = "typed or checked words" if kind == SENTENCES else "sound with timed utterances"
            raise LoquelaError(
                f"No recording has {needed}, which {kind} needs.", "`loquela analyze` lists what is missing."
            )
        width = next(iter(found.values())).values.shape[1]
        values = np.full((len(rows.rows), width), np.nan, np.float32)
        for index, row in enumerate(rows.rows):
            own = [
                vector
                for sample in rows.samples_of(row)
                if (vectors := found.get(id(sample)))
                for number, vector in zip(vectors.utterances, vectors.values, strict=True)
                if row.utterance in (None, number)
            ]
            values[index] = np.mean(own, axis=0) if own else np.nan
        title = kind.replace("_", " ").capitalize()
        heard = kind != SENTENCES
        rows.add(
            [Feature(f"{kind}_{n}", f"{title} {n}", kind, kind, heard, kind == OPENSMILE) for n in range(width)], values
        )

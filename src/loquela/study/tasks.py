"""The second stage of the pipeline, as tasks that take plain values, return results and run in any process."""

import dataclasses
import traceback
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.audio.tracks import Channel, Tracked
from loquela.formats.tidy import Cell
from loquela.measures.declaration import Column, Missing, Sample
from loquela.measures.families import PARTS
from loquela.measures.own_speech import own_channel
from loquela.problems import LoquelaError, Problem
from loquela.study.cache import Cache, code_version, pack
from loquela.study.pooling import Evidence, Measured, pool
from loquela.study.talk import TimedWord, timed_words, utterance_columns
from loquela.study.tracking import track, tracker_version
from loquela.study.transcripts import choose_targets, interpret, language_of, one_voice, read_source
from loquela.transcript import Speaker, Transcript

Advance = Callable[[float], None]
_NO_MEDIA = Missing("There is no audio or video with this transcript.", "Add the recording under the same name.")
_BAD_MEDIA = Missing("The audio could not be read.", "See the problem listed for the media file.")
_BAD_TRANSCRIPT = Missing("The transcript could not be read.", "See the problem listed for the transcript.")
_NO_TRANSCRIPT = Missing(
    "The recording has no transcript, so it is not known who speaks when.",
    "Add a transcript or, if the recording holds one voice, pass --no-transcribe.",
)


class Source(Struct, frozen=True):
    """An input file."""

    name: str
    path: Path
    content: str
    """Its hash."""
    size: int


class Target(Struct):
    speaker: Speaker | None
    """`None` where it is not known whom to measure."""
    asked: str
    """The speaker as the user named them, if they did."""
    measured: Measured
    language: str = ""
    channel: int | None = None


class RecordingResult(Struct):
    targets: list[Target] = []
    """Empty where no file of the recording could be read."""
    status: str = ""
    date: str = ""
    """As the transcript's header writes it."""
    channel: Channel | None = None
    utterances: dict[str, list[Cell]] = {}
    words: list[TimedWord] = []
    problems: list[Problem] = []
    failed: bool = False
    """For a reason that may pass, such as lack of memory, so the next run tries again."""


@cache
def _measurer_version() -> str:
    return code_version("transcript", "formats", "language", "audio", "stats", "measures", "study")


class RecordingTask(Struct, frozen=True):
    """Measure the target speakers of one recording."""

    store: Cache
    media: Source | None
    transcript: Source | None
    prompt: str
    offset_s: float
    speakers: tuple[str, ...]
    language: str
    convention: str
    parts: tuple[str, ...]
    exclude: tuple[str, ...]
    one_voice: bool

    @property
    def source(self) -> Source:
        found = self.transcript or self.media
        assert found is not None
        return found

    @property
    def name(self) -> str:
        """Its name in the cache, which stays the same when the study folder is moved."""
        files = [(source.name, source.content) if source else None for source in (self.media, self.transcript)]
        settings = [getattr(self, field) for field in self.__struct_fields__[3:]]
        versions = [_measurer_version(), tracker_version() if self.media else None]
        return self.store.name(self.source.content, files, settings, versions)

    @property
    def cost_s(self) -> float:
        return (
            0.002
            + (self.media.size / 5e6 if self.media else 0)
            + (self.transcript.size / 3e6 if self.transcript else 0)
        )

    def cached(self) -> RecordingResult | None:
        return self.store.get(self.name, RecordingResult)

    def run(self, advance: Advance) -> RecordingResult:
        try:
            return self._run(advance)[0]
        except LoquelaError:
            raise
        except Exception as error:  # a fault of ours in one recording must not cost the others
            origin = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} in {Path(origin.filename).name}:{origin.lineno}"
            cause = f"Loquela failed on this recording ({fault}), which was left out."
            return RecordingResult(
                problems=[Problem(self.source.name, None, cause, "Please report this.")], failed=True
            )

    def evidence(self) -> list[Evidence]:
        return self.store.get(f"{self.name}-evidence", list[Evidence]) or self._run(lambda _: None)[1]

    def _run(self, advance: Advance) -> tuple[RecordingResult, list[Evidence]]:
        result, evidence = _Measurement(self, advance).finish()
        name = self.name
        self.store.put(f"{name}-evidence", evidence)
        self.store.put(name, result)
        return result, evidence


class _Measurement:
    def __init__(self, task: RecordingTask, advance: Advance) -> None:
        self.task, self.advance = task, advance
        self.result = RecordingResult()
        self.columns: dict[str, Column] = {}
        self.sound = Recorded.open(task.media.path) if task.media else None
        self.mix = self._tracked(None)
        self.transcript = self._transcript()

    def _note(self, source: Source, problems: Sequence[Problem]) -> None:
        self.result.problems += [replace(problem, file=source.name) for problem in problems]

    def _tracked(self, channel: int | None) -> Tracked | Missing:
        media = self.task.media
        if media is None or self.sound is None:
            return _NO_MEDIA
        try:
            tracked = track(self.sound.through(channel), media.content, self.task.store, self.advance)
        except LoquelaError as error:
            if error.problem.file != str(media.path):
                raise
            self._note(media, [error.problem])
            return _BAD_MEDIA
        if channel is None:
            self._note(media, tracked.problems)
            self.result.channel = tracked.channel
        return tracked

    def _transcript(self) -> Transcript | Missing:
        source = self.task.transcript
        try:
            transcript = read_source(source.path if source else None, self.task.prompt)
        except LoquelaError as error:
            self._note(self.task.source, [error.problem])
            return _BAD_TRANSCRIPT
        if transcript is None:
            return one_voice() if self.task.one_voice and isinstance(self.mix, Tracked) else _NO_TRANSCRIPT
        self._note(self.task.source, transcript.problems)
        self.result.status, self.result.date = "typed" if source else "prompt", transcript.date
        if isinstance(self.mix, Tracked):
            end = self.mix.channel.duration_s - self.task.offset_s
            if late := [u for u in transcript.utterances if u.span and u.span.middle > end]:
                cause = "From this utterance on, the times lie past the end of the recording."
                self._note(
                    self.task.source, [Problem("", late[0].line, cause, "Check that the files belong together.")]
                )
        return transcript

    def finish(self) -> tuple[RecordingResult, list[Evidence]]:
        transcript, evidence = self.transcript, []
        if isinstance(transcript, Missing) and isinstance(self.mix, Missing):
            return self.result, []
        for asked in self.task.speakers:
            targets = transcript if isinstance(transcript, Missing) else choose_targets(transcript, asked)
            if isinstance(targets, Missing):
                evidence.append(Evidence(dict.fromkeys(self.task.parts, targets)))
                self.result.targets.append(Target(None, asked, pool([evidence[-1]])))
            elif isinstance(transcript, Transcript):
                evidence += [self._measure(transcript, speaker, asked) for speaker in targets]
        if isinstance(transcript, Transcript):
            offset, duration = self.task.offset_s, self.result.channel.duration_s if self.result.channel else None
            self.result.utterances = utterance_columns(transcript, self.columns, offset_s=offset, duration_s=duration)
            self.result.words = timed_words(transcript, offset_s=offset)
        return self.result, evidence

    def _measure(self, transcript: Transcript, speaker: Speaker, asked: str) -> Evidence:
        task = self.task
        language = language_of(transcript, task.language, speaker)
        tracks = self.mix if isinstance(self.mix, Missing) else self.mix.tracks
        transcript = interpret(transcript, language, task.convention)
        sample = Sample(
            transcript,
            speaker.id,
            language,
            task.convention,
            tracks,
            task.offset_s,
            task.exclude,
            self.sound,
            task.prompt,
        )
        channel = None if isinstance(tracks, Missing) else own_channel(sample, tracks)
        if channel is not None and isinstance(apart := self._tracked(channel), Tracked):
            sample = dataclasses.replace(sample, tracks=apart.tracks, sound=self.sound and self.sound.through(channel))
        evidence: Evidence = {}
        for name in task.parts:
            observed, columns = PARTS[name].observe(sample)
            evidence[name] = observed if isinstance(observed, Missing) else pack(observed)
            for measure, column in columns.items():
                earlier = self.columns.get(measure, column)
                self.columns[measure] = [old if new is None else new for old, new in zip(earlier, column, strict=True)]
        self.result.targets.append(Target(replace(speaker, name=""), asked, pool([evidence]), language.code, channel))
        return evidence


class ParticipantTask(Struct, frozen=True):
    """Pool one participant's samples: a recording's task, and which of its targets they are."""

    samples: list[tuple[RecordingTask, int]]

    @property
    def source(self) -> Source:
        return self.samples[0][0].source

    @property
    def name(self) -> str:
        return Cache.name(self.source.content, [(task.name, index) for task, index in self.samples])

    @property
    def cost_s(self) -> float:
        return 0.002 * len(self.samples)

    def cached(self) -> Measured | None:
        return self.samples[0][0].store.get(self.name, Measured)

    def run(self, _advance: Advance) -> Measured:
        measured = pool([task.evidence()[index] for task, index in self.samples])
        self.samples[0][0].store.put(self.name, measured)
        return measured

"""Measuring one recording: its tracks and transcript, and what each part observes in them."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.audio.tracks import Tracked, Tracks
from loquela.measures.declaration import Column, Missing, Part, Sample
from loquela.measures.own_speech import own_channel
from loquela.pretrained.store import ModelUnavailable
from loquela.problems import LoquelaError, Problem, fault
from loquela.study.cache import Cache, CachedMemory, pack, unpack
from loquela.study.database import Choices, Document, edited_pitch, status_of
from loquela.study.database.labels import tally
from loquela.study.enrichment import Enriched
from loquela.study.excerpts import activities, excerpt, first_utterances, stretches
from loquela.study.inputs import Inputs, Source
from loquela.study.pooling import BLOCKS, Evidence, Observed, pool
from loquela.study.recipe import LABELS, Recipe
from loquela.study.results import RecordingResult, Target
from loquela.study.talk import merge_columns, utterance_columns, word_columns
from loquela.study.targets import choose_targets
from loquela.study.tracking import track
from loquela.study.transcripts import interpret, language_of, one_voice
from loquela.transcript import Speaker, Transcript

_NO_MEDIA = Missing("There is no audio or video with this transcript.", "Add the recording under the same name.")
_BAD_MEDIA = Missing("The audio could not be read.", "See the problem listed for the media file.")
_BAD_TRANSCRIPT = Missing("The transcript could not be read.", "See the problem listed for the transcript.")
_NO_TRANSCRIPT = Missing(
    "The recording has no transcript, so it is not known who speaks when.",
    "Add a transcript or, if the recording holds one voice, pass --no-transcribe.",
)
_NO_TIMES = Missing("Part of the transcript is measured, and it has no times.", "Give the utterances times.")
_TRACKING_SHARE = 0.15


class Measurement:
    def __init__(self, inputs: Inputs, recipe: Recipe, store: Cache, advance: Callable[[float], None]) -> None:
        self.inputs, self.recipe, self.store, self.advance = inputs, recipe, store, advance
        self.parts = [part for part in recipe.parts if part.suits(inputs.prompt, inputs.given)]
        self.result = RecordingResult()
        self.columns: dict[str, Column] = {}
        self.document = unpack(inputs.document, Document) if inputs.document else None
        self.choices = self.document.choices if self.document else Choices()
        self.sound = Recorded.open(inputs.media.path) if inputs.media else None
        self.mix = self._tracked(None)
        self.transcript = self._transcript()
        self.enriched: dict[str, Enriched] = {}

    def _note(self, source: Source, problems: Sequence[Problem]) -> None:
        self.result.problems += [replace(problem, file=source.name) for problem in problems]

    def _memory(self, channel: int | None = None) -> CachedMemory:
        return CachedMemory(self.store, (self.inputs.media or self.inputs.source).content, channel)

    def _tracked(self, channel: int | None) -> Tracks | Missing:
        media = self.inputs.media
        if media is None or self.sound is None:
            return _NO_MEDIA
        try:
            tracked: Tracked = track(
                self.sound.through(channel),
                media.content,
                self.store,
                lambda share: self.advance(share * _TRACKING_SHARE),
                pitch=bool(self.recipe.part_names),
            )
        except LoquelaError as error:
            if error.problem.file != str(media.path):
                raise
            self._note(media, [error.problem])
            return _BAD_MEDIA
        if channel is None:
            self._note(media, tracked.problems)
            self.result.channel = tracked.channel
        return replace(tracked.tracks, pitch=edited_pitch(tracked.tracks.pitch, self.choices.pitch_edits))

    def _transcript(self) -> Transcript | Missing:
        inputs = self.inputs
        try:
            found = inputs.read(self.document)
        except LoquelaError as error:
            self._note(inputs.source, [error.problem])
            return _BAD_TRANSCRIPT
        if found is None and inputs.undrafted:
            self.result.provisional = True
            return inputs.undrafted
        if found is None:
            return one_voice() if self.recipe.one_voice and isinstance(self.mix, Tracks) else _NO_TRANSCRIPT
        self._note(inputs.source, found.problems)
        self.result.date = found.date
        types = next((note.text.split(",") for note in found.notes if note.name.casefold() == "@types"), [])
        self.result.task = types[1].strip() if types[1:] else ""
        self.result.status = status_of(found.format, len(found.utterances), sum(u.drafted for u in found.utterances))
        if self.result.channel:
            end = self.result.channel.duration_s - inputs.offset_s
            if late := [u for u in found.utterances if u.span and u.span.middle > end]:
                cause = "From this utterance on, the times lie past the end of the recording."
                self._note(inputs.source, [Problem("", late[0].line, cause, "Check that the files belong together.")])
        return found

    def finish(self) -> tuple[RecordingResult, list[Observed]]:
        transcript, observed = self.transcript, []
        if isinstance(transcript, Missing) and isinstance(self.mix, Missing):
            return self.result, []
        for asked in self.inputs.speakers:
            targets = transcript if isinstance(transcript, Missing) else choose_targets(transcript, asked)
            if isinstance(targets, Missing):
                observed.append(Observed({part.name: targets for part in self.parts}))
                self.result.targets.append(Target(None, asked, pool(observed[-1:], self.recipe)))
            elif isinstance(transcript, Transcript):
                observed += [self._measure(transcript, speaker, asked) for speaker in targets]
        if isinstance(transcript, Transcript):
            self._tabulate(next(iter(self.enriched.values()), None) or self._enriched(transcript, None))
        self.result.provisional |= any(enriched.provisional for enriched in self.enriched.values())
        return self.result, observed

    def _enriched(self, transcript: Transcript, speaker: Speaker | None) -> Enriched:
        language = language_of(transcript, self.inputs.language, speaker)
        if language.code not in self.enriched:
            advance = self.advance  # a cycle through `self` would keep the decoded sound until a full collection
            self.enriched[language.code] = Enriched(
                interpret(transcript, language, self.recipe.convention),
                language,
                self.mix if isinstance(self.mix, Missing) else self.sound or _NO_MEDIA,
                offset_s=self.inputs.offset_s,
                memory=self._memory(),
                advance=lambda share: advance(_TRACKING_SHARE + 0.7 * share),
            )
        return self.enriched[language.code]

    def _tabulate(self, enriched: Enriched) -> None:
        shown = enriched.aligned if any(part.needs_alignment for part in self.parts) else enriched.timed
        shown = enriched.timed if isinstance(shown, Missing) else shown
        offset, duration = self.inputs.offset_s, self.result.channel.duration_s if self.result.channel else None
        self.result.utterances = utterance_columns(
            shown, enriched.language, self.columns, offset_s=offset, duration_s=duration
        )
        self.result.words, self.result.phones = word_columns(shown, offset_s=offset)
        self._note(self.inputs.source, enriched.problems)

    def _measure(self, transcript: Transcript, speaker: Speaker, asked: str) -> Observed:
        inputs, recipe, enriched = self.inputs, self.recipe, self._enriched(transcript, speaker)
        sample = Sample(
            enriched.timed,
            speaker.id,
            enriched.language,
            recipe.convention,
            self.mix,
            inputs.offset_s,
            recipe.exclude,
            self.sound if isinstance(self.mix, Tracks) else None,
            inputs.prompt,
            inputs.given,
            enriched.memory,
            recipe.morphology,
        )
        channel = None if isinstance(self.mix, Missing) else own_channel(sample, self.mix)
        if channel is not None and self.sound and isinstance(apart := self._tracked(channel), Tracks):
            own = self.sound.through(channel)
            sample = dataclasses.replace(sample, tracks=apart, sound=own, memory=self._memory(channel))
        everything = range(len(transcript.utterances))
        kept = (
            first_utterances(sample.transcript, speaker.id, recipe.first, recipe.convention) if recipe.first else None
        )
        evidence, columns = self._observe(sample, enriched, kept or everything)
        merge_columns(self.columns, columns, len(everything))
        observed = Observed(evidence, short=bool(recipe.first and not kept))
        runs = activities(excerpt(transcript, kept or everything), inputs.given.get("activity", ""))
        for activity, run in runs if recipe.by_activity else ():
            stretch = evidence if len(runs) == 1 and run == (kept or everything) else None
            observed.activities.setdefault(activity, []).append(stretch or self._observe(sample, enriched, run)[0])
        if recipe.errors:
            runs_of_talk = stretches(excerpt(transcript, kept or everything), speaker.id, BLOCKS)
            observed.blocks = (
                [self._observe(sample, enriched, run)[0] for run in runs_of_talk] if runs_of_talk[1:] else [evidence]
            )
        measured = pool([observed], recipe)
        self.result.targets.append(Target(replace(speaker, name=""), asked, measured, enriched.language.code, channel))
        return observed

    def _observe(self, whole: Sample, enriched: Enriched, kept: range) -> tuple[Evidence, dict[str, Column]]:
        """What each part sees in some of the utterances."""
        evidence: Evidence = {}
        columns: dict[str, Column] = {}
        samples: dict[bool, Sample] = {}  # parts that are given the same one share what is found in it
        for part in self.parts:
            seen: Any = enriched.aligned if part.needs_alignment else enriched.timed
            if part.name == LABELS:
                lines = self.document.lines[kept.start : kept.stop] if self.document else ()
                seen = tally(lines, whole.speaker, self.recipe.labels)
            elif isinstance(seen, Transcript):
                if part.needs_alignment not in samples:
                    samples[part.needs_alignment] = _cut_down(whole, seen, kept)
                seen, own = self._run(part, samples[part.needs_alignment])
                columns |= own
            evidence[part.name] = seen if isinstance(seen, Missing) else pack(seen)
        self.result.provisional |= bool(whole.lacking)
        return evidence, columns

    def _run(self, part: Part[Any], sample: Sample) -> tuple[Any, dict[str, Column]]:
        try:
            return part.observe(sample)
        except ModelUnavailable as error:
            why = Missing(error.problem.cause, error.problem.remedy)
        except (LoquelaError, MemoryError):
            raise
        except Exception as error:  # a fault of ours in one part must not cost the others
            why = Missing(f"Loquela failed on these measures ({fault(error)}).", "Please report this.")
            self._note(self.inputs.source, [Problem("", None, why.cause.replace("these", part.family), why.remedy)])
        self.result.provisional = True
        return why, {}


def _cut_down(whole: Sample, transcript: Transcript, kept: range) -> Sample:
    sample = dataclasses.replace(whole, transcript=excerpt(transcript, kept))
    if len(kept) < len(transcript.utterances) and sample.alone_throughout and sample.sound:
        return dataclasses.replace(sample, tracks=_NO_TIMES, sound=None)
    return sample

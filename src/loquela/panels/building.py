"""Writing a listening folder: the clips under opaque ids, the database and the settings."""

import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.audio.resynthesis import delexicalise, hum
from loquela.audio.sound import Sound, first_frame
from loquela.panels import flac
from loquela.panels.candidates import NAMED, Candidate, Gathered
from loquela.panels.consent import NO_CONSENT
from loquela.panels.cutting import as_loud_as, cut
from loquela.panels.database import CLIPS, Clip, create_database, sound_path
from loquela.panels.design import Catch, Design, Worded, expected_ranges
from loquela.panels.key import FORMAT, Key, Keyed
from loquela.panels.questions import Range
from loquela.panels.settings import FILE_NAME, as_toml
from loquela.panels.speakers import describe
from loquela.panels.withholding import masked_s
from loquela.problems import LoquelaError, Problem, UsageError
from loquela.study.current import current_work
from loquela.study.database import edited_pitch
from loquela.study.outputs import OutputFolder
from loquela.study.tracking import track
from loquela.study.workers import Progress
from loquela.transcript import Span

_SOME_TIME = 1_577_836_800
"""Every clip gets this date, since the order in which they were written would show who is who."""


def catches_in_study(design: Design, gathered: Gathered, file: object) -> dict[Candidate, Catch]:
    """They need not meet the other criteria, but consent and names bind them too."""
    known = {candidate.key: candidate for candidate in gathered.candidates}
    found = {}
    for catch in (catch for catch in design.catch if catch.recording):
        candidate = known.get((catch.recording, catch.utterance if design.unit == "utterance" else None))
        where = f"utterance {catch.utterance} of {catch.recording}"
        if candidate is None or not (candidate.spans or design.version == "text"):
            remedy = "Take its recording and utterance from by_utterance.csv."
            raise UsageError(f"The catch trial, {where}, is not a target speaker's timed utterance.", remedy, file=file)
        if candidate.fault in (NO_CONSENT, NAMED):
            raise UsageError(f"The catch trial, {where}, is among those that {candidate.fault}.", "Choose another.")
        found[candidate] = catch
    return found


@dataclass
class Builder:
    folder: Path
    design: Design
    worded: Worded
    gathered: Gathered
    clips: list[Clip] = field(default_factory=list)
    keyed: list[Keyed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def build(self, chosen: Sequence[Candidate], catches: dict[Candidate, Catch], progress: Progress) -> Key:
        (self.folder / CLIPS).mkdir()
        for catch in (catch for catch in self.design.catch if catch.file):
            self._add_outside_catch(catch)
        by_sample, strata = defaultdict(list), dict[str, int]()
        for candidate in (*chosen, *catches):
            by_sample[id(candidate.sample)].append(candidate)
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
            for number, written in enumerate(threads.map(self._write_sounds, by_sample.values())):
                progress("Cutting the clips", number / len(by_sample))
                for candidate, name, seconds in written:
                    band = describe(candidate.sample.variables, self._grouping, self.worded.speaker)
                    expect = self._expected(catches[candidate]) if candidate in catches else None
                    self._add(candidate, name, seconds, strata.setdefault(band, secrets.randbelow(2**31)), expect)
        if all(clip.expect for clip in self.clips):
            raise LoquelaError("No clip could be cut.", " ".join(map(str, self.problems[:3])))
        study = create_database(self.folder, self.worded.task, self.clips, approved=self.design.approved)
        (self.folder / FILE_NAME).write_bytes(as_toml(self.worded.settings))
        with OutputFolder(self.folder):  # marks it, so that it is never read as part of a study
            pass
        present = {clip.participant for clip in self.keyed}
        return Key(FORMAT, study, self.keyed, {id: own for id, own in self.gathered.people.items() if id in present})

    @property
    def _grouping(self) -> str:
        return "band" if self.design.show_speaker == "no" else self.design.show_speaker

    def _expected(self, catch: Catch) -> dict[str, Range]:
        return expected_ranges(catch, self.worded.task, "")

    def _add(
        self, candidate: Candidate, name: str, seconds: float, stratum: int, expect: dict[str, Range] | None
    ) -> None:
        sample, spans, wording = candidate.sample, candidate.spans, self.worded.speaker
        words = candidate.words if self.design.show_text and not candidate.utterance.drafted else ()
        if candidate.number is None:
            words = tuple(f"{wording[line.partition(' ')[0]]}: {line.partition(' ')[2]}" for line in words)
        speaker = describe(sample.variables, self.design.show_speaker, wording)
        self.clips.append(Clip(name, words, speaker, stratum, seconds, expect))
        activity = {"activity": str(found)} if (found := candidate.cell("activity")) else {}
        keyed = Keyed(
            name,
            *candidate.key,
            participant=sample.participant,
            catch=expect is not None,
            identified=sample.identified,
            file=str((sample.recording.media or sample.recording.file).name),
            start_s=round(spans[0].start, 3) if spans else None,
            end_s=round(spans[-1].end, 3) if spans else None,
            text=candidate.text,
            sentence_type=str(candidate.cell("sentence_type") or ""),
            pair=candidate.pair,
            variables=sample.variables | activity,
        )
        self.keyed.append(replace(keyed, masked_s=masked_s(self.gathered.plan.study, keyed)))

    def _write_sounds(self, own: Sequence[Candidate]) -> list[tuple[Candidate, str, float]]:
        """Of one speaker in one recording: each candidate that could be cut, its id and its length."""
        media = own[0].sample.recording.media
        if self.design.version == "text" or media is None:
            return [(candidate, secrets.token_hex(8), 0.0) for candidate in own]
        try:
            sounds = cut(media.path, [candidate.spans for candidate in own], own[0].speech)
            heard = [(candidate, sound) for candidate, sound in zip(own, sounds, strict=True) if sound]
            hums = (
                self._hums([c for c, _ in heard]) if self.design.version == "pitch" and heard else [None] * len(heard)
            )
        except LoquelaError as error:
            self.problems.append(Problem(str(media.name), None, error.problem.cause, error.problem.remedy))
            return []
        if lost := len(own) - len(heard):
            cause = f"{lost} of its clips are silent or lie past its end, and are left out."
            self.problems.append(Problem(str(media.name), None, cause, "Check the transcript's times."))
        return [(c, *self._write(sound, hummed)) for (c, sound), hummed in zip(heard, hums, strict=True)]

    def _hums(self, own: Sequence[Candidate]) -> Sequence[Sound | None]:
        """From the tracks that the measures use, with the corrections that were made to them."""
        plan, sample = self.gathered.plan, own[0].sample
        assert sample.recording.media is not None
        source, work = plan.sources[sample.recording.media], current_work(plan.study, sample.recording)
        sound = Recorded.open(source.path).through(sample.target.channel)
        tracks = track(sound, source.content, plan.store, lambda _: None).tracks
        pitch = edited_pitch(tracks.pitch, work.choices.pitch_edits if work else ())
        frames = [slice(first_frame(c.spans[0].start), first_frame(c.spans[0].end)) for c in own]
        return [hum(pitch[part], tracks.intensity[part]) for part in frames]

    def _write(self, sound: Sound, hummed: Sound | None = None) -> tuple[str, float]:
        name = secrets.token_hex(8)
        parts = [as_loud_as(delexicalise(sound), sound) if self.design.version == "delexicalised" else sound]
        parts += [as_loud_as(hummed, sound)] if hummed else []
        for number, part in enumerate(parts):
            path = sound_path(self.folder, name, number)
            path.write_bytes(flac.encode(part.samples, part.rate))
            os.utime(path, (_SOME_TIME, _SOME_TIME))
        return name, sum(len(part.samples) / part.rate for part in parts)

    def _add_outside_catch(self, catch: Catch) -> None:
        design, path, name, seconds = self.design, Path(catch.file), secrets.token_hex(8), 0.0
        if design.show_text and bool(catch.text) != any(candidate.words for candidate in self.gathered.candidates):
            cause = f"The catch trial would stand out, as the other clips have {'no ' * bool(catch.text)}text."
            raise UsageError(cause, "Remove its text." if catch.text else 'Give it text = "...".', file=path)
        if design.version == "pitch":
            raise UsageError("A pitch check has no catch trials from outside.", "Use the study's own.", file=path)
        if design.version != "text":
            whole = [Span(0, design.max_seconds)]
            if (sound := cut(path, [whole], whole)[0]) is None:
                raise LoquelaError("The catch trial is silent.", "Choose another.", file=path)
            name, seconds = self._write(sound)
        words = tuple(catch.text.strip().rstrip(".?!").split()) * design.show_text
        self.clips.append(Clip(name, words, "", -1, seconds, self._expected(catch)))
        self.keyed.append(Keyed(name, path.name, None, "", catch=True))

"""A transcript with the times that the aligner adds, worked out once and only where they are needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.language import Language
from loquela.measures.declaration import Missing
from loquela.memory import Memory
from loquela.pretrained.store import ModelUnavailable
from loquela.problems import LoquelaError, Problem
from loquela.transcript import Transcript

_NO_WORDS = Missing("The recording has no transcript whose words could be aligned.", "Add one, or let it be drafted.")


@dataclass
class Enriched:
    transcript: Transcript
    language: Language
    sound: Recorded | Missing
    offset_s: float
    memory: Memory
    advance: Callable[[float], None] = lambda _: None
    problems: list[Problem] = field(default_factory=list)
    provisional: bool = False

    @cached_property
    def aligned(self) -> Transcript | Missing:
        """With the times of words and phones."""
        if isinstance(self.sound, Missing):
            return self.sound
        if not any(utterance.words for utterance in self.transcript.utterances):
            return _NO_WORDS
        from loquela.recognition.alignment import align

        try:
            found = align(
                self.transcript,
                self.sound,
                self.language,
                offset_s=self.offset_s,
                memory=self.memory,
                advance=self.advance,
            )
        except LoquelaError as error:
            self.provisional |= isinstance(error, ModelUnavailable) or bool(error.problem.file)
            return Missing(error.problem.cause, error.problem.remedy)
        remedy = "Listen to it, and correct its words or times. It has no word or phone times until then."
        self.problems += [
            Problem("", utterance.line, f"Utterance {number} was not aligned. {utterance.unaligned}", remedy)
            for number, utterance in enumerate(found.utterances)
            if utterance.unaligned
        ]
        return found

    @cached_property
    def timed(self) -> Transcript:
        """With times for the utterances that have none, and no others, so that no value depends on `--measures`.

        One speaker with no times at all is taken to fill the recording, which needs no aligner.
        """
        utterances = self.transcript.utterances
        untimed = [utterance for utterance in utterances if utterance.span is None]
        alone = len(self.transcript.speakers) == 1 and len(untimed) == len(utterances)
        if alone or not any(utterance.words for utterance in untimed) or isinstance(self.aligned, Missing):
            return self.transcript
        placed = (
            own if own.span else replace(own, span=found.span, estimated=found.estimated)
            for own, found in zip(utterances, self.aligned.utterances, strict=True)
        )
        return replace(self.transcript, utterances=tuple(placed))

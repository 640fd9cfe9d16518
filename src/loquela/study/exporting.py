"""One recording's current transcript as a file, with the aligner's times where the format is made of times."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.formats.registry import FORMATS
from loquela.measures.declaration import Missing
from loquela.problems import LoquelaError, Problem
from loquela.study.cache import Cache, CachedMemory, unpack
from loquela.study.database import Document
from loquela.study.enrichment import Enriched
from loquela.study.inputs import Inputs
from loquela.study.transcripts import interpret, language_of, write_as
from loquela.transcript import Transcript


class Exported(Struct):
    data: bytes | None
    losses: list[str]
    problems: list[Problem]


class ExportTask(Struct, frozen=True):
    store: Cache
    inputs: Inputs
    format: str
    media_name: str

    @property
    def cost_s(self) -> float:
        media, transcript = self.inputs.media, self.inputs.transcript
        aligning = media.guessed_s / 40 if media and FORMATS[self.format].timed else 0
        return 0.002 + aligning + (transcript.size / 1e6 if transcript else 0)

    def cached(self) -> None:
        return None

    def run(self, advance: Callable[[float], None]) -> Exported:
        inputs, problems = self.inputs, list[Problem]()
        try:
            transcript = inputs.read(unpack(inputs.document, Document) if inputs.document else None)
            if transcript is None:
                raise LoquelaError("The recording has no transcript.", "Add one, or run `loquela transcribe`.")
            problems += transcript.problems
            if inputs.media and FORMATS[self.format].timed:
                transcript = self._with_times(transcript, problems, advance)
            transcript = replace(transcript.shift(inputs.offset_s), media=self.media_name or transcript.media)
            data, losses = write_as(transcript, self.format, inputs.language)
        except LoquelaError as error:
            data, losses = None, []
            problems.append(error.problem)
        return Exported(data, losses, [replace(problem, file=inputs.source.name) for problem in problems])

    def _with_times(
        self, transcript: Transcript, problems: list[Problem], advance: Callable[[float], None]
    ) -> Transcript:
        """A TextGrid gets words and phones; the others need only the utterances."""
        media, language = self.inputs.media, language_of(transcript, self.inputs.language)
        assert media is not None
        enriched = Enriched(
            interpret(transcript, language),
            language,
            Recorded.open(media.path),
            self.inputs.offset_s,
            CachedMemory(self.store, media.content),
            advance,
        )
        untimed = any(utterance.words and not utterance.span for utterance in transcript.utterances)
        found = (
            enriched.aligned
            if self.format == "textgrid" or (untimed and enriched.timed is enriched.transcript)
            else enriched.timed
        )
        if isinstance(found, Missing):
            spoken = any(utterance.words for utterance in transcript.utterances)
            problems += [Problem("", None, f"The words were not aligned. {found.cause}", found.remedy)] * spoken
            return transcript
        problems += enriched.problems
        return found

"""Drafting one recording, in any process."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.audio.sound import Floats
from loquela.pretrained.store import Model
from loquela.problems import LoquelaError, Problem
from loquela.study.cache import Cache, CachedMemory, measurer_version
from loquela.study.inputs import Source
from loquela.threads import on_cores
from loquela.transcript import Role, Span, Transcript


class Origin(Struct, frozen=True):
    """What a draft was made from. It is stored beside the draft, so its fields keep their names."""

    media: str
    model: str = ""
    """As the user named it."""
    language: str = ""
    speakers: int | None = None
    marks: str = ""
    """A hash of the marked voices."""
    participant: Role | None = None
    toddler: bool = False

    def over(self, before: "Origin") -> "Origin":
        """These wishes, with the earlier ones for options that are not given now."""
        model, language = self.model or before.model, self.language or before.language
        return replace(self, model=model, language=language, speakers=self.speakers or before.speakers)


class Example(Struct, frozen=True):
    """A stretch of one person's voice."""

    media: Source
    speaker: str
    span: Span
    everywhere: bool


class DraftTask(Struct, frozen=True):
    store: Cache
    media: Source
    origin: Origin
    model: Model
    examples: tuple[Example, ...]
    """Those in this recording, and those elsewhere of people who may be in it."""
    cost_s: float = 0.0
    cores: int = 1
    at_once: int = 1
    """How many of its batches there is memory for."""

    @property
    def _name(self) -> str:
        return self.store.name(self.media.content, "draft", self.origin, self.model.key, measurer_version())

    @property
    def risky(self) -> bool:
        return self.store.died_on(self._name)

    def cached(self) -> Transcript | None:
        return self.store.get(self._name, Transcript)

    def run(self, advance: Callable[[float], None], /) -> Transcript | Problem:
        try:
            with self.store.attempt(self._name), on_cores(self.cores, at_once=self.at_once):
                transcript = self._draft(advance)
        except LoquelaError as error:
            return Problem(self.media.name, None, error.problem.cause, error.problem.remedy)
        except MemoryError:
            return self.crashed()
        self.store.put(self._name, transcript)
        return transcript

    def crashed(self) -> Problem:
        remedy = "Run again with fewer --jobs or a smaller --model; what was finished is kept."
        return Problem(self.media.name, None, "Drafting it ended the process, perhaps for lack of memory.", remedy)

    def _draft(self, advance: Callable[[float], None]) -> Transcript:
        from loquela.recognition.draft import draft
        from loquela.recognition.speakers.separation import Hints

        marked: dict[str, list[Span]] = defaultdict(list)
        known: dict[str, Floats] = {}
        for example in self.examples:
            if example.media == self.media:
                marked[example.speaker].append(example.span)
            if example.everywhere:
                known[example.speaker] = known.get(example.speaker, 0) + self._voice(example)
        return draft(
            Recorded.open(self.media.path),
            self.model,
            language=self.origin.language,
            hints=Hints(self.origin.speakers, marked, known, self.origin.participant, self.origin.toddler),
            memory=CachedMemory(self.store, self.media.content),
            advance=advance,
        )

    def _voice(self, example: Example) -> Floats:
        from loquela.recognition.speakers.separation import voice_of

        compute = partial(voice_of, Recorded.open(example.media.path), example.span, example.speaker)
        return CachedMemory(self.store, example.media.content).recall("voice", example.span, Floats, compute)

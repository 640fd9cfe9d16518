"""The words of a recording: a quick reading of all its speech, and a second one of what went wrong."""

import math
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.language import LANGUAGES
from loquela.memory import Memory
from loquela.pretrained.store import Model
from loquela.problems import LoquelaError
from loquela.recognition.words import faults
from loquela.recognition.words.passages import Passage
from loquela.recognition.words.recogniser import LONGEST_S, Encoded, Reading, Recogniser, Word, load_recogniser
from loquela.threads import cores, in_threads, threads_for
from loquela.transcript import Span

PROMPTS = {
    "en": "Um, so, uh, we we went to, um, the the other one. Uh, yeah.",
    "de": "Ähm, also, äh, wir wir sind, ähm, zu dem dem anderen gegangen. Äh, ja.",
    "fr": "Euh, alors, euh, je je pense que, euh, c'est c'est ça. Euh, oui.",
    "ko": "음, 그러니까, 어, 우리가 우리가, 음, 저쪽으로 갔어요. 어, 네.",
}
"""Whisper goes on in the style of what it is told came before, here with fillers and repeats."""

_WRITTEN_AS = {"gsw": "de"}
_LOADING = threading.Lock()
_BATCH = 4
_LEAST_CONTEXT_S = 10.0
_SPARE_CONTEXT_S = 4.0
_OUR_LANGUAGES_ODDS = 30
"""How much likelier one of our languages is taken to be than another, before listening."""
_SURE_OF_LANGUAGE = 0.9
_CREDIBLE = 0.3
"""The mean confidence below which words for speech that had none at first are taken for invention."""


class Transcribed(Struct, frozen=True):
    words: list[Word]
    """On the recording's clock."""
    unheard: list[Span]
    """Speech that still has no words."""
    looped: list[Span]
    """Passages in which the decoder got stuck twice."""


class Transcriber:
    """Reads one recording's passages. The model is loaded only for those that are not remembered."""

    def __init__(
        self, sound: Recorded, speech: Sequence[Span], passages: list[Passage], model: Model, memory: Memory
    ) -> None:
        self._sound, self._speech, self._model, self._memory = sound, speech, model, memory
        count = math.ceil(len(passages) / _BATCH)
        self._batches = [passages[first::count] for first in range(count)]
        """Each is from all through the recording, so that the first shows its language and is encoded only once."""
        self._threads = threads_for(count), cores() // threads_for(count)
        self._last: tuple[object, Encoded] | None = None

    @property
    def _recogniser(self) -> Recogniser:
        with _LOADING:
            return load_recogniser(self._model.get(), *self._threads)

    def language(self) -> tuple[str, bool]:
        """The recording's language, and whether it is clear."""
        key, detect = (self._model.key, self._batches[0]), partial(self._detect, self._batches[0])
        return self._memory.recall("language", key, tuple[str, bool], detect)

    def _detect(self, passages: list[Passage]) -> tuple[str, bool]:
        ours, votes = {language.code for language in LANGUAGES}, Counter[str]()
        for passage, found in zip(passages, self._recogniser.languages(self._encode(passages)), strict=True):
            for code, probability in found.items():
                votes[code] += probability * passage.duration_s * (_OUR_LANGUAGES_ODDS if code in ours else 1)  # type: ignore[assignment]
        [(best, share)] = votes.most_common(1)
        return best, share >= _SURE_OF_LANGUAGE * votes.total()

    def transcribe(self, language: str, advance: Callable[[float], None]) -> Transcribed:
        language, read = _WRITTEN_AS.get(language, language), dict[Passage, Transcribed]()

        def recall(batch: list[Passage]) -> list[Transcribed]:
            key = self._model.key, language, batch
            return self._memory.recall("words", key, list[Transcribed], partial(self._batch, batch, language))

        for done, (batch, found) in enumerate(zip(self._batches, in_threads(recall, self._batches), strict=True), 1):
            read |= zip(batch, found, strict=True)
            advance(done / len(self._batches))
        parts = [read[passage] for passage in sorted(read, key=lambda passage: passage.stretches)]
        words, unheard, looped = (
            [x for part in parts for x in getattr(part, f)] for f in Transcribed.__struct_fields__
        )
        return Transcribed(words, unheard, looped)

    def _encode(self, passages: list[Passage], *, whole: bool = False) -> Encoded:
        """Little more context than the speech fills, unless `whole`: the encoder's time goes by its square."""
        needed = max(_LEAST_CONTEXT_S, _SPARE_CONTEXT_S + max(passage.duration_s for passage in passages))
        key = passages, LONGEST_S if whole else min(needed, LONGEST_S)
        if not (last := self._last) or last[0] != key:
            samples = [passage.samples(self._sound) for passage in passages]
            last = self._last = key, self._recogniser.encode(samples, key[1])
        return last[1]

    def _batch(self, passages: list[Passage], language: str) -> list[Transcribed]:
        if not self._recogniser.knows(language):
            remedy = "Check the language, or choose another model with --model."
            raise LoquelaError(f"The model {self._model.name} does not know the language '{language}'.", remedy)
        readings = self._recogniser.read(self._encode(passages), language, PROMPTS.get(language, ""))
        return [self._mend(passage, reading, language) for passage, reading in zip(passages, readings, strict=True)]

    def _mend(self, passage: Passage, reading: Reading, language: str) -> Transcribed:
        """A loop is read again with the whole context, and stretches that lack words by themselves: both unprompted."""
        whole = Span.around(passage.stretches)
        near = self._speech[
            max(0, bisect_left(self._speech, whole) - 1) : bisect_left(self._speech, whole.shift(whole.duration))
        ]
        speech = [shared for stretch in passage.stretches for span in near if (shared := span & stretch)]
        if not speech:
            return Transcribed([], [], [])
        words, looped = placed(reading, passage, speech)
        if again := looped or faults.echoes(words, PROMPTS.get(language, "")):
            words, looped = self._read_again(passage, speech, language, whole=True)
        gaps = faults.unheard(words, speech)
        lacking = tuple(stretch for stretch in passage.stretches if any(gap & stretch for gap in gaps))
        if lacking and not (again and lacking == passage.stretches):
            others, stuck = self._read_again(Passage(lacking), speech, language)
            for stretch in lacking if not stuck else ():
                old, new = ([word for word in each if word.start in stretch] for each in (words, others))
                own = [shared for span in speech if (shared := span & stretch)]
                left = [sum(gap.duration for gap in faults.unheard(each, own)) for each in (old, new)]
                if len(new) > len(old) and left[1] < left[0] and fmean(word.confidence for word in new) >= _CREDIBLE:
                    words = sorted([w for w in words if w.start not in stretch] + new, key=lambda word: word.start)
        return Transcribed(words, faults.unheard(words, speech), [whole] * looped)

    def _read_again(
        self, passage: Passage, speech: list[Span], language: str, *, whole: bool = False
    ) -> tuple[list[Word], bool]:
        return placed(self._recogniser.read(self._encode([passage], whole=whole), language)[0], passage, speech)


def placed(reading: Reading, passage: Passage, speech: list[Span]) -> tuple[list[Word], bool]:
    """Words in order on the recording's clock, and whether the decoder looped."""
    words, looped = faults.without_loops(reading)
    done: list[Word] = []
    for word in words:
        if not any(map(str.isalnum, word.text)):  # French sets its question mark apart
            done[-1:] = [replace(last, text=last.text + word.text) for last in done[-1:]]
            continue
        start = max(passage.on_clock(word.start), done[-1].end if done else 0)
        word = faults.within_speech(replace(word, start=start, end=max(start, passage.on_clock(word.end))), speech)
        if done and word.start < done[-1].end:  # squeezed in at the end of the speech
            middle = round((done[-1].start + max(word.end, done[-1].end)) / 2, 3)
            word = replace(word, start=middle, end=max(word.end, done[-1].end))
            done[-1] = replace(done[-1], end=middle)
        done.append(word)
    return done, looped

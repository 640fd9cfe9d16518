"""Doing a costly step once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")

_RECENT = 20_000


class Memory:
    """This one forgets at once. The pipeline passes one that keeps results in the study's cache."""

    def recall(self, stage: str, key: object, type: type[T], compute: Callable[[], T]) -> T:
        """What `compute` gives, or gave before for this recording, channel, stage and key.

        The key holds all else that the result depends on, such as spans, words and the model's name. Key and result
        are plain values, structs and float32 arrays.
        """
        return compute()


FORGETFUL = Memory()


class Recent(Generic[K, T]):
    """What a model lately made of texts. People say "yeah" in every transcript, and an excerpt repeats the whole."""

    def __init__(self, compute: Callable[[list[K]], Iterable[T]]) -> None:
        self._compute = compute
        self._known: dict[K, T] = {}

    def each(self, texts: Sequence[K]) -> list[T]:
        found = {text: known for text in texts if (known := self._known.get(text)) is not None}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found |= zip(new, self._compute(new), strict=True)
        return [found[text] for text in texts]

    def keep(self, texts: Sequence[K], results: Iterable[T]) -> None:
        if len(self._known) > _RECENT:
            self._known = {}
        self._known.update(zip(texts, results, strict=True))

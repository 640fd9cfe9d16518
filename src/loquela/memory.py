"""Doing a costly step once."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Memory:
    """This one forgets at once. The pipeline passes one that keeps results in the study's cache."""

    def recall(self, stage: str, key: object, type: type[T], compute: Callable[[], T]) -> T:
        """What `compute` gives, or gave before for this recording, channel, stage and key.

        The key holds all else that the result depends on, such as spans, words and the model's name. Key and result
        are plain values, structs and float32 arrays.
        """
        return compute()

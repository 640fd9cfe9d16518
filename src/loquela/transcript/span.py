"""Stretches of time, in seconds on the media file's clock."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from msgspec import Struct


class Span(Struct, frozen=True, order=True, gc=False):
    """The time from `start` up to, but not including, `end`."""

    start: float
    end: float

    def __post_init__(self) -> None:
        if not self.start <= self.end:
            raise ValueError(f"a span cannot run from {self.start} to {self.end}")

    @classmethod
    def around(cls, spans: Iterable["Span"]) -> Self:
        """The shortest span that holds all of one or more spans."""
        starts, ends = zip(*((span.start, span.end) for span in spans), strict=True)
        return cls(min(starts), max(ends))

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def __contains__(self, time: float) -> bool:
        return self.start <= time < self.end

    def __and__(self, other: "Span") -> "Span | None":
        """The time that both share, if any."""
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Span(start, end) if start < end else None

    def shift(self, seconds: float) -> "Span":
        return Span(self.start + seconds, self.end + seconds)


def merge(spans: Iterable[Span]) -> list[Span]:
    """The same time as sorted spans that neither touch nor overlap."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        elif span.duration:
            merged.append(span)
    return merged


def subtract(span: Span, merged: Sequence[Span]) -> Iterator[Span]:
    """What is left of a span outside others, which must come from `merge`."""
    start = span.start
    for index in range(bisect_right(merged, start, key=lambda other: other.end), len(merged)):
        other = merged[index]
        if other.start >= span.end:
            break
        if other.start > start:
            yield Span(start, other.start)
        start = other.end
    if start < span.end:
        yield Span(start, span.end)

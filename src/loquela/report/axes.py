"""The axes of a figure: what they span and where their ticks stand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Axis:
    low: float
    """The value at the left, or at the bottom."""
    high: float
    ticks: Sequence[tuple[float, str]]
    label: str = ""
    logarithmic: bool = False

    @classmethod
    def linear(cls, values: ArrayLike, label: str = "", *, ticks: int = 5, tight: bool = False) -> Self:
        """One that covers the finite values. Its ends are round unless it is `tight`."""
        low, high = _extremes(values)
        if high - low <= 1e-9 * abs(low):
            low, high = (min(low, 0), max(high, 0)) if low else (0, 1)
        power = 10 ** math.floor(math.log10((high - low) / ticks))
        step = next(power * size for size in (1, 2, 5, 10) if power * size * (ticks + 1) >= high - low)
        marks = [n * step for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
        low, high = (low, high) if tight else (marks[0], marks[-1])
        return cls(low, high, _labelled([m for m in marks if low - step / 1e6 <= m <= high + step / 1e6]), label)

    @classmethod
    def log(cls, values: ArrayLike, label: str = "") -> Self:
        """One that covers the positive values."""
        positive = np.asarray(values, float)
        low, high = _extremes(positive[positive > 0])
        low, high = (low / 1.05, high * 1.05) if low else (1, 10)
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for sizes in ((1,), (1, 2, 5), (1, 1.5, 2, 3, 4, 5, 7)):
            marks = [mark for power in powers for size in sizes if low <= (mark := size * 10.0**power) <= high]
            if len(marks) >= 4:
                return cls(low, high, _labelled(marks[:: 1 + len(marks) // 10]), label, logarithmic=True)
        return cls(low, high, cls.linear([low, high], tight=True).ticks, label, logarithmic=True)

    @classmethod
    def categories(cls, names: Sequence[str], label: str = "") -> Self:
        """The first stands at 0, the next at 1, and so on. For rows that read from the top down, reverse it."""
        return cls(-0.5, max(1, len(names)) - 0.5, list(enumerate(names)), label)

    def reversed(self) -> Self:
        return type(self)(self.high, self.low, self.ticks, self.label, self.logarithmic)

    def share(self, values: ArrayLike) -> NDArray[np.float64]:
        """How far along each value lies, from 0 to 1."""
        found = np.asarray(values, np.float64)
        if not self.logarithmic:
            return (found - self.low) / (self.high - self.low)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log(found / self.low) / math.log(self.high / self.low))


def _extremes(values: ArrayLike) -> tuple[float, float]:
    found = np.asarray(values, float)
    found = found[np.isfinite(found)]
    return (float(found.min()), float(found.max())) if found.size else (0.0, 0.0)


def _labelled(marks: Sequence[float]) -> list[tuple[float, str]]:
    return [(mark, f"{mark:.9g}".replace("-", "−")) for mark in marks]

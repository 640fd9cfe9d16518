"""Sets of frames on the 10 ms grid."""

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.intp]
Mask = NDArray[np.bool_]

DIGITAL_SILENCE_DB = -110
"""No microphone is this quiet: a frame below it was edited in, or gated."""


def near(marked: Mask, reach: int, *, ends: bool = False) -> Mask:
    """The frames within that many of a marked one. With `ends`, all that lies beyond the ends counts as marked."""
    beyond = np.full(reach + 1, ends)
    counts = np.cumsum(np.concatenate([beyond, marked, beyond[1:]]), dtype=np.int32)
    return counts[2 * reach + 1 :] > counts[: -2 * reach - 1]


def runs_of(marked: Mask) -> Frames:
    """A row for each unbroken run: its first frame, and the one after its last."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)

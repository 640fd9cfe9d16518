"""Finding utterances that have no times: the best way to lay them all, in order, over the recording.

Any sound may lie between two of them, and any of them may be left out. So talk that nobody transcribed and lines that
nobody said cost their neighbours nothing.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import Floats
from loquela.recognition.alignment.chains import Chains
from loquela.recognition.alignment.encoder import HOP_S
from loquela.recognition.alignment.hearing import Evidence, Hearing
from loquela.recognition.alignment.phrases import Phrase
from loquela.recognition.alignment.search import Indices, sweep
from loquela.transcript import Span

HORIZON_S = 1800
"""An utterance is looked for this far beyond the last one that was found, or beyond its clock reading."""

_BLOCK = 3000
_BEAM = 1500.0
_SKIP_COST = 15.0
_PHONE_COST = 0.2
"""For each frame. Without it, any words would find something in any speech."""
_EDGE_WEIGHT, _EDGE_FRAMES = 1.0, 6
_CLOCK_SLACK_S, _CLOCK_COST_PER_S, _MOST_CLOCK_COST = 45, 0.2, 10.0
_OVERLAP_FRAMES, _OVERLAP_COST = 60, 1.0


class _Choices(NamedTuple):
    """From each of these frames on, where a phrase lies if all up to it are over by then; -1 if it is left out."""

    frames: NDArray[np.intp]
    starts: NDArray[np.intp]
    stops: NDArray[np.intp]
    resumes: NDArray[np.intp]
    """By when the phrases before it are over."""


def locate(phrases: Sequence[Phrase], hearing: Hearing, advance: Callable[[float], None]) -> list[Span | None]:
    first = int(min(phrase.bounds.start for phrase in phrases) / HOP_S)
    count = min(hearing.count, int(max(phrase.bounds.end for phrase in phrases) / HOP_S)) - first
    if count <= 0:
        return [None] * len(phrases)
    chains = Chains([phrase.words for phrase in phrases])
    scores, quiet = np.empty((count, chains.width), np.float32), np.empty(count, np.float32)
    for start in range(0, count, _BLOCK):
        evidence = Evidence.of(hearing.between(first + start, first + min(count, start + _BLOCK)))
        scores[start : start + _BLOCK] = chains.scores(evidence, phone_cost=_PHONE_COST)
        quiet[start : start + _BLOCK] = evidence.silence
        advance(min(1, (start + _BLOCK) / count))
    # An utterance mostly has quiet on both sides. `edges[t]` is of the frames before `t`.
    edges = np.convolve(quiet, np.full(_EDGE_FRAMES, _EDGE_WEIGHT / _EDGE_FRAMES, np.float32))
    edges = np.pad(edges, 1)

    best = np.zeros(count + 1)  # The score of the phrases so far, if they are over before each frame.
    choices = []
    for number, (phrase, chain) in enumerate(zip(phrases, chains.each, strict=True)):
        start, stop = _window(phrase, best, first)
        new_voice = number > 0 and phrases[number - 1].speaker != phrase.speaker
        entries, resumes = _entries(best[start : stop + 1] - best[stop], overlap=new_voice)
        entries += edges[start:stop] - _clock_cost(phrase, first + start, first + stop)
        ends, starts = sweep(scores[start:stop], *chain, entries)
        ends = ends + best[stop] + edges[start + 1 + _EDGE_FRAMES : stop + 1 + _EDGE_FRAMES]
        choices.append(_choose(best, start, ends, starts, resumes))
    return _trace(choices, first, count)


def _window(phrase: Phrase, best: NDArray[np.float64], first: int) -> tuple[int, int]:
    """The frames to search: from where the earlier phrases could be over, up to the horizon."""
    low, high = (min(max(0, int(t / HOP_S) - first), len(best) - 1) for t in (phrase.bounds.start, phrase.bounds.end))
    front = int(np.searchsorted(best, best[high] - _BEAM))
    clock = max(0.0, phrase.expected.start) / HOP_S - first if phrase.expected else 0
    start = min(high, max(low, front))
    return start, min(high, int(max(start, clock) + HORIZON_S / HOP_S)) if front else high


def _entries(best: NDArray[np.float64], *, overlap: bool) -> tuple[Floats, NDArray[np.intp]]:
    """The score of beginning at each frame, and by when the earlier phrases must then be over."""
    entries, resumes = best[:-1].astype(np.float32), np.arange(len(best) - 1)
    if overlap:
        rising = np.flatnonzero(
            np.append(best[_OVERLAP_FRAMES:], np.full(_OVERLAP_FRAMES, best[-1]))[: len(entries)] > best[:-1]
        )
        later = np.minimum(rising[:, None] + np.arange(0, _OVERLAP_FRAMES + 1, 5), len(entries))
        scores = best[later] - _OVERLAP_COST * (later - rising[:, None])
        entries[rising], resumes[rising] = scores.max(axis=1), later[np.arange(len(rising)), scores.argmax(axis=1)]
    return entries, resumes


def _clock_cost(phrase: Phrase, start: int, stop: int) -> Floats | float:
    if not phrase.expected:
        return 0.0
    times = np.arange(start, stop, dtype=np.float32) * HOP_S
    away = np.maximum(phrase.expected.start - times, times - phrase.expected.end) - _CLOCK_SLACK_S
    return np.asarray(np.clip(away * _CLOCK_COST_PER_S, 0, _MOST_CLOCK_COST))


def _choose(
    best: NDArray[np.float64], start: int, ends: NDArray[np.float64], starts: Indices, resumes: NDArray[np.intp]
) -> _Choices:
    """Take one more phrase into `best`, in place, given its scores for ending at each frame from `start`."""
    best -= _SKIP_COST
    if not len(ends):
        return _Choices(*np.zeros((4, 0), np.intp))
    ends = np.where(resumes[starts] <= np.arange(1, len(ends) + 1), ends, -np.inf)
    highest = np.maximum.accumulate(ends)
    own = np.maximum.accumulate(np.where(ends > np.r_[-np.inf, highest[:-1]], np.arange(len(ends)), 0))
    after = best[start + 1 :]
    beyond = max(0, int(np.searchsorted(after, highest[-1])) - len(ends)) + 1
    highest, own = (np.pad(row, (0, beyond), mode="edge")[: len(after)] for row in (highest, own))
    own[highest <= after[: len(own)]] = -1
    np.maximum(after[: len(own)], highest, out=after[: len(own)])
    changes = np.flatnonzero(np.diff(own, prepend=-1))
    last, kept = own[changes], own[changes] >= 0
    return _Choices(
        changes + start + 1,
        *(np.where(kept, row + start, -1) for row in (starts[last], last + 1, resumes[starts[last]])),
    )


def _trace(choices: Sequence[_Choices], first: int, frame: int) -> list[Span | None]:
    spans: list[Span | None] = []
    for choice in reversed(choices):
        row = int(np.searchsorted(choice.frames, frame, side="right")) - 1
        if row < 0 or choice.starts[row] < 0:
            spans.append(None)
            continue
        spans.append(Span(*(float(first + edge[row] - 0.5) * HOP_S for edge in (choice.starts, choice.stops))))
        frame = int(choice.resumes[row])
    return spans[::-1]

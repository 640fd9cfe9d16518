"""Speech in blocks short enough to have one speaker, and the likeliest run of speakers through them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from loquela.audio.sound import Floats
from loquela.recognition.speakers.hearing import WINDOW, Heard, runs
from loquela.recognition.speakers.voiceprint import COORDINATES, STEP_S, TIMBRE
from loquela.stats.arrays import Indices

_LONGEST = 6
_CHANGE_COST, _PAUSE_COST, _FLOW_COST = 1.0, 0.5, 5.0
_VOICE_SCALE, _TIMBRE_SCALE, _ROLE_SCALE = 0.4, 0.03, 0.04


@dataclass(frozen=True)
class Blocks:
    starts: Indices
    stops: Indices
    """In steps."""
    seconds: Floats
    """Of speech by one person."""
    voices: Floats
    """Each block's mean coordinates, at a length near 1."""
    child_odds: Floats
    costs: Floats
    """Of a change of speaker before each block."""
    local: Indices
    """The segmentation model's speaker in each row of windows, numbered three to a window; -1 where there is none."""

    @classmethod
    def of(cls, heard: Heard, extra: Floats | None = None) -> Self:
        """`extra` holds further coordinates for each step."""
        speaking, changes = heard.speaking, _changes(heard)
        onsets = np.diff(speaking.astype(int), prepend=0) == 1
        turns = np.flatnonzero((onsets | changes) & speaking)
        ends = runs(speaking)[:, 1]
        limits = np.minimum(np.append(turns[1:], len(speaking)), ends[np.searchsorted(ends, turns, "right")])
        edges = [np.linspace(a, b, -((a - b) // _LONGEST) + 1).round() for a, b in zip(turns, limits, strict=True)]
        starts = np.concatenate([each[:-1] for each in edges]).astype(np.intp)
        stops = np.concatenate([each[1:] for each in edges]).astype(np.intp)

        alone = (speaking * (1.02 - heard.overlap))[:, None]
        rows = heard.voices if extra is None else np.hstack([heard.voices, extra * heard.voices[:, :1]])
        sums: Any = np.add.reduceat(rows * alone, starts)
        means = sums / (sums[:, :1] + 1e-9)
        seconds = STEP_S * sums[:, 0] / np.quantile(heard.voices[speaking, 0], 0.6)
        costs = np.where(onsets[starts], _PAUSE_COST, np.where(changes[starts], _CHANGE_COST, _FLOW_COST))
        timbre = means[:, TIMBRE] - np.average(means[:, TIMBRE], axis=0, weights=seconds + 1e-9)
        voices = [_VOICE_SCALE * means[:, COORDINATES], _TIMBRE_SCALE * timbre, means[:, TIMBRE.stop :]]
        voices.append(_ROLE_SCALE * np.clip(means[:, 1:2], -5, 5))
        middles = (starts + stops) // 2
        windows = (middles[:, None] + [0, WINDOW // 2]) // WINDOW
        local = np.where(heard.local[middles].any(axis=2), 3 * windows + heard.local[middles].argmax(axis=2), -1)
        return cls(starts, stops, seconds, np.hstack(voices), means[:, 1], costs, local)

    def totals(self, labels: Indices, values: Floats | None = None) -> Floats:
        """For each label, the sum of its blocks' voices or other values, weighted by time. Label -1 is nobody's."""
        weighted = ((self.voices if values is None else values).T * self.seconds).T
        totals = np.zeros((labels.max() + 2, *weighted.shape[1:]))
        np.add.at(totals, labels, weighted)
        return np.asarray(totals[:-1], np.float32)

    def seconds_of(self, labels: Indices) -> Floats:
        return self.totals(labels, np.ones_like(self.seconds))


def _changes(heard: Heard) -> NDArray[np.bool_]:
    """The steps at which the segmentation model hears another voice take over, within one of its windows."""
    changed = np.zeros(len(heard.speech), bool)
    for row, offset in enumerate((0, WINDOW // 2)):
        steps = np.flatnonzero(heard.local[:, row].max(axis=1) > 0.5)
        who, windows = heard.local[steps, row].argmax(axis=1), (steps + offset) // WINDOW
        changed[steps[1:][(np.diff(who) != 0) & (np.diff(windows) == 0)]] = True
    return changed


def best_path(scores: NDArray[np.floating], costs: NDArray[np.floating]) -> Indices:
    """The column for each row that gives the highest total, less the cost of each change (Viterbi)."""
    totals, stays, leaders = [0.0] * scores.shape[1], [], []
    for row, cost in zip(scores.tolist(), costs.tolist(), strict=True):
        best = max(totals)
        leaders.append(totals.index(best))
        stays.append([total >= best - cost for total in totals])
        totals = [max(total, best - cost) + score for total, score in zip(totals, row, strict=True)]
    path, state = np.empty(len(scores), np.intp), totals.index(max(totals))
    for place in reversed(range(len(scores))):
        path[place] = state
        state = state if stays[place][state] else leaders[place]
    return path

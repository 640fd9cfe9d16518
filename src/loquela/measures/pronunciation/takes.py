"""A prompt as one speaker said it: for each phone, its duration and the shapes of five contours (Bone et al. 2013)."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from loquela.audio.sound import Floats, first_frame
from loquela.audio.tracks import Tracks
from loquela.measures.declaration import Column, Missing, Sample
from loquela.measures.own_formants import own_formants
from loquela.measures.own_sound import own_sound
from loquela.measures.pronunciation.goodness import UNALIGNED
from loquela.measures.pronunciation.prompted import Prompted, prompted
from loquela.transcript import Phone

CONTOURS = {"pitch": "st", "intensity": "db", "f1": "st", "f2": "st", "f3": "st"}
SHAPES = ("level", "slope", "curvature")
FEATURES = (*(f"{contour}_{shape}" for contour in CONTOURS for shape in SHAPES), "duration")

_FEWEST_FRAMES = 3
_LEAST_COVERED = 0.6
_VOICELESS = frozenset("ptkfθsʃçxχh")
"""Any pitch in these is a neighbour's, or a slip of the tracker."""


class Take(Struct):
    prompt: str
    slots: list[str]
    """What tells each phone from the others of the prompt, in whichever way its word was said."""
    symbols: list[str]
    features: Floats
    """A row for each phone and a column for each of `FEATURES`; NaN where it is not voiced."""
    utterances: list[int]
    """Each phone's."""
    utterance_count: int


def observe(sample: Sample) -> tuple[Take | Missing, dict[str, Column]]:
    if isinstance(sample.tracks, Missing):
        return sample.tracks, {}
    prompt = prompted(sample)
    found = list(_phones(prompt))
    if not found:
        return UNALIGNED, {}
    utterances, slots, phones = zip(*found, strict=True)
    edges = np.array([[first_frame(t + sample.offset_s) for t in (p.span.start, p.span.end)] for p in phones])
    frames = [np.arange(*pair) for pair in np.minimum(edges, len(sample.tracks.pitch))]
    lengths = np.array([len(own) for own in frames])
    voiceless = [phone.symbol[0] in _VOICELESS for phone in phones]
    may_be_voiced = ~np.repeat(voiceless, lengths)
    contours = _contours(sample, sample.tracks, np.concatenate(frames), may_be_voiced)
    shapes = fit_quadratics(contours.T.ravel(), np.tile(lengths, len(CONTOURS))).reshape(len(CONTOURS), len(phones), -1)
    features = np.column_stack([*shapes, [1000 * phone.span.duration for phone in phones]])
    symbols, count = [phone.symbol for phone in phones], len(sample.transcript.utterances)
    return Take(prompt.wording, list(slots), symbols, np.array(features, np.float32), list(utterances), count), {}


def _phones(prompt: Prompted) -> Iterator[tuple[int, str, Phone]]:
    for index, word, token in prompt.said:
        seen: Counter[str] = Counter()
        for phone in token.phones:
            kind = "V" if phone.vowel else phone.symbol
            seen[kind] += 1
            yield index, f"{word} {kind} {seen[kind]}", phone


def _contours(sample: Sample, tracks: Tracks, frames: np.ndarray, may_be_voiced: np.ndarray) -> np.ndarray:
    """Each less its median over the take, which takes out the size of the speaker and the gain of the microphone."""
    contours = np.full((len(frames), len(CONTOURS)), np.nan)
    contours[:, 1] = tracks.intensity[frames] - np.median(tracks.intensity[frames])
    own = own_sound(sample)
    if not isinstance(own, Missing) and (voiced := may_be_voiced & own.voiced[frames]).any():
        hertz = np.column_stack([tracks.pitch, own_formants(own, sample.memory).hertz])
        semitones = 12 * np.log2(hertz[frames[voiced]])
        contours[np.ix_(voiced, [0, 2, 3, 4])] = semitones - median(semitones)
    return contours


def fit_quadratics(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A row for each run of so many values, fitted over those that are not NaN.

    It has the weights of the first three Legendre polynomials, which do not depend on each other: the mean, half the
    rise from first to last, and how far the ends lie above the mean.
    """
    runs, known = np.repeat(np.arange(len(lengths)), lengths), np.flatnonzero(~np.isnan(values))
    counts = np.bincount(runs[known], minlength=len(lengths))
    fitted = counts >= np.maximum(_FEWEST_FRAMES, _LEAST_COVERED * lengths)
    known, counts = known[fitted[runs[known]]], counts[fitted]
    starts = np.cumsum(counts) - counts
    first, last = (np.repeat(known[ends], counts) for ends in (starts, starts + counts - 1))
    design = np.polynomial.legendre.legvander(2 * (known - first + 0.5) / (last - first + 1) - 1, len(SHAPES) - 1)
    sums = np.add.reduceat(design[:, :, None] * np.column_stack([design, values[known]])[:, None], starts)
    weights = np.full((len(lengths), len(SHAPES)), np.nan)
    weights[fitted] = np.linalg.solve(sums[..., :-1], sums[..., -1:])[..., 0]
    return weights


def median(rows: np.ndarray) -> np.ndarray:
    """Of each column's values that are not NaN; NaN where there are none."""
    ordered, counts = np.sort(rows, axis=0), (~np.isnan(rows)).sum(axis=0, keepdims=True)
    low, high = (np.take_along_axis(ordered, np.maximum(place, 0) // 2, axis=0)[0] for place in (counts - 1, counts))
    return np.asarray((low + high) / 2)

"""Placing one phrase's words and phones, and measuring how well they fit."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from loquela.audio.sound import FRAMES_PER_SECOND, Floats, Sound
from loquela.recognition.alignment.encoder import HOP_S
from loquela.recognition.alignment.graph import OUTSIDE, PAUSE, UNKNOWN, Graph, build_graph
from loquela.recognition.alignment.hearing import Evidence, Hearing
from loquela.recognition.alignment.lexicon import Variants
from loquela.recognition.alignment.mixtures import features_of, mixtures, spectra_of
from loquela.recognition.alignment.phoneset import SILENCE
from loquela.recognition.alignment.search import IMPOSSIBLE, Indices, best_paths, trace
from loquela.recognition.alignment.sharpen import sharpen
from loquela.transcript import Phone, Span

_MIXTURE_WEIGHT, _MIXTURE_FLOOR, _MIXTURE_PAR = 0.25, -25.0, -5.0
_HEAD_WEIGHT = 0.6
_TALK_COST = 1.0
"""For each frame of speech within the phrase's time that is given to none of its words."""
_STRAY_COST = 0.1
_PAUSE_COST = 0.01
_UNKNOWN_GAIN, _QUIET_IN_UNKNOWN_COST = 0.3, 0.6
_PIN_COST = 100.0
_WARPS = (0.94, 1.0, 1.08, 1.16, 1.25, 1.35)
_WARP_FRAMES = 32
_WORST_FRAME = -8.0
"""The lowest log posterior that counts towards goodness of pronunciation."""
_QUIET_END_FRAMES = 20


class Word(Struct, frozen=True, array_like=True, gc=False):
    span: Span
    phones: tuple[Phone, ...]


class Placement(Struct, frozen=True):
    """Times are the media's."""

    words: list[Word]
    fit: float
    """The mean, over phones, of how much better each explains its sound than any speech would."""
    left_over: float
    """The share of the speech within the phrase's time that none of its words accounts for."""
    cut: float
    """How much likelier it is that the recording ends within the phrase than after it."""


def place(
    words: Sequence[Variants], pinned: Sequence[Span | None], window: Span, own: Span | None, hearing: Hearing
) -> Placement | None:
    """The best place for the words in the window, whose part `own` is thought to hold them; none if they cannot fit."""
    start, stop = int(window.start / HOP_S), min(hearing.count, int(window.end / HOP_S) + 1)
    if stop - start < 2:
        return None
    posteriors = _doubled(hearing.between(start, stop))
    evidence, graph = Evidence.of(posteriors), build_graph(words)
    times = start * HOP_S + np.arange(len(posteriors)) / FRAMES_PER_SECOND
    inside = (own.start <= times) & (times < own.end) if own else np.zeros(len(times), bool)
    sound = hearing.sound.read(start * HOP_S, stop * HOP_S)
    scores = _scores(graph, evidence, spectra_of(sound)[: len(times)], inside)
    for word, span in enumerate(pinned):
        if span:
            mine, now = (graph.word == word) & _is_speech(graph.phone), (span.start <= times) & (times < span.end)
            scores -= np.float32(_PIN_COST) * (now[:, None] != mine)

    totals, choices = best_paths(scores, graph.cost, graph.sources, graph.bounds)
    endings = np.r_[len(totals) - 1, graph.sources[graph.bounds[-2] :]]
    last = int(endings[totals[endings].argmax()])
    if totals[last] < IMPOSSIBLE / 2:
        return None
    path = trace(choices, graph.sources, graph.bounds, last)
    phones = graph.phone[path]
    spoken = _is_speech(phones)
    left_over = np.count_nonzero(inside & ~spoken & (evidence.silence < -1))
    broken_off = stop == hearing.count and evidence.silence[-_QUIET_END_FRAMES:].min() < 0
    cut = float(totals[_is_speech(graph.phone)].max() - totals[-1]) if broken_off else 0.0
    placed, fit = _read_path(words, graph, path, posteriors, evidence, sound, start * HOP_S)
    return Placement(placed, fit, float(left_over / (left_over + np.count_nonzero(spoken))), cut)


def _is_speech(phones: np.ndarray) -> np.ndarray:
    return np.asarray((phones >= 0) | (phones == UNKNOWN))


def _doubled(rows: Floats) -> Floats:
    """From every 20 ms to every 10 ms."""
    doubled = np.repeat(rows, 2, axis=0)
    doubled[1:-1:2] = (rows[:-1] + rows[1:]) / 2
    return doubled


def _scores(graph: Graph, evidence: Evidence, spectra: Floats, inside: np.ndarray) -> Floats:
    """For each frame and state. The phone model knows what is said, and the mixtures know just when it changes."""
    model = mixtures()
    senones = np.r_[model.plain[SILENCE], np.where(graph.senone < 0, model.plain[SILENCE, 0], graph.senone)]
    senones, columns = np.unique(senones, return_inverse=True)
    fits = model.score(_features(spectra, evidence), senones)
    fits = _MIXTURE_WEIGHT * (np.maximum(fits - fits.max(axis=1, keepdims=True), _MIXTURE_FLOOR) - _MIXTURE_PAR)
    silence = fits[:, columns[:3]].max(axis=1) + _HEAD_WEIGHT * evidence.silence
    speech = _HEAD_WEIGHT * evidence.speech
    scores = fits[:, columns[3:]] + _HEAD_WEIGHT * evidence.phones[:, np.maximum(graph.phone, 0)]
    unknown = np.maximum(speech + _UNKNOWN_GAIN * (inside | ~inside.any()), silence - _QUIET_IN_UNKNOWN_COST)
    scores[:, graph.phone == UNKNOWN] = unknown[:, None]
    scores[:, graph.phone == PAUSE] = np.maximum(silence, speech - _TALK_COST)[:, None] - _PAUSE_COST
    scores[:, graph.phone == OUTSIDE] = np.maximum(silence, speech - _TALK_COST * inside)[:, None]
    scores[:, [0, -1]] += _STRAY_COST * ~inside[:, None]
    return np.ascontiguousarray(scores, np.float32)


def _features(spectra: Floats, evidence: Evidence) -> Floats:
    """The mixtures' features, warped to the size of head under which the clearest frames fit them best."""
    weights = np.exp(evidence.speech) + np.float32(0.15)
    warped = np.stack([features_of(spectra, weights, warp) for warp in _WARPS])
    clear = np.argsort(-evidence.phones.max(axis=1), kind="stable")[: 3 * _WARP_FRAMES]
    clear = np.sort(clear)[::3]
    fits = mixtures().score_as(warped[:, clear].transpose(1, 2, 0), evidence.phones[clear].argmax(axis=1))
    return np.asarray(warped[fits.sum(axis=0).argmax()])


def _edges(phones: np.ndarray, starts: np.ndarray, stops: np.ndarray, sound: Sound) -> np.ndarray:
    """The times of the sounds that fill these frames. A boundary lies halfway between the middles of two frames."""
    frames, which = np.unique([starts, stops], return_inverse=True)
    known = np.r_[SILENCE, np.where(phones >= 0, phones, np.where(phones == UNKNOWN, 0, SILENCE)), SILENCE]
    times = sharpen(sound, (frames - 0.5) / FRAMES_PER_SECOND, known[frames], known[frames + 1])
    return np.asarray(np.clip(times, 0, len(sound.samples) / sound.rate)[which.reshape(2, -1)])


def _read_path(
    words: Sequence[Variants],
    graph: Graph,
    path: Indices,
    posteriors: Floats,
    evidence: Evidence,
    sound: Sound,
    start_s: float,
) -> tuple[list[Word], float]:
    phones = graph.phone[path]
    frames = np.flatnonzero(_is_speech(phones))
    owners, segments, phones = graph.word[path[frames]], graph.segment[path[frames]], phones[frames]
    firsts = np.flatnonzero(np.diff(owners, prepend=-1) | np.diff(segments, prepend=-2))
    lengths = np.diff(firsts, append=len(frames))
    known = phones[firsts] >= 0
    fits = np.add.reduceat(evidence.phones[frames, np.maximum(phones, 0)], firsts) / lengths
    own = np.maximum(posteriors[frames, np.maximum(phones, 0)], _WORST_FRAME).astype(float)
    scores = np.add.reduceat(own, firsts) / lengths
    edges = start_s + _edges(graph.phone[path], frames[firsts], frames[firsts] + lengths, sound)
    spans: list[list[Span]] = [[] for _ in words]
    placed: list[list[Phone]] = [[] for _ in words]
    for index, times, score in zip(firsts, edges.round(3).T.tolist(), scores.round(3).tolist(), strict=True):
        word = owners[index]
        spans[word].append(Span(*times))
        if words[word]:
            segment = words[word][graph.variant[path[frames[index]]]][segments[index]]
            placed[word].append(Phone(segment.symbol, Span(*times), score, segment.syllable, segment.stress))
    fit = float(fits[known].mean()) if known.any() else 0.0
    return [Word(Span.around(times), tuple(sounds)) for times, sounds in zip(spans, placed, strict=True)], fit

"""Which frames of a recording are the target speaker's own."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

import numpy as np

from loquela.audio.frames import Frames
from loquela.audio.sound import first_frame
from loquela.audio.tracks import Tracks
from loquela.measures.declaration import Missing, Sample
from loquela.transcript import Kind, Label, Span, Utterance, merge, subtract

T = TypeVar("T")

NEEDS = "audio, with times unless there is one speaker"

FILTERS: dict[str, Callable[[Utterance], bool]] = {
    "unintelligible": lambda utterance: utterance.has(Kind.UNINTELLIGIBLE),
    "non_speech": lambda utterance: utterance.has(Kind.EVENT),
    "mazes": lambda utterance: bool(utterance.mazed) or utterance.has(Kind.FILLER) or utterance.has(Kind.FRAGMENT),
    "errors": lambda utterance: utterance.has(Label.ERROR) or utterance.has(Kind.OMITTED),
    "echolalia": lambda utterance: utterance.has(Label.ECHOLALIA),
    "off_topic": lambda utterance: utterance.has(Label.OFF_TOPIC),
    "incomplete": lambda utterance: not utterance.complete,
    "noise": lambda utterance: utterance.has(Label.NOISE),
    "low_volume": lambda utterance: utterance.has(Label.LOW_VOLUME),
}
"""Utterances that the user may leave out of the acoustic measures."""
KISS_FILTERS = ("unintelligible", "non_speech", "mazes", "errors", "echolalia")
"""Those of Kiss 2017 §4.2.5."""

_APART_DB = 6.0
_APART_SHARE = 0.8
_SPEECH_RANGE_DB = 25

_MIXTURE = Missing(
    "The transcript has several speakers and no times for this one, so the voices cannot be told apart.",
    "Give the utterances times.",
)
_NO_UTTERANCES = Missing(
    "No utterance of this speaker is left once overlaps and excluded utterances are set aside.",
    "Check the target speaker and the --exclude option.",
)
_PAST_THE_END = Missing(
    "The utterances lie past the end of the recording.", "Check that the two files belong together."
)


def once_per_sample(find: Callable[[Sample], T]) -> Callable[[Sample], T]:
    """For what several parts ask of a sample. It is kept there, as a cached property would be."""

    @wraps(find)
    def kept(sample: Sample) -> T:
        known: dict[str, T] = vars(sample)
        if find.__name__ not in known:
            known[find.__name__] = find(sample)
        return known[find.__name__]

    return kept


def own_frames(sample: Sample, tracks: Tracks) -> list[tuple[int | None, Frames]] | Missing:
    """For each utterance, its index in the transcript and the frames in which nobody else speaks.

    Where one speaker's several utterances have no times, the whole recording is one stretch with no index.
    """
    utterances = sample.transcript.utterances
    own = {index: u for index, u in enumerate(utterances) if u.speaker == sample.speaker and u.vocal}
    chosen = {index: u for index, u in own.items() if not any(FILTERS[name](u) for name in sample.exclude)}
    if not chosen:
        return _NO_UTTERANCES
    if sample.alone_throughout:
        if len(chosen) < len(own):
            return Missing("Utterances cannot be excluded, because they have no times.", "Give the utterances times.")
        return [(next(iter(own)) if len(own) == 1 else None, np.arange(len(tracks.pitch)))]
    if not any(utterance.span for utterance in own.values()):
        return _MIXTURE
    others = merge(u.span for u in utterances if u.span and u.speaker != sample.speaker)
    taken = np.zeros(len(tracks.pitch), bool)
    found: list[tuple[int | None, Frames]] = []
    for index, utterance in chosen.items():
        if utterance.span is None:
            continue
        parts = list(subtract(utterance.span, others))
        # An overlap that the times do not show cannot be cut out, so the utterance goes.
        if parts == [utterance.span] and (utterance.has(Label.OVERLAP) or utterance.has(Kind.INTERJECTED)):
            continue
        if parts:
            frames = np.concatenate([_frames(part.shift(sample.offset_s), len(taken)) for part in parts])
            found.append((index, frames[~taken[frames]]))
            taken[frames] = True
    return found if taken.any() else _PAST_THE_END if found else _NO_UTTERANCES


def _frames(span: Span, count: int) -> Frames:
    return np.arange(min(count, first_frame(span.start)), min(count, first_frame(span.end)))


def own_channel(sample: Sample, tracks: Tracks) -> int | None:
    """The channel to measure in place of the mix of all, if any.

    That is where most of the speech is 6 dB louder than in every other, or where opposite phases cancel in the mix.
    """
    stretches = own_frames(sample, tracks) if len(tracks.channel_intensity) else None
    if not isinstance(stretches, list):
        return None
    frames = np.concatenate([frames for _, frames in stretches])
    loudest = tracks.channel_intensity[:, frames].max(axis=0)
    level = np.quantile(loudest, 0.95)
    voiced = ~np.isnan(tracks.pitch[frames]) & (loudest >= level - _SPEECH_RANGE_DB)
    frames = frames[voiced | (loudest >= level - _APART_DB)]
    levels = tracks.channel_intensity[:, frames]
    best = int(np.median(levels, axis=1).argmax())
    apart = np.mean(levels[best] - np.delete(levels, best, axis=0).max(axis=0) >= _APART_DB) >= _APART_SHARE
    # Unrelated sounds in n channels lose 10 log n dB in their mean.
    cancelled = np.median(levels[best] - tracks.intensity[frames]) - 10 * np.log10(len(levels)) >= _APART_DB
    return best if apart or cancelled else None

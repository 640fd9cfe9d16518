"""Who speaks at each moment of a recording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from loquela.audio.recorded import Recorded
from loquela.audio.sound import Floats
from loquela.memory import Memory
from loquela.problems import LoquelaError
from loquela.recognition.speakers.blocks import Blocks
from loquela.recognition.speakers.channels import balance
from loquela.recognition.speakers.clustering import MOST_SPEAKERS, cluster, fits, segments, unit
from loquela.recognition.speakers.hearing import Heard, hear, runs
from loquela.recognition.speakers.roles import Voice, name_speakers
from loquela.recognition.speakers.voiceprint import COORDINATES, STEP_S
from loquela.stats.arrays import Indices
from loquela.transcript import Role, Span, Speaker, Transcript

_OVERLAP = 0.5
_CLEAR_S, _CLEARLY_ADULT = 0.6, -1.0
_MIXED = 0.2
_SUSTAINED_S = 1.2
_HIDDEN_S, _HIDDEN_ODDS = 3.0, 2.0
"""A part of a lone child's voice that is this long, and so much less childlike than the rest, may be an adult."""
_LEAST_MARKED_S = 0.5


class Hints(Struct, frozen=True):
    """What the user knows about the speakers."""

    count: int | None = None
    marked: Mapping[str, Sequence[Span]] = {}
    """Stretches of this recording in which each of some speakers talks alone."""
    known: Mapping[str, Floats] = {}
    """Voices that may be in it, from `voice_of` another recording: examiners."""
    participant: Role | None = None
    """What the participant's age makes them."""
    toddler: bool = False
    """Whether they are younger than the children whom the network can be trusted with."""


@dataclass(frozen=True)
class Turns:
    speakers: tuple[Speaker, ...]
    active: Floats
    """A row for each step and a column for each speaker: 1 for who speaks, 0.5 for who speaks at the same time."""


def separate(heard: Heard, hints: Hints) -> Turns:
    if not heard.speaking.any():
        return Turns((), np.zeros((len(heard.speech), 0), np.float32))
    blocks = Blocks.of(heard, balance(heard))
    labels = cluster(blocks, hints.count, _marked(blocks, heard, hints.marked), list(hints.known.values()))
    active = np.zeros((len(heard.speech), labels.max() + 1), np.float32)
    for start, stop, label in zip(blocks.starts, blocks.stops, labels, strict=True):
        active[start:stop, label] = 1
    seconds, odds = blocks.seconds_of(labels), _child_odds(blocks, labels)
    mixed = _adult_seconds(blocks, labels) > _MIXED * seconds
    mixed |= len(seconds) == 1 and not hints.count and _may_hide_an_adult(blocks)
    names = [*hints.marked, *[""] * len(seconds)]
    coordinates = unit(active.T @ heard.voices[:, COORDINATES])
    described = seconds.tolist(), odds.tolist(), coordinates, mixed.tolist(), map(_sustained_share, active.T)
    voices = [Voice(*values) for values in zip(names, *described, strict=False)]
    if len(voices) > 1:
        _add_overlap(active, heard, blocks, fits(blocks, labels))
    onsets = active.argmax(axis=0).tolist()
    return Turns(name_speakers(voices, onsets, hints.known, hints.participant, toddler=hints.toddler), active)


def _child_odds(blocks: Blocks, labels: Indices) -> Floats:
    return blocks.totals(labels, np.clip(blocks.child_odds, -6, 6)) / (blocks.seconds_of(labels) + 1e-9)


def _sustained_share(active: Floats) -> float:
    seconds = STEP_S * np.diff(runs(active > 0)).ravel()
    return float(seconds[seconds >= _SUSTAINED_S].sum() / max(seconds.sum(), STEP_S))


def _may_hide_an_adult(blocks: Blocks) -> bool:
    """Whether one voice, if it has to be two, falls into a more and a less childlike."""
    halves = cluster(blocks, 2, np.full(len(blocks.starts), -1))
    return bool(blocks.seconds_of(halves).min() >= _HIDDEN_S and np.ptp(_child_odds(blocks, halves)) >= _HIDDEN_ODDS)


def _adult_seconds(blocks: Blocks, labels: Indices) -> Floats:
    """For each speaker, the time in whole stretches that are clearly an adult's."""
    own = segments(blocks)
    seconds = blocks.seconds_of(own)
    adult = (seconds >= _CLEAR_S) & (blocks.totals(own, blocks.child_odds) < _CLEARLY_ADULT * seconds)
    return blocks.totals(labels, adult[own].astype(np.float32))


def _marked(blocks: Blocks, heard: Heard, marked: Mapping[str, Sequence[Span]]) -> Indices:
    if len(marked) > MOST_SPEAKERS:
        raise LoquelaError(f"More than {MOST_SPEAKERS} voices are marked.", "Check that each is spelled one way.")
    labels, middles = np.full(len(blocks.starts), -1), (blocks.starts + blocks.stops) // 2
    for label, spans in enumerate(marked.values()):
        for steps in map(heard.steps, spans):
            labels[(middles >= steps.start) & (middles < steps.stop)] = label
    for label, name in enumerate(marked):
        if blocks.seconds[labels == label].sum() < _LEAST_MARKED_S / 2:
            raise _too_little(name)
    return labels


def _too_little(name: str) -> LoquelaError:
    cause = f"There is next to no speech where the voice of {name} is marked."
    return LoquelaError(cause, "Mark a few seconds in which only they speak.")


def _add_overlap(active: Floats, heard: Heard, blocks: Blocks, scores: Floats) -> None:
    """The second voice is whoever speaks nearest in time, and of those the one who fits."""
    for start, stop in runs((heard.overlap > _OVERLAP) & active.any(axis=1)):
        first, last = np.searchsorted(blocks.stops, [start + 1, stop])
        fit = scores[first : last + 1].sum(axis=0) / (np.abs(scores[first : last + 1]).sum() + 1e-9)
        nearby = sum((active[max(0, start - reach) : stop + reach] == 1).any(axis=0) for reach in (0, 10, 50))
        rows = active[start:stop]
        rows[np.arange(len(rows)), np.where(rows == 1, -np.inf, nearby + fit).argmax(axis=1)] = 0.5


def voice_of(sound: Recorded, span: Span, name: str) -> Floats:
    """What to look for in other recordings. Those of one person may be added up."""
    heard = hear(Recorded.of(sound.read(span.start, span.end)))
    if heard.speaking.sum() * STEP_S < _LEAST_MARKED_S:
        raise _too_little(name)
    return np.asarray(heard.voices[heard.speaking, COORDINATES].sum(axis=0))


def separate_again(
    sound: Recorded, transcript: Transcript, examples: Mapping[str, Sequence[Span]], memory: Memory | None = None
) -> list[str]:
    """For each utterance, which of the marked speakers says most of it. One with no time or no speech keeps its own."""
    examples = {name: spans for name, spans in examples.items() if spans}
    if len(examples) < 2:
        raise LoquelaError("Fewer than two voices are marked.", "Mark a few seconds of each speaker.")
    heard = hear(sound, memory)
    active, names = separate(heard, Hints(len(examples), examples)).active, list(examples)
    shares = (active[heard.steps(u.span)].sum(axis=0) if u.span else np.zeros(0) for u in transcript.utterances)
    return [
        names[share.argmax()] if share.any() else utterance.speaker
        for utterance, share in zip(transcript.utterances, shares, strict=True)
    ]

"""Which voices are children's, what to call each, and where that is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from loquela.audio.sound import Floats
from loquela.recognition.speakers.clustering import SAME_VOICE, unit
from loquela.transcript import Role, Speaker

_TYPICAL_ODDS = 2.5
_MIDDLE_ODDS = 0.9
"""Halfway between children and women whom the network has not heard."""
_HIGH_WOMAN_ODDS = 1.6
_OWN_SPREAD, _SHARED_SPREAD = 1.2, 0.9
"""How a voice's log odds stray from the typical: by itself, and together with all others in its room."""
_BRIEF_S = 1.0
_SURE = 0.85
_SUSTAINED = 0.25

_CHILDREN = frozenset("chi child c kind enfant 아동".split())
_PARTICIPANTS = _CHILDREN | {"par", "participant", "patient"}
_OTHER_ADULTS = frozenset("exa examiner e inv investigator interviewer therapist mot mother fat father".split())

_EITHER = "A voice could be a child's or an adult's."
_NOT_APART = "The child's voice could not be told from an adult's throughout."
_NO_CHILD = "The participant is a child, but the voice to be measured sounds like an adult's."
_NO_ADULT = "The participant is an adult, but a voice sounds like a child's."
_ONLY_BITS = "The child's voice is heard only in short bits, which an adult's high voice can pass for."
_TODDLER = "The child is under four, and the voices of such young children are not reliably told from adults'."
_EXAMINER = "The only voice heard is the examiner's."


@dataclass(frozen=True)
class Voice:
    name: str
    """The user's, if they marked it."""
    seconds: float
    child_odds: float
    coordinates: Floats
    mixed: bool = False
    """Whether a good part of it sounds like an adult's."""
    sustained_share: float = 1.0
    """Of its time, in stretches that are longer than an "mm" or a "yeah"."""


def name_speakers(
    voices: Sequence[Voice],
    onsets: Sequence[int],
    known: Mapping[str, Floats],
    participant: Role | None,
    *,
    toddler: bool = False,
) -> tuple[Speaker, ...]:
    """`onsets` says when each first speaks, and `participant` what their age makes the person studied."""
    given = _with_known(voices, known)
    stated = [0 if name in _OTHER_ADULTS else 1 if name in _CHILDREN else None for name in map(str.casefold, given)]
    chances = _child_chances(voices, stated, participant)
    roles = [Role.CHILD if chance > 0.5 else Role.ADULT for chance in chances]
    targets = [name.casefold() in _PARTICIPANTS for name in given]
    other = [
        said == 0 or (name in known and role is Role.ADULT and not target)
        for name, said, role, target in zip(given, stated, roles, targets, strict=True)
    ]
    if not any(targets) and any(other) and other.count(False) == 1:
        targets = [not adult for adult in other]

    def doubt(place: int) -> str:
        alone = len(voices) == 1
        if alone and other[place]:
            return _EXAMINER
        if given[place] and stated[place] is not None:
            return ""
        if participant not in (None, roles[place]) and (alone or targets[place] or roles[place] is Role.CHILD):
            return _NO_CHILD if participant is Role.CHILD else _NO_ADULT
        childlike = roles[place] is Role.ADULT and voices[place].child_odds > _TYPICAL_ODDS
        womanlike = roles[place] is Role.CHILD and not participant and voices[place].child_odds < _HIGH_WOMAN_ODDS
        if childlike or womanlike or 1 - _SURE < chances[place] < _SURE:
            return _EITHER
        if roles[place] is not Role.CHILD:
            return ""
        if voices[place].mixed:
            return _NOT_APART
        if alone:
            return ""
        return _TODDLER if toddler else _ONLY_BITS * (voices[place].sustained_share < _SUSTAINED)

    names = _completed(given, roles, onsets)
    return tuple(Speaker(name, roles[place], targets[place], doubt=doubt(place)) for place, name in enumerate(names))


def _with_known(voices: Sequence[Voice], known: Mapping[str, Floats]) -> list[str]:
    """The voices' names, where each known voice goes to the one most like it; an examiner's never to a clear child."""
    names = [voice.name for voice in voices]
    likeness = [
        (float(voice.coordinates @ unit(other)), place, name)
        for place, voice in enumerate(voices)
        for name, other in known.items()
        if voice.child_odds < _TYPICAL_ODDS or name.casefold() not in _OTHER_ADULTS
    ]
    for alike, place, name in sorted(likeness, reverse=True):
        if alike >= SAME_VOICE and not names[place] and name not in names:
            names[place] = name
    return names


def _child_chances(voices: Sequence[Voice], stated: Sequence[int | None], participant: Role | None) -> list[float]:
    """Each voice's probability of being a child's, over all ways to cast the voices as children and adults.

    Children are seldom recorded with no adult, and a room shifts all its voices alike. So of two voices that both lean
    towards a child, the one that leans less is the adult's.
    """
    casts = np.array(list(product(*((0, 1) if role is None else (role,) for role in stated))))
    odds = np.clip([voice.child_odds - _MIDDLE_ODDS for voice in voices], -_TYPICAL_ODDS - 1, None)
    own = [_OWN_SPREAD**2 * (1 + _BRIEF_S / max(voice.seconds, 0.1)) for voice in voices]
    misses = odds - _TYPICAL_ODDS * (2 * casts - 1)
    scores = -0.5 * (misses @ np.linalg.inv(np.diag(own) + _SHARED_SPREAD**2) * misses).sum(axis=1)
    children = casts.sum(axis=1)
    scores -= 2.0 * np.maximum(0, children - 1) + 7.0 * ((children == len(voices)) & (children > 1))
    scores += 1.0 * ((children == 1) & (len(voices) > 1))
    if participant:
        scores -= 3.0 * (children == 0) if participant is Role.CHILD else 4.0 * children
    weights = np.exp(scores - scores.max())
    return list((weights @ casts / weights.sum()).tolist())


def _completed(given: Sequence[str], roles: Sequence[Role], onsets: Sequence[int]) -> list[str]:
    """`CHI` and `ADU`, or where there are several, `CH1`, `AD1` and so on in the order in which they first speak."""
    names = list(given)
    for place in sorted(range(len(names)), key=onsets.__getitem__):
        only = "CHI" if roles[place] is Role.CHILD else "ADU"
        options = [only] * (roles.count(roles[place]) == 1) + [f"{only[:2]}{n + 1}" for n in range(len(names))]
        names[place] = names[place] or next(name for name in options if name not in names)
    return names

"""Which voices are children's, what to call each, and where that is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from loquela.audio.sound import Floats
from loquela.recognition.speakers.clustering import unit
from loquela.transcript import Role, Speaker

_CLEAR = 1.0
"""Log odds of a child, either way, below which a voice might be either."""
_CONTRAST = 2.5
_SAME_VOICE = 0.45
_CHILD_NAMES = ("chi", "child", "c", "kind", "enfant", "아동")
_PARTICIPANT_NAMES = ("par", "participant", "patient")
_ADULT_NAMES = (
    "exa",
    "examiner",
    "e",
    "inv",
    "investigator",
    "interviewer",
    "adu",
    "adult",
    "mot",
    "mother",
    "fat",
    "father",
)

_EITHER = "The voice could be a child's or an adult's."
_NO_CHILD = "The participant is a child, but this voice sounds like an adult's."
_NO_ADULT = "The participant is an adult, but this voice sounds like a child's."
_EXAMINER = "The only voice heard is the examiner's."


@dataclass(frozen=True)
class Voice:
    name: str
    """The user's, if they marked it."""
    seconds: float
    child_odds: float
    coordinates: Floats


def name_speakers(
    voices: Sequence[Voice], onsets: Sequence[int], known: Mapping[str, Floats], participant: Role | None
) -> tuple[Speaker, ...]:
    names = _with_known(voices, known)
    roles = [_role(voice, name, name in known, voices, participant) for voice, name in zip(voices, names, strict=True)]
    children = [role for role, _ in roles].count(Role.CHILD)
    staff = [name in known or (name.casefold() in _ADULT_NAMES and name.casefold() != "adu") for name in names]
    for place in sorted(range(len(voices)), key=onsets.__getitem__):
        if not names[place]:
            child = roles[place][0] is Role.CHILD
            alone = (children if child else len(voices) - children) == 1
            numbered = (f"{'CH' if child else 'AD'}{number}" for number in count(1))
            options = (*(["CHI" if child else "ADU"] * alone), *(next(numbered) for _ in range(len(voices) + 1)))
            names[place] = next(name for name in options if name not in names)
    chosen = [
        name.casefold() in (*_PARTICIPANT_NAMES, *_CHILD_NAMES) and bool(v.name)
        for name, v in zip(names, voices, strict=True)
    ]
    if not any(chosen) and any(staff) and staff.count(False) == 1:
        chosen = [not one for one in staff]
    speakers = []
    for voice, name, (role, doubt), target in zip(voices, names, roles, chosen, strict=True):
        if len(voices) == 1 and name in known:
            doubt = _EXAMINER
        elif participant not in (None, role) and (len(voices) == 1 or role is Role.CHILD) and not voice.name:
            doubt = _NO_CHILD if participant is Role.CHILD else _NO_ADULT
        speakers.append(Speaker(name, role, target, doubt=doubt))
    return tuple(speakers)


def _with_known(voices: Sequence[Voice], known: Mapping[str, Floats]) -> list[str]:
    """The voices' names, where each known voice goes to the adult who is most like it."""
    names = [voice.name for voice in voices]
    likeness = [
        (float(voice.coordinates @ unit(other)), place, name)
        for place, voice in enumerate(voices)
        for name, other in known.items()
        if voice.child_odds < _CLEAR
    ]
    for alike, place, name in sorted(likeness, reverse=True):
        if alike >= _SAME_VOICE and not names[place] and name not in names:
            names[place] = name
    return names


def _role(voice: Voice, name: str, known: bool, voices: Sequence[Voice], participant: Role | None) -> tuple[Role, str]:
    """The role, and any doubt about it. An unclear voice is settled by clear company, or by the participant's age."""
    if name.casefold() in _CHILD_NAMES:
        return Role.CHILD, ""
    if known or name.casefold() in _ADULT_NAMES:
        return Role.ADULT, ""
    guess = Role.CHILD if voice.child_odds > 0 else Role.ADULT
    if abs(voice.child_odds) >= _CLEAR:
        return guess, ""
    others = [other.child_odds for other in voices if other is not voice]
    if others and max(others) > max(_CLEAR, voice.child_odds + _CONTRAST):
        return Role.ADULT, ""
    if participant is Role.ADULT:
        return Role.ADULT, ""
    if participant is Role.CHILD and others and max(others) < voice.child_odds - _CONTRAST:
        return Role.CHILD, ""
    return guess, "" if not others and participant is guess else _EITHER

"""Whether a placement can be believed, and if not, why. The reasons are shown to users, and quote no one."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from loquela.recognition.alignment.phrases import Phrase
from loquela.recognition.alignment.place import Placement

NO_SOUND = "Its time lies outside the recording."
NOT_FOUND = "Its words were not found in the recording."
TOO_SHORT = "Its time is too short for its words."
MISMATCH = "Its words do not match the sound at its time."
CUT_OFF = "The recording ends before it does."

_CUT = 6.0
_ENOUGH_PHONES, _ENOUGH_PHRASES, _NEIGHBOURS = 10, 5, 10


class _Fits(NamedTuple):
    least: float
    chance: float
    """Wrong words stay below this on the whole, although they are put wherever they fit best."""
    sure: float
    usual: float


_OWN_PHONES, _STAND_INS = _Fits(0.1, 0.5, 1.5, 2.3), _Fits(0.45, 0.7, 1.3, 1.5)
"""Where several English phones may stand in for a sound, right words fit worse and wrong ones better."""


def verdicts(phrases: Sequence[Phrase], placements: Sequence[Placement | None]) -> list[str]:
    """Why each cannot be believed, or nothing.

    Less is asked of a speaker whose words all fit poorly, so that unclear speech and a noisy room cost no more
    utterances than they must. Where they fit no better than chance, the transcript is of other talk, and more is asked.
    """
    fits: dict[str, dict[int, float]] = defaultdict(dict)
    for index, (phrase, placement) in enumerate(zip(phrases, placements, strict=True)):
        if placement and phrase.spelt:
            fits[phrase.speaker][index] = placement.fit
    usual = {}
    for own in fits.values():
        row = list(own.values())
        for rank, index in enumerate(own if len(own) >= _ENOUGH_PHRASES else ()):
            usual[index] = median(row[max(0, rank - _NEIGHBOURS) : rank + _NEIGHBOURS + 1])
    return [_judge(one, found, usual.get(n)) for n, (one, found) in enumerate(zip(phrases, placements, strict=True))]


def _judge(phrase: Phrase, placement: Placement | None, usual: float | None) -> str:
    if placement is None:
        return NO_SOUND if not phrase.bounds.duration else TOO_SHORT if phrase.given else NOT_FOUND
    if all(phrase.pinned) or not phrase.spelt:
        return ""
    if placement.cut > _CUT:
        return CUT_OFF
    sounds = [segment for word in phrase.words if word for segment in word[0]]
    fits = _STAND_INS if any(len(phones) > 1 for sound in sounds for phones in sound.stand_ins) else _OWN_PHONES
    needed = fits.least + 1.5 * max(0, placement.left_over - 0.25)
    if usual is not None and usual < fits.chance:
        needed = needed if phrase.given else fits.sure
    elif usual is not None:
        needed += min(max(-0.4, 0.8 * (usual - fits.usual)), 0.3)
    if phrase.given:  # A few phones prove little either way, so the transcript's word is taken for them.
        needed -= 3 * max(0, 1 / len(sounds) - 1 / _ENOUGH_PHONES)
    return "" if placement.fit >= needed else MISMATCH if phrase.given else NOT_FOUND

"""Whether a placement can be believed, and if not, why. The reasons are shown to users, and quote no one."""

from loquela.recognition.alignment.phrases import Phrase
from loquela.recognition.alignment.place import Placement

NO_SOUND = "Its time lies outside the recording."
NOT_FOUND = "Its words were not found in the recording."
TOO_SHORT = "Its time is too short for its words."
MISMATCH = "Its words do not match the sound at its time."
CUT_OFF = "The recording ends before it does."

_CUT = 6.0
_LEAST_FIT, _LEAST_FIT_BY_STAND_INS = 0.1, 0.45
"""Where several English phones may stand in for a sound, wrong words fit better too."""
_ENOUGH_PHONES = 10


def judge(placement: Placement | None, phrase: Phrase) -> str:
    if placement is None:
        return TOO_SHORT if phrase.given else NOT_FOUND
    if all(phrase.pinned) or not phrase.spelt:
        return ""
    if placement.cut > _CUT:
        return CUT_OFF
    sounds = [segment for word in phrase.words if word for segment in word[0]]
    standing_in = any(len(phones) > 1 for segment in sounds for phones in segment.stand_ins)
    needed = (_LEAST_FIT_BY_STAND_INS if standing_in else _LEAST_FIT) + 1.5 * max(0, placement.left_over - 0.25)
    if phrase.given:  # A few phones prove little either way, so the transcript's word is taken for them.
        needed -= 3 * max(0, 1 / len(sounds) - 1 / _ENOUGH_PHONES)
    return "" if placement.fit >= needed else MISMATCH if phrase.given else NOT_FOUND

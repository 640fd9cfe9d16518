"""Whether a placement can be believed, and if not, why. The reasons are shown to users, and quote no one."""

from loquela.recognition.alignment.phrases import Phrase
from loquela.recognition.alignment.place import Placement

NO_SOUND = "Its time lies outside the recording."
NOT_FOUND = "Its words were not found in the recording."
TOO_SHORT = "Its time is too short for its words."
MISMATCH = "Its words do not match the sound at its time."
CUT_OFF = "The recording ends before it does."


def judge(placement: Placement | None, phrase: Phrase) -> str:
    if placement is None:
        return TOO_SHORT if phrase.given else NOT_FOUND
    if placement.cut > 8:
        return CUT_OFF
    if placement.fit < 0:
        return MISMATCH if phrase.given else NOT_FOUND
    return ""

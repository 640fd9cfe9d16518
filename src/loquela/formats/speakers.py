"""What a speaker's label gives away, in formats that have nothing but the label."""

import re
from collections.abc import Iterable

from loquela.transcript import Role, Speaker, Utterance

UNNAMED = "SPK"
"""The speaker of a transcript that names none."""

_TITLES = {
    (Role.CHILD, True): "target_child chi key_child zielkind",
    (Role.CHILD, False): "child c kid boy girl kind enfant 아동 아이 유아 brother sister sibling playmate teenager"
    " fc mc uc och",
    (Role.ADULT, True): "target_adult",
    (None, True): "participant par patient patientin client subject proband probandin 환자 대상자 참여자",
    (Role.ADULT, False): "adult adu examiner exa e investigator inv interviewer int clinician therapist slp slt tester"
    " experimenter exp researcher teacher doctor nurse parent mother mot mom mum father fat dad caregiver caretaker"
    " grandmother grandfather fa ma ua mutter vater therapeut therapeutin logopädin untersucher untersucherin"
    " erwachsener mère père maman papa adulte examinateur examinatrice orthophoniste 엄마 아빠 검사자 치료사 교사 성인",
}
_MEANINGS = {title: meaning for meaning, titles in _TITLES.items() for title in titles.split()}
_SEXES = dict.fromkeys("m male boy man männlich junge homme garçon masculin 남 남자 남성 남아".split(), "male")
_SEXES |= dict.fromkeys(
    "f w female girl woman weiblich mädchen femme fille féminin 여 여자 여성 여아".split(), "female"
)


def sex_of(text: str) -> str:
    """`male` or `female`, however it is spelt; empty for anything else."""
    return _SEXES.get(text.casefold().strip(" ."), "")


def describe(id: str, title: str = "") -> Speaker:
    """A speaker with the role that their title, or else their id, suggests."""
    key = re.sub(r"[\s_]*\d*\W*$", "", (title or id).strip().casefold()[:100]).replace(" ", "_")
    role, target = _MEANINGS.get(key, (None, False))
    return Speaker(id, role, target, title)


def is_title(label: str) -> bool:
    """Whether a label names a role rather than a person."""
    speaker = describe(label)
    return speaker.role is not None or speaker.target


def speakers_of(utterances: Iterable[Utterance], declared: Iterable[Speaker] = ()) -> tuple[Speaker, ...]:
    """The declared speakers, then any others in the order in which they first speak."""
    speakers = {speaker.id: speaker for speaker in declared}
    for utterance in utterances:
        if utterance.speaker not in speakers:
            speakers[utterance.speaker] = describe(utterance.speaker)
    return tuple(speakers.values())

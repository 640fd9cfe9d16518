"""How a Korean word sounds, by the sound changes of the Standard Pronunciation Rules that need no dictionary."""

import re
from itertools import pairwise

from loquela.recognition.alignment.phoneset import pairs

_ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VOWELS = "a ɛ j+a j+ɛ ʌ e j+ʌ j+e o w+a w+ɛ w+e j+o u w+ʌ w+e w+i j+u ɯ ɰ+i i".split()
_CODAS = [
    "",
    *"ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ".split(),
]
_IPA = pairs("ㄱ=k ㄲ=k͈ ㄴ=n ㄷ=t ㄸ=t͈ ㄹ=l ㅁ=m ㅂ=p ㅃ=p͈ ㅅ=s ㅆ=s͈ ㅇ=ŋ ㅈ=tɕ ㅉ=tɕ͈ ㅊ=tɕʰ ㅋ=kʰ ㅌ=tʰ ㅍ=pʰ ㅎ=h")
_CLOSED = pairs(
    "ㄲ=ㄱ ㅋ=ㄱ ㄱㅅ=ㄱ ㄹㄱ=ㄱ ㅅ=ㄷ ㅆ=ㄷ ㅈ=ㄷ ㅊ=ㄷ ㅌ=ㄷ ㅎ=ㄷ ㅍ=ㅂ ㅂㅅ=ㅂ ㄹㅍ=ㅂ ㄴㅈ=ㄴ ㄴㅎ=ㄴ ㄹㅁ=ㅁ"
    " ㄹㅂ=ㄹ ㄹㅅ=ㄹ ㄹㅌ=ㄹ ㄹㅎ=ㄹ"
)
_ASPIRATED = pairs("ㄱ=ㅋ ㄷ=ㅌ ㅂ=ㅍ ㅈ=ㅊ")
_TENSE = pairs("ㄱ=ㄲ ㄷ=ㄸ ㅂ=ㅃ ㅅ=ㅆ ㅈ=ㅉ")
_NASAL = pairs("ㄱ=ㅇ ㄷ=ㄴ ㅂ=ㅁ")
_PALATAL = pairs("ㄷ=ㅈ ㅌ=ㅊ")
_NO_ONSET = "ㅇ"

HANGUL = re.compile("[가-힣]+")


def pronounce_hangul(word: str) -> list[str]:
    """The phonemes, in IPA, of a word that is written in Hangul syllables alone."""
    codes = [ord(syllable) - ord("가") for syllable in word]
    onsets = [_ONSETS[code // 588] for code in codes]
    vowels = [_VOWELS[code // 28 % 21] for code in codes]
    codas = [_CODAS[code % 28] for code in codes]
    vowels = [_after(onset, vowel) for onset, vowel in zip(onsets, vowels, strict=True)]
    for left, right in pairwise(range(len(codes))):
        codas[left], onsets[right] = _meet(codas[left], onsets[right], vowels[right])
    codas[-1] = _CLOSED.get(codas[-1], codas[-1])
    sounds: list[str] = []
    for onset, vowel, coda in zip(onsets, vowels, codas, strict=True):
        if onset != _NO_ONSET:
            sounds.append("ɾ" if onset == "ㄹ" and sounds[-1:] != ["l"] else _IPA[onset])
        sounds += vowel.split("+")
        sounds += [_IPA[letter] for letter in coda]
    return sounds


def _after(onset: str, vowel: str) -> str:
    """Rule 5: 희 is [히], and 져 is [저]."""
    silent = (vowel == "ɰ+i" and onset != _NO_ONSET) or (vowel == "j+ʌ" and onset in "ㅈㅉㅊ")
    return vowel[2:] if silent else vowel


def _meet(coda: str, onset: str, vowel: str) -> tuple[str, str]:
    """What becomes of the end of one syllable and the start of the next."""
    palatal = _PALATAL if vowel in ("i", "j+ʌ") else {}
    if coda.endswith("ㅎ"):  # Rule 12: 놓고, 닿소, 놓는, 많아.
        if onset in _TENSE:
            return coda[:-1], _ASPIRATED.get(onset, "ㅆ")
        coda = coda[:-1] or "ㄴ" * (onset == "ㄴ")
    if not coda:
        return coda, onset
    if onset == _NO_ONSET and coda != "ㅇ":  # Rules 13, 14 and 17: 옷이, 값을, 같이.
        return coda[:-1], "ㅆ" if coda[1:] == "ㅅ" else palatal.get(coda[-1], coda[-1])
    if onset == "ㅎ":  # Rules 12 and 17: 축하, 못해, 닫히다.
        last = coda[-1] if coda[-1] in _ASPIRATED else _CLOSED.get(coda, coda)
        if aspirated := _ASPIRATED.get(last):
            return coda[:-1] * (last == coda[-1]), palatal.get(aspirated, aspirated)
    closed = "ㄹ" if (coda, onset) == ("ㄹㄱ", "ㄱ") else _CLOSED.get(coda, coda)  # Rules 9 to 11.
    if onset in _TENSE and (closed in _NASAL or len(coda) > 1):  # Rules 23 to 25: 학교, 앉다.
        return closed, _TENSE[onset]
    if closed + onset in ("ㄴㄹ", "ㄹㄴ", "ㄹㄹ"):  # Rule 20: 신라, 설날.
        return "ㄹ", "ㄹ"
    onset = "ㄴ" if onset == "ㄹ" else onset  # Rule 19: 종로.
    return _NASAL.get(closed, closed) if onset in "ㄴㅁ" else closed, onset  # Rule 18: 국물.

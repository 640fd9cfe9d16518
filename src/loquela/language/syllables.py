"""Syllables counted from spelling."""

import re
import unicodedata

_VOWELS = re.compile("[aeiouyæøœıаеиоуыэюяієαεηιουω]+|[가-힣ぁ-ゖァ-ヺ一-鿿]")
_MARKS = re.compile("[\u0300-\u036f]")


def vowel_groups(word: str) -> int:
    """Runs of vowels in the Latin, Cyrillic and Greek alphabets, and each Hangul block, kana or Chinese character."""
    plain = unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFD", word.lower())))
    return len(_VOWELS.findall(plain))

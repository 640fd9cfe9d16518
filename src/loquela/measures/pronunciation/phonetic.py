"""Phonetic transcriptions: their segments, and which segment of one answers to which of another."""

import re
import unicodedata
from collections.abc import Sequence

from loquela.transcript.phone import is_vowel

_UNHEARD = re.compile(
    r"\(\.+\)|[ˈˌ.:ːˑ^+‹›‿\-|‖↗↘'\N{COMBINING DOUBLE INVERTED BREVE}\N{COMBINING DOUBLE BREVE BELOW}]"
)
_SPELLINGS = str.maketrans({"g": "ɡ", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʨ": "tɕ", "ɫ": "l"})
_AFFRICATES = {"en": "tʃ|dʒ|", "de": "tʃ|dʒ|ts|pf|", "gsw": "tʃ|dʒ|ts|pf|kx|", "ko": "tɕ|dʑ|"}
_USUAL_R = {"en": "ɹ", "de": "ʁ", "fr": "ʁ"}
_CONTRASTS = {"ko": "ʰ\N{COMBINING DOUBLE VERTICAL LINE BELOW}"}
_FLAPPED = {("t", "ɾ"), ("d", "ɾ")}


def segments(transcription: str, language: str) -> list[str] | None:
    """The sounds of a word in IPA, with only the diacritics that tell words apart. None if it is not IPA."""
    text = _UNHEARD.sub("", unicodedata.normalize("NFD", transcription)).translate(_SPELLINGS)
    text = text.replace("c\N{COMBINING CEDILLA}", "ç")
    text = re.sub("[rʀ]", _USUAL_R[language], text) if language in _USUAL_R else text
    kept = _CONTRASTS.get(language, "")
    text = "".join(
        letter for letter in text if letter in kept or unicodedata.category(letter) not in ("Mn", "Lm", "Sk")
    )
    if text in ("xxx", "yyy") or any(
        unicodedata.category(one) not in ("Ll", "Lo") and one not in kept + "∅" for one in text
    ):
        return None
    return re.findall(f"(?:{_AFFRICATES.get(language, '')}[^∅])" + (f"[{kept}]*" if kept else ""), text)


def correspond(target: Sequence[str], produced: Sequence[str], language: str) -> list[tuple[str, str]]:
    """Each target consonant with what stands for it, or with nothing, by the cheapest edit that keeps vowels apart."""

    def heard(meant: str, said: str) -> str:
        return meant if language == "en" and (meant, said) in _FLAPPED else said

    row: list[tuple[float, tuple[tuple[str, str], ...]]] = [(float(n), ()) for n in range(len(produced) + 1)]
    for meant in target:
        above, row = row, [(row[0][0] + 1, (*row[0][1], (meant, "")))]
        for place, said in enumerate(produced):
            said, vowels = heard(meant, said), is_vowel(meant) + is_vowel(said)
            change = 0 if meant == said else (1.2, 2.5, 0.3)[vowels]
            ways = (
                (above[place][0] + change, (*above[place][1], (meant, said))),
                (above[place + 1][0] + 1, (*above[place + 1][1], (meant, ""))),
                (row[-1][0] + 1, row[-1][1]),
            )
            row.append(min(ways, key=lambda way: way[0]))
    return [(meant, said) for meant, said in row[-1][1] if not is_vowel(meant)]

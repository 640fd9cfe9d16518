"""Pronunciations from spelling, by eSpeak NG."""

import re
import threading
from functools import cache
from typing import Any

from loquela.problems import LoquelaError
from loquela.recognition.alignment.phoneset import pairs
from loquela.transcript.phone import is_vowel

Sounds = tuple[tuple[str, int], ...]
"""IPA symbols, each with its stress."""

_VOICES = {"en": "en-us", "fr": "fr-fr"}
# eSpeak's own habits, as the sounds that the dictionaries of each language write.
_ENGLISH = pairs(
    "ɑː=ɑ ɒ=ɑ a=æ ɔː=ɔ oː=ɔ o=oʊ e=eɪ ɜː=ɝ iː=i uː=u ɐ=ə ᵻ=ɪ ɾ=t ʔ=t r=ɹ x=k ɬ=l n̩=ə+n əl=ə+l iə=i+ə aɪə=aɪ+ə aɪɚ=aɪ+ɚ"
    " ɑːɹ=ɑ+ɹ ɔːɹ=ɔ+ɹ oːɹ=ɔ+ɹ ɛɹ=ɛ+ɹ ɪɹ=ɪ+ɹ ʊɹ=ʊ+ɹ"
)
_REWRITTEN = {
    "en": _ENGLISH,
    "de": pairs("r=ʁ ɾ=ɐ̯ ɜ=ɐ ɑ=a ɑː=aː ɔø=ɔʏ ʊɐ=ʊ+ɐ̯ ʔ= əl=ə+l"),
    "fr": pairs("aː=a iː=i oː=o yː=y uː=u ɛː=ɛ eː=e øː=ø ɑː=ɑ əl=ə+l"),
}
_LOCK = threading.Lock()
"""eSpeak has one voice at a time."""


@cache
def _speaker(language: str) -> Any:
    import espeakng_loader
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
    speaker = EspeakWrapper()
    try:
        speaker.set_voice(_VOICES.get(language, language))
    except RuntimeError:
        return None
    return speaker


def sound_out(word: str, language: str) -> Sounds:
    with _LOCK:
        if (speaker := _speaker(language)) is None:
            cause = "Loquela has no pronunciations for this transcript's language, so it cannot align it."
            raise LoquelaError(cause, "If the language is wrong, give the right one with --language.")
        written = speaker.text_to_phonemes(word)
    sounds: list[tuple[str, int]] = []
    for unit in re.split(r"[_\s]+", re.sub(r"\([\w-]+\)", "", written)):
        stress = 1 if "ˈ" in unit else 2 if "ˌ" in unit else 0
        unit = re.sub(r"[ˈˌ\d.?^\"-]", "", unit)
        for symbol in filter(None, _REWRITTEN.get(language, {}).get(unit, unit).split("+")):
            sounds.append((symbol, stress * is_vowel(symbol)))
            stress *= not is_vowel(symbol)
    return tuple(sounds)

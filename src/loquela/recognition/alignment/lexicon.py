"""The sounds that each token may have been said with."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import islice, product, zip_longest
from pathlib import Path
from typing import NamedTuple

from loquela.language import Language
from loquela.language.english import ENGLISH
from loquela.problems import LoquelaError
from loquela.recognition.alignment.espeak import Sounds, sound_out
from loquela.recognition.alignment.hangul import HANGUL, pronounce_hangul
from loquela.recognition.alignment.numerals import readings
from loquela.recognition.alignment.phoneset import IPA, pairs, stand_ins
from loquela.recognition.alignment.syllables import syllabify
from loquela.transcript import Kind, Token
from loquela.transcript.phone import is_vowel


class Segment(NamedTuple):
    """One sound of a word."""

    symbol: str
    stress: int
    syllable: int
    stand_ins: tuple[tuple[int, ...], ...]


Pronunciation = tuple[Segment, ...]
Variants = tuple[Pronunciation, ...]
"""The usual one first. None at all stands for speech whose sounds are unknown."""

_MOST_VARIANTS = 8
_LONGEST_WORD = 80
_ENGLISH_SHARE = 0.9
_WRITTEN_AS = {"gsw": "de"}
_UNSTRESSED = {"ʌ": "ə", "ɝ": "ɚ"}
_LIAISON = pairs("s=z x=z z=z t=t d=t n=n p=p")
_HUMS = re.compile(r"h?m+|m+h+m*|mm-?hm+")
# Letter names would be wrong for these: elided French words, and hesitations.
_SAID = {
    "de": pairs("äh=ɛː ähm=ɛː+m öh=øː öhm=øː+m ehm=ɛː+m"),
    "fr": pairs("c'=s d'=d j'=ʒ l'=l m'=m n'=n s'=s t'=t qu'=k y=i euh=ø heu=ø"),
}


def sphinx_folder() -> Path:
    """Where the pocketsphinx package keeps its English model and dictionary."""
    spec = find_spec("pocketsphinx")
    assert spec and spec.origin
    return Path(spec.origin).parent / "model" / "en-us"


def pronounce(tokens: Sequence[Token], language: Language) -> list[Variants]:
    """For each of a row of tokens that were voiced."""
    code = _WRITTEN_AS.get(language.code, language.code)
    following = [*(token.text for token in tokens[1:]), ""]
    return [
        _variants(token.text, code, token.kind is Kind.FRAGMENT, code == "fr" and _begins_with_vowel(after))
        if _is_spelt(token)
        else ()
        for token, after in zip(tokens, following, strict=False)
    ]


def english_or_refuse(words: Sequence[str]) -> Language:
    """For a transcript of no known language, such as a prompt too short to tell by."""
    spelt = [word.lower() for word in words if not word[:1].isdigit()]
    if sum(word in _dictionary() for word in spelt) < _ENGLISH_SHARE * len(spelt):
        raise LoquelaError("The language is not known, so the words cannot be aligned.", "Give it with --language.")
    return ENGLISH


def _is_spelt(token: Token) -> bool:
    """A masked name gets no sounds, which would give it away."""
    unknown = token.masked or token.kind in (Kind.UNINTELLIGIBLE, Kind.UNTRANSCRIBED)
    return not unknown and len(token.text) <= _LONGEST_WORD


def _begins_with_vowel(word: str) -> bool:
    return unicodedata.normalize("NFD", word.lower()).startswith(tuple("aeiouyhœ"))


@lru_cache(maxsize=1 << 16)
def _variants(text: str, language: str, fragment: bool, liaison: bool) -> Variants:
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    ways = zip_longest(*(_phrase(reading, language, fragment) for reading in readings(text, language)), fillvalue=())
    found = [sounds for rank in ways for sounds in rank]
    if language == "fr":
        found = _in_french(found, _LIAISON.get(text[-1:], "") * liaison, mute_e=bool(re.search("e(s|nt)?$", text)))
    return tuple(_segments(sounds, language) for sounds in islice(dict.fromkeys(filter(None, found)), _MOST_VARIANTS))


def _phrase(text: str, language: str, fragment: bool) -> list[Sounds]:
    if _HUMS.fullmatch(text):
        return [(("m", 0),), (("m", 0), ("h", 0), ("m", 0))][:: -1 if "h" in text[1:] else 1]
    whole = language == "fr" or (language == "en" and text in _dictionary())
    words = text.replace("_", " ").split() if whole else re.findall(r"[가-힣]+|[^\W_가-힣]+(?:'[^\W_]*)*", text)
    choices = [_word(word, language, fragment) for word in words]
    return [sum(parts, ()) for parts in islice(product(*choices), _MOST_VARIANTS)]


def _word(word: str, language: str, fragment: bool) -> list[Sounds]:
    if said := _SAID.get(language, {}).get(word):
        return [tuple((symbol, 0) for symbol in said.split("+"))]
    if HANGUL.fullmatch(word):
        return [tuple((symbol, 0) for symbol in pronounce_hangul(word))]
    if fragment and re.fullmatch("[b-df-hj-np-tv-xz]+", word):
        onset = tuple(sound for sound in sound_out(f"{word}a", language) if not is_vowel(sound[0]))
        return [onset, (*onset, ("ə", 0))]
    if language == "de":
        return [
            _in_german(sound_out(word.replace("ssch", "s sch"), language))
        ]  # eSpeak reads Eis|schrank as Eiss|chrank.
    guessed = sound_out(word, "en" if language == "ko" and word.isascii() else language)
    if language == "en" and word in _dictionary():
        entries = (_dictionary().get(word + number) for number in ("", "(2)", "(3)", "(4)"))
        return [_stressed([IPA[name] for name in entry.split()], guessed) for entry in entries if entry]
    return [guessed]


@cache
def _dictionary() -> dict[str, str]:
    """The CMU Pronouncing Dictionary. A word's second pronunciation stands under `word(2)`."""
    lines = (sphinx_folder() / "cmudict-en-us.dict").read_text("utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def _stressed(symbols: list[str], guessed: Sounds) -> Sounds:
    """This copy of the dictionary marks no stress, so eSpeak's vowels lend theirs, in order."""
    vowels = iter([sound for sound in guessed if is_vowel(sound[0])])
    sounds = []
    for symbol in symbols:
        theirs, stress = next(vowels, ("", 0)) if is_vowel(symbol) else ("", 0)
        weak = theirs != symbol and (not stress or (symbol == "ʌ" and theirs not in ("ɑ", "ə", "ɔ")))
        sounds.append((_UNSTRESSED[symbol], 0) if weak and symbol in _UNSTRESSED else (symbol, stress))
    return tuple(sounds)


def _in_german(sounds: Sounds) -> Sounds:
    """An r is a consonant before a vowel."""
    before_vowel = [is_vowel(symbol) for symbol, _ in sounds[1:]] + [False]
    return tuple(("ʁ", 0) if s[0] == "ɐ̯" and vowel else s for s, vowel in zip(sounds, before_vowel, strict=False))


def _in_french(found: list[Sounds], liaison: str, *, mute_e: bool) -> list[Sounds]:
    """With and without the linking consonant, and the e that may be mute."""
    more: list[Sounds] = []
    for sounds in filter(None, found):
        if liaison and sounds[-1][0] != liaison:
            more.append((*sounds, (liaison, 0)))
        if mute_e and not is_vowel(sounds[-1][0]):
            more.append((*sounds, ("ə", 0)))
        if len(sounds) > 1:
            more.append(tuple(sound for sound in sounds if sound[0] != "ə"))
    return found + more


def _segments(sounds: Sounds, language: str) -> Pronunciation:
    syllables = syllabify([symbol for symbol, _ in sounds], language)
    return tuple(
        Segment(symbol, stress * (language != "fr"), syllable, stand_ins(symbol, english=language == "en"))
        for (symbol, stress), syllable in zip(sounds, syllables, strict=True)
    )

"""The ways in which a word that holds digits or signs may have been said."""

import re
from contextlib import suppress
from itertools import islice, product

from loquela.recognition.alignment.phoneset import pairs

_NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)((?:st|nd|rd|th|ère|ème|er|re|e|ten|te)\b)?")
_SIGNS = {
    "en": pairs("%=percent &=and €=euros $=dollars £=pounds °=degrees"),
    "de": pairs("%=Prozent &=und €=Euro $=Dollar £=Pfund °=Grad"),
    "fr": pairs("%=pourcent &=et €=euros $=dollars £=livres °=degrés"),
    "ko": pairs("%=퍼센트 €=유로 $=달러 ₩=원 °=도"),
}
_ONE = {"de": ["ein", "eine", "einen"], "fr": ["une"]}
_NATIVE_TENS = ["", *"열 스물 서른 마흔 쉰 예순 일흔 여든 아흔".split()]
_NATIVE_UNITS = ["", *"하나 둘 셋 넷 다섯 여섯 일곱 여덟 아홉".split()]
_BEFORE_COUNTER = pairs("하나=한 둘=두 셋=세 넷=네")
_MOST_READINGS = 6
_MOST_DIGITS = 12


def readings(word: str, language: str) -> list[str]:
    """The word spelt out, the likeliest way first: `21` as `twenty-one`, `3개` as `세개` and as `삼개`."""
    word = re.sub(r"^([$€£₩])(.+)", r"\2\1", word)
    for sign, name in _SIGNS.get(language, {}).items():
        word = word.replace(sign, f" {name} ")
    choices: list[list[str]] = []
    done = 0
    for found in _NUMBER.finditer(word):
        counted = found.end() < len(word)
        choices += [[word[done : found.start()]], _number(found[1], language, ordinal=bool(found[2]), counted=counted)]
        done = found.end()
    joint = "" if language == "ko" else " "
    return [joint.join(parts).strip() for parts in islice(product(*choices, [word[done:]]), _MOST_READINGS)]


def _number(digits: str, language: str, *, ordinal: bool, counted: bool) -> list[str]:
    thousands = "," if language in ("en", "ko") else r"\."
    digits = re.sub(rf"{thousands}(?=\d{{3}}(?!\d))", "", digits)
    singly = " ".join(_spelt(int(digit), language) for digit in digits if digit.isdigit())
    if len(digits) > _MOST_DIGITS:
        return [singly]
    if not digits.isdigit():
        whole, *rest = re.split("[.,]", digits)
        parts = " ".join(_spelt(int(part), language) for part in (whole, *rest))
        return [_spelt(float(f"{whole}.{rest[0]}"), language), parts] if len(rest) == 1 else [parts]
    number = int(digits)
    if ordinal:
        return [_spelt(number, language, "ordinal")]
    ways = [_spelt(number, language)]
    if language == "ko" and 0 < number < 100:
        unit = _NATIVE_UNITS[number % 10]
        native = _NATIVE_TENS[number // 10] + (_BEFORE_COUNTER.get(unit, unit) if counted else unit)
        ways.insert(0, "스무" if counted and number == 20 else native)
    elif language in ("en", "de") and 1100 <= number < 2100:
        ways.insert(0, _spelt(number, language, "year"))
    if language == "en":
        ways.append(ways[-1].replace(" and ", " "))
    if number == 1:
        ways += _ONE.get(language, [])
    if len(digits) > 2 or digits[0] == "0":
        ways.append(singly)
    return list(dict.fromkeys(ways))


def _spelt(number: float, language: str, form: str = "cardinal") -> str:
    """In words, or still in digits in a language that num2words lacks: eSpeak reads those."""
    from num2words import num2words

    with suppress(NotImplementedError):
        return str(num2words(number, lang=language, to=form))
    return str(number)

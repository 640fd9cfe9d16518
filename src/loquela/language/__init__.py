"""One module for each language, behind the interface in `base`."""

import re
from collections.abc import Iterable

from loquela.language.animals import animals
from loquela.language.base import Language
from loquela.language.english import ENGLISH
from loquela.language.french import FRENCH
from loquela.language.german import GERMAN, SWISS_GERMAN
from loquela.language.korean import KOREAN

__all__ = ["LANGUAGES", "PARSED", "PARSED_NAMES", "Language", "guess_language", "language_named"]

LANGUAGES = (ENGLISH, GERMAN, SWISS_GERMAN, FRENCH, KOREAN)
PARSED = tuple(language.code for language in LANGUAGES if language.grammar)
PARSED_NAMES = ", ".join(language.name for language in LANGUAGES if language.grammar)

_BY_NAME = {
    name: language
    for language in LANGUAGES
    for name in (language.code, language.chat_code, language.name.casefold(), *language.names)
}
_SHARE_OF_COMMON_WORDS = 0.08


def language_named(name: str) -> Language | None:
    """The language for `de`, `deu`, `de-AT`, `German` or `Deutsch`; of a list, the first.

    One that we have no module for gets no rules of its own. An empty or undetermined name gives `None`.
    """
    name = re.split(r"\s*[,;/]", name.strip().casefold())[0]
    if name in ("", "und"):
        return None
    return _BY_NAME.get(name) or _BY_NAME.get(re.split(r"[-_ ]", name)[0]) or Language(name, name)


def guess_language(words: Iterable[str]) -> Language | None:
    """The language whose commonest words make up enough of these, if there is one.

    Animals count too, since a verbal fluency task may hold nothing else.
    """
    sample = [word.casefold() for word in words]
    shares = {
        language.code: sum(language.is_typical(word) or word in animals(language.code) for word in sample)
        / max(len(sample), 1)
        for language in LANGUAGES
    }
    best = max(shares, key=shares.__getitem__)
    return _BY_NAME[best] if shares[best] >= _SHARE_OF_COMMON_WORDS else None

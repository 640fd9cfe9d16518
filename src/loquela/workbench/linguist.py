"""What is worked out about words in the background. Languages go by their codes, since a `Language` holds functions."""

import re
from collections import Counter
from contextlib import suppress

from loquela.language import Language, language_named
from loquela.language.names import likely_names
from loquela.language.parsing import parse, parse_utterance
from loquela.problems import LoquelaError
from loquela.study.cache import unpack
from loquela.study.database import Document
from loquela.transcript import MASK, Morph, Utterance


def _language(code: str) -> Language:
    if (language := language_named(code)) is None:
        raise LoquelaError("The language is not known, so there is no parse.", "Enter it under Details in the list.")
    return language


def morphs(utterance: Utterance, language: str) -> tuple[Morph, ...]:
    return parse_utterance(utterance, _language(language)).morphology


def names(packed: bytes, language: str) -> list[tuple[str, int]]:
    """The commonest first, and then the speakers' names from the header, which may never be said."""
    transcript = unpack(packed, Document).transcript
    with suppress(LoquelaError):
        transcript = parse(transcript, _language(language))
    declared = (word for speaker in transcript.speakers for word in re.findall(r"[^\W_]{2,}", speaker.name))
    found = Counter(dict.fromkeys(declared, 0))
    found.update(likely_names(transcript, language))
    return [(name, count) for name, count in found.most_common() if name != MASK]

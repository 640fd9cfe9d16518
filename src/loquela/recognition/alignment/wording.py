"""When two prompts are the same."""

from collections.abc import Iterable

from loquela.transcript import Ending, Utterance

_TUNES = {Ending.QUESTION: "?", Ending.EXCLAMATION: "!"}


def wording(utterances: Iterable[Utterance]) -> str:
    """The words in lower case. A question has another tune than the statement with its words, so it keeps its mark."""
    said = ((" ".join(token.text.casefold() for token in u.tokens if token.vocal), u.ending) for u in utterances)
    return " ".join(words + _TUNES.get(ending, "") for words, ending in said if words)

"""The transcriber's mark, with questions split by their words (Kiss 2017 §4.2.7). No parser is needed."""

from loquela.language.base import Language
from loquela.language.parsing import intended
from loquela.transcript import Ending, Utterance

QUESTIONS = ("wh", "yes_no", "question")


def sentence_type(utterance: Utterance, language: Language) -> str:
    """`statement`, `exclamation`, `wh`, `yes_no`, `prompt`, `abandoned` or `interrupted`.

    A question stays `question` where it has no words or the language has no rules. An utterance with no mark or no
    voice has no type.
    """
    if not utterance.vocal or utterance.ending is Ending.UNMARKED:
        return ""
    if utterance.ending is not Ending.QUESTION or language.asks_wh is None:
        return utterance.ending.value
    said = [part for word in intended(utterance)[1][:-1] for part in word.lower().replace("’", "'").split("_") if part]
    if not said:
        return "question"
    return "wh" if language.asks_wh(said) else "yes_no"

"""Which of a speaker's words are the prompt's. A prompted clip may have a transcript, with mazes and other words."""

from difflib import SequenceMatcher
from typing import NamedTuple

from loquela.formats.prose import read_prose
from loquela.measures.declaration import Sample
from loquela.recognition.alignment.wording import wording
from loquela.transcript import Token


class Prompted(NamedTuple):
    wording: str
    length: int
    """In words."""
    said: list[tuple[int, int, Token]]
    """Each token that stands for a word of the prompt, after its utterance's index and that word's."""


def prompted(sample: Sample) -> Prompted:
    prompt = read_prose("", sample.prompt)
    wanted = [token.text.casefold() for utterance in prompt for token in utterance.tokens if token.vocal]
    own = [
        (index, token)
        for index, utterance in enumerate(sample.transcript.utterances)
        for place, token in enumerate(utterance.tokens)
        if utterance.speaker == sample.speaker and token.vocal and place not in utterance.mazed
    ]
    meant = [(token.target or token.text).casefold() for _, token in own]
    blocks = SequenceMatcher(None, meant, wanted, autojunk=False).get_matching_blocks()
    said = [(own[a + n][0], b + n, own[a + n][1]) for a, b, size in blocks for n in range(size)]
    return Prompted(wording(prompt), len(wanted), said)

"""Which of a list of prompts a clip holds (Bone et al. 2013)."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from loquela.audio.recorded import Recorded
from loquela.formats.prose import read_prose
from loquela.language import Language, language_named
from loquela.memory import Memory
from loquela.recognition.alignment.aligner import align_transcript
from loquela.recognition.alignment.chains import Chains
from loquela.recognition.alignment.hearing import Evidence, Hearing
from loquela.recognition.alignment.lexicon import pronounce
from loquela.recognition.alignment.search import sweep
from loquela.recognition.alignment.verdict import CUT_OFF
from loquela.transcript import Speaker, Token, Transcript, Utterance

LONGEST_CLIP_S = 300
_CLOSE = 3.0


class Recognised(Struct, frozen=True):
    closest: str
    margin: float | None
    """How far it is ahead of the next, as a log likelihood ratio."""
    doubt: str
    """Why it should not be taken for the clip's text."""


def recognise_prompt(sound: Recorded, prompts: tuple[str, ...], language: Language, memory: Memory) -> Recognised:
    """The prompts must differ, and each must have a word."""
    hearing = Hearing(sound, memory)
    if hearing.count < 2 or sound.duration_s > LONGEST_CLIP_S:
        return Recognised("", None, f"The clip is empty, or longer than {LONGEST_CLIP_S // 60} minutes.")
    chains = _chains(prompts, language.code)
    scores = chains.scores(Evidence.of(hearing.between(0, hearing.count)), phone_cost=0)
    totals = np.array([sweep(scores, *chain, np.zeros(len(scores), np.float32))[0].max() for chain in chains.each])
    best, *others = np.argsort(-totals, kind="stable")
    margin = round(min(float(totals[best] - totals[others[0]]), 999), 1) if others else None
    said = Transcript((Utterance("", tuple(spoken_tokens(prompts[best]))),), (Speaker(""),))
    if failure := align_transcript(said, hearing, language).utterances[0].unaligned:
        doubt = "The clip is cut off." if failure == CUT_OFF else "No prompt fits the clip."
    else:
        doubt = "Another prompt fits about as well." if margin is not None and margin < _CLOSE else ""
    return Recognised(prompts[best], margin, doubt)


def spoken_tokens(prompt: str) -> Sequence[Token]:
    return [token for utterance in read_prose("", prompt) for token in utterance.tokens if token.vocal]


@lru_cache(maxsize=4)
def _chains(prompts: tuple[str, ...], code: str) -> Chains:
    language = language_named(code)
    assert language is not None
    return Chains([pronounce(spoken_tokens(prompt), language) for prompt in prompts])

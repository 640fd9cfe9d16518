"""Who speaks after whom."""

from collections.abc import Iterator
from itertools import pairwise

from loquela.measures.declaration import Missing, Sample
from loquela.transcript import Utterance

Numbered = tuple[int, Utterance]

NO_PARTNER = Missing("Nobody else speaks in the transcript.", "Transcribe the partner's speech too.")


def talk(sample: Sample) -> list[Numbered]:
    """The utterances in which a voice is heard, with their indices. An action neither takes nor ends a turn."""
    return [(index, utterance) for index, utterance in enumerate(sample.transcript.utterances) if utterance.vocal]


def has_partner(sample: Sample) -> bool:
    return any(u.speaker != sample.speaker and u.vocal for u in sample.transcript.utterances)


def replies(sample: Sample) -> Iterator[tuple[Numbered, Numbered]]:
    """The last utterance of each turn of a partner's, and the speaker's that follows it."""
    for before, after in pairwise(talk(sample)):
        if before[1].speaker != sample.speaker == after[1].speaker:
            yield before, after

"""Stretches of a transcript that are measured alone: its first utterances, or one activity."""

from itertools import groupby, pairwise

from msgspec.structs import replace

from loquela.measures.conventions import count
from loquela.transcript import Anchor, Transcript


def first_utterances(transcript: Transcript, speaker: str, wanted: int, convention: str) -> range | None:
    """Up to the speaker's last wanted utterance that counts for length; `None` where there are too few."""
    counted = [
        index
        for index, utterance in enumerate(transcript.utterances)
        if utterance.speaker == speaker and count(utterance, convention, None).in_mlu
    ]
    if len(counted) < wanted:
        return None
    last, stop = transcript.utterances[counted[wanted - 1]], counted[wanted - 1] + 1
    # Whoever talks over the last one stays in, so that their voice is not taken for the speaker's.
    for utterance in transcript.utterances[stop:]:
        if utterance.speaker == speaker or not (utterance.span and last.span and utterance.span.start < last.span.end):
            break
        stop += 1
    return range(stop)


def activities(transcript: Transcript, usual: str) -> list[tuple[str, range]]:
    """Each unbroken run of one activity. `usual` is that of utterances with none of their own."""
    runs, start = [], 0
    for activity, run in groupby(utterance.activity or usual for utterance in transcript.utterances):
        stop = start + len(list(run))
        runs += [(activity, range(start, stop))] * bool(activity)
        start = stop
    return runs


def stretches(transcript: Transcript, speaker: str, count: int) -> list[range]:
    """At most so many, in a row, with about as many of the speaker's utterances in each."""
    own = [index for index, utterance in enumerate(transcript.utterances) if utterance.speaker == speaker]
    cuts = sorted({own[part * len(own) // count] for part in range(count)} if own else ())
    return [range(*ends) for ends in pairwise([0, *cuts[1:], len(transcript.utterances)])]


def excerpt(transcript: Transcript, kept: range) -> Transcript:
    if len(kept) == len(transcript.utterances):
        return transcript
    anchors = (Anchor(a.before - kept.start, a.time) for a in transcript.anchors if kept.start <= a.before <= kept.stop)
    return replace(
        transcript, utterances=transcript.utterances[kept.start : kept.stop], anchors=tuple(anchors), notes=()
    )

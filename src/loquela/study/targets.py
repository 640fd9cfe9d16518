"""Whom to measure in a transcript."""

from collections.abc import Sequence

from loquela.formats.speakers import UNNAMED
from loquela.measures.declaration import Missing
from loquela.transcript import Role, Speaker, Transcript


def choose_targets(transcript: Transcript, wanted: str = "") -> list[Speaker] | Missing:
    """The speakers to measure, or why that is for the user to say."""
    speakers = transcript.speakers
    choices = "Choose with --speaker, or the speaker column of recordings.csv."
    if wanted:
        named = _named(speakers, wanted) or [speaker for speaker in speakers[:1] if speaker.id == UNNAMED]
        return named if len(named) == 1 else Missing(f"The transcript has no one speaker called {wanted}.", choices)
    if doubt := next((speaker.doubt for speaker in speakers if speaker.doubt), ""):
        return Missing(
            doubt, f"Listen, and name the speaker in `loquela review`. {choices.replace('Choose', 'Or choose')}"
        )
    speaking = {utterance.speaker for utterance in transcript.utterances}
    active = [speaker for speaker in speakers if speaker.id in speaking]
    marked = [speaker for speaker in speakers if speaker.target]
    if marked_children := [speaker for speaker in marked if speaker.role is Role.CHILD]:
        return [speaker for speaker in marked_children if speaker in active] or marked_children[:1]
    children = [speaker for speaker in active if speaker.role is Role.CHILD]
    unnamed_crowd = len(speakers) > 1 and speaking == {UNNAMED}
    for candidates in (marked, children, [] if unnamed_crowd else active):
        if len(candidates) == 1:
            return candidates
    if not active:
        return Missing("The transcript has no utterances.", "Check that it is the right file.")
    return Missing("The transcript has several speakers and does not say whom to measure.", choices)


def _named(speakers: Sequence[Speaker], wanted: str) -> list[Speaker]:
    key = wanted.strip("*: ").casefold()
    for field in ("id", "title", "name"):
        if found := [speaker for speaker in speakers if getattr(speaker, field).casefold() == key]:
            return found
    return [speaker for speaker in speakers if speaker.role is Role.CHILD and key in ("chi", "child")]

"""When each word and phone of a transcript was said."""

from collections.abc import Callable

from loquela.audio.recorded import Recorded
from loquela.language import Language
from loquela.memory import Memory
from loquela.transcript import Transcript

__all__ = ["align"]


def align(
    transcript: Transcript,
    sound: Recorded,
    language: Language,
    *,
    offset_s: float = 0.0,
    memory: Memory = Memory(),  # noqa: B008
    advance: Callable[[float], None] = lambda _: None,
) -> Transcript:
    """The same utterances and tokens, with the times of words and phones on the transcript's clock.

    An utterance without times gets estimated ones. One that cannot be placed says why in `unaligned`, and costs no
    other. `offset_s` is what the media's clock is ahead of the transcript's, and `advance` is told the share done.
    """
    from loquela.recognition.alignment.aligner import align_transcript
    from loquela.recognition.alignment.hearing import Hearing

    return align_transcript(transcript, Hearing(sound, memory), language, offset_s, advance)

"""A draft transcript of a bare recording: who said what, and when."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from loquela.audio.recorded import Recorded
from loquela.language import language_named
from loquela.language.disfluency import mark_disfluencies
from loquela.memory import Memory
from loquela.pretrained.store import Model
from loquela.problems import Problem, counted
from loquela.recognition.speakers.hearing import hear, spans
from loquela.recognition.speakers.separation import Hints, separate
from loquela.recognition.utterances import make_utterances
from loquela.recognition.words.passages import passages
from loquela.recognition.words.transcription import Transcribed, Transcriber
from loquela.transcript import Ending, Span, Speaker, Transcript, Utterance

_HEARING_SHARE = 0.1
_TIMES_NAMED = 5
_FEWEST_ANSWERS, _SHARE_OF_ANSWERS = 2, 0.04
_TWO_ALIKE = (
    "One voice was found, but it asks questions and answers them, so it may be two. Say how many with --speakers."
)
_LISTEN = "Listen there in `loquela review`, and type what is said."


def draft(
    sound: Recorded,
    model: Model,
    *,
    language: str = "",
    hints: Hints | None = None,
    memory: Memory | None = None,
    advance: Callable[[float], None] = lambda _: None,
) -> Transcript:
    """The language is detected unless given. The words do not depend on the hints, so new hints cost little."""
    memory = memory or Memory()
    heard = hear(sound, memory, lambda share: advance(_HEARING_SHARE * share))
    turns, speech = separate(heard, hints or Hints()), spans(heard.speaking)
    if not speech:
        silent = Problem("", None, "No speech was found in the recording.", "Check that it is the right file.")
        return Transcript((), (), "draft", language, problems=(silent,))
    pieces, clear = passages(heard, speech, sound.duration_s), True
    transcriber = Transcriber(sound, speech, pieces, model, memory)
    if not language_named(language):
        language, clear = transcriber.language()
    spoken = language_named(language)
    assert spoken is not None
    result = transcriber.transcribe(spoken.code, lambda s: advance(_HEARING_SHARE + (1 - _HEARING_SHARE) * s))
    utterances = tuple(make_utterances(result.words, result.unheard, heard, turns))
    speaking = {utterance.speaker for utterance in utterances}
    speakers = tuple(speaker for speaker in turns.speakers if speaker.id in speaking)
    if len(speakers) == 1 and not (hints and hints.count) and is_a_dialogue(utterances):
        speakers = (replace(speakers[0], doubt=speakers[0].doubt or _TWO_ALIKE),)
    problems = tuple(Problem("", None, *words) for words in _problems(result, speakers, spoken.code, clear))
    transcript = Transcript(utterances, speakers, "draft", spoken.code)
    return replace(mark_disfluencies(transcript, spoken), problems=problems)


def is_a_dialogue(utterances: Sequence[Utterance]) -> bool:
    """Whether questions are answered in it. Two similar voices can pass for one, but an interview still shows."""
    asks = [utterance.ending is Ending.QUESTION for utterance in utterances]
    answered = sum(question and not following for question, following in pairwise(asks))
    return answered >= max(_FEWEST_ANSWERS, _SHARE_OF_ANSWERS * len(utterances))


def _problems(result: Transcribed, speakers: Sequence[Speaker], code: str, clear: bool) -> Iterator[tuple[str, str]]:
    if not clear:
        yield f"The language was taken to be '{code}', but that is not clear.", "State it with --language."
    if code == "gsw":
        cause = "The recogniser translates Swiss German into Standard German, so the draft is not what was said."
        yield (
            cause,
            "For grammar, correct it word for word, in standard spelling and spoken order, and use --language de.",
        )
    if result.looped:
        yield f"The recogniser got stuck in a loop {_places(result.looped)}; its repeats are left out.", _LISTEN
    if result.unheard:
        yield f"Speech has no words in the draft {_places(result.unheard)}; it is marked www.", _LISTEN
    for speaker in speakers:
        if speaker.doubt:
            yield f"Speaker {speaker.id}: {speaker.doubt}", "Choose whom to measure, or mark the voices."


def _places(places: Sequence[Span]) -> str:
    times = [f"{int(span.start) // 60}:{int(span.start) % 60:02}" for span in places[:_TIMES_NAMED]]
    more = f" and in {counted(len(places) - _TIMES_NAMED, 'more place')}" * (len(places) > _TIMES_NAMED)
    return f"at {', '.join(times)}{more}"

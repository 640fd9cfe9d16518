"""A recording's transcript, ready for use: its language known, its fillers typed and its target speakers chosen."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from loquela.formats.prose import read_prose
from loquela.formats.registry import FORMATS, read_file
from loquela.formats.speakers import UNNAMED
from loquela.language import Language, guess_language, language_named
from loquela.language.disfluency import mark_disfluencies
from loquela.language.parsing import parse_missing
from loquela.measures.declaration import Missing
from loquela.pretrained.store import ModelUnavailable
from loquela.transcript import Ending, Kind, Role, Speaker, Token, Transcript, Utterance

_UNKNOWN = Language("", "")
_UTTERANCES_TO_GUESS_FROM = 2000


def read_source(path: Path | None, prompt: str) -> Transcript | None:
    """The transcript file, else what a prompted recording should say."""
    if path:
        return read_file(path)
    return Transcript(tuple(read_prose(UNNAMED, prompt)), (Speaker(UNNAMED),), "prompt") if prompt else None


def one_voice() -> Transcript:
    """What is known of a recording that is declared to hold one voice."""
    return Transcript((Utterance(UNNAMED, (Token("www", Kind.UNTRANSCRIBED),), Ending.UNMARKED),), (Speaker(UNNAMED),))


def language_of(transcript: Transcript, stated: str, speaker: Speaker | None = None) -> Language:
    """The language that the user stated, else the transcript's, else the one that its words suggest."""
    named = language_named(stated or (speaker and speaker.language) or transcript.language)
    words = (word for utterance in transcript.utterances[:_UTTERANCES_TO_GUESS_FROM] for word in utterance.words)
    return named or guess_language(words) or _UNKNOWN


def interpret(transcript: Transcript, language: Language, convention: str = "clan") -> Transcript:
    """Type fillers and mark repetitions, except in a prompt, and in CHAT that is to be counted as CLAN would."""
    if transcript.format == "prompt" or (transcript.format == "cha" and convention == "clan"):
        return transcript
    return mark_disfluencies(transcript, language)


def write_as(transcript: Transcript, format: str, stated_language: str = "") -> tuple[bytes, list[str]]:
    """The transcript as a file in another format, and what of it that format cannot hold."""
    language = language_of(transcript, stated_language)
    losses = FORMATS[format].losses(transcript) if format != transcript.format else []
    ready = interpret(transcript, language)
    if format == "cha" and language.grammar and _lacks_morphology(transcript):
        try:
            ready = parse_missing(ready, language)
        except ModelUnavailable as error:
            losses.append(f"%mor and %gra without the parser. {error}".rstrip("."))
    if format != transcript.format:
        name = language.chat_code if format == "cha" else language.name or language.code
        ready = replace(ready, language=name)
    write = FORMATS[format].write
    assert write is not None
    return write(ready, language.morphemes.salt if language.morphemes else None).encode(), losses


def _lacks_morphology(transcript: Transcript) -> bool:
    """A CHAT file with its own %mor is written as it was, unless an edit has taken some of it away."""
    bare = [utterance for utterance in transcript.utterances if utterance.words and not utterance.morphology]
    tagged = transcript.format == "cha" and any(utterance.morphology for utterance in transcript.utterances)
    return not tagged or any(utterance.line is None for utterance in bare)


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

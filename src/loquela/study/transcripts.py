"""A recording's transcript, ready for use: its language known and its fillers typed; and as a file again."""

from pathlib import Path

from msgspec.structs import replace

from loquela.formats.prose import read_prose
from loquela.formats.registry import FORMATS, read_file
from loquela.formats.speakers import UNNAMED
from loquela.language import Language, guess_language, language_named
from loquela.language.disfluency import mark_disfluencies
from loquela.language.parsing import parse_missing
from loquela.pretrained.store import ModelUnavailable
from loquela.transcript import Ending, Kind, Speaker, Token, Transcript, Utterance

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

"""Fillers and mazes, where the transcriber left them for the reader to see."""

from collections.abc import Iterator

from msgspec.structs import replace

from loquela.language.base import Language
from loquela.transcript import MAZES, Kind, Label, Mark, Transcript, Utterance

_LONGEST_REPEAT = 6
_FOUND = "/"


def codes_mazes(transcript: Transcript) -> bool:
    """Whether the transcriber marked mazes, so that an unmarked repeat was meant and no revision is hidden."""
    return transcript.format in ("cha", "slt") or any(
        mark.label in MAZES and not is_found_repetition(mark)
        for utterance in transcript.utterances
        for mark in utterance.marks
    )


def is_found_repetition(mark: Mark) -> bool:
    """Whether we marked it, as opposed to the transcriber."""
    return mark.label is Label.REPETITION and mark.note == _FOUND


def mark_disfluencies(transcript: Transcript, language: Language) -> Transcript:
    """Type the language's fillers as such, and where mazes are not coded, mark plain repetitions."""
    utterances = [_type_fillers(utterance, language) for utterance in transcript.utterances]
    if not codes_mazes(transcript):
        utterances = [
            replace(u, marks=(*u.marks, *(mark for mark in _repetitions(u, language) if mark not in u.marks)))
            for u in utterances
        ]
    return replace(transcript, utterances=tuple(utterances))


def _type_fillers(utterance: Utterance, language: Language) -> Utterance:
    mazed = utterance.mazed
    fillers = {
        index
        for index, token in enumerate(utterance.tokens)
        if token.kind in (Kind.WORD, Kind.FRAGMENT)
        and (token.text.lower() in language.fillers or (index in mazed and token.text.lower() in language.maze_fillers))
    }
    if not fillers:
        return utterance
    tokens = (replace(t, kind=Kind.FILLER, notation="") if i in fillers else t for i, t in enumerate(utterance.tokens))
    return replace(utterance, tokens=tuple(tokens))


def _words(utterance: Utterance) -> tuple[list[int], list[str]]:
    places = [index for index, token in enumerate(utterance.tokens) if token.kind is Kind.WORD]
    return places, [utterance.tokens[index].text.lower() for index in places]


def _repetitions(utterance: Utterance, language: Language) -> Iterator[Mark]:
    """A phrase or small word said twice before the sentence goes on. "No no no" and "very very" are meant."""
    places, said = _words(utterance)
    start = 0
    while start < len(said):
        for size in range(min(_LONGEST_REPEAT, (len(said) - start - 1) // 2), 0, -1):
            phrase = said[start : start + size]
            stumble = phrase[0] in language.stumbles if size == 1 else len(set(phrase)) > 1
            if stumble and phrase == said[start + size : start + 2 * size]:
                yield Mark(Label.REPETITION, places[start], places[start + size - 1] + 1, _FOUND)
                start += size
                break
        else:
            start += 1


def maze_kind(utterance: Utterance, mark: Mark) -> Label | None:
    """Repetition or revision, judged from the words where the mark does not say; `None` if it holds no whole word."""
    if mark.label is not Label.MAZE:
        return Label.REPETITION if mark.label is Label.REPETITION else Label.REVISION
    places, said = _words(utterance)
    inside = [word for place, word in zip(places, said, strict=True) if place in mark.indices]
    after = [word for place, word in zip(places, said, strict=True) if place >= mark.stop]
    if not inside:
        return None
    sizes = range(1, min(len(inside), len(after)) + 1)
    repeated = any(len(inside) % size == 0 and inside == after[:size] * (len(inside) // size) for size in sizes)
    return Label.REPETITION if repeated else Label.REVISION

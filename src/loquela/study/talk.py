"""A recording's utterances, words and phones, as the columns that the tables show."""

from collections.abc import Iterable, Sequence

from loquela.formats.tidy import DECIMALS, Cell
from loquela.language import Language
from loquela.language.sentence_types import sentence_type
from loquela.measures.declaration import Column
from loquela.study.results import Columns
from loquela.transcript import Kind, Label, Span, Transcript

OF_WORDS = ("word_index", "word", "start_s", "end_s", "confidence", "gop")
OF_PHONES = ("word_index", "word", "phone_index", "phone", "start_s", "end_s", "gop", "syllable", "stress")


def merge_columns(known: dict[str, Column], more: dict[str, Column], length: int) -> None:
    """Add one speaker's per-utterance measures, which may stop short of the last utterance, to the others'."""
    for measure, column in more.items():
        padded = _rounded(column) + [None] * (length - len(column))
        earlier = known.get(measure, padded)
        known[measure] = [old if new is None else new for old, new in zip(earlier, padded, strict=True)]


def _rounded(column: Iterable[Cell]) -> list[Cell]:
    return [round(float(cell), DECIMALS) if isinstance(cell, float) else cell for cell in column]


def utterance_columns(
    transcript: Transcript, language: Language, measures: Columns, *, offset_s: float, duration_s: float | None
) -> Columns:
    """On the media's clock. A lone utterance with no times is taken to last as long as the media."""
    utterances = transcript.utterances
    roles = {speaker.id: speaker.role.value if speaker.role else None for speaker in transcript.speakers}
    spans = [utterance.span.shift(offset_s) if utterance.span else None for utterance in utterances]
    estimated = [utterance.estimated if utterance.span else None for utterance in utterances]
    if len(transcript.speakers) == len(utterances) == 1 and not spans[0] and duration_s:
        spans, estimated = [Span(0.0, duration_s)], [True]
    return {
        "speaker": [utterance.speaker for utterance in utterances],
        "role": [roles[utterance.speaker] for utterance in utterances],
        "start_s": _rounded(span.start if span else None for span in spans),
        "end_s": _rounded(span.end if span else None for span in spans),
        "times_estimated": list(estimated),
        "text": [utterance.text if transcript.format else "" for utterance in utterances],
        "sentence_type": [sentence_type(utterance, language) for utterance in utterances],
        "activity": [utterance.activity for utterance in utterances],
        "labels": [" ".join(sorted({mark.label for mark in u.marks} - {Label.CODE})) for u in utterances],
        "drafted": [utterance.drafted for utterance in utterances],
        **measures,
    }


def word_columns(transcript: Transcript, *, offset_s: float) -> tuple[Columns, Columns]:
    """The words that have times, and their phones."""
    words: list[Sequence[Cell]] = []
    phones: list[Sequence[Cell]] = []
    for number, utterance in enumerate(transcript.utterances):
        for index, word in enumerate(token for token in utterance.tokens if token.kind is Kind.WORD):
            if word.span:
                scores = [phone.gop for phone in word.phones if phone.gop is not None]
                gop = sum(scores) / len(scores) if scores else None
                times = word.span.start + offset_s, word.span.end + offset_s
                words.append((number, index, word.text, *times, word.confidence, gop))
            phones += [
                (
                    number,
                    index,
                    word.text,
                    place,
                    p.symbol,
                    p.span.start + offset_s,
                    p.span.end + offset_s,
                    p.gop,
                    p.syllable,
                    p.stress,
                )
                for place, p in enumerate(word.phones)
            ]
    return _as_columns(OF_WORDS, words), _as_columns(OF_PHONES, phones)


def _as_columns(names: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Columns:
    return dict(zip(("utterance", *names), map(_rounded, zip(*rows, strict=True)), strict=False))

"""Labels, scores and parses as files: CSV, and CoNLL-U as Universal Dependencies defines it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from loquela.formats.tidy import Cell
from loquela.language import Language
from loquela.study.database import Document, Line, Saved, Scheme
from loquela.transcript import Morph, Utterance

LABEL_COLUMNS = "recording utterance speaker start_s end_s activity text annotator label first_word last_word words"
SCORE_COLUMNS = "recording scale rater score combined"


def label_rows(recording: str, document: Document, scheme: Scheme, offset_s: float) -> Iterator[list[Cell]]:
    """One row for each label given, and one with no label for each reading in which none applied.

    Utterances and words are numbered from 0, as in `by_utterance.csv` and `by_word.csv`.
    """
    names = {label.name for label in scheme.labels}
    for number, line in enumerate(document.lines):
        utterance = line.utterance
        span = utterance.span and utterance.span.shift(offset_s)
        times = (round(span.start, 3), round(span.end, 3)) if span else (None, None)
        for reading in line.readings:
            row: list[Cell] = [recording, number, utterance.speaker, *times, utterance.activity, utterance.text]
            row.append(reading.annotator)
            tags = [tag for tag in reading.tags if tag.label in names]
            for tag in tags:
                first, stop = (
                    sum(t.kind == "word" for t in utterance.tokens[:index]) for index in (tag.start, tag.stop)
                )
                words = " ".join(token.text for token in utterance.tokens[tag.start : tag.stop])
                yield [*row, tag.label, *((first, stop - 1) if stop > first else (None, None)), words]
            if not tags:
                yield [*row, None, None, None, None]


def score_rows(recording: str, saved: Saved) -> Iterator[list[Cell]]:
    for scale in saved.scheme.scales:
        scores = saved.scores.get(recording, {}).get(scale.name, {})
        for rater, score in sorted(scores.items()):
            yield [recording, scale.name, rater, score, scale.combined(scores.values())]


def write_conllu(recording: str, document: Document, scheme: Scheme, language: Language) -> str:
    """The parse of what was meant, with mazes left out. Labels are in comments and in the MISC column."""
    from loquela.language.parsing import parse

    names, out = {label.name for label in scheme.labels}, [f"# newdoc id = {_flat(recording)}"]
    parsed = parse(document.transcript, language).utterances
    for number, (line, utterance) in enumerate(zip(document.lines, parsed, strict=True)):
        if not utterance.morphology:
            continue
        tags = [(_item(r.annotator), tag) for r in line.readings for tag in r.tags if tag.label in names]
        words = _written_words(utterance)
        notes = {
            "sent_id": f"{'_'.join(recording.split())}-{number}",
            "speaker": utterance.speaker,
            "text": " ".join(form for form, _ in words),
            "spoken": utterance.text,
            "activity": utterance.activity,
            "annotators": ",".join(_item(reading.annotator) for reading in line.readings),
            "labels": ",".join(f"{annotator}:{tag.label}" for annotator, tag in tags if not tag.stop),
        }
        out += [f"# {name} = {_flat(text)}" for name, text in notes.items() if text]
        position = 1
        for form, morphs in words:
            if len(morphs) > 1:
                out.append("\t".join([f"{position}-{position + len(morphs) - 1}", form, *"_" * 8]))
            for morph in morphs:
                own = [f"{who}:{tag.label}" for who, tag in tags if tag.start <= (morph.token or 0) < tag.stop]
                out.append(_row(position, morph, line, own))
                position += 1
        out.append("")
    return "\n".join(out) + "\n"


def _written_words(utterance: Utterance) -> list[tuple[str, list[Morph]]]:
    words: list[list[Morph]] = []
    for morph in utterance.morphology:
        words += [] if morph.joined and words else [[]]
        words[-1].append(morph)
    forms = []
    for token, run in groupby(words, key=lambda morphs: morphs[0].token or 0):
        own, meant = list(run), utterance.tokens[token].intended
        whole = meant if len(meant) == len(own) else ["".join(morph.text for morph in morphs) for morphs in own]
        forms += [form if len(morphs) > 1 else morphs[0].text for form, morphs in zip(whole, own, strict=True)]
    return list(zip(forms, words, strict=True))


def _row(position: int, morph: Morph, line: Line, labels: Sequence[str]) -> str:
    token = line.utterance.tokens[morph.token or 0]
    misc = {
        "Corrected": "Yes" * morph.corrected,
        "Labels": ",".join(labels),
        "Omitted": "Yes" * morph.omitted,
        "Said": _item(token.text) if token.target else "",
    }
    extra = "|".join(f"{name}={value}" for name, value in misc.items() if value)
    fields = morph.text, morph.lemma, morph.pos, "", morph.features, str(morph.head or 0), morph.relation, "", extra
    return "\t".join([str(position), *(_flat(field) or "_" for field in fields)])


def _flat(text: str) -> str:
    return " ".join(text.split())


def _item(text: str) -> str:
    return "".join("_" if character in "|=,: \t" else character for character in text)

"""Two versions of a transcript that were made apart: how they differ, and what carries from one to the other."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from loquela.formats.chat.main_tier import write_main_tier
from loquela.language.names import mask_utterance
from loquela.study.database import Document, Line
from loquela.workbench.editing.carrying import match, moved_readings

Blocks = Iterator[tuple[bool, Sequence[Line], Sequence[Line]]]


def describe(line: Line) -> str:
    return f"{line.utterance.speaker}: {write_main_tier(replace(line.utterance, estimated=False))}"


def blocks(first: Document, second: Document) -> Blocks:
    """Runs of lines side by side, and whether they read the same."""
    old, new = ([describe(line) for line in document.lines] for document in (first, second))
    for how, a, a_stop, b, b_stop in SequenceMatcher(None, old, new).get_opcodes():
        yield how == "equal", first.lines[a:a_stop], second.lines[b:b_stop]


def carried_over(corrected: Document, file: Document) -> Document:
    """The file's version, with the corrected one's masks, pitch edits and target, and its labels on the same lines."""
    lines: list[Line] = []
    for same, old, new in blocks(corrected, file):
        for before, line in zip(old, new, strict=True) if same else ():
            moves = match(before.utterance.tokens, line.utterance.tokens)
            lines.append(Line(before.key, line.utterance, moved_readings(before.readings, moves)))
        lines += [] if same else _masked_as(old, new)
    target = corrected.choices.target
    target = target if any(speaker.id == target for speaker in file.header.speakers) else ""
    return Document(file.header, tuple(lines), replace(corrected.choices, source=file.choices.source, target=target))


def _masked_as(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Line]:
    """Whatever stands where a masked word stood is masked."""
    before, after = ([token for line in lines for token in line.utterance.tokens] for lines in (old, new))
    hidden = set()
    if any(token.masked for token in before):
        hidden = {
            i for token, indices in zip(before, match(before, after), strict=True) if token.masked for i in indices
        }
    start = 0
    for line in new:
        own = [index for index, token in enumerate(line.utterance.tokens) if token.vocal and start + index in hidden]
        start += len(line.utterance.tokens)
        yield replace(line, utterance=mask_utterance(line.utterance, (), own)) if own else line

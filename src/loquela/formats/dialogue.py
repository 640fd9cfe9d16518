"""Lines of talk, joined into utterances: what plain text and subtitles have in common."""

from collections.abc import Sequence

from loquela.formats.prefixes import Line
from loquela.formats.prose import read_prose
from loquela.formats.speakers import UNNAMED
from loquela.transcript import Span, Utterance


def read_lines(lines: Sequence[Line], continues: Sequence[bool]) -> list[Utterance]:
    """Utterances from lines, each joined to the one before where `continues` says so.

    A line with no speaker belongs to the last one named.
    """
    groups: list[tuple[str, list[Line]]] = []
    for line, joined in zip(lines, continues, strict=True):
        speaker = line.speaker or (groups[-1][0] if groups else UNNAMED)
        if groups and joined and groups[-1][0] == speaker:
            groups[-1][1].append(line)
        else:
            groups.append((speaker, [line]))
    utterances = []
    for speaker, group in groups:
        spans = [line.span for line in group if line.span]
        text = " ".join(line.text for line in group)
        utterances += read_prose(speaker, text, Span.around(spans) if spans else None, group[0].number)
    return utterances

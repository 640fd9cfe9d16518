"""Undoing one revision among later ones, and going back to an earlier one."""

from msgspec.structs import replace

from loquela.problems import LoquelaError
from loquela.study.database import Document, Line, Reading
from loquela.transcript import Transcript
from loquela.workbench.editing.base import with_lines
from loquela.workbench.editing.carrying import as_seen, match, moved_readings

_SINCE = "That cannot be undone, because the same place has been changed since.", "Restore a revision from the history."


def differing(a: Document, b: Document) -> set[int]:
    """The keys of the lines that are not the same in both."""
    first, second = ({line.key: line for line in document.lines} for document in (a, b))
    keys = first.keys() | second.keys()
    return {key for key in keys if first.get(key) is not second.get(key) and first.get(key) != second.get(key)}


def placeless(header: Transcript) -> Transcript:
    """A header apart from where its comments stand, which moves with every inserted utterance."""
    return replace(header, notes=tuple(replace(note, before=0) for note in header.notes), anchors=())


def _readings_on(line: Line, other: Line) -> dict[str, Reading]:
    moves = match(line.utterance.tokens, other.utterance.tokens)
    return {reading.annotator: reading for reading in moved_readings(line.readings, moves)}


def _reverted_line(now: Line, before: Line, after: Line) -> Line:
    reworded = as_seen(before.utterance) != as_seen(after.utterance) or before.readings == after.readings
    if reworded and as_seen(now.utterance) != as_seen(after.utterance):
        raise LoquelaError(*_SINCE)
    result = replace(now, utterance=before.utterance, assigned=before.assigned) if reworded else now
    readings, earlier = _readings_on(now, result), _readings_on(before, result)
    for annotator in {reading.annotator for reading in {*before.readings} ^ {*after.readings}}:
        readings.pop(annotator, None)
        readings |= {annotator: earlier[annotator]} if annotator in earlier else {}
    return replace(result, readings=tuple(readings[name] for name in sorted(readings)))


def reverted(now: Document, before: Document, after: Document) -> Document:
    """`now`, without what changed from `before` to `after`."""
    current, earlier, later = ({line.key: line for line in d.lines} for d in (now, before, after))
    for key in differing(before, after):
        if (key in current) != (key in later):
            raise LoquelaError(*_SINCE)
        if key not in earlier:
            gone = current.pop(key)
            if (as_seen(gone.utterance), gone.readings) != (as_seen(later[key].utterance), later[key].readings):
                raise LoquelaError(*_SINCE)
        else:
            current[key] = _reverted_line(current[key], earlier[key], later[key]) if key in later else earlier[key]
    order, place = [line.key for line in now.lines if line.key in current], 0
    places = {key: number for number, key in enumerate(order)}
    returning: dict[int, list[int]] = {}
    for key in earlier:  # a line that comes back follows the one that it followed before
        if key in places:
            place = places[key] + 1
        elif key not in later:
            returning.setdefault(place, []).append(key)
    keys = [key for place in range(len(order) + 1) for key in (*returning.get(place, ()), *order[place : place + 1])]
    choices = now.choices
    for name in choices.__struct_fields__:
        if getattr(before.choices, name) != getattr(after.choices, name):
            if getattr(choices, name) != getattr(after.choices, name):
                raise LoquelaError(*_SINCE)
            choices = replace(choices, **{name: getattr(before.choices, name)})
    if placeless(before.header) != placeless(after.header) and placeless(now.header) != placeless(after.header):
        raise LoquelaError(*_SINCE)
    base = before if placeless(now.header) == placeless(after.header) else now
    result = with_lines(replace(base, choices=choices), (current[key] for key in keys))
    if not {line.utterance.speaker for line in result.lines} <= {speaker.id for speaker in result.header.speakers}:
        raise LoquelaError(*_SINCE)
    return result


def restored(now: Document, earlier: Document, author: str) -> Document:
    """An earlier revision. Other annotators keep their labels, and the choice about the source file stands."""
    current = {line.key: line for line in now.lines}

    def line_of(line: Line) -> Line:
        if line.key not in current or current[line.key].readings == line.readings == ():
            return line
        others = [r for r in _readings_on(current[line.key], line).values() if r.annotator != author]
        own = [reading for reading in line.readings if reading.annotator == author]
        return replace(line, readings=tuple(sorted(others + own, key=lambda reading: reading.annotator)))

    choices = replace(earlier.choices, source=now.choices.source)
    return Document(earlier.header, tuple(map(line_of, earlier.lines)), choices)

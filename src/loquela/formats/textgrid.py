"""Praat TextGrids in text form, long or short."""

import re

from loquela.formats.tiers import Interval, Tier, read_tiers, write_tiers
from loquela.problems import LoquelaError
from loquela.transcript import Span, Transcript

# Praat reads only free-standing numbers, strings and flags. All else is comment, which is why both forms read alike.
_ITEMS = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|![^\n]*|\[[^\[\]\n]*\]|(?P<number>[-+]?\d+\.?\d*(?:[eE][-+]?\d{1,2})?)[^\s!]*|[^\s!=]+'
)
_SAVE_AGAIN = "Open it in Praat and choose 'Save as text file'."


class _Values:
    """The numbers and strings of a file, in order."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.items = (item for item in _ITEMS.finditer(source) if item.lastgroup)

    def take(self, kind: str) -> str:
        item = next(self.items, None)
        if item is None or item.lastgroup != kind:
            line = self.source.count("\n", 0, item.start() if item else None) + 1
            cause = f"The TextGrid has no {kind} where one belongs." if item else "The TextGrid is cut off."
            raise LoquelaError(cause, _SAVE_AGAIN, line=line)
        return item[kind]

    def text(self) -> str:
        return self.take("text").replace('""', '"')

    def number(self) -> float:
        return float(self.take("number")[:24])


def is_textgrid(source: str) -> bool:
    return bool(re.search(r'"ooTextFile[^"]*"[^"]*"TextGrid"', source[:500]))


def read_textgrid(source: str) -> Transcript:
    if not is_textgrid(source):
        raise LoquelaError("The file is not a TextGrid in Praat's text form.", _SAVE_AGAIN, line=1)
    values = _Values(source)
    values.text(), values.text(), values.number(), values.number()
    tiers = []
    for _ in range(0 if "<absent>" in source[:500] else int(values.number())):
        kind, name, _, _ = values.text(), values.text(), values.number(), values.number()
        intervals = []
        for _ in range(int(values.number())):
            start = values.number()
            end = values.number() if kind == "IntervalTier" else start
            label = values.text()
            if max(start, 0) < end:
                intervals.append((Span(max(0.0, start), end), label))
        tiers.append(Tier(name, intervals))
    return read_tiers(tiers, "textgrid")


def write_textgrid(transcript: Transcript) -> str:
    tiers = write_tiers(transcript) or [Tier("utterances", [])]
    end = max((span.end for tier in tiers for span, _ in tier.intervals), default=1.0)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        intervals = _fill_gaps(tier.intervals, end)
        lines.append(f"    item [{number}]:")
        fields = ['class = "IntervalTier"', f"name = {_quote(tier.name)}", "xmin = 0", f"xmax = {end}"]
        fields.append(f"intervals: size = {len(intervals)}")
        for index, (span, label) in enumerate(intervals, 1):
            fields += [f"intervals [{index}]:", f"    xmin = {span.start}", f"    xmax = {span.end}"]
            fields.append(f"    text = {_quote(label)}")
        lines += (f"        {field}" for field in fields)
    return "\n".join([*lines, ""])


def _fill_gaps(intervals: list[Interval], end: float) -> list[Interval]:
    filled: list[Interval] = []
    time = 0.0
    for span, label in intervals:
        if span.start > time:
            filled.append((Span(time, span.start), ""))
        filled.append((span, label))
        time = span.end
    return [*filled, (Span(time, end), "")] if time < end else filled


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'

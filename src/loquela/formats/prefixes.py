"""Who speaks on each line of a text or subtitle, in the layouts that people and transcription services use.

A label that is not recognised is counted as words, and joins two speakers into one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from msgspec import Struct
from msgspec.structs import replace

from loquela.formats.codes import read_remark
from loquela.formats.speakers import is_title
from loquela.transcript import Kind, Span

NAME = r"\w[\w .,'’+@-]{0,39}?"
_PREFIX = re.compile(
    rf"[*\[]{{0,2}}({NAME}(?: ?[(\[][^()\[\]]{{1,40}}[)\]])?)[*\]]{{0,2}} {{0,3}}[:：](?!(?<=\d:)\d|//)\**\s*(.*)",
    re.DOTALL,
)
_BRACKETED_PREFIX = re.compile(r"\[([^\[\]]{1,100})\]:\s*(.*)", re.DOTALL)
_LOOSE_PREFIX = re.compile(rf"(\[)?({NAME})(?(1)\]|( {{0,3}}\t| [-–—] |; ))\s*(.*)", re.DOTALL)
_LATER_PREFIX = re.compile(r"(?<=[.?!…\"”])\s(?=((?![a-z])\w{1,30}(?: \d\d?)?):\s)")
_QUALIFIED = re.compile(r"(.+?) ?[(\[](.+)[)\]]")
_NUMBERED = re.compile(r"(?:speaker|spk|sprecher|locuteur|화자|s|p)[ _]?\d*|[a-z]", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(?:\(?\d{1,5}(?:[.)]\s|\t| (?=[^\W\d]+:\s))|[-–•*·]\s)\s*")


class Line(Struct, frozen=True):
    """A line of a text file, or a subtitle."""

    number: int
    text: str
    span: Span | None = None
    speaker: str = ""


def split_prefix(text: str) -> tuple[str, str]:
    """What stands before a colon near the start, if anything, and the rest."""
    found = _BRACKETED_PREFIX.fullmatch(text) or _PREFIX.fullmatch(text)
    return (found[1].strip(), found[2]) if found else ("", text)


def is_label(prefix: str) -> bool:
    """Whether a prefix is, on its own, sure to be a speaker: `Child`, `MOT`, `Speaker 2`."""
    return is_title(prefix) or bool(_NUMBERED.fullmatch(prefix))


def is_like_name(text: str) -> bool:
    words = text.split()
    return 0 < len(words) <= 3 and not text[0].isdigit() and not any(word[0].islower() for word in words)


def without_list_marks(texts: Sequence[str]) -> list[str]:
    """Without the numbers or bullets of a list, if the lines are one. A number before a speaker is never said."""
    bare = [_LIST_MARK.sub("", text) for text in texts]
    listed = 2 * sum(a != b for a, b in zip(texts, bare, strict=True)) > max(len(texts), 2)
    return [b if listed or (a != b and is_label(split_prefix(b)[0])) else a for a, b in zip(texts, bare, strict=True)]


def take_prefixes(lines: Sequence[Line]) -> list[Line]:
    """The lines with their speakers moved out of the text. "He said: no" keeps its words."""
    lines = _by_colons(lines)
    lines = _by_other_signs(lines)
    known = {line.speaker.casefold() for line in lines}
    lines = [piece for line in lines for piece in _turns(line, known)]
    spellings = Counter(line.speaker for line in lines)
    usual = {speaker.casefold(): speaker for speaker, _ in reversed(spellings.most_common())}
    usual |= {slip.casefold(): title for slip in spellings if (title := _mistyped(slip, spellings))}
    return [replace(line, speaker=usual[line.speaker.casefold()]) for line in lines]


def _mistyped(speaker: str, counts: Counter[str]) -> str:
    """The title that a rare label such as `Chlid` stands for. Names that are alike may be two people's."""
    if counts[speaker] > 2 or not speaker.isalpha() or is_label(speaker):
        return ""
    titles = {t.casefold(): t for t, n in counts.most_common(10) if n > 2 and is_title(t) and t[0] == speaker[0]}
    return "".join(titles[near] for near in get_close_matches(speaker.casefold(), titles, 1, 0.8))


def _by_colons(lines: Sequence[Line]) -> list[Line]:
    split = [split_prefix(line.text) for line in lines]
    plain = {prefix.casefold() for prefix, _ in split}
    for index, (prefix, rest) in enumerate(split):
        # "Child (laughing):" is the child; "Child (Tim):" may be one of two.
        found = None if lines[index].text.startswith("[") else _QUALIFIED.fullmatch(prefix)
        if found and (found[2][0].islower() or found[1].casefold() in plain):
            split[index] = found[1], f"{{{found[2]}}} {rest}" if rest else ""
    counts = Counter(prefix.casefold() for prefix, _ in split if prefix)
    prefixed = counts.total()
    dialogue = 2 * prefixed >= len(lines) or any(map(is_label, counts))
    throughout = prefixed == len(lines) > 1

    def names_speaker(prefix: str) -> bool:
        repeated = counts[prefix.casefold()] > 1
        if " " in prefix and not is_like_name(prefix):
            return is_label(prefix) or (repeated and len(counts) > 1 and 5 * prefixed >= 4 * len(lines))
        return is_label(prefix) or (dialogue and (is_like_name(prefix) or repeated or throughout))

    return [
        replace(line, speaker=prefix, text=rest)
        if prefix and not line.speaker and (line.text.startswith(f"[{prefix}]:") or names_speaker(prefix))
        else line
        for line, (prefix, rest) in zip(lines, split, strict=True)
    ]


def _by_other_signs(lines: Sequence[Line]) -> list[Line]:
    """`[Child] ...`, or a tab, dash or semicolon for the colon. Speech has those too, so they need more evidence."""
    known = {line.speaker.casefold() for line in lines}
    matches = [None if line.speaker else _LOOSE_PREFIX.fullmatch(line.text) for line in lines]
    found = [one if one and read_remark(one[2]).kind is Kind.COMMENT else None for one in matches]
    counts = Counter(one[2].casefold() for one in found if one and (is_like_name(one[2]) or is_label(one[2])))
    recurring = {name for name, count in counts.items() if count > 1 or is_label(name)}
    if 2 * sum(counts[name] for name in recurring) > len(lines) > 1:
        known |= counts.keys()

    def names_speaker(one: re.Match[str]) -> bool:
        set_off = one[1] or one[3].endswith("\t")
        return one[2].casefold() in known or bool(set_off and len(one[2]) > 1 and is_label(one[2]))

    return [
        replace(line, speaker=one[2], text=one[4]) if one and names_speaker(one) else line
        for line, one in zip(lines, found, strict=True)
    ]


def _turns(line: Line, known: set[str]) -> Iterator[Line]:
    """A line cut wherever a speaker's prefix follows the end of a sentence."""
    start, speaker = 0, line.speaker
    for found in _LATER_PREFIX.finditer(line.text) if len(known) > 1 or line.speaker else ():
        if found[1].casefold() in known or (len(found[1]) > 1 and is_label(found[1])):
            yield replace(line, text=line.text[start : found.start()].strip(), speaker=speaker)
            start, speaker = found.end(1) + 1, found[1]
    yield replace(line, text=line.text[start:].strip(), speaker=speaker) if start else line

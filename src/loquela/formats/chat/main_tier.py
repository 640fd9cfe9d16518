"""The words and codes of one CHAT utterance, to the model and back."""

import re
from collections import defaultdict

from msgspec.structs import replace

from loquela.formats.chat.words import read_word, write_word
from loquela.formats.clock import to_milliseconds
from loquela.formats.codes import label_of
from loquela.formats.limits import MAX_BRACKET_DEPTH
from loquela.transcript import Ending, Kind, Label, Mark, Span, Token, Utterance

_BULLET = r"\x15[^\x15]*\x15|•\d+_\d+-?•|(?<!\S)\d{1,9}_\d{1,9}(?!\S)"
_TERMINATOR = r"\+(?:\.\.[.?]|!\?|//?[.?]|\"/?\.|=?\.)|[.?!]+"
_ITEMS = re.compile(
    rf"(?P<words>(?:[^\W\d_]++(?:'[a-z]++)? )++)|(?P<bullet>{_BULLET})|\[(?P<code>[^\[\]]*)\]|(?P<end>{_TERMINATOR})"
    r"|(?P<other>\+[<,\"^+≈≋]|[,;„‡“”‹›〔〕]|(?:\([\d:.]*\)|(?<=\d)[.,](?=\d)|\.(?=\w)|[^\s<>\[\]\x15,;„‡“”‹›〔〕.?!+]"
    r"|\+(?![./!\"=]))+)|(?P<sign>\S)"
)
_ENDINGS = {
    ".": Ending.STATEMENT,
    "?": Ending.QUESTION,
    "!": Ending.EXCLAMATION,
    "+...": Ending.ABANDONED,
    "+/.": Ending.INTERRUPTED,
    "+..?": Ending.PROMPT,
    "": Ending.UNMARKED,
    "+//.": Ending.ABANDONED,
    "+//?": Ending.ABANDONED,
    "+/?": Ending.INTERRUPTED,
    "+!?": Ending.QUESTION,
    '+"/.': Ending.STATEMENT,
    '+".': Ending.STATEMENT,
    "+.": Ending.STATEMENT,
    "+=.": Ending.STATEMENT,
}
_TERMINATORS = {ending: terminator for terminator, ending in reversed(_ENDINGS.items())}
_CODES = {"/": Label.REPETITION, "//": Label.REVISION, "/-": Label.FALSE_START, "/?": Label.MAZE, "e": Label.ASIDE}
_CODES |= {"*": Label.ERROR, "<": Label.OVERLAP, ">": Label.OVERLAP, "///": Label.REVISION}
_WRITTEN_CODES = {label: code for code, label in reversed(_CODES.items())}
_SCOPED = re.compile(r"(?:=[!?]?|%\w*:?|#)\s*(.*)|[?]|!!?|\^c.*|c", re.DOTALL)
_ESTIMATED = Mark(Label.CODE, note="time_estimated")
_TIMES = re.compile(r"(\d{1,12})_(\d{1,12})-?[\x15•]?$")


def _read_bullet(bullet: str) -> Span | None:
    """The times in a bullet, old or new style; `None` where it has none or they do not run forwards."""
    found = _TIMES.search(bullet)
    return Span(start / 1000, end / 1000) if found and (start := int(found[1])) < (end := int(found[2])) else None


def write_bullet(span: Span) -> str:
    return f"\x15{to_milliseconds(span.start)}_{to_milliseconds(span.end)}\x15"


def read_main_tier(speaker: str, text: str) -> tuple[Utterance, list[str]]:
    """An utterance, and the faults that were read past."""
    tokens: list[Token] = []
    marks: list[Mark] = []
    faults: list[str] = []
    spans: list[Span] = []
    opened: list[int] = []
    group = None  # where the last closed <group> began, until another token follows
    terminator = ""
    for item in _ITEMS.finditer(text):
        part = item.lastgroup
        if part == "words" or part == "other":
            tokens += map(read_word, item[0].split())
            group = None
        elif part == "code":
            start = len(tokens) - 1 if group is None else group
            _read_code(item["code"].strip(), tokens, start, marks, faults)
        elif part == "end":
            terminator = item[0]
        elif part == "bullet":
            if span := _read_bullet(item[0]):
                spans.append(span)
            else:
                faults.append("A time bullet does not end after it starts, and was left out.")
        elif item[0] == "<" and len(opened) < MAX_BRACKET_DEPTH:
            opened.append(len(tokens))
        elif item[0] == ">" and opened:
            group = opened.pop()
        else:
            faults.append("A bracket or sign has no partner.")
    if opened:
        faults.append("A bracket or sign has no partner.")
    if "⌈" in text or "⌊" in text or text.startswith("+<"):
        marks.append(Mark(Label.OVERLAP, note="+<"))
    estimated = _ESTIMATED in marks
    if terminator not in _ENDINGS:
        terminator = "?" if "?" in terminator else "!" if "!" in terminator else "+..." if "..." in terminator else "."
    ending = _ENDINGS[terminator]
    utterance = Utterance(
        speaker,
        tuple(tokens),
        ending,
        tuple(mark for mark in marks if mark != _ESTIMATED) if estimated else tuple(marks),
        estimated=estimated,
        span=Span.around(spans) if spans[1:] else spans[0] if spans else None,
        terminator="" if _TERMINATORS[ending] == terminator else terminator,
    )
    return utterance, faults


def _read_code(code: str, tokens: list[Token], start: int, marks: list[Mark], faults: list[str]) -> None:
    stop = len(tokens)
    if code.startswith("+"):
        marks.append(Mark(label_of(code[1:]), note=code[1:].strip()))
    elif code.startswith("^ "):
        tokens.append(Token(code[2:].strip(), Kind.COMMENT))
    elif code.startswith(("- ", "^c")):
        tokens.append(Token(f"[{code}]", Kind.SYMBOL))
    elif not 0 <= start < stop:
        tokens.append(Token(code, Kind.COMMENT))
        faults.append("A code in square brackets has no word before it, and was read as a comment.")
    elif code in _CODES:
        label = _CODES[code]
        marks.append(Mark(label, start, stop, "" if _WRITTEN_CODES[label] == code else code))
    elif code.startswith(":") and not code.startswith("::") and start == stop - 1:
        target = " ".join(read_word(word).text for word in code[1:].split())
        tokens[-1] = replace(tokens[-1], target="" if tokens[-1].masked else target)
    elif code.startswith("*"):
        marks.append(Mark(Label.ERROR, start, stop, code))
    elif re.fullmatch(r"[<>]\d+", code):
        marks.append(Mark(Label.OVERLAP, start, stop, code))
    elif times := re.fullmatch(r"x\s*(\d{1,4})", code):
        marks.append(Mark(Label.SAID_TIMES, start, stop, times[1]))
    elif (scoped := _SCOPED.fullmatch(code)) or code.startswith(":"):
        describes = scoped and scoped[1] and code.startswith(("=!", "%"))
        marks.append(Mark(label_of(scoped[1]) if scoped and describes else Label.CODE, start, stop, code))
    else:
        marks.append(Mark(Label.CODE, start, stop, code))
        faults.append("A code in square brackets is not one of CHAT's, and was kept as a comment.")


def write_main_tier(utterance: Utterance) -> str:
    """The tokens, codes and terminator of an utterance, without its speaker or time."""
    items = [write_word(token) + (f" [: {token.target}]" if token.target else "") for token in utterance.tokens]
    codes: dict[tuple[int, int], list[str]] = defaultdict(list)
    for mark in utterance.marks:
        if mark.stop:
            for scope in _nested(mark.start, mark.stop, list(codes)):
                codes[scope].append(f" [{_write_code(mark)}]")
    for start, stop in sorted(codes, key=lambda scope: scope[1] - scope[0]):
        if stop - start > 1 or utterance.tokens[start].kind is Kind.COMMENT:
            items[start] = "<" + items[start]
            items[stop - 1] += ">"
        items[stop - 1] += "".join(codes[start, stop])
    items.append(terminator_of(utterance))
    items += [f"[+ {mark.note or mark.label}]" for mark in utterance.marks if not mark.stop and mark.note != "+<"]
    if utterance.estimated:
        items.append(f"[+ {_ESTIMATED.note}]")
    return " ".join(filter(None, items))


def terminator_of(utterance: Utterance) -> str:
    return utterance.terminator or _TERMINATORS[utterance.ending]


def _nested(start: int, stop: int, others: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """A scope, cut wherever it crosses the edge of another: CHAT's brackets can only nest."""
    for other_start, other_stop in others:
        if start < other_start < stop < other_stop:
            return _nested(start, other_start, others) + _nested(other_start, stop, others)
        if other_start < start < other_stop < stop:
            return _nested(start, other_stop, others) + _nested(other_stop, stop, others)
    return [(start, stop)]


def _write_code(mark: Mark) -> str:
    note = mark.note
    if mark.label is Label.SAID_TIMES:
        return f"x {note}"
    if not note:
        return _WRITTEN_CODES.get(mark.label, f"% {mark.label}")
    if note in _CODES or note.startswith(("*", ":", "<", ">")) or _SCOPED.fullmatch(note):
        return note
    return f"* {note}" if mark.label is Label.ERROR else f"% {note}"

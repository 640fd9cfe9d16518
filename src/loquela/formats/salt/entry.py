"""The words and codes of one SALT utterance, to the model and back."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from loquela.formats.clock import format_clock, parse_clock
from loquela.formats.codes import MASK_CODES, QUOTED, label_of, read_remark
from loquela.formats.salt.slashes import read_slashed, write_slashed
from loquela.transcript import MASK, MAZES, Affix, Ending, Kind, Label, Mark, Morph, Token, Utterance

AffixRule = Callable[[str, Sequence[Morph]], Sequence[Affix]]
"""Which of a word's affixes SALT would slash."""

_ITEMS = re.compile(
    r"\{(?P<remark>[^{}]*)\}|\[(?P<code>[^\[\]]*)\]\*?|(?P<pause>(?<![^\s(<])\d*:\d*(?![^\s)>.?!~^,]))|(?P<event>(?<!\S)\.[^\W\d]+)"
    r"|(?P<word>(?:[^\s(){}\[\]<>.,;?!~^\"“”]|(?<=\w)\.(?=\w)|(?<=\d),(?=\d))+)|(?P<sign>\(\(|\)\)|[^\s\"“”])"
)
_ENDINGS = {
    ".": Ending.STATEMENT,
    "?": Ending.QUESTION,
    "!": Ending.EXCLAMATION,
    ">": Ending.ABANDONED,
    "^": Ending.INTERRUPTED,
    "~": Ending.PROMPT,
    "": Ending.UNMARKED,
}
_SIGNS = {ending: sign for sign, ending in _ENDINGS.items()}
_OPENERS = {"(": Label.MAZE, "((": Label.ASIDE, "<": Label.OVERLAP}
_CLOSERS = {")": Label.MAZE, "))": Label.ASIDE, ">": Label.OVERLAP}
_TARGET = re.compile(r"(?:target|ew|eo|ep):\s*([^:]+)", re.IGNORECASE)
_UNSPOKEN = {"untranscribed": Token("www", Kind.UNTRANSCRIBED)}
_NONWORD = "vocalization: "


def read_entry(speaker: str, text: str) -> tuple[Utterance, list[str]]:
    """An utterance, and the faults that were read past."""
    entry = _Entry()
    text = QUOTED.sub(r"\1", text.replace("’", "'").replace("…", "."))
    for item in _ITEMS.finditer(text):
        match item.lastgroup:
            case "word":
                entry.word(item[0])
            case "sign":
                entry.sign(item[0])
            case "code":
                attached = item.start() > 0 and not re.match(r"[\s.?!>^~]", text[item.start() - 1])
                entry.code(item["code"].strip(), attached=attached, fragment=item[0].endswith("*"))
            case "pause":
                seconds = parse_clock(item[0])
                entry.tokens.append(Token(f"{seconds:g}" if seconds else ".", Kind.PAUSE))
            case "event":
                entry.tokens.append(Token(item[0][1:], Kind.EVENT))
            case _:
                entry.remark(item["remark"].strip())
    return entry.finish(speaker), entry.faults


class _Entry:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.marks: list[Mark] = []
        self.morphs: dict[int, Morph] = {}
        self.opened: dict[Label, int] = {}
        self.faults: list[str] = []
        self.ending = Ending.UNMARKED

    def word(self, item: str) -> None:
        if not any(character.isalnum() for character in item):
            return
        index = len(self.tokens)
        self.ending = Ending.UNMARKED
        slashed, _, root = item.strip("*%:").partition("|")
        root, slash, suffixes = root.partition("/")
        text, morph = read_slashed(slashed + slash + suffixes, root)
        if re.fullmatch(r"[Xx]{1,3}", item):
            token = Token("xxx", Kind.UNINTELLIGIBLE)
        elif item.startswith("*"):
            token = Token(text, Kind.OMITTED)
        elif item.endswith("*") or "*_" in item:
            token = Token(text.replace("*", ""), Kind.FRAGMENT)
        else:
            token = Token(slashed if slash else text, form="o" if item.startswith("%") else "")
            self.morphs[index] = replace(morph, token=index)
        if "/*" in item:
            self.marks.append(Mark(Label.ERROR, index, index + 1, "0" + item.partition("/*")[2]))
        self.tokens.append(token)

    def sign(self, sign: str) -> None:
        if sign == "))" and Label.ASIDE not in self.opened:
            sign = ")"
        if sign in _OPENERS and _OPENERS[sign] not in self.opened:
            self.opened[_OPENERS[sign]] = len(self.tokens)
        elif sign in _CLOSERS and _CLOSERS[sign] in self.opened:
            start = self.opened.pop(_CLOSERS[sign])
            if start < len(self.tokens):
                self.marks.append(Mark(_CLOSERS[sign], start, len(self.tokens)))
        elif sign in _ENDINGS:
            self.ending = _ENDINGS[sign]
        elif sign in ",;":
            self.tokens.append(Token(",", Kind.SYMBOL))
        else:
            self.faults.append("A bracket has no partner.")

    def code(self, code: str, *, attached: bool, fragment: bool) -> None:
        index = len(self.tokens) - 1
        if not attached or index < 0:
            self.marks.append(Mark(label_of(code), note=code))
            return
        if code.lower() in MASK_CODES:
            self.tokens[index] = Token(MASK, masked=True)
            self.morphs[index] = Morph(MASK, affixes=self.morphs.get(index, Morph("")).affixes, token=index)
            return
        if fragment:
            self.tokens[index] = replace(self.tokens[index], kind=Kind.FRAGMENT)
            self.morphs.pop(index, None)
        if target := _TARGET.fullmatch(code):
            self.tokens[index] = replace(self.tokens[index], target=read_slashed(target[1])[0])
        if not code.lower().startswith("target:"):
            self.marks.append(Mark(label_of(code), index, index + 1, code))

    def remark(self, text: str) -> None:
        if text.startswith(_NONWORD):
            self.tokens.append(Token(text.removeprefix(_NONWORD), Kind.NONWORD))
        elif text:
            self.tokens.append(_UNSPOKEN.get(text) or read_remark(text))

    def finish(self, speaker: str) -> Utterance:
        if self.opened:
            self.faults.append("A bracket has no partner.")
        utterance = Utterance(speaker, tuple(self.tokens), self.ending, tuple(self.marks))
        skipped = utterance.set_apart
        return replace(utterance, morphology=tuple(m for index, m in self.morphs.items() if index not in skipped))


def write_entry(utterance: Utterance, slashes: AffixRule) -> str:
    """The words, codes and ending of an utterance, without its speaker."""
    morphs: dict[int | None, list[Morph]] = defaultdict(list)
    for morph in utterance.morphology:
        morphs[morph.token].append(morph)
    items = [_write_token(token, morphs[index], slashes) for index, token in enumerate(utterance.tokens)]
    coded = []
    for mark in utterance.marks:
        code = _write_code(mark)
        if not mark.stop:
            coded.append(f" [{code or mark.label.upper()}]")
        elif code and utterance.tokens[mark.stop - 1].vocal and "/*" not in items[mark.stop - 1]:
            items[mark.stop - 1] += f"[{code}]"
    fillers = {index for index, token in enumerate(utterance.tokens) if token.kind in (Kind.FILLER, Kind.FRAGMENT)}
    asides = utterance.marked(frozenset({Label.ASIDE}))
    _bracket(items, (utterance.mazed | fillers) - asides, "(", ")")
    _bracket(items, asides, "((", "))")
    _bracket(items, utterance.marked(frozenset({Label.OVERLAP})), "<", ">")
    return (" ".join(filter(None, items)).replace(" ,", ",") or "{}") + "".join(coded) + _SIGNS[utterance.ending]


def _write_token(token: Token, morphs: list[Morph], slashes: AffixRule) -> str:
    text = re.sub(r"[\s(){}\[\]<>,;?!~^*%/|\"]+", "_", token.text)
    match token.kind:
        case Kind.WORD | Kind.FILLER:
            if token.masked:
                return f"{text}[MASKED]"
            if morphs and not morphs[0].pos:
                text = morphs[0].notation
            elif morphs:
                text = write_slashed(text, morphs[0].lemma, slashes(token.text, morphs))
            if re.fullmatch(r"[Xx]{1,3}", text):
                text += "|letter_x"
            target = f"[TARGET:{token.target}]" if token.target else ""
            return ("%" if token.form == "o" else "") + text + target
        case Kind.FRAGMENT:
            return f"{text}*"
        case Kind.OMITTED:
            return f"*{text}"
        case Kind.UNINTELLIGIBLE:
            return "XX"
        case Kind.PAUSE:
            seconds = round(parse_clock(token.text) or 0)
            return format_clock(seconds).removeprefix("0") if seconds else ":"
        case Kind.SYMBOL:
            return "," if token.text == "," else ""
        case Kind.UNTRANSCRIBED:
            return "{untranscribed}"
    prefix = _NONWORD if token.kind is Kind.NONWORD else ""
    return f"{{{prefix}{re.sub('[{}]', '', token.text)}}}"


def _write_code(mark: Mark) -> str:
    if mark.label in MAZES or mark.label in (Label.ASIDE, Label.OVERLAP):
        return ""
    if mark.label is Label.SAID_TIMES:
        return f"TIMES:{mark.note}"
    note = re.sub(r"[\s\[\]]+", "_", mark.note)
    return note if note and label_of(note) is mark.label else mark.label.upper()


def _bracket(items: list[str], indices: set[int], left: str, right: str) -> None:
    """Put each run of the items with these indices in brackets."""
    for index in indices:
        opens, closes = index - 1 not in indices, index + 1 not in indices
        items[index] = (left if opens else "") + items[index] + (right if closes else "")

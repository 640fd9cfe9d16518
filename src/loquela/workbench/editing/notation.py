"""An utterance as the text that a person edits, in SALT's or CHAT's notation, and back."""

import re
import unicodedata
from collections.abc import Iterator

from msgspec.structs import replace

from loquela.formats.chat.main_tier import read_main_tier, write_main_tier
from loquela.formats.prose import sentences
from loquela.formats.salt.entry import read_entry, write_entry
from loquela.language import Language
from loquela.language.disfluency import mark_disfluencies, maze_kind
from loquela.problems import LoquelaError
from loquela.transcript import MAZES, Kind, Label, Mark, Transcript, Utterance
from loquela.workbench.editing.base import Style, check_size

MAX_SENTENCES = 200

_CHAT_SIGNS = re.compile(r"\[[/:*+=%^<>!?-]|\[(?:e|x \d+)\]|(?<![^\s<])(?:&\S|0[^\W\d]|\+\S|\([\d:]*\.[.\d]*\))|\w@\w")
_SALT_SIGNS = re.compile(
    r"(?<!\S)\(+[^\s.][^()]*\)+(?!\w)|\w\*|(?<!\w)\*\w|\w/\*?(?:3?s|z|e[dn]|ing|\w?'\w+)\b|\w\[|[{^~]|\bX{1,3}\b|>$"
)
# SALT's commonest codes, for those who type them into a line that is in CHAT's notation.
_SALT_TO_CHAT = [
    (re.compile(r"(?<=\w)\[(?:EW|EO|EP):([^\[\]]+)\]", re.IGNORECASE), r" [: \1] [*]"),
    (re.compile(r"\(\(([^()]+)\)\)"), r"<\1> [e]"),
    (re.compile(r"(?<!\S)\((?![\d:.]*\))([^()]+)\)(?![^\s,.?!])"), r"<\1> [/?]"),
    (re.compile(r"(?<![^\s<])\*(?=\w)"), "0"),
    (re.compile(r"(?<![^\s<])(\w+)\*(?![^\s>,.?!])"), r"&+\1"),
    (re.compile(r"(?<![^\s<])X{1,3}(?![^\s>,.?!])"), "xxx"),
    (re.compile(r"\{([^{}]+)\}"), r"[^ \1]"),
]
_BROKEN_OFF = re.compile(r"(?<![^\s<(])([^\W\d][\w']*)-(?![^\s,>)])")
_STUMBLES = (Kind.FILLER, Kind.FRAGMENT)


def read_typed(text: str, style: Style, language: Language, format: str) -> list[Utterance]:
    """One utterance, with no speaker, for each sentence. `format` is that of the transcript that they will join."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("…", "...").split())
    parts = [part.strip() for sentence in sentences(text) for part in _broken_off_parts(sentence)]
    if len(parts) > MAX_SENTENCES:
        remedy = "Enter fewer at a time, or add them to the study as a transcript file."
        raise LoquelaError(f"That is more than {MAX_SENTENCES} sentences.", remedy)
    utterances = [utterance for part in parts if (utterance := _read(part, style, language, format)).tokens]
    check_size(utterances)
    return utterances


def _broken_off_parts(sentence: str) -> Iterator[str]:
    """SALT's `>`, `^` and `~` end an utterance too, unless the first closes a `<`."""
    start = depth = 0
    for found in () if _CHAT_SIGNS.search(sentence) else re.finditer(r"\{[^{}]*\}|\[[^][]*\]|<|[>^~](?!\w)", sentence):
        if found[0] == "<" or (found[0] == ">" and depth):
            depth += 1 if found[0] == "<" else -1
        elif found[0] in ">^~" and sentence[found.end() :].strip():
            yield sentence[start : found.end()]
            start = found.end()
    yield sentence[start:]


def _read(text: str, style: Style, language: Language, format: str) -> Utterance:
    if _CHAT_SIGNS.search(text) or (style == "chat" and not _SALT_SIGNS.search(text)):
        for pattern, replacement in _SALT_TO_CHAT:
            text = pattern.sub(replacement, text)
        utterance, faults = read_main_tier("", _BROKEN_OFF.sub(r"&+\1", text))
    else:
        text = re.sub(r"\bxxx\b", "XX", _BROKEN_OFF.sub(r"\1*", re.sub(r"\.\.\.$", ">", text)))
        utterance, faults = read_entry("", text)
        if format != "slt" and "/" not in text:
            utterance = replace(utterance, morphology=())
    faults += ["A code has no word." for token in utterance.tokens if token.vocal and not token.text]
    if faults:
        raise LoquelaError(faults[0].split(", and ")[0].rstrip(".") + ".", "Correct it, and save again.")
    check_size([utterance])
    utterance = mark_disfluencies(Transcript((utterance,), (), "cha"), language).utterances[0]
    marks = (mark if format == "slt" else named_maze(utterance, mark) for mark in utterance.marks)
    return replace(utterance, marks=tuple(mark for mark in marks if mark), span=None)


def named_maze(utterance: Utterance, mark: Mark) -> Mark | None:
    """A plain maze as the repetition or revision that it is. Fillers and fragments need no mark to be a maze."""
    if mark.label is not Label.MAZE:
        return mark
    if all(utterance.tokens[index].kind in _STUMBLES for index in mark.indices):
        return None
    return replace(mark, label=maze_kind(utterance, mark) or Label.MAZE)


def write_typed(utterance: Utterance, style: Style, language: Language, format: str) -> str:
    if style_for(utterance, style, language, format) == "salt":
        return _as_salt(utterance)
    return write_main_tier(replace(utterance, estimated=False))


def style_for(utterance: Utterance, style: Style, language: Language, format: str) -> Style:
    """SALT's notation gives way to CHAT's where it would lose something."""
    if style == "chat" or not utterance.tokens:
        return style
    try:
        return (
            "salt" if _essence(_read(_as_salt(utterance), style, language, format)) == _essence(utterance) else "chat"
        )
    except LoquelaError:
        return "chat"


def _as_salt(utterance: Utterance) -> str:
    """With the slashes that a person typed, and no others."""
    slashed = utterance.morphology and not utterance.morphology[0].pos
    plain = utterance if slashed else replace(utterance, morphology=())
    return write_entry(plain, lambda _word, _morphs: ()).replace("{}", "")


def _essence(utterance: Utterance) -> object:
    tokens = [
        (t.text, t.kind is Kind.WORD or t.kind is Kind.FILLER or t.kind, t.target, t.form) for t in utterance.tokens
    ]
    others = {(m.label, m.start, m.stop) for m in utterance.marks if m.label not in MAZES}
    return tokens, others, utterance.mazed | _stumbles(utterance), utterance.ending


def _stumbles(utterance: Utterance) -> set[int]:
    return {index for index, token in enumerate(utterance.tokens) if token.kind in _STUMBLES}

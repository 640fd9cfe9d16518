"""Speech as people type it into a text file, subtitle or interval: sentences, with or without CHAT codes."""

import re
from itertools import accumulate, pairwise

from msgspec.structs import replace

from loquela.formats.chat.main_tier import read_main_tier, write_main_tier
from loquela.formats.chat.words import write_word
from loquela.formats.codes import QUOTED, read_remark
from loquela.formats.limits import check_passage
from loquela.transcript import Kind, Span, Utterance

_SIGNS = str.maketrans({"…": "...", "。": ".", "？": "?", "！": "!", "，": ",", "«": "", "»": "", "¿": "", "¡": ""})
_ABBREVIATION = re.compile(
    r"(?<![\w.])(Mr|Mrs|Ms|Dr|Prof|St|Mme|Mlle|Hr|Fr|Nr|vs|bzw|ca|z\. ?B|(?:[^\W\d]\.)+[^\W\d])\.(?=\s+\w)"
)
_BRACKETED = re.compile(
    r"(?P<chat>\[(?:[/*=:%+^#!?<>-][^\[\]]*|e|x ?\d+)\]|(?<!\S)\([\d:.]*\.\d*\)|&[{}]\S+)"
    r"|\[(?P<remark>[^\[\]]+)\]|\{(?P<braced>[^{}]*)\}|\(\((?P<doubled>[^()]*)\)\)"
    r"|(?<![^\s,.?!])\((?P<aside>[^()]+)\)(?![^\s,.?!])|<(?P<tag>[\w /-]+)>(?!\s*[\[>])"
)
_LOOSE = [
    (QUOTED, r"\1"),
    (re.compile(r"(?<![\w&+~=*-])([^\W\d][\w']{0,40})-(?=[\s,]|$)"), r"&+\1"),
    (re.compile(r"(?<![+.(])\.{2,9}$"), " +..."),
    (re.compile(r"(?<![+.(])\.{2,9}(?=[\s\w])"), " (..) "),
    (re.compile(r"(?<=[\w\s])(?:--|—)$"), " +/."),
    (re.compile(r"--|—"), " "),
]
_SENTENCE_END = re.compile(r"\[[^\[\]]*\]|\([\d:.]*\)|(?P<end>[.?!][\"”']?(?:\s*\[\+[^\[\]]*\])*+)\s+(?=\S)")
_FINISHED = re.compile(r"[.?!…。？！][\"”'»\s]*(?:\[[^\[\]]*\])?$")


def is_finished(text: str) -> bool:
    """Whether a piece of text ends its sentence."""
    return bool(_FINISHED.search(text[-100:]))


def sentences(text: str) -> list[str]:
    """The text cut after each sentence. Abbreviations lose their full stop."""
    text = _ABBREVIATION.sub(r"\1", text)
    cuts = [0, *(found.end() for found in _SENTENCE_END.finditer(text) if found["end"]), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts)]


def read_prose(speaker: str, text: str, span: Span | None = None, line: int | None = None) -> list[Utterance]:
    """One utterance for each sentence. Several sentences share the span by their lengths, as an estimate."""
    check_passage(text, line)
    text = _BRACKETED.sub(_as_chat, _ABBREVIATION.sub(r"\1", " ".join(text.translate(_SIGNS).split())))
    for pattern, replacement in _LOOSE:
        text = pattern.sub(replacement, text)
    read = (read_main_tier(speaker, sentence)[0] for sentence in sentences(text))
    utterances = [replace(utterance, line=line) for utterance in read if utterance.tokens]
    if span is None or len(utterances) < 2:
        return [replace(utterance, span=span) for utterance in utterances]
    lengths = [0, *accumulate(len(utterance.text) + 1 for utterance in utterances)]
    times = [round(span.start + span.duration * length / lengths[-1], 3) for length in lengths]
    return [
        replace(utterance, span=Span(times[index], times[index + 1]), estimated=True)
        for index, utterance in enumerate(utterances)
    ]


def _as_chat(found: re.Match[str]) -> str:
    if found["chat"] or found.lastgroup is None:
        return found[0]
    inside = found[found.lastgroup]
    token = read_remark(inside)
    if token.kind is Kind.COMMENT and found.lastgroup == "aside":
        return f" <{inside.strip('.?! ')}> [e] "
    if token.kind is Kind.COMMENT and found.lastgroup == "tag" and " " in inside:
        return inside
    return f" {write_word(token)} "


def write_prose(utterance: Utterance) -> str:
    """An utterance as a sentence, with CHAT's codes wherever plain words would lose something."""
    text = write_main_tier(utterance)
    return re.sub(r"(?<=\w) ([,.?!])(?= |$)", r"\1", text if utterance.tokens else f"0 {text}".strip())

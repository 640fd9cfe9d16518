"""Lemmas, parts of speech, features and dependencies of what a speaker meant to say, tied to the tokens."""

from collections.abc import Collection, Sequence
from functools import cache

from msgspec.structs import replace

from loquela.language import PARSED_NAMES, parser
from loquela.language.base import Grammar, Language
from loquela.language.parser import Text
from loquela.memory import FORGETFUL, Memory, Recent
from loquela.problems import LoquelaError
from loquela.transcript import Ending, Kind, Morph, Token, Transcript, Utterance

_CLOSING = {Ending.QUESTION: "?", Ending.EXCLAMATION: "!"}


def parse(
    transcript: Transcript, language: Language, *, memory: Memory = FORGETFUL, speakers: Collection[str] | None = None
) -> Transcript:
    """The transcript with the parser's morphology in place of its own, for these speakers or all.

    Utterances that a person corrected stay as they are. Raises `LoquelaError` where no parser can be had.
    """
    utterances = list(transcript.utterances)
    chosen = [index for index, u in enumerate(utterances) if speakers is None or u.speaker in speakers]
    for index, parsed in zip(chosen, _parse([utterances[index] for index in chosen], language, memory), strict=True):
        utterances[index] = parsed
    return replace(transcript, utterances=tuple(utterances))


def parse_utterance(utterance: Utterance, language: Language) -> Utterance:
    """One utterance as `parse` gives it. It takes milliseconds once the model is loaded."""
    return _parse([utterance], language, FORGETFUL)[0]


def parse_missing(transcript: Transcript, language: Language, *, memory: Memory = FORGETFUL) -> Transcript:
    """For writing CHAT: a transcript keeps the `%mor` lines that it has, and other utterances are parsed."""
    tagged = [bool(u.morphology and u.morphology[0].pos) for u in transcript.utterances]
    bare = [u for u, done in zip(transcript.utterances, tagged, strict=True) if not done]
    parsed = iter(_parse(bare, language, memory))
    merged = (u if done else next(parsed) for u, done in zip(transcript.utterances, tagged, strict=True))
    return replace(transcript, utterances=tuple(merged))


def is_babble(token: Token) -> bool:
    """CHAT's babbling, word play, sounds and phonetic spellings count as words, but mean nothing that we can know."""
    return token.form in ("b", "u", "wp", "o") and not token.target


def is_corrected(utterance: Utterance) -> bool:
    return any(morph.corrected for morph in utterance.morphology)


def correct(morph: Morph, language: Language, **changes: str | int) -> Morph:
    """A morph with a person's `lemma`, `pos`, `features`, `head` or `relation`, and the affixes that follow."""
    changed = replace(morph, **changes, notation="", corrected=True)
    return replace(changed, affixes=language.grammar.affixes(changed)) if language.grammar and morph.text else changed


def intended(utterance: Utterance) -> tuple[list[int], Text]:
    """Mazes out, targets and omitted words in: the token of each word or comma, and the text that is parsed."""
    skipped = utterance.set_apart
    slots: list[int] = []
    words: list[str] = []
    for index, token in enumerate(utterance.tokens):
        if index in skipped:
            continue
        if token.kind in (Kind.WORD, Kind.OMITTED):
            meant = [word for word in token.intended if word]
            slots += [index] * len(meant)
            words += meant
        elif token.kind is Kind.SYMBOL and token.text in (",", "‡", "„") and words and words[-1] != ",":
            slots.append(index)
            words.append(",")
    if words and words[-1] == ",":
        del slots[-1], words[-1]
    return slots, (*words, _CLOSING.get(utterance.ending, "."))


def _grammar(language: Language) -> Grammar:
    if language.grammar:
        return language.grammar
    if not language.code:
        raise LoquelaError("The language of the transcript is not known, so it cannot be parsed.", "Pass --language.")
    cause = f"Loquela has no parser for {language.name or language.code}."
    raise LoquelaError(cause, f"It parses {PARSED_NAMES}; check --language.")


def _parse(utterances: Sequence[Utterance], language: Language, memory: Memory) -> list[Utterance]:
    grammar = _grammar(language)
    wanted = {index: intended(u) for index, u in enumerate(utterances) if not is_corrected(u)}
    texts = list(dict.fromkeys(text for slots, text in wanted.values() if slots))
    found: dict[Text, tuple[Morph, ...]] = {}
    if texts:
        recent, key = _recent(grammar), (grammar.pipeline.key, texts)
        analyses = memory.recall("parse", key, list[tuple[Morph, ...]], lambda: recent.each(texts))
        recent.keep(texts, analyses)
        found = dict(zip(texts, analyses, strict=True))
    parsed = list(utterances)
    for index, (slots, text) in wanted.items():
        morphs = (_tied(morph, slots[morph.token or 0], parsed[index]) for morph in found.get(text, ()))
        parsed[index] = replace(parsed[index], morphology=tuple(morphs))
    return parsed


def _tied(morph: Morph, slot: int, utterance: Utterance) -> Morph:
    token = utterance.tokens[slot]
    if token.form and is_babble(token):
        return replace(morph, token=slot, lemma=morph.text, pos="X", affixes=(), features="", segments=())
    return replace(morph, token=slot, omitted=token.kind is Kind.OMITTED)


@cache
def _recent(grammar: Grammar) -> Recent[Text, tuple[Morph, ...]]:
    return Recent(lambda texts: parser.analyse(texts, grammar))

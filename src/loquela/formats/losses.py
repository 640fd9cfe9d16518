"""What a transcript may have that some formats cannot hold."""

from collections.abc import Callable

from loquela.transcript import MAZES, Label, Transcript, Utterance

Detail = tuple[str, Callable[[Transcript], object]]
"""Its name, and whether a transcript has any."""


def _detail(name: str, has: Callable[[Utterance], object]) -> Detail:
    return name, lambda transcript: any(map(has, transcript.utterances))


WORDS = _detail("words", lambda u: u.words)
UNTIMED = _detail("untimed utterances", lambda u: not u.span)
GRAMMAR = _detail("parts of speech and dependencies", lambda u: any(morph.pos for morph in u.morphology))
SLASHES = _detail("SALT's roots and bound morphemes", lambda u: any(m.affixes and not m.pos for m in u.morphology))
WORD_TIMES = _detail("word times", lambda u: any(token.span for token in u.tokens))
TIERS = _detail("dependent tiers", lambda u: any(name not in ("mor", "gra", "wor") for name, _ in u.tiers))
ACTIVITIES = _detail("activities", lambda u: u.activity)
MAZE_KINDS = _detail("the kind of each maze", lambda u: any(mark.label in MAZES - {Label.MAZE} for mark in u.marks))
SPELLING = _detail("CHAT's spelling codes", lambda u: any(token.notation or token.form for token in u.tokens))
HEADERS: Detail = (
    "headers, such as age, sex and language",
    lambda transcript: transcript.language or any(s.age_months or s.sex or s.group for s in transcript.speakers),
)

IN_SALT = (GRAMMAR, WORD_TIMES, TIERS, ACTIVITIES, MAZE_KINDS, SPELLING)
IN_TIERS = (GRAMMAR, TIERS, SLASHES, HEADERS)
IN_PROSE = (GRAMMAR, WORD_TIMES, TIERS, ACTIVITIES, SLASHES, HEADERS)

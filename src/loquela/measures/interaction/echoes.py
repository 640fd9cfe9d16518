"""Immediate echoes of a partner's words, and repeats of the speaker's own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from loquela.language import Language
from loquela.language.base import Lexicon
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.interaction.exchanges import NO_PARTNER, talk
from loquela.measures.wording import NO_WORDS, PROMPTED, added, column, too_few
from loquela.transcript import Ending, Kind, Utterance

EXACT, MODIFIED, SELF = "exact", "modified", "self"

_FEWEST = 10
_REACH = 2
"""Utterances back."""
_WITHIN_S = 10.0
_COPIED = 2 / 3
_LONGEST = 100
_VAN_SANTEN, _BOTH, _MINIMUM = "van Santen et al. 2013", "both speakers transcribed", f"{_FEWEST} utterances"

# fmt: off
MEASURES = (
    Measure("echoes_pct", "Echoes of the partner", "%",
            "Exact and modified echoes, of the speaker's utterances that have words.", _VAN_SANTEN, _BOTH,
            minimum=_MINIMUM,
            headline="How often the speaker says again what was just said to them. All young children do this at "
                     "times."),
    Measure("exact_echoes_pct", "Exact echoes", "%",
            "Utterances with the very words of one of the two before, which a partner said.", _VAN_SANTEN, _BOTH,
            minimum=_MINIMUM),
    Measure("modified_echoes_pct", "Modified echoes", "%",
            "Utterances that take two thirds of their words, in order, from such an utterance; a single word must be "
            "its last.", _VAN_SANTEN, _BOTH, minimum=_MINIMUM),
    Measure("self_repetitions_pct", "Self-repetitions", "%",
            "Utterances with the very words of one of the two before, which the speaker said.", _VAN_SANTEN,
            minimum=_MINIMUM),
    Measure("echo", "Echo", "text", "`exact`, `modified` or `self`.", _VAN_SANTEN, per_sample=False,
            per_utterance=True),
    Measure("echo_distance", "Distance of the echo", "utterances", "How many rows above its source stands.",
            _VAN_SANTEN,
            per_sample=False, per_utterance=True),
)
# fmt: on


class Echo(Struct, frozen=True):
    index: int
    kind: str
    """Empty for an utterance that has words and repeats nothing."""
    source: int


def find_echoes(sample: Sample) -> Iterator[Echo]:
    """One for each of the speaker's utterances that has words."""
    said, lexicon = talk(sample), sample.language.lexicon
    words = [_produced(utterance, sample.language) for _, utterance in said]
    cores = [_core(found, lexicon) for found in words]
    for place, (index, utterance) in enumerate(said):
        if utterance.speaker != sample.speaker or not words[place]:
            continue
        kind, source = "", index
        for earlier in range(place - 1, max(place - _REACH, 0) - 1, -1) if cores[place] else ():
            number, before = said[earlier]
            if before.span and utterance.span and utterance.span.start - before.span.end > _WITHIN_S:
                break
            if before.speaker == sample.speaker:
                found = SELF * (cores[earlier] == cores[place])
            else:
                found = _compare(cores[earlier], cores[place], lexicon, asked=before.ending is Ending.QUESTION)
                # A partner who repeats the speaker does not make an echo of the speaker's saying it once more.
                again = (
                    earlier and said[earlier - 1][1].speaker == sample.speaker and cores[earlier - 1] == cores[place]
                )
                if found and again:
                    found, number = SELF, said[earlier - 1][0]
            if found:
                kind, source = found, number
                break
        yield Echo(index, kind, source)


def _produced(utterance: Utterance, language: Language) -> list[str]:
    """The words outside mazes, with `xxx` for what was unintelligible, unless that is all."""
    skipped = utterance.set_apart
    tokens = [
        t for i, t in enumerate(utterance.tokens) if t.kind in (Kind.WORD, Kind.UNINTELLIGIBLE) and i not in skipped
    ]
    if all(token.kind is not Kind.WORD or token.text.lower() in language.fillers for token in tokens):
        return []
    return [
        word for token in tokens[:_LONGEST] for word in (token.target or token.text).lower().replace("_", " ").split()
    ]


def _core(words: Sequence[str], lexicon: Lexicon) -> Sequence[str]:
    """Without the yes, oh and please at either end. Empty for a routine, such as "thank you"."""
    kept = [place for place, word in enumerate(words) if word not in lexicon.routine]
    core = words[kept[0] : kept[-1] + 1] if kept else ()
    small = len(core) == 1 and core[0] in lexicon.small
    return () if small or " ".join(core) in lexicon.formulas else core


def _compare(source: Sequence[str], said: Sequence[str], lexicon: Lexicon, *, asked: bool) -> str:
    if source == said:
        return EXACT * ("xxx" not in said)
    shared = {word for word in said if word in source} - {"xxx"}
    chose = asked and not lexicon.alternative.isdisjoint(source) and lexicon.alternative.isdisjoint(said)
    if chose or not shared:
        return ""
    if len(set(said)) == 1:
        return MODIFIED * (said[0] == source[-1] and said[0] not in lexicon.small)
    blocks = SequenceMatcher(None, source, said, autojunk=False).get_matching_blocks()
    copied, longest = sum(block.size for block in blocks), max(block.size for block in blocks)
    whole = longest == len(source) and 2 * copied >= len(said)
    telling = longest >= (3 if shared <= lexicon.small else 2) or copied == len(said) > len(shared & lexicon.small)
    return MODIFIED * (telling and (whole or copied >= _COPIED * len(said)))


def observe(sample: Sample) -> tuple[dict[str, int] | Missing, dict[str, Column]]:
    if sample.transcript.format == "prompt":
        return PROMPTED, {}
    found = list(find_echoes(sample))
    if not found:
        return NO_WORDS, {}
    tally = Counter(echo.kind for echo in found)
    tally["utterances"] = len(found)
    tally["with_partner"] = len(found) * _partner_has_words(sample)
    return dict(tally), {
        "echo": column(sample, {echo.index: echo.kind for echo in found}),
        "echo_distance": column(sample, {echo.index: echo.index - echo.source for echo in found if echo.kind}),
    }


def _partner_has_words(sample: Sample) -> bool:
    others = [u for u in sample.transcript.utterances if u.speaker != sample.speaker and u.vocal]
    return 2 * sum(utterance.has(Kind.UNTRANSCRIBED) for utterance in others) < len(others)


def pool(samples: Sequence[dict[str, int]]) -> dict[str, Value]:
    total = added(samples)

    def share(whole: str, *kinds: str) -> Value:
        if total[whole] < _FEWEST:
            return too_few(_FEWEST, "utterances with words") if total[whole] else NO_PARTNER
        return 100 * sum(total[kind] for kind in kinds) / total[whole]

    return {
        "echoes_pct": share("with_partner", EXACT, MODIFIED),
        "exact_echoes_pct": share("with_partner", EXACT),
        "modified_echoes_pct": share("with_partner", MODIFIED),
        "self_repetitions_pct": share("utterances", SELF),
    }


PART = Part("interaction", "echoes", MEASURES, dict[str, int], observe, pool, word_based=True)

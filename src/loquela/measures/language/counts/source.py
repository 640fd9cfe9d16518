"""The morphology that morphemes and roots are counted from: the study's one source, as far as it can be had."""

from typing import NamedTuple

from msgspec.structs import replace

from loquela.language import PARSED_NAMES
from loquela.measures.conventions import own_rule_morphemes
from loquela.measures.declaration import Missing, Sample
from loquela.measures.wording import UNTAGGED, as_typed, parsed
from loquela.pretrained.store import ModelUnavailable
from loquela.transcript import Transcript

_NO_RULES = Missing(
    f"Morphemes are counted in {PARSED_NAMES}, and in other languages from SALT's slashes.",
    "Pass --language if it is one of those. Else slash morphemes in a SALT transcript, or use length in words.",
)


class Source(NamedTuple):
    transcript: Transcript
    morphemes: list[int | None] | None
    """Of each utterance, where the language's own rule counts them and not the convention's."""
    lacking: Missing
    """The reason to give if too few utterances have morphemes."""


def source_of(sample: Sample) -> Source:
    language, own = sample.language, sample.morphology != "parser"
    slashed = sample.morphology == "slashes" and sample.convention == "salt" and sample.transcript.format == "slt"
    if own and (language.morphemes or slashed or not language.grammar):
        return Source(_without_absent_slashes(sample), None, UNTAGGED if language.morphemes or slashed else _NO_RULES)
    try:
        ours = parsed(sample) if language.grammar else _NO_RULES
    except ModelUnavailable as error:
        until = "" if own else " Until then, different words and D are of word forms."
        ours = Missing(error.problem.cause, error.problem.remedy + until)
    if isinstance(ours, Missing):
        return Source(sample.transcript if own else _bare(sample.transcript), None, ours)
    ours = _bare(ours, but=sample.speaker)
    morphemes = None if language.morphemes else [own_rule_morphemes(utterance) for utterance in ours.utterances]
    return Source(as_typed(sample) if own else ours, morphemes, UNTAGGED)


def _bare(transcript: Transcript, but: str | None = None) -> Transcript:
    utterances = (replace(u, morphology=()) if u.morphology and u.speaker != but else u for u in transcript.utterances)
    return replace(transcript, utterances=tuple(utterances))


def _without_absent_slashes(sample: Sample) -> Transcript:
    """A SALT file with no slash at all has either no bound morphemes or a transcriber who did not mark them."""
    transcript, rules = as_typed(sample), sample.language.morphemes
    if transcript.format != "slt" or any("/" in m.notation for u in transcript.utterances for m in u.morphology):
        return transcript
    if rules and not any(rules.looks_inflected(word) for utterance in sample.utterances for word in utterance.words):
        return transcript
    return _bare(transcript)

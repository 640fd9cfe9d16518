"""A sample's words and their grammar, as the parts that read the transcript share them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from loquela.language import PARSED_NAMES
from loquela.language.parsing import is_babble
from loquela.measures.declaration import Column, Missing, Sample
from loquela.pretrained.store import ModelUnavailable
from loquela.transcript import Kind, Morph, Transcript, Utterance

CONTENT_WORDS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
ANALYSED_SHARE = 0.8

LONGER = "Use a longer sample."
NO_WORDS = Missing("None of this speaker's speech is transcribed.", "Add a transcript with the words.")
PROMPTED = Missing("The words are a prompt's, not the speaker's own.", "Add a transcript of what was said.")
DRAFTED = Missing(
    "A recogniser's draft does not show fillers, mazes, errors or unclear speech.",
    "Check the draft in `loquela review`.",
)
NOT_VERBATIM = Missing(
    "Prompts and subtitles do not show fillers, mazes or unclear speech.", "Add a verbatim transcript."
)
UNTAGGED = Missing(
    "The study uses its transcripts' own morphology, which most utterances of this one lack.",
    "Add %mor lines or SALT's slashes, or pass --morphology parser.",
)
_NO_PARSER = Missing(f"Loquela parses only {PARSED_NAMES}.", "Check the language, or pass --language.")


def too_few(count: int, things: str) -> Missing:
    return Missing(f"The sample has fewer than {count} {things}.", LONGER)


def parsed(sample: Sample) -> Transcript | Missing:
    """The transcript with the parser's analysis of the speaker. Raises `ModelUnavailable` if its model is absent."""
    if sample.transcript.format == "prompt":
        return PROMPTED
    if not any(utterance.has(Kind.WORD) for utterance in sample.utterances):
        return NO_WORDS
    return sample.parsed if sample.language.grammar else _NO_PARSER


def as_typed(sample: Sample) -> Transcript:
    """The transcript with its own morphology, and the parser's where a person has since changed the words."""
    transcript = sample.transcript
    changed = [u.line is None and not u.morphology and u.speaker == sample.speaker for u in transcript.utterances]
    if not any(changed) or not sample.language.grammar or not any(u.morphology for u in transcript.utterances):
        return transcript
    try:
        pairs = zip(transcript.utterances, sample.parsed.utterances, changed, strict=True)
    except ModelUnavailable:
        return transcript
    return replace(transcript, utterances=tuple(ours if new else own for own, ours, new in pairs))


def tagged(sample: Sample) -> list[tuple[int, list[Morph]]] | Missing:
    """The lemmas and classes of each of the speaker's utterances, with its index, from the study's one source."""
    transcript = as_typed(sample) if sample.morphology == "mor" else parsed(sample)
    if isinstance(transcript, Missing):
        return transcript
    said = [(index, u) for index, u in enumerate(transcript.utterances) if u.speaker == sample.speaker and body(u)]
    if not said:
        return NO_WORDS
    found = [(index, morphs) for index, u in said if (morphs := spoken_morphs(u)) and morphs[0].pos]
    return found if len(found) >= ANALYSED_SHARE * len(said) else UNTAGGED


def spoken_morphs(utterance: Utterance) -> list[Morph]:
    """The morphs of what was spoken, less those of words that turned out to be fillers."""
    tokens = utterance.tokens
    return [m for m in utterance.morphology if m.spoken and (m.token is None or tokens[m.token].kind is Kind.WORD)]


def body(utterance: Utterance, *, babble: bool = True) -> list[str]:
    """The words outside mazes as they were meant, in lower case."""
    skipped = utterance.set_apart
    return [
        word
        for index, token in enumerate(utterance.tokens)
        if token.kind is Kind.WORD and index not in skipped and (babble or not is_babble(token))
        for word in (token.target or token.text).lower().split()
    ]


def is_verbatim(transcript: Transcript) -> bool:
    """Prompts never are, and subtitles only if they hold a filler."""
    if transcript.format in ("srt", "vtt"):
        return any(utterance.has(Kind.FILLER) for utterance in transcript.utterances)
    return transcript.format != "prompt"


def is_draft(sample: Sample) -> bool:
    return any(utterance.drafted for utterance in sample.utterances)


def added(tallies: Iterable[Mapping[str, float]]) -> Counter[str]:
    total = Counter[str]()
    for tally in tallies:
        total.update(tally)
    return total


def column(sample: Sample, cells: Mapping[int, int | float | str | None]) -> Column:
    """A per-utterance measure that only some utterances have."""
    return [cells.get(index) for index in range(len(sample.transcript.utterances))]


def mean(values: Sequence[float], fewest: int, things: str) -> float | Missing:
    return sum(values) / len(values) if len(values) >= fewest else too_few(fewest, things)

"""What one sample shows of a speaker's language, as counts that can be added up."""

from collections.abc import Sequence

from msgspec import Struct

from loquela.language.disfluency import codes_mazes
from loquela.measures.conventions import Count, completions, count
from loquela.measures.declaration import Column, Missing, Sample
from loquela.measures.language.counts.fluency import count_errors, count_mazes
from loquela.measures.language.counts.source import source_of
from loquela.measures.wording import (
    ANALYSED_SHARE,
    DRAFTED,
    NO_WORDS,
    NOT_VERBATIM,
    added,
    is_draft,
    is_verbatim,
    spoken_morphs,
)
from loquela.transcript import Kind, Span, Utterance, merge

_UNCODED = Missing("The transcript does not mark revisions.", "Mark mazes as CHAT or SALT does.")
_NO_ERROR_CODES = Missing("The transcript does not mark errors.", "Mark errors as CHAT or SALT does.")
_UNTIMED = Missing("Most of the speaker's utterances have no times.", "Link the transcript to its recording.")
_NO_CLOCK = Missing("The transcript does not show how long the sample lasts.", "Add times, or SALT's clock lines.")


Counts = dict[str, int | float]


class Totals(Struct):
    """Each group of counts is there, or says why not."""

    counts: dict[str, Counts | Missing]
    types: list[str]
    lemmas: list[str] | None


def observe(sample: Sample) -> tuple[Totals | Missing, dict[str, Column]]:
    transcript, morphemes, lacking = source_of(sample)
    utterances = transcript.utterances
    counts = [count(utterance, sample.convention, sample.language.morphemes) for utterance in utterances]
    if morphemes:
        counts = [counted._replace(morphemes=own) for counted, own in zip(counts, morphemes, strict=True)]
    tallies = [count_mazes(utterance) | count_errors(utterance) for utterance in utterances]
    unshown = _unshown(sample, tallies)
    worded = [not u.has(Kind.UNTRANSCRIBED) or c.words > 0 for u, c in zip(utterances, counts, strict=True)]
    columns = {
        name: [cell if ok else None for cell, ok in zip(column, worded, strict=True)]
        for name, column in _columns(utterances, counts, tallies, unshown).items()
    }

    own = [index for index, utterance in enumerate(utterances) if utterance.speaker == sample.speaker]
    if any(not worded[index] for index in own) and not any(counts[index].words for index in own):
        return NO_WORDS, columns
    if is_draft(sample):
        unshown = dict.fromkeys(("fluency", "revisions", "errors"), DRAFTED)
    said, counted = [utterances[index] for index in own], [counts[index] for index in own]
    spoken = {index: tallies[index]["spoken"] for index in own}
    total: Counts = dict(added(tallies[index] for index in own))
    lengths = _lengths(said, counted, sample.convention)
    groups: dict[str, Counts | Missing] = {
        "length": {
            "all": sum(utterance.vocal for utterance in said),
            "utterances": len(lengths),
            "words": sum(length.words for length in lengths),
        },
        "morphemes": _morphemes(lengths, lacking),
        "fluency": total,
        "revisions": total,
        "errors": total | {"words": sum(c.words for c in counted), "utterances": total.get("verbal", 0)},
        "own_time": _own_time(said, counted, list(spoken.values())),
        "elapsed": _elapsed(sample, spoken),
    }
    types = [word for c in counted for word in c.types]
    if transcript.format != "cha" or _in_sentence_case(counted):
        types = [word.casefold() for word in types]
    return Totals(groups | unshown, types, _lemmas(said, counted, sample.convention)), columns


def _unshown(sample: Sample, tallies: Sequence[dict[str, int]]) -> dict[str, Missing]:
    """The groups of counts that a transcript of this kind cannot show, so that 0 would be wrong."""
    if not is_verbatim(sample.transcript):
        return dict.fromkeys(("fluency", "revisions", "errors"), NOT_VERBATIM)
    unshown = {} if codes_mazes(sample.transcript) else {"revisions": _UNCODED}
    coded = sample.transcript.format in ("cha", "slt") or any(tally["errors"] for tally in tallies)
    return unshown if coded else unshown | {"errors": _NO_ERROR_CODES}


def _columns(
    utterances: Sequence[Utterance],
    counts: Sequence[Count],
    tallies: Sequence[dict[str, int]],
    unshown: dict[str, Missing],
) -> dict[str, Column]:
    columns: dict[str, Column] = {
        "in_mlu": [int(c.in_mlu) for c in counts],
        "words": [c.words for c in counts],
        "morphemes": [c.morphemes for c in counts],
        "words_per_minute": [
            60 * tally["spoken"] / u.span.duration if u.span and not u.estimated and _rated(u, c) else None
            for u, c, tally in zip(utterances, counts, tallies, strict=True)
        ],
    }
    for name in ("mazes", "filled_pauses", "repetitions", "revisions", "errors"):
        if "fluency" not in unshown and name not in unshown:
            columns[name] = [None if u.drafted else tally[name] for u, tally in zip(utterances, tallies, strict=True)]
    return columns


def _lemmas(said: Sequence[Utterance], counted: Sequence[Count], convention: str) -> list[str] | None:
    analysed = [u for u, c in zip(said, counted, strict=True) if c.types]
    if sum(bool(u.morphology) for u in analysed) < ANALYSED_SHARE * len(analysed):
        return None
    morphs = [morph for u in (said if convention == "clan" else analysed) for morph in spoken_morphs(u)]
    return [morph.lemma if morph.pos else morph.lemma.casefold() for morph in morphs] or None


def _lengths(said: Sequence[Utterance], counted: Sequence[Count], convention: str) -> list[Count]:
    """The utterances that count for length. CLAN joins an interrupted utterance to its completion."""
    joined = dict(enumerate(counted))
    for later in completions(said) if convention == "clan" else ():
        first, second = joined[later - 1], joined[later]
        if first.in_mlu and second.in_mlu:
            morphemes = (
                None if first.morphemes is None or second.morphemes is None else first.morphemes + second.morphemes
            )
            joined[later] = second._replace(words=first.words + second.words, morphemes=morphemes)
            del joined[later - 1]
    return [length for length in joined.values() if length.in_mlu]


def _morphemes(lengths: Sequence[Count], missing: Missing) -> Counts | Missing:
    known = [length.morphemes for length in lengths if length.morphemes is not None]
    return (
        {"utterances": len(known), "morphemes": sum(known)} if len(known) >= ANALYSED_SHARE * len(lengths) else missing
    )


def _rated(utterance: Utterance, counted: Count) -> bool:
    return counted.words > 0 and not utterance.has(Kind.UNINTELLIGIBLE) and counted.intelligible


def _own_time(said: Sequence[Utterance], counted: Sequence[Count], spoken: Sequence[int]) -> Counts | Missing:
    rated = [(u.span, words) for u, c, words in zip(said, counted, spoken, strict=True) if _rated(u, c)]
    timed = [(span, words) for span, words in rated if span]
    if not timed or 2 * len(timed) < len(rated):
        return _UNTIMED
    seconds = sum(span.duration for span in merge(span for span, _ in timed))
    return {"words": sum(words for _, words in timed), "seconds": seconds}


def _elapsed(sample: Sample, spoken: dict[int, int]) -> Counts | Missing:
    """The words between the first and the last time that the transcript gives, and the time between those."""
    utterances, anchors = sample.transcript.utterances, sample.transcript.anchors
    timed = {index: utterance.span for index, utterance in enumerate(utterances) if utterance.span}
    if timed and 2 * len(timed) >= len(utterances):
        indices, seconds = range(min(timed), max(timed) + 1), Span.around(timed.values()).duration
    elif len(anchors) > 1 and [anchor.time for anchor in anchors] == sorted(anchor.time for anchor in anchors):
        indices, seconds = range(anchors[0].before, anchors[-1].before), anchors[-1].time - anchors[0].time
    elif sample.alone_throughout and not isinstance(sample.tracks, Missing):
        indices, seconds = range(len(utterances)), sample.tracks.duration_s
    else:
        return _NO_CLOCK
    words = sum(words for index, words in spoken.items() if index in indices)
    return {"words": words, "seconds": seconds} if seconds and indices else _NO_CLOCK


def _in_sentence_case(counted: Sequence[Count]) -> bool:
    """CHAT keeps capitals for names, and CLAN tells "Bear" from "bear". Not every transcriber follows that."""
    firsts = [c.types[0] for c in counted if c.types]
    return sum(word[:1].isupper() for word in firsts) > 0.8 * len(firsts)

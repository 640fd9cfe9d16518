"""Turns, the share of talk, questions and answers, latency and overlap."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from msgspec import Struct

from loquela.language.sentence_types import QUESTIONS, sentence_type
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value
from loquela.measures.interaction.exchanges import NO_PARTNER, Numbered, has_partner, talk
from loquela.measures.wording import added, body, column, too_few
from loquela.transcript import Ending, Kind, Label, Span, merge, subtract

_FEWEST = 5
_OVERLAP_S = 0.1
_MOSTLY = 0.8
_SALT, _HEEMAN, _KISS = "Miller and Iglesias, SALT", "Heeman et al. 2010", "Kiss 2017 §6.3.1"
_BOTH, _TIMES = "both speakers transcribed", "both speakers' times"

_UNTIMED = Missing("Most utterances have no times.", "Link the transcript to its recording.")
_ABUTTING = Missing(
    "Each utterance is timed to begin where the one before ends, so the times show no gaps or overlaps.",
    "Time each utterance from its first sound to its last.",
)
_NO_OVERLAPS = Missing(
    "The transcript shows overlap neither by marks nor by typed times.", "Mark overlaps, or add times."
)
_NO_TEXT = Missing("One speaker's words are mostly not transcribed.", "Transcribe both speakers.")
_NO_MARKS = Missing("Most utterances have no closing mark.", "End each utterance with . ? or !")


def _of_utterance(name: str, label: str, definition: str) -> Measure:
    return Measure(name, label, "text", definition, _KISS, per_sample=False, per_utterance=True)


# fmt: off
MEASURES = (
    Measure("turns", "Turns", "count", "Runs of the speaker's utterances with nobody else's between them.", _SALT,
            _BOTH,
            grows=True),
    Measure("utterances_per_turn", "Turn length in utterances", "utterances", "The mean over those turns.", _SALT,
            _BOTH),
    Measure("words_per_turn", "Turn length in words", "words", "The mean over those turns, without mazes.", _SALT,
            _BOTH),
    Measure("share_of_words_pct", "Share of the words", "%", "The speaker's words outside mazes, of everyone's.", _SALT,
            _BOTH, headline="How much of the conversation is this speaker's. Two equal partners have 50% each."),
    Measure("share_of_time_pct", "Share of the speaking time", "%",
            "The time of the speaker's utterances, of the sum of each speaker's time.", _HEEMAN, _TIMES),
    Measure("questions_asked_pct", "Utterances that are questions", "%", "Of the speaker's utterances.", _SALT, _BOTH,
            minimum=f"{_FEWEST} utterances"),
    Measure("partner_questions", "Partner's questions", "count", "Questions that anyone else asks.", _SALT, _BOTH,
            grows=True),
    Measure("questions_answered_pct", "Questions answered", "%",
            "Partner's questions after which this speaker is the next to speak, whatever they say.", _SALT, _BOTH,
            minimum=f"{_FEWEST} questions",
            headline="How often the speaker says something straight after a question. A nod does not count."),
    *(
        Measure(f"{kind}_answered_pct", f"{label} answered", "%", f"The same for {label.lower()}.", _SALT, _BOTH,
                minimum=f"{_FEWEST} such questions")
        for kind, label in (("wh", "Wh-questions"), ("yes_no", "Yes-no questions"))
    ),
    Measure("response_latency_s", "Time to respond", "s",
            "From the end of a partner's turn to the start of the speaker's, negative in an overlap; the median.",
            _HEEMAN, _TIMES, per_utterance=True, minimum=f"{_FEWEST} turns"),
    Measure("answer_latency_s", "Time to answer", "s", "The same after a question.", _HEEMAN, _TIMES,
            minimum=f"{_FEWEST} answers"),
    Measure("overlapping_utterances_pct", "Overlapping utterances", "%",
            "The speaker's utterances that are marked as overlapping or share 0.1 s with another speaker's.", _SALT,
            "overlap marks or typed times", minimum=f"{_FEWEST} utterances"),
    Measure("overlap_time_pct", "Time in overlap", "%", "Of the speaker's speaking time, that in which another speaks.",
            _HEEMAN, "both speakers' typed times"),
    _of_utterance("previous_speaker", "Previous speaker", "Who spoke the utterance before."),
    _of_utterance("previous_turn", "Previous turn", "`own` if that was the same speaker, else `partner`."),
    _of_utterance("previous_sentence_type", "Previous sentence type", "The sentence type of the utterance before."),
)
# fmt: on


class Turns(Struct):
    """A group of counts is absent where the sample cannot show it, and `lacking` says why."""

    counts: dict[str, float]
    lacking: dict[str, Missing]
    latencies: list[float]
    answer_latencies: list[float]


def observe(sample: Sample) -> tuple[Turns | Missing, dict[str, Column]]:
    said = talk(sample)
    types = {index: sentence_type(utterance, sample.language) for index, utterance in said}
    pairs = list(pairwise(said))
    columns = {
        "previous_speaker": column(sample, {i: before.speaker for (_, before), (i, _) in pairs}),
        "previous_turn": column(
            sample, {i: "own" if b.speaker == u.speaker else "partner" for (_, b), (i, u) in pairs}
        ),
        "previous_sentence_type": column(sample, {i: types[before] for (before, _), (i, _) in pairs}),
    }
    if not has_partner(sample):
        return NO_PARTNER, columns
    changes = [(before, after) for before, after in pairs if before[1].speaker != after[1].speaker]
    gaps = {i: (b, u.span.start - earlier.span.end) for (b, earlier), (i, u) in changes if earlier.span and u.span}
    lacking = _lacking(said, sample.speaker, [gap for _, gap in gaps.values()])
    if "latency" in lacking:
        gaps = {}
    columns["response_latency_s"] = column(sample, {index: gap for index, (_, gap) in gaps.items()})
    utterances = sample.transcript.utterances
    own = [found for index, found in gaps.items() if utterances[index].speaker == sample.speaker]
    groups = _talk(said, sample.speaker) | _questions(said, types, sample.speaker) | _times(said, sample.speaker)
    counts = {
        f"{group}.{name}": n for group, found in groups.items() if group not in lacking for name, n in found.items()
    }
    return Turns(counts, lacking, [gap for _, gap in own], [gap for b, gap in own if types[b] in QUESTIONS]), columns


def _lacking(said: Sequence[Numbered], speaker: str, gaps: Sequence[float]) -> dict[str, Missing]:
    sides = [[u for _, u in said if (u.speaker == speaker) is own] for own in (True, False)]
    lacking: dict[str, Missing] = {}
    if any(2 * sum(u.has(Kind.UNTRANSCRIBED) for u in side) > len(side) for side in sides):
        lacking |= dict.fromkeys(("words", "questions"), _NO_TEXT)
    elif 2 * sum(u.ending is Ending.UNMARKED for _, u in said) > len(said):
        lacking["questions"] = _NO_MARKS
    if any(sum(u.span is not None for u in side) < len(side) / 2 for side in sides):
        lacking |= dict.fromkeys(("time", "latency", "overlap_time"), _UNTIMED)
    elif len(gaps) >= _FEWEST and sum(abs(gap) < 0.002 for gap in gaps) > _MOSTLY * len(gaps):
        lacking |= dict.fromkeys(("time", "latency", "overlap_time"), _ABUTTING)
    elif all(u.estimated for _, u in said if u.span):  # an aligner lays the words of all speakers end to end
        lacking["overlap_time"] = _NO_OVERLAPS
    if "overlap_time" in lacking and not any(u.has(Label.OVERLAP) for _, u in said):
        lacking["overlap"] = _NO_OVERLAPS
    return lacking


def _talk(said: Sequence[Numbered], speaker: str) -> dict[str, dict[str, float]]:
    turns = sum(who == speaker for who, _ in groupby(u.speaker for _, u in said))
    words = Counter[bool]()
    for _, utterance in said:
        words[utterance.speaker == speaker] += len(body(utterance))
    return {
        "turns": {"turns": turns, "utterances": sum(u.speaker == speaker for _, u in said)},
        "words": {"turns": turns, "own": words[True], "all": words.total()},
    }


def _questions(said: Sequence[Numbered], types: dict[int, str], speaker: str) -> dict[str, dict[str, float]]:
    counts = Counter(utterances=0)
    following = [*(u.speaker for _, u in said[1:]), None]
    for (index, utterance), next_speaker in zip(said, following, strict=True):
        asks = types[index] in QUESTIONS
        if utterance.speaker == speaker:
            counts["utterances"] += 1
            counts["own"] += asks
        elif asks:
            counts.update(["any", types[index]])
            counts.update(["any_answered", f"{types[index]}_answered"] * (next_speaker == speaker))
    return {"questions": dict(counts)}


def _times(said: Sequence[Numbered], speaker: str) -> dict[str, dict[str, float]]:
    spans: dict[str, list[Span]] = {}
    for _, utterance in said:
        if utterance.span:
            spans.setdefault(utterance.speaker, []).append(utterance.span)
    others = merge(span for who, found in spans.items() if who != speaker for span in found)

    def shared(span: Span | None) -> float:
        return span.duration - sum(part.duration for part in subtract(span, others)) if span else 0.0

    seconds = {who: sum(span.duration for span in merge(found)) for who, found in spans.items()}
    own = [u for _, u in said if u.speaker == speaker]
    overlapping = sum(u.has(Label.OVERLAP) or shared(u.span) >= _OVERLAP_S for u in own)
    return {
        "time": {"own": seconds.get(speaker, 0.0), "all": sum(seconds.values())},
        "overlap_time": {"shared": sum(map(shared, merge(spans.get(speaker, [])))), "own": seconds.get(speaker, 0.0)},
        "overlap": {"overlapping": overlapping, "utterances": len(own)},
    }


def pool(samples: Sequence[Turns]) -> dict[str, Value]:
    total = added(sample.counts for sample in samples)

    def lacking(group: str) -> Missing | None:
        return samples[0].lacking[group] if all(group in sample.lacking for sample in samples) else None

    def share(group: str, part: str, whole: str, things: str, *, per: int = 100, fewest: int = 0) -> Value:
        count = total[f"{group}.{whole}"]
        few = too_few(max(fewest, 1), things) if count < fewest or not count else None
        return lacking(group) or few or per * total[f"{group}.{part}"] / count

    def middle(values: Sequence[float], things: str) -> Value:
        return lacking("latency") or (median(values) if len(values) >= _FEWEST else too_few(_FEWEST, things))

    asked = {"questions": ("any", "questions"), "wh": ("wh", "wh-questions"), "yes_no": ("yes_no", "yes-no questions")}
    return {
        "turns": int(total["turns.turns"]),
        "utterances_per_turn": share("turns", "utterances", "turns", "turn", per=1),
        "words_per_turn": share("words", "own", "turns", "turn", per=1),
        "share_of_words_pct": share("words", "own", "all", "word"),
        "share_of_time_pct": share("time", "own", "all", "timed utterance"),
        "questions_asked_pct": share("questions", "own", "utterances", "utterances", fewest=_FEWEST),
        "partner_questions": lacking("questions") or int(total["questions.any"]),
        **{
            f"{name}_answered_pct": share("questions", f"{kind}_answered", kind, f"{what} by a partner", fewest=_FEWEST)
            for name, (kind, what) in asked.items()
        },
        "response_latency_s": middle([gap for s in samples for gap in s.latencies], "timed changes of turn"),
        "answer_latency_s": middle([gap for s in samples for gap in s.answer_latencies], "timed answers"),
        "overlapping_utterances_pct": share("overlap", "overlapping", "utterances", "utterances", fewest=_FEWEST),
        "overlap_time_pct": share("overlap_time", "shared", "own", "timed utterance"),
    }


PART = Part("interaction", "turns", MEASURES, Turns, observe, pool, word_based=True)

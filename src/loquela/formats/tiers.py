"""Named tiers of labelled intervals, to a transcript and back: what Praat and ELAN files have in common."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from msgspec import Struct
from msgspec.structs import replace

from loquela.formats.limits import MAX_TIERS, check_count
from loquela.formats.prose import is_finished, read_prose, write_prose
from loquela.formats.speakers import UNNAMED, describe, is_title
from loquela.formats.word_tiers import Interval, with_word_times, words_and_phones
from loquela.problems import Problem
from loquela.transcript import Ending, Kind, Label, Mark, Span, Speaker, Token, Transcript, Utterance

__all__ = ["Interval", "Tier", "read_tiers", "write_tiers"]


class Tier(Struct, frozen=True):
    name: str
    intervals: list[Interval]
    participant: str = ""


_LEVELS = {
    "utterances": "utterances? utts? sentences? phrases? transcripts? transcriptions? trans orthography ortho text tx"
    " default speech turns? ipus? silences äußerung(?:en)? énoncés? 발화",
    "words": "words? wrd ort ort-mau tokens? tokensalign wort wörter mots 단어 어절",
    "who": "speakers? who sprecher locuteur 화자",
    "phones": "phones",
    "activity": "activity activities tasks? gems? aktivität(?:en)? activités? 활동",
    "other": "phone phonemes? phon phonalign phonetic syll(?:able)?s? segments? mau kan kan-mau tones? breaks? pos"
    " gloss(?:es)? translation notes? comments? code context noise events? gestures? gaze"
    " remember-me on_off sampling_type",
}
_LEVEL_NAMES = {level: re.compile(names.replace(" ", "|"), re.IGNORECASE) for level, names in _LEVELS.items()}
_LANE = re.compile(r" \(\d+\)$")
_SILENCE = re.compile(r"<?(?:sil|sp|silent|silence|pause|p:|eps)>?|[#_]|gpf_\d+", re.IGNORECASE)
_SILENCE_AMONG_WORDS = re.compile(rf"(?!(?:silent|silence|pause)$)(?:{_SILENCE.pattern})", re.IGNORECASE)
_SPEECH_FLAG = re.compile(r"\d|sounding|speech|ipu_\d+", re.IGNORECASE)
_NUMBERING = re.compile(r"^ipu_\d+\s+")
_UNTIMED = Mark(Label.CODE, note="untimed")
_PAUSE_S = 0.5


def read_tiers(tiers: Sequence[Tier], format: str) -> Transcript:
    """A tier is one speaker's, unless its name says that it holds words, phones, notes or the like."""
    check_count(len(tiers), MAX_TIERS, "tiers", "Remove those that hold no speech.")
    levels: dict[str, dict[str, list[Interval]]] = {level: defaultdict(list) for level in _LEVELS}
    speakers: dict[str, Speaker] = {}
    unread = []
    for tier in tiers:
        level, owner = _classify(tier)
        intervals = [(span, _NUMBERING.sub("", text.strip())) for span, text in tier.intervals]
        owned = owner != UNNAMED or UNNAMED in tier.name
        silence = _SILENCE_AMONG_WORDS if level == "words" and owned else _SILENCE
        intervals = [(span, text) for span, text in intervals if text and not silence.fullmatch(text)]
        if not intervals:
            continue
        repeated = level == "utterances" and not owned and owner in levels[level]
        if level == "other" or (level == "phones" and not owned) or repeated:
            unread.append(tier.name)
            continue
        levels[level][UNNAMED if level == "activity" else owner] += intervals
        titled = is_title(tier.participant) and not is_title(owner)
        speakers.setdefault(owner, describe(owner, tier.participant if titled else ""))
    said, words = levels["utterances"], levels["words"]
    for common in (said, words):
        if UNNAMED in common and (turns := levels["who"].get(UNNAMED)):
            _share_out(common, turns)
    if UNNAMED in words and said and UNNAMED not in said:
        _share_out(words, [(span, owner) for owner, intervals in said.items() for span, _ in intervals])
    utterances = [
        utterance
        for owner in dict.fromkeys([*said, *words])
        for utterance in _utterances(owner, said.get(owner), words.get(owner, []), levels["phones"][owner])
    ]
    utterances.sort(key=lambda utterance: utterance.span.start if utterance.span else 0)
    activities = sorted(levels["activity"][UNNAMED])
    utterances = [_drop_placeholder(_in_activity(utterance, activities)) for utterance in utterances]
    cause = f"These tiers were not read as speech: {', '.join(unread)}."
    return Transcript(
        tuple(utterances),
        tuple(speakers.get(id) or describe(id) for id in dict.fromkeys(utterance.speaker for utterance in utterances)),
        format,
        problems=(Problem("", None, cause, "If one holds speech, name it after its speaker."),) if unread else (),
    )


def _classify(tier: Tier) -> tuple[str, str]:
    """What a tier holds, and whose it is."""
    name = _LANE.sub("", tier.name.strip().strip('"*'))
    parts = re.split(r"\s+-\s+|[@_\s-]", name)
    splits = [(name, ""), (parts[-1], name.removesuffix(parts[-1])), (parts[0], name.removeprefix(parts[0]))]
    for key, rest in splits:
        for level, pattern in _LEVEL_NAMES.items():
            if pattern.fullmatch(key) and not (level in ("who", "activity") and rest):
                return level, rest.strip("@_ -") or tier.participant or UNNAMED
    return ("other", "") if "@" in name else ("utterances", name or tier.participant or UNNAMED)


def _share_out(owned: dict[str, list[Interval]], turns: list[Interval]) -> None:
    """Hand the intervals that are nobody's to whoever had the turn."""
    turns = sorted(turns)
    for interval in owned.pop(UNNAMED):
        span, who = turns[max(0, bisect_right(turns, interval[0].middle, key=lambda turn: turn[0].start) - 1)]
        owned[who if interval[0].middle in span else UNNAMED].append(interval)


def _utterances(
    speaker: str, said: list[Interval] | None, words: list[Interval], phones: list[Interval]
) -> Iterator[Utterance]:
    words, phones = sorted(words), sorted(phones)
    flags = said is not None and all(_SPEECH_FLAG.fullmatch(text) for _, text in said)
    for span, text in said or _phrases(words):
        if flags:
            yield Utterance(speaker, (Token("www", Kind.UNTRANSCRIBED),), Ending.UNMARKED, span=span)
            continue
        utterances = read_prose(speaker, text, span)
        yield from with_word_times(utterances, span, words, phones) if words else utterances


def _phrases(words: list[Interval]) -> Iterator[Interval]:
    """Words joined into utterances, which end at punctuation or a pause."""
    start = 0
    for index, (span, text) in enumerate(words, 1):
        if index == len(words) or is_finished(text) or words[index][0].start - span.end >= _PAUSE_S:
            run = words[start:index]
            yield Span.around(span for span, _ in run), " ".join(text for _, text in run)
            start = index


def _in_activity(utterance: Utterance, activities: list[Interval]) -> Utterance:
    if not activities or not utterance.span:
        return utterance
    span, name = activities[bisect_right(activities, utterance.span.middle, key=lambda one: one[0].start) - 1]
    return replace(utterance, activity=name) if utterance.span.middle in span else utterance


def _drop_placeholder(utterance: Utterance) -> Utterance:
    if _UNTIMED not in utterance.marks:
        return utterance
    return replace(utterance, span=None, marks=tuple(mark for mark in utterance.marks if mark != _UNTIMED))


def write_tiers(transcript: Transcript) -> list[Tier]:
    """A tier for each speaker, with tiers of words and of phones where those have times, and one of activities."""
    placed = sorted(zip(_places(transcript.utterances), transcript.utterances, strict=True), key=lambda p: p[0].start)
    tiers: list[Tier] = []
    for id in (speaker.id for speaker in transcript.speakers):
        own = [(span, utterance) for span, utterance in placed if utterance.speaker == id]
        said = [(span, write_prose(u if u.span else replace(u, marks=(*u.marks, _UNTIMED)))) for span, u in own]
        words, phones = words_and_phones(utterance for _, utterance in own)
        tiers += _in_lanes(_tier_name(id), said, id) or [Tier(_tier_name(id), [], id)]
        tiers += _in_lanes(f"{id} - words", words, id) + _in_lanes(f"{id} - phones", phones, id)
    return tiers + _in_lanes("activity", _activities(placed), "")


def _in_lanes(name: str, intervals: Iterable[Interval], participant: str) -> list[Tier]:
    """Intervals that overlap each other cannot stand in one tier."""
    lanes: list[list[Interval]] = []
    for span, text in sorted(intervals, key=lambda interval: interval[0].start):
        lane = next((lane for lane in lanes if lane[-1][0].end <= span.start), None)
        if lane is None:
            lanes.append(lane := [])
        lane.append((span, text))
    return [Tier(name + f" ({number})" * (number > 1), lane, participant) for number, lane in enumerate(lanes, 1)]


def _activities(placed: Sequence[tuple[Span, Utterance]]) -> Iterator[Interval]:
    """Where the utterances of two activities overlap, the line is drawn between their middles."""
    by_middle = sorted(placed, key=lambda pair: pair[0].middle)
    runs = [(name, [span for span, _ in run]) for name, run in groupby(by_middle, key=lambda pair: pair[1].activity)]
    lines = [round((before[-1].middle + after[0].middle) / 2, 3) for (_, before), (_, after) in pairwise(runs)]
    ends = [min(one.start for one in spans) for _, spans in runs[:1]] + lines
    ends += [max(one.end for one in spans) for _, spans in runs[-1:]]
    return (
        (Span(*pair), name) for (name, _), pair in zip(runs, pairwise(ends), strict=True) if name and pair[0] < pair[1]
    )


def _tier_name(speaker: str) -> str:
    """A speaker called KAN or Notes must not be taken for a tier of phones or notes."""
    return speaker if _classify(Tier(speaker, [])) == ("utterances", speaker) else f"{speaker} - utterances"


def _places(utterances: Sequence[Utterance]) -> Iterator[Span]:
    """Each utterance's span. Untimed ones get placeholders that keep their order, and are marked as untimed."""
    before, waiting = Span(0, 0), 0
    for span in [*(utterance.span for utterance in utterances), Span(float("inf"), float("inf"))]:
        if span is None:
            waiting += 1
            continue
        start = before.end if span.start - before.end >= 0.01 * waiting else before.start + 0.001
        step = max(0.001, min(1.0, (span.start - start) / max(waiting, 1)))
        for index in range(waiting):
            yield Span(round(start + index * step, 3), round(start + (index + 1) * step, 3))
        if span.start < float("inf"):
            yield span
        before, waiting = span, 0

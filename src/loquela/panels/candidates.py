"""The utterances of a study that may be played to strangers, and why the others may not."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from msgspec.structs import replace

from loquela.formats.headings import is_private
from loquela.language import Language
from loquela.language.names import likely_names, naming_tokens
from loquela.measures.own_speech import FILTERS
from loquela.panels.consent import NO_CONSENT, has_consent
from loquela.panels.design import Design
from loquela.problems import LoquelaError, Problem
from loquela.study.current import current_transcript
from loquela.study.pipeline import run
from loquela.study.plan import Plan
from loquela.study.results import SampleResult, Variables
from loquela.study.settings import load_settings
from loquela.study.study import Study
from loquela.study.transcripts import interpret, language_of, one_voice
from loquela.study.workers import Progress, Workers
from loquela.transcript import Kind, Label, Span, Transcript, Utterance, merge

_SHORTEST_S = 0.15
_MARGIN_S = 0.1
_TOLERATED_OVERLAP_S = 0.1
_EXCLUSIONS: dict[str, tuple[str, Callable[[Utterance], bool]]] = {
    "unintelligible": ("are partly unintelligible", FILTERS["unintelligible"]),
    "non_speech": (
        "hold a sound effect or other noise",
        lambda u: FILTERS["non_speech"](u) or any(token.form == "o" for token in u.tokens),
    ),
    "errors": ("hold a marked error", FILTERS["errors"]),
    "echolalia": ("are echolalia or palilalia", FILTERS["echolalia"]),
    "overlap": ("overlap another speaker", lambda u: u.has(Label.OVERLAP) or u.has(Kind.INTERJECTED)),
    "noise": ("are marked as noisy", FILTERS["noise"]),
}
NAMED = "hold a name or a likely name"


@dataclass(eq=False)
class Candidate:
    sample: SampleResult
    number: int | None
    """Its place in the transcript; `None` for an excerpt of several utterances."""
    utterance: Utterance
    language: Language
    spans: list[Span]
    """On the media's clock, with a little room at both ends. Empty where there is no sound."""
    words: tuple[str, ...]
    """As listeners see them. An excerpt has lines, which begin with `target` or `other`."""
    speech: list[Span]
    """All that its speaker says in the recording."""
    before: Utterance | None = None
    fault: str = ""
    """Why it is left out, as the end of a sentence about several."""
    pair: int | None = None

    @property
    def key(self) -> tuple[str, int | None]:
        return self.sample.recording.id, self.number

    @property
    def text(self) -> str:
        return self.utterance.text if self.utterance.words else ""

    def cell(self, column: str) -> object:
        cells = self.sample.result.utterances.get(column)
        return cells[self.number] if cells and self.number is not None else None


@dataclass
class Gathered:
    plan: Plan
    people: dict[str, Variables]
    candidates: list[Candidate] = field(default_factory=list)
    """The target speakers' utterances, with those that are left out."""
    problems: list[Problem] = field(default_factory=list)

    @property
    def left_out(self) -> Counter[str]:
        return Counter(candidate.fault for candidate in self.candidates if candidate.fault)


def gather(study: Study, design: Design, progress: Progress) -> Gathered:
    """Run as much of the analysis as the design needs, with the cache that `analyze` uses."""
    transcripts: dict[str, Transcript | None] = {}
    for recording in study.recordings:
        try:
            transcripts[recording.id] = current_transcript(study, recording)
        except LoquelaError:
            continue  # the analysis names it
    untimed = any(u.words and not u.span for found in transcripts.values() if found for u in found.utterances)
    heard = design.select == "diverse" or (untimed and (design.version != "text" or design.select == "matched"))
    settings = load_settings(study.root, transcribe=bool(study.saved.works))
    plan = Plan(study, replace(settings, measures=("prosody",) * heard, first=None, by_activity=False), progress)
    with Workers(settings.jobs, progress) as workers:
        results = run(plan, workers)
    gathered = Gathered(plan, {p.id: p.variables for p in results.participants}, problems=list(results.problems))
    for number, sample in enumerate(results.samples):
        progress("Reading the utterances", number / len(results.samples))
        transcript = transcripts.get(sample.recording.id)
        if sample.recording.id not in transcripts:
            continue
        if transcript and not sample.target.speaker:
            remedy = "Choose one in the speaker column of recordings.csv."
            cause = "It is not known whose speech to take, so none is."
            gathered.problems.append(Problem(str(sample.recording.file.name), None, cause, remedy))
        else:
            gathered.candidates += _Talk(study, sample, transcript or one_voice(), design).candidates()
    return gathered


def shown_words(utterance: Utterance) -> tuple[str, ...]:
    """With mazes in brackets, and without the final mark, which would tell how the transcriber heard it."""
    mazed = utterance.mazed
    spoken = [
        (token.text + "-" * (token.kind is Kind.FRAGMENT), index in mazed or token.kind in (Kind.FILLER, Kind.FRAGMENT))
        for index, token in enumerate(utterance.tokens)
        if token.vocal and token.kind is not Kind.UNTRANSCRIBED
    ]
    inside = [False, *(maze for _, maze in spoken), False]
    return tuple(
        "(" * (maze and not inside[n]) + text + ")" * (maze and not inside[n + 2])
        for n, (text, maze) in enumerate(spoken)
    )


class _Talk:
    """One recording, as it bears on one target speaker."""

    def __init__(self, study: Study, sample: SampleResult, transcript: Transcript, design: Design) -> None:
        self.sample, self.design = sample, design
        self.language = language_of(transcript, sample.target.language)
        self.utterances = interpret(transcript, self.language, "salt").utterances
        self.speaker = sample.target.speaker.id if sample.target.speaker else self.utterances[0].speaker
        self.consent = has_consent(study.roster, sample.participant, sample.row)
        self.spans = self._spans()
        names = {*likely_names(transcript, self.language.code), *_listed_names(study, sample)}
        self.named = [any(t.masked for t in u.tokens) or bool(naming_tokens(u, names)) for u in self.utterances]
        hidden = [span for span, named in zip(self.spans, self.named, strict=True) if span and named]
        self.hidden = _Stretches([*hidden, *study.saved.masks(sample.recording.id)])
        voiced = zip(self.spans, self.utterances, strict=True)
        self.others = _Stretches([span for span, u in voiced if span and u.vocal and u.speaker != self.speaker])
        voiced = zip(self.spans, self.utterances, strict=True)
        self.speech = [span for span, u in voiced if span and u.speaker == self.speaker]
        self.all = _Stretches([*filter(None, self.spans), *study.saved.masks(sample.recording.id)])

    def _spans(self) -> list[Span | None]:
        table, channel = self.sample.result.utterances, self.sample.result.channel
        if not self.sample.recording.media:
            return [None] * len(self.utterances)
        if not table:
            return [Span(0, channel.duration_s) if channel else None]
        times = zip(table["start_s"], table["end_s"], strict=True)
        return [None if start is None or end is None else Span(float(start), float(end)) for start, end in times]

    def candidates(self) -> list[Candidate]:
        if self.design.unit == "recording":
            return [self._excerpt()]
        return [
            Candidate(
                self.sample,
                number,
                utterance,
                self.language,
                [self._with_room(span)] if span else [],
                shown_words(utterance),
                self.speech,
                self.utterances[number - 1] if number else None,
                self._private(number) or self._unfit(number, utterance),
            )
            for number, (utterance, span) in enumerate(zip(self.utterances, self.spans, strict=True))
            if utterance.speaker == self.speaker and utterance.vocal
        ]

    def _with_room(self, span: Span) -> Span:
        """A margin is taken only where nothing else is said in it."""
        lead, tail = Span(max(0, span.start - _MARGIN_S), span.start), Span(span.end, span.end + _MARGIN_S)
        return Span((span if self.all.overlap(lead) else lead).start, (span if self.all.overlap(tail) else tail).end)

    def _private(self, number: int) -> str:
        span = self.spans[number]
        return (
            NO_CONSENT if not self.consent else NAMED * bool(self.named[number] or (span and self.hidden.overlap(span)))
        )

    def _unfit(self, number: int, utterance: Utterance) -> str:
        design, span = self.design, self.spans[number]
        for name, (fault, applies) in _EXCLUSIONS.items():
            crossed = name == "overlap" and span and self.others.overlap(span) > _TOLERATED_OVERLAP_S
            if name not in design.keep and (crossed or applies(utterance)):
                return fault
        if design.version == "text":
            return "have no checked text" * (utterance.drafted or not utterance.words)
        if span is None:
            return "have no sound, or no times"
        if span.duration > design.max_seconds:
            return f"are longer than max_seconds ({design.max_seconds:g})"
        return "are too short to hear" * (span.duration < _SHORTEST_S)

    def _excerpt(self) -> Candidate:
        """The run of everyone's utterances, less those with names, in which the target speaks most."""
        usable = [(n, span) for n, span in enumerate(self.spans) if span and self.utterances[n].vocal]
        usable = sorted(((n, span) for n, span in usable if not self._private(n)), key=lambda pair: pair[1])
        limit = self.design.max_seconds
        usable = [(n, Span(span.start, min(span.end, span.start + limit))) for n, span in usable]
        lengths = [0.0, *accumulate(span.duration for _, span in usable)]
        own = [0.0, *accumulate(span.duration * (self.utterances[n].speaker == self.speaker) for n, span in usable)]
        stops = [
            max(start + 1, bisect_left(lengths, lengths[start] + limit + 1e-6) - 1) for start in range(len(usable))
        ]
        start = max(range(len(usable)), key=lambda first: own[stops[first]] - own[first], default=0)
        chosen = usable[start : stops[start]] if usable else []
        lines = tuple(
            f"{'target' if self.utterances[n].speaker == self.speaker else 'other'} {' '.join(words)}\n"
            for n, _ in chosen
            if (words := shown_words(self.utterances[n])) and not self.utterances[n].drafted
        )
        fault = NO_CONSENT if not self.consent else "have no usable speech" * (not own[-1])
        spans = [self._with_room(span) for _, span in chosen]
        return Candidate(
            self.sample, None, Utterance(self.speaker, ()), self.language, spans, lines, self.speech, fault=fault
        )


class _Stretches:
    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = merge(spans)
        self._ends = [span.end for span in self._spans]

    def overlap(self, span: Span) -> float:
        """In seconds."""
        near = self._spans[bisect_left(self._ends, span.start) : bisect_left(self._ends, span.end) + 1]
        return round(sum(shared.duration for other in near if (shared := other & span)), 6)


def _listed_names(study: Study, sample: SampleResult) -> Collection[str]:
    """The parts of any name that the tables give for this participant, in lower case so that any case matches."""
    rows = filter(None, (sample.row, study.roster.people.get(sample.participant)))
    cells = (cell for row in rows for column, cell in row.cells.items() if is_private(column) and "@" not in cell)
    return {part.lower() for cell in cells if not re.search(r"\d", cell) for part in re.findall(r"[^\W_]{3,}", cell)}

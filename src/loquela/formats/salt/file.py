"""A SALT file to a transcript and back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_uppercase

from msgspec.structs import replace

from loquela.formats.clock import format_clock, format_span, parse_clock, parse_span
from loquela.formats.dates import age_from_headers
from loquela.formats.limits import check_passage
from loquela.formats.salt.entry import AffixRule, read_entry, write_entry
from loquela.formats.speakers import describe, is_title, sex_of
from loquela.problems import LoquelaError, Problem
from loquela.transcript import Anchor, Note, Role, Span, Speaker, Transcript, Utterance, format_age, parse_age

_ENTRY = re.compile(r"(\w)(?::\s*|\s+|$)(.*)")
_ENDED = re.compile(r"[.?!>^~}…][\s\"”>]*(?:\[[^\]]*\]\s*)*$")
_ALIAS = re.compile(r"speaker (\w)")
_TIME = re.compile(r"time:\s*(\S+)( estimated)?", re.IGNORECASE)
_NO_SLASHES = Note(0, "+", "Morphemes: not marked")
_CORRECT = "Correct the line."


def read_salt(text: str) -> Transcript:
    reader = _Reader(text)
    for number, line in reader.entries():
        check_passage(line, number)
        reader.read(number, line)
    return reader.finish()


def is_salt(text: str) -> bool:
    """Whether a text begins with SALT's $ line or, lacking it, goes back and forth between C and E."""
    starts = [row[:2] for row in text[:5000].split("\n") if row[:1].isalpha()]
    alternates = {"C ", "E "} <= set(starts) and 5 * (starts.count("C ") + starts.count("E ")) >= 4 * len(starts)
    return alternates or bool(re.match(r"\s*\$ ?[^\W\d]", text[:2000]))


class _Reader:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.utterances: list[Utterance] = []
        self.anchors: list[Anchor] = []
        self.notes: list[Note] = []
        self.problems: list[Problem] = []
        self.facts: dict[str, str] = {}
        labels = next((line.strip()[1:] for line in self.lines if line.strip().startswith("$")), "")
        self.labels: dict[str, str] = {}
        for label in filter(None, map(str.strip, re.split("[,;]", labels))):
            if label[0].upper() in self.labels:
                raise LoquelaError("Two speakers on the $ line begin with the same letter.", "Rename one of them.")
            self.labels[label[0].upper()] = label
        self.awaits_time = False
        self.declared = bool(self.labels)

    def starts_utterance(self, line: str) -> bool:
        found = _ENTRY.fullmatch(line)
        return bool(found and (found[1].upper() in self.labels or (not self.declared and found[1].isupper())))

    def entries(self) -> Iterator[tuple[int, str]]:
        """Each line joined with the lines that it wraps onto."""
        first, parts = 0, list[str]()
        for number, raw in enumerate(self.lines, 1):
            line = raw.strip()
            if not line:
                continue
            label, colon, rest = line.partition(":")
            if colon and label and label.casefold() == self.labels.get(label[0].upper(), "").casefold():
                line = f"{label[0]} {rest.strip()}".strip()
            starts = line[0] in "$+-=:;" or self.starts_utterance(line)
            unfinished = parts and not (self.starts_utterance(parts[0]) and _ENDED.search(parts[-1][-200:]))
            if unfinished and not starts and (raw[0].isspace() or self.starts_utterance(parts[0])):
                parts.append(line)
                continue
            if parts:
                yield first, " ".join(parts)
            first, parts = number, [line]
        if parts:
            yield first, " ".join(parts)

    def read(self, number: int, line: str) -> None:
        position, rest = len(self.utterances), line[1:].strip()
        faults = []
        if line[0] == "-":
            if (time := parse_clock(rest)) is None:
                faults = ["The clock line holds no time such as 2:05, and was left out."]
            else:
                self.anchors.append(Anchor(position, time))
        elif line[0] == "=" and self.awaits_time and (found := _TIME.fullmatch(rest)) and parse_span(found[1]):
            self.utterances[-1] = replace(self.utterances[-1], span=parse_span(found[1]), estimated=bool(found[2]))
        elif line[0] in "+=:;":
            key, colon, value = rest.partition(":")
            if line[0] == "+" and colon:
                self.facts.setdefault(key.strip().lower(), value.strip())
            self.notes.append(Note(position, line[0], rest))
        elif (found := _ENTRY.fullmatch(line)) and self.starts_utterance(line):
            self.labels.setdefault(found[1].upper(), found[1].upper())
            if found[2]:
                utterance, faults = read_entry(found[1].upper(), found[2])
                self.utterances.append(replace(utterance, line=number))
        elif line[0] != "$":
            faults = ["The line starts with no speaker's initial, and was left out."]
        self.awaits_time = len(self.utterances) > position
        self.problems += [Problem("", number, cause, _CORRECT) for cause in dict.fromkeys(faults)]

    def finish(self) -> Transcript:
        if not self.labels:
            remedy = "Check that it is the right file, and begin it with a line such as '$ Child, Examiner'."
            raise LoquelaError("The file has neither SALT's $ line nor an utterance.", remedy, line=1)
        ids = {initial: initial for initial in self.labels}
        ids |= {found[1].upper(): id for key, id in self.facts.items() if (found := _ALIAS.fullmatch(key))}
        slashed = _NO_SLASHES not in self.notes
        utterances = [
            replace(utterance, speaker=ids[utterance.speaker], morphology=utterance.morphology if slashed else ())
            for utterance in self.utterances
        ]
        return Transcript(
            tuple(utterances),
            self.speakers(ids),
            "slt",
            language=self.facts.get("language", ""),
            date=self.facts.get("doe", ""),
            anchors=tuple(self.anchors),
            notes=tuple(self.notes),
            problems=tuple(self.problems),
        )

    def speakers(self, ids: dict[str, str]) -> tuple[Speaker, ...]:
        """SALT studies the first speaker, whom its + lines describe; an examiner listed first is passed over."""
        speakers = []
        for initial, label in self.labels.items():
            role = re.sub(r"^\w_", "", label)
            named = not is_title(role) and role != "Speaker"
            speakers.append(Speaker(ids[initial], name=label) if named else describe(ids[initial], role))
        studied = next((speaker for speaker in speakers if speaker.role is not Role.ADULT), speakers[0])
        chosen = self.facts.get("targets")
        targets = [speaker for speaker in speakers if speaker.id in chosen.split(", ")] if chosen else [studied]
        age = parse_age(self.facts.get("ca", "") or self.facts.get("age", ""))
        if age is None and self.facts.get("ca"):
            self.problems.append(Problem("", None, "The age on the + CA line is not years;months.", _CORRECT))
        if age is None:
            age = age_from_headers(self.facts.get("dob", ""), self.facts.get("doe", ""))
        sex = self.facts.get("gender", "") or self.facts.get("sex", "")
        return tuple(
            replace(speaker, target=True, age_months=age, sex=sex, group=self.facts.get("group", ""))
            if [speaker] == targets
            else replace(speaker, target=speaker in targets)
            for speaker in speakers
        )


def write_salt(transcript: Transcript, slashes: AffixRule | None) -> str:
    """`slashes` is the rule of the transcript's language, if it has one."""
    speakers = sorted(transcript.speakers, key=lambda speaker: (not speaker.target, speaker.role is not Role.CHILD))
    labels = _labels(speakers)
    lines = [f"$ {', '.join(labels.values()) or 'Speaker'}"]
    before: dict[int, list[str]] = defaultdict(list)
    if transcript.format == "slt":
        for note in transcript.notes:
            before[note.before].append(f"{note.name} {note.text}".strip())
    else:
        lines += (f"+ {fact}" for fact in _facts(transcript, speakers, labels))
        if not slashes or not any(utterance.morphology for utterance in transcript.utterances):
            lines.append(f"+ {_NO_SLASHES.text}")
    for anchor in transcript.anchors or _clock(transcript):
        before[anchor.before].append(f"- {format_clock(anchor.time)}")
    for index, utterance in enumerate(transcript.utterances):
        lines += before[index]
        lines.append(f"{labels[utterance.speaker][0].upper()} {write_entry(utterance, slashes or (lambda *_: ()))}")
        if utterance.span:
            lines.append(f"= Time: {format_span(utterance.span)}{' estimated' * utterance.estimated}")
    return "\n".join([*lines, *before[len(transcript.utterances)], ""])


def _labels(speakers: list[Speaker]) -> dict[str, str]:
    """Labels for the $ line, no two of which may begin with the same letter."""
    free = list(ascii_uppercase + "0123456789")
    if len(speakers) > len(free):
        raise LoquelaError(f"SALT cannot tell more than {len(free)} speakers apart.", "Choose another format.")
    labels = {}
    for speaker in speakers:
        label = {Role.CHILD: "Child", Role.ADULT: "Adult", None: "Speaker"}[speaker.role]
        if is_title(speaker.title) and not speaker.title.startswith("Target_"):
            label = speaker.title
        if len(speaker.id) == 1 and speaker.name.upper().startswith(speaker.id):
            label = speaker.name
        initial = label[0].upper() if label[0].upper() in free else free[0]
        free.remove(initial)
        labels[speaker.id] = label if initial == label[0].upper() else f"{initial}_{label}"
    return labels


def _facts(transcript: Transcript, speakers: list[Speaker], labels: dict[str, str]) -> Iterator[str]:
    targets = [speaker for speaker in speakers if speaker.target]
    facts = {"Language": transcript.language}
    if len(targets) == 1:
        age = targets[0].age_months
        facts["CA"] = "" if age is None else format_age(age, days=True).rstrip(".").replace(".", ";")
        facts |= {"Gender": sex_of(targets[0].sex)[:1].upper(), "Group": targets[0].group}
    if len(targets) != 1 or targets[0].role is Role.ADULT:
        facts["Targets"] = ", ".join(speaker.id for speaker in targets) or "not stated"
    facts |= {f"Speaker {label[0].upper()}": id for id, label in labels.items()}
    return (f"{key}: {value}" for key, value in facts.items() if value)


def _clock(transcript: Transcript) -> list[Anchor]:
    """Clock lines at both ends, from which SALT takes the length of the sample."""
    spans = [utterance.span for utterance in transcript.utterances if utterance.span]
    if not spans or not (transcript.utterances[0].span and transcript.utterances[-1].span):
        return []
    whole = Span.around(spans)
    return [Anchor(0, round(whole.start)), Anchor(len(transcript.utterances), round(whole.end))]

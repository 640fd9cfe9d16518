"""A CHAT file to a transcript. A bad line is named, and the rest loads."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from loquela.formats.chat import conformance
from loquela.formats.chat.main_tier import read_main_tier
from loquela.formats.chat.mor import read_gra, read_mor
from loquela.formats.chat.wor import with_word_times
from loquela.formats.dates import age_from_headers
from loquela.formats.limits import MAX_TIERS, check_count, check_passage, check_speakers
from loquela.formats.speakers import describe, speakers_of
from loquela.problems import LoquelaError, Problem
from loquela.transcript import MASK, Note, Speaker, Transcript, Utterance, parse_age

ALIAS = "speaker {code} is {id}"
"""The comment that keeps a speaker's id where CHAT does not allow it as a code."""

_ALIAS = re.compile(ALIAS.format(code=r"(\S+)", id="(.+)"))
_LINE = re.compile(r"([*%@])\s*+((?:[^:\s]++| ++(?=[^:\s]))*+)\s*(?:[:\t]\s*(.*))?", re.DOTALL)
_TIER_START = re.compile(r" *(?:[*%][\w+'-]+:|@[A-Z])")
_MASKED = re.compile(r"\b(\w+)(?:'s)?@z:masked")
_BARE_HEADERS = frozenset({"utf8", "begin", "end", "bg", "eg", "g", "new episode", "blank"})
_REBUILT_HEADERS = frozenset({"utf8", "begin", "end", "participants"})
_CORRECT = "Correct the line; CLAN's CHECK command gives the details."


def read_chat(text: str) -> Transcript:
    reader = _Reader(marks_irregular="-irr" in text or "-Irr" in text)
    for number, line in _logical_lines(text):
        check_passage(line, number)
        reader.read(number, line)
    return reader.finish()


def is_chat(text: str) -> bool:
    return bool(re.search(r"^@Begin|^\*\w+:\t", text[:2000], re.MULTILINE))


def media_of_chat(text: str) -> str:
    """The name in the @Media header, without reading the rest."""
    found = re.search(r"^ *@Media\s?[:\t]([^\n]*)", text, re.MULTILINE | re.IGNORECASE)
    return _media_name(found[1]) if found else ""


def _media_name(header: str) -> str:
    return header.partition(",")[0].strip(' \t"')


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line joined with its continuation lines, under the number of the first."""
    first, parts = 0, list[str]()
    for number, raw in enumerate(text.replace("\x02\x01", "").replace("\x02\x02", "").split("\n"), 1):
        if not (line := raw.strip()):
            continue
        if parts and raw[0].isspace() and not _TIER_START.match(raw):
            parts.append(line)
            continue
        if parts:
            yield first, " ".join(parts)
        first, parts = number, [line]
    if parts:
        yield first, " ".join(parts)


class _Reader:
    def __init__(self, *, marks_irregular: bool) -> None:
        self.marks_irregular = marks_irregular
        self.utterances: list[Utterance] = []
        self.speakers: dict[str, Speaker] = {}
        self.aliases: dict[str, str] = {}
        self.headers: dict[str, str] = {}
        self.notes: list[Note] = []
        self.problems: list[Problem] = []
        self.header_lines: dict[str, int] = {}
        self.departures: set[str] = set()
        self.names: list[str] = []
        self.gems: list[str] = []
        self.number = 0
        self.in_utterance = False

    def fault(self, cause: str, remedy: str = _CORRECT) -> None:
        self.problems.append(Problem("", self.number, cause, remedy))

    def depart(self, causes: Iterable[str]) -> None:
        for cause in causes:
            if cause not in self.departures:
                self.departures.add(cause)
                self.fault(cause, conformance.REMEDY)

    def read(self, number: int, line: str) -> None:
        self.number = number
        if departures := conformance.check_line(line):
            self.depart(departures)
        if "end" in self.headers:
            self.depart(["The file goes on after @End."])
        found = _LINE.fullmatch(line)
        if found and found[1] == "@":
            self.header(found[2], found[3] or "")
        elif not found or found[3] is None or not found[2] or " " in found[2]:
            self.fault("The line starts with none of @Header, *SPEAKER: and %tier:, and was left out.")
            self.in_utterance = self.in_utterance and line[0] == "%"
        elif found[1] == "*":
            self.main_tier(found[2], found[3])
        elif self.in_utterance:
            self.utterances[-1] = self.dependent_tier(self.utterances[-1], found[2], found[3])
        else:
            self.fault("A dependent tier has no utterance above it, and was left out.")

    def header(self, name: str, value: str) -> None:
        key = name.lower()
        self.headers.setdefault(key, value)
        self.header_lines.setdefault(key, self.number)
        self.depart(conformance.check_header(key, value))
        if not value and key not in _BARE_HEADERS:
            self.fault("A header has no value.")
        if key == "participants":
            for code, *rest in filter(None, map(str.split, value.split(","))):
                self.speakers[code] = replace(describe(code, rest[-1] if rest else ""), name=" ".join(rest[:-1]))
        elif key == "id":
            self.identify(value)
        elif key == "comment" and (alias := _ALIAS.fullmatch(value)) and alias[1] in self.speakers:
            self.aliases[alias[1]] = alias[2]
            return
        elif key == "g":
            self.gems = [value]
        elif key == "bg":
            self.gems = [*self.gems[-MAX_TIERS:], value]
        elif key == "eg":
            self.gems = [gem for gem in self.gems if gem != value] if value in self.gems else self.gems[:-1]
        if key not in _REBUILT_HEADERS:
            self.notes.append(Note(len(self.utterances), f"@{name}", value))

    def identify(self, value: str) -> None:
        language, _, code, age, sex, group, _, title = ([field.strip() for field in value.split("|")] + [""] * 8)[:8]
        if not code:
            self.fault("An @ID header names no speaker.")
            return
        speaker = self.speakers.get(self.declared(code)) or describe(code, title)
        months = parse_age(age) if age else None
        if age and months is None:
            self.fault("The age in an @ID header is not years;months.days, and was left out.")
        if title and speaker.title and title != speaker.title:
            self.fault("The role in an @ID header is not the one in @Participants, which was used.")
        if title and not speaker.title:
            speaker = replace(describe(speaker.id, title), name=speaker.name)
        self.speakers[speaker.id] = replace(speaker, age_months=months, sex=sex, group=group, language=language)

    def declared(self, code: str) -> str:
        """The declared code that `code` spells in any letter case, else itself."""
        if code in self.speakers:
            return code
        check_speakers(len(self.speakers), self.number)
        return next((known for known in self.speakers if known.casefold() == code.casefold()), code)

    def main_tier(self, code: str, text: str) -> None:
        code = self.declared(code)
        if code not in self.speakers:
            if "participants" in self.headers and "+" not in code:
                self.fault("The speaker is not among the @Participants.")
            self.speakers[code] = describe(code)
        self.names = list(dict.fromkeys(_MASKED.findall(text))) if "@z:" in text else []
        utterance, faults = read_main_tier(self.aliases.get(code, code), text)
        for cause in dict.fromkeys(faults):
            self.fault(cause)
        self.utterances.append(replace(utterance, activity=self.gems[-1] if self.gems else "", line=self.number))
        self.in_utterance = True

    def dependent_tier(self, utterance: Utterance, name: str, text: str) -> Utterance:
        """The utterance with one more tier. The line itself is carried too, to be written back as it was."""
        if len(utterance.tiers) == MAX_TIERS:
            check_count(MAX_TIERS + 1, MAX_TIERS, "tiers under one utterance", _CORRECT, line=self.number)
        for masked in self.names:
            text = re.sub(rf"\b{masked}\b", MASK, text, flags=re.IGNORECASE)
        utterance = replace(utterance, tiers=(*utterance.tiers, (name, text)))
        name = name.lower()
        if name == "mor":
            morphs = read_mor(text, utterance, marks_irregular=self.marks_irregular)
            if morphs and morphs[0].token is None and any(m.token is None and m.spoken for m in morphs):
                cause = "The %mor line has more or fewer words than its utterance; it is counted as it stands."
                self.fault(cause, "Tag the utterance again.")
            return replace(utterance, morphology=morphs)
        if name == "gra" and utterance.morphology:
            if linked := read_gra(text, utterance.morphology):
                return replace(utterance, morphology=linked)
            self.fault("The %gra line does not fit its %mor line, and was not used.", "Parse the utterance again.")
        return with_word_times(utterance, text) if name in ("wor", "xwor") else utterance

    def age(self, speaker: Speaker) -> float | None:
        birth = self.headers.get(f"birth of {speaker.id.lower()}")
        if speaker.age_months is None and birth:
            return age_from_headers(birth, self.headers.get("date", ""))
        return speaker.age_months

    def finish(self) -> Transcript:
        if not self.utterances and not self.headers.keys() & {"begin", "participants"}:
            remedy = "Check that it is the right file, or give it the extension of its format."
            raise LoquelaError("The file has neither CHAT's headers nor a *SPEAKER: line.", remedy, line=1)
        if "begin" in self.headers and "end" not in self.headers:
            self.fault("The file has no @End, so it may be cut off.", "Compare it with the original.")
        speakers = [
            replace(speaker, id=self.aliases.get(code, code), age_months=self.age(speaker))
            for code, speaker in self.speakers.items()
        ]
        transcript = Transcript(
            tuple(self.utterances),
            speakers_of(self.utterances, speakers),
            "cha",
            language=self.headers.get("languages", ""),
            media=_media_name(self.headers.get("media", "")),
            date=self.headers.get("date", ""),
            notes=tuple(self.notes),
        )
        return replace(transcript, problems=(*self.problems, *conformance.check_whole(transcript, self.header_lines)))

"""Departures from today's CHAT that do not stop us reading a line, but that may be slips. Each kind is named once."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from loquela.problems import Problem
from loquela.transcript import Transcript

_FORMS = r"(?:[abcdefgiklnopqtux]|fp|ls|sas|si|sl|wp|s(?::[a-z&+]+)?|z:\w+)(?![\w-])"
_IN_UTTERANCES = {
    r"&(?<![^\s<]&)\w": "A fragment is written in the older way, with a bare &; today it is &+, &- or &~.",
    r"\[x ?\d": "A repetition is written in the older way, as [x N]; today it is written out, with [/].",
    r"\[%\w+:": "A dependent tier stands inside the utterance, which CHAT no longer allows.",
    r",,|\+=\.|#(?<!\S#)(?= )": "The utterance uses a sign that CHAT no longer has.",
    r"&=(?:0|\d+\.\d)": "An event begins with 0 or is a fraction.",
    rf"@(?!{_FORMS})|@l\b(?<=[^\W\d_]{{2}}@l)": "A word has a special form marker that is unknown or unsuited.",
    r"\+\w+@[os]\b": "A compound has a special form marker that only single words take.",
    r"↫(?<![^\s≠]↫)[^↫\s]*↫(?!\S)": "A repeated segment stands without its word.",
    r"-0(?<=\w-0)": "An omitted affix is written in the older way, with -0.",
    r"\((?<!\S\()[^\W\d_]+\)(?!\S)": "A whole word stands in parentheses; an omitted word takes a 0 before it.",
    r"“[^”]*(?:“|$)|^[^“]*”": "A quotation mark has no partner.",
    r"\[: (?:xxx|yyy|www|0)": "A replacement is unintelligible or omitted.",
    r"XXX|YYY|WWW": "Unintelligible or untranscribed speech is in capitals; it is read as xxx, yyy or www.",
    r":\s0 [^\W\d]+ [.?!]": "A 0, which means that nothing was said, stands beside a word.",
    r"\[/\] &=\S+ [.?!]": "Nothing follows a repetition.",
}
_IN_OTHER_TIERS = {
    r"lan:": "The tier %lan is no longer part of CHAT.",
    r"mor:\s*[+/.?!]+$": "The %mor line is empty.",
    r"mor:.*(?:=\w+[-&][A-Z0-9]|\s[\w#]+\|\w+\+\w+\|)": "A %mor item has its parts in the wrong order.",
}
_HEADERS = (
    "activities|bck|bg|birth of .+|birthplace of .+|blank|color words|comment|date|eg|font|g|id|l1 of .+|languages"
    "|location|media|new episode|number|options|page|pid|recording quality|room layout|situation|t|tape location"
    "|time duration|time start|transcriber|transcription|types|videos|warning|window"
)
_VALUES = {
    "@options": r"(?:(?:CA|CA-Unicode|IPA|multi|bullets|NoAlign|dummy)(?:, *|$))+",
    "@page": r"\d+",
    "@id": r"(?:[^|]*\|){6}(?:(?:White|Black|Latino|Asian|Pacific|Native|Multiple|Unknown|UC|MC|WC|LI),? ?)*\|.*",
}
_ROLES = frozenset(
    "Target_Child Target_Adult Child Mother Father Brother Sister Sibling Grandfather Grandmother Relative Participant"
    " Therapist Informant Subject Investigator Partner Boy Girl Adult Teenager Male Female Visitor Friend Playmate"
    " Caretaker Environment Group Unidentified Uncertain Other Text Media PlayRole LENA Justice Attorney Doctor Nurse"
    " Student Teacher Host Guest Leader Member Narrator Speaker Audience".split()
)
_RULES = {
    sign: [(re.compile(pattern), cause) for pattern, cause in rules.items()]
    for sign, rules in (("*", _IN_UTTERANCES), ("%", _IN_OTHER_TIERS))
}
_SUSPECT = re.compile(r"[&\[,+#@↫(“”XYW]|[-\t]0")
REMEDY = "It was read all the same; correct it if it is a slip. Only the first in a file is listed."


def check_line(line: str) -> list[str]:
    """What is wrong with a main tier or a dependent tier."""
    if line[0] == "*":
        return [cause for pattern, cause in _RULES["*"] if pattern.search(line)] if _SUSPECT.search(line) else []
    if line.startswith(("%lan", "%mor")) and (len(line) < 12 or line[1] == "l" or "=" in line or "+" in line):
        return [cause for pattern, cause in _RULES["%"] if pattern.match(line[1:2000])]
    return []


def check_header(name: str, value: str) -> Iterator[str]:
    if name == "participants":
        if any(entry.split()[-1] not in _ROLES for entry in value.split(",") if entry.split()):
            yield "A participant's role is not one of CHAT's."
    elif name not in ("utf8", "begin", "end") and not re.fullmatch(_HEADERS, name):
        yield "The header is not one of CHAT's."
    elif not re.fullmatch(_VALUES.get(f"@{name}", ".*"), value):
        yield f"The @{name.upper() if name == 'id' else name.title()} header has a value that CHAT does not allow."


def check_whole(transcript: Transcript, lines: dict[str, int]) -> Iterator[Problem]:
    """Headers that disagree with the rest. `lines` says where each header stands."""
    headers = {note.name.lower(): note.text for note in transcript.notes}
    timed = any(utterance.span for utterance in transcript.utterances)
    unlinked = re.search(r",\s*(?:missing|unlinked|notrans)", headers.get("@media", ""))
    faults = []
    if "@media" in headers and (timed if unlinked and "missing" not in unlinked[0] else not timed and not unlinked):
        faults.append(("media", "The @Media header and the utterances disagree on whether there are time bullets."))
    if "@id" in headers and not all(speaker.language for speaker in transcript.speakers if speaker.title):
        faults.append(("participants", "A participant has no @ID header with a language."))
    others = {
        speaker.id for speaker in transcript.speakers if speaker.language[:3] not in ("", transcript.language[:3])
    }
    if any(u.speaker in others and u.words and not u.tokens[0].text.startswith("[-") for u in transcript.utterances):
        faults.append(("languages", "A speaker's @ID has another language than the file, and no [- code] says so."))
    for header, cause in faults:
        yield Problem("", lines.get(header), cause, "The file was read all the same. Correct the header.")


def check_media_name(transcript: Transcript, path: Path, text: str) -> Iterator[Problem]:
    """CHAT expects a transcript to have its recording's name."""
    named = PurePosixPath(transcript.media).name
    if (
        named
        and "://" not in transcript.media
        and not named.startswith(path.stem)
        and not any(path.parent.glob(f"{glob.escape(named)}*"))
    ):
        line = text.count("\n", 0, text.lower().find("@media")) + 1
        yield Problem("", line, "The @Media header names neither this file nor one beside it.", "Check the name.")

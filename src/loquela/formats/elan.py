"""ELAN's annotation files (`.eaf`) and its tab-delimited export."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from msgspec.structs import replace

from loquela.files import as_seen
from loquela.formats.clock import parse_clock, to_milliseconds
from loquela.formats.limits import MAX_LINES, check_count
from loquela.formats.tiers import Interval, Tier, read_tiers, write_tiers
from loquela.problems import LoquelaError, Problem
from loquela.transcript import Span, Transcript

_SAVE_AGAIN = "Open it in ELAN and save it again."
_ACLEW_TIERS = ("vcm@", "xds@", "lex@")
_SPEECH_BELOW = re.compile(r"(?:^|[\W_])(?:words?|tx|text|transcription|utterance)(?:$|[\W_])", re.IGNORECASE)
_EXPORT_ROW = re.compile(r"[^\t]+\t(?:[^\t]*\t)?(?:[\d:.]+\t){2,}[^\t]*")


def _document(source: str) -> Element:
    if "<!ENTITY" in source or "<!ATTLIST" in source:
        raise LoquelaError("The file declares XML entities or defaults, which ELAN never writes.", _SAVE_AGAIN)
    check_count(source.count("<"), MAX_LINES, "XML tags", "Split the file.")
    try:
        root = ElementTree.fromstring(source.lstrip())
    except ElementTree.ParseError as error:
        raise LoquelaError("The file is not well-formed XML.", _SAVE_AGAIN, line=error.position[0]) from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise LoquelaError("The file is XML, but not an ELAN document.", "Check that it is the right file.", line=1)
    return root


def media_of_elan(source: str) -> str:
    return _media_name(_document(source).find("HEADER/MEDIA_DESCRIPTOR"))


def _media_name(media: Element | None) -> str:
    address = "" if media is None else media.get("MEDIA_URL", "")
    return as_seen(PurePosixPath(unquote(address).replace("\\", "/")).stem)


def read_elan(source: str) -> Transcript:
    root = _document(source)
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    about = {} if media is None else media.attrib
    # ELAN's clock starts at the media's TIME_ORIGIN.
    origin = parse_clock(about.get("TIME_ORIGIN", "")) or 0
    times = {
        slot.get("TIME_SLOT_ID"): (int(value) + origin) / 1000
        for slot in root.iter("TIME_SLOT")
        if re.fullmatch(r"\d{1,12}", value := slot.get("TIME_VALUE", ""))
    }
    problems: list[Problem] = []
    transcript = _read(list(_tiers(root, times, problems)), "eaf")
    return replace(transcript, media=_media_name(media), problems=(*transcript.problems, *problems))


def _tiers(root: Element, times: dict[str | None, float], problems: list[Problem]) -> Iterator[Tier]:
    """The top tiers, and those below them that hold words or the text of an otherwise bare tier."""
    spans = {}
    for aligned in root.iter("ALIGNABLE_ANNOTATION"):
        start, end = times.get(aligned.get("TIME_SLOT_REF1")), times.get(aligned.get("TIME_SLOT_REF2"))
        if start is not None and end is not None and start < end:
            spans[aligned.get("ANNOTATION_ID")] = Span(start, end)
    tiers = {tier.get("TIER_ID", ""): tier for tier in root.iter("TIER")}
    worded_below = {tier.get("PARENT_REF") for name, tier in tiers.items() if _SPEECH_BELOW.search(name)}
    for name, tier in tiers.items():
        parent = tiers.get(tier.get("PARENT_REF", ""))
        participant = tier.get("PARTICIPANT", "")
        if parent is not None and not _SPEECH_BELOW.search(name):
            yield Tier(name, [])
            continue
        intervals: list[Interval] = []
        for annotation in tier.iterfind("ANNOTATION/*"):
            reference = None if "word" in name.lower() else annotation.get("ANNOTATION_REF")
            text = annotation.findtext("ANNOTATION_VALUE") or ""
            if span := spans.get(reference or annotation.get("ANNOTATION_ID")):
                # Unlike in Praat, someone made an empty annotation on purpose: it is speech yet to be typed.
                intervals.append((span, text.strip() or "www" * (parent is None and name not in worded_below)))
            elif text and parent is None:
                cause = f"An annotation on the tier {name} has no start or end, and was left out."
                problems.append(Problem("", None, cause, "Give it times in ELAN."))
        if parent is not None and "word" in name.lower():
            name = f"{parent.get('TIER_ID')} - words"
        yield Tier(name, intervals, participant)


def _read(tiers: list[Tier], format: str) -> Transcript:
    """In the ACLEW scheme `0.` is a vocalisation that was not transcribed, where in CHAT it is silence."""
    if any(tier.name.startswith(_ACLEW_TIERS) for tier in tiers):
        tiers = [
            replace(tier, intervals=[(span, re.sub(r"^0(?=\s*\.?$)", "www", text)) for span, text in tier.intervals])
            for tier in tiers
        ]
    return read_tiers(tiers, format)


def is_elan_export(source: str) -> bool:
    rows = [row for row in source[:10_000].split("\n")[:20] if row.strip()]
    return bool(rows) and 2 * sum(bool(_EXPORT_ROW.fullmatch(row[:1000])) for row in rows) > len(rows)


def read_elan_export(source: str) -> Transcript:
    """Rows of tier, participant, start, end, duration and text. Times with no point or colon are milliseconds."""
    tiers: dict[tuple[str, str], list[Interval]] = defaultdict(list)
    problems = []
    for number, row in enumerate(source.split("\n"), 1):
        cells = row.split("\t")
        times = [
            time / 1000 if cell.isdigit() else time for cell in cells[1:-1] if (time := parse_clock(cell)) is not None
        ]
        end = next((time for time in times[1:] if time > times[0] + 0.0005), None)
        if end is not None:
            participant = cells[1] if parse_clock(cells[1]) is None else ""
            tiers[cells[0], participant].append((Span(times[0], end), cells[-1]))
        elif row.strip():
            problems.append(Problem("", number, "The row has no start and end, and was left out.", "Export it again."))
    transcript = _read([Tier(name, intervals, who) for (name, who), intervals in tiers.items()], "txt")
    return replace(transcript, problems=(*transcript.problems, *problems))


def write_elan(transcript: Transcript) -> str:
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE="1970-01-01T00:00:00Z", FORMAT="3.0", VERSION="3.0")
    root.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    root.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order = SubElement(root, "TIME_ORDER")
    for tier in write_tiers(transcript):
        element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="utterance", PARTICIPANT=tier.participant)
        element.set("TIER_ID", tier.name)
        for span, text in tier.intervals:
            annotation = SubElement(SubElement(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            annotation.set("ANNOTATION_ID", f"a{len(order) // 2 + 1}")
            for reference, time in (("TIME_SLOT_REF1", span.start), ("TIME_SLOT_REF2", span.end)):
                slot = f"ts{len(order) + 1}"
                SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(to_milliseconds(time)))
                annotation.set(reference, slot)
            SubElement(annotation, "ANNOTATION_VALUE").text = re.sub(r"[\x00-\x1f]", " ", text)
    order[:] = sorted(order, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    SubElement(
        root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="utterance", TIME_ALIGNABLE="true"
    )
    ElementTree.indent(root, "    ")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"

"""A transcript to a CHAT file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from loquela.formats.chat.main_tier import terminator_of, write_bullet, write_main_tier
from loquela.formats.chat.mor_writer import morphology_tiers
from loquela.formats.chat.reader import ALIAS, read_chat
from loquela.formats.chat.words import write_word
from loquela.formats.speakers import sex_of
from loquela.transcript import Note, Role, Speaker, Transcript, Utterance, format_age

_TITLES = {
    (Role.CHILD, True): "Target_Child",
    (Role.CHILD, False): "Child",
    (Role.ADULT, True): "Target_Adult",
    (Role.ADULT, False): "Adult",
    (None, True): "Participant",
    (None, False): "Speaker",
}
_OF_SPEAKER = re.compile(r"(@(?:Birth|Birthplace|L1) of )(.+)", re.IGNORECASE)
_GEMS = ("@g", "@bg", "@eg")
_FIRST_HEADERS = ("@pid", "@window", "@font", "@color words")


def write_chat(transcript: Transcript) -> str:
    """The file's own gem lines are kept as long as they give each utterance its activity."""
    written = _write(transcript, regemmed=transcript.format != "cha")
    activities = [utterance.activity for utterance in transcript.utterances]
    gemmed = any(activities) or any(note.name.lower() in _GEMS for note in transcript.notes)
    if gemmed and [utterance.activity for utterance in read_chat(written).utterances] != activities:
        return _write(transcript, regemmed=True)
    return written


def _write(transcript: Transcript, *, regemmed: bool) -> str:
    own = transcript.format == "cha"
    codes = _codes(transcript.speakers, keep=own)
    before: dict[int, list[str]] = defaultdict(list)
    lines = ["@UTF8"]
    titles = {
        speaker.id: speaker.title if own and speaker.title else _TITLES[speaker.role, speaker.target]
        for speaker in transcript.speakers
    }
    for note in _about_speakers(transcript, codes, titles):
        if regemmed and note.name.lower() in _GEMS:
            continue
        header = note.name.startswith("@")
        line = f"{note.name}:\t{note.text}".removesuffix(":\t") if header else f"@Comment:\t{note.text}"
        if note.name.lower() in _FIRST_HEADERS:
            lines.append(line)
        elif note.name.lower() != "@languages" and (header or note.name == "="):
            before[note.before].append(line)
    lines += ["@Begin", f"@Languages:\t{transcript.language or 'und'}"]
    lines.append(_participants(transcript.speakers, codes, titles))
    lines += before.pop(0, [])
    lines += [f"@Comment:\t{ALIAS.format(code=code, id=id)}" for id, code in codes.items() if code != id]
    activity = ""
    for index, utterance in enumerate(transcript.utterances):
        lines += before[index]
        if regemmed and utterance.activity != activity:
            lines += [f"@Eg:\t{activity}"] * bool(activity) + [f"@Bg:\t{utterance.activity}"] * bool(utterance.activity)
            activity = utterance.activity
        lines += _utterance(codes[utterance.speaker], utterance)
    lines += [f"@Eg:\t{activity}"] * bool(activity)
    return "\n".join([*lines, *before[len(transcript.utterances)], "@End", ""])


def _codes(speakers: tuple[Speaker, ...], *, keep: bool) -> dict[str, str]:
    """A CHAT code for each speaker. CLAN's commands expect the target child to be CHI."""
    allowed = r"[^\s:,|]+" if keep else r"[A-Z0-9]{2,7}"
    codes = {speaker.id: speaker.id for speaker in speakers if re.fullmatch(allowed, speaker.id)}
    for speaker in speakers:
        if speaker.id not in codes:
            letters = re.sub(r"[^A-Z]", "", (speaker.title or speaker.id).upper())[:3]
            stem = "CHI" if speaker.target and speaker.role is Role.CHILD else letters or "SPK"
            options = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            codes[speaker.id] = next(code for code in options if code not in codes.values())
    return codes


def _participants(speakers: tuple[Speaker, ...], codes: dict[str, str], titles: dict[str, str]) -> str:
    return "@Participants:\t" + ", ".join(
        " ".join(filter(None, (codes[speaker.id], re.sub(r"[\s,]+", "_", speaker.name), titles[speaker.id])))
        for speaker in speakers
    )


def _about_speakers(transcript: Transcript, codes: dict[str, str], titles: dict[str, str]) -> list[Note]:
    """The notes, with an @ID for every speaker that agrees with @Participants, whatever was edited since."""
    notes, place, described = list(transcript.notes), 0, set()
    ids = {code.casefold(): id for id, code in codes.items()} | {id.casefold(): id for id in codes}
    for index, note in enumerate(notes):
        fields = note.text.split("|")
        if note.name.lower() == "@id" and fields[2:] and (id := ids.get(fields[2].strip().casefold())):
            fields += [""] * (8 - len(fields))
            fields[2], fields[7] = codes[id], titles[id]
            notes[index], place = replace(note, text="|".join(fields)), index + 1
            described.add(id)
        elif (found := _OF_SPEAKER.fullmatch(note.name)) and found[2] in codes:
            notes[index] = replace(note, name=found[1] + codes[found[2]])
    missing = [speaker for speaker in transcript.speakers if speaker.id not in described]
    before = notes[place - 1].before if place else 0
    notes[place:place] = [Note(before, "@ID", _id(s, transcript.language, codes[s.id], titles[s.id])) for s in missing]
    if transcript.media and transcript.format != "cha":
        linked = any(utterance.span for utterance in transcript.utterances)
        notes.insert(len(missing), Note(0, "@Media", f"{transcript.media}, audio{'' if linked else ', unlinked'}"))
    return notes


def _id(speaker: Speaker, language: str, code: str, title: str) -> str:
    age = "" if speaker.age_months is None else format_age(speaker.age_months, days=True)
    fields = (language or "und", "unnamed", code, age, sex_of(speaker.sex), speaker.group.replace("|", "/"))
    return f"{'|'.join(fields)}||{title}|||"


def _utterance(code: str, utterance: Utterance) -> Iterator[str]:
    text = write_main_tier(utterance)
    bullet = f" {write_bullet(utterance.span)}" if utterance.span else ""
    yield f"*{code}:\t{text if utterance.tokens else f'0 {text}'}{bullet}"
    written = morphology_tiers(utterance, terminator_of(utterance) or ".")
    kept = [tier for tier in utterance.tiers if not written or tier[0].lower() not in ("mor", "gra")]
    for name, content in (*written, *kept):
        yield f"%{name}:\t{content}"
    timed = [f"{write_word(token)} {write_bullet(token.span)}" for token in utterance.tokens if token.span]
    if timed and not any(name.endswith("wor") for name, _ in utterance.tiers):
        yield f"%wor:\t{' '.join(timed)} ."

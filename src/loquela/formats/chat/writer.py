"""A transcript to a CHAT file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from loquela.formats.chat.main_tier import terminator_of, write_bullet, write_main_tier
from loquela.formats.chat.mor_writer import morphology_tiers
from loquela.formats.chat.reader import ALIAS, read_chat
from loquela.formats.chat.words import write_word
from loquela.formats.speakers import sex_of
from loquela.transcript import Role, Speaker, Transcript, Utterance, format_age

_TITLES = {
    (Role.CHILD, True): "Target_Child",
    (Role.CHILD, False): "Child",
    (Role.ADULT, True): "Target_Adult",
    (Role.ADULT, False): "Adult",
    (None, True): "Participant",
    (None, False): "Speaker",
}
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
    for note in transcript.notes:
        if regemmed and note.name.lower() in _GEMS:
            continue
        line = f"{note.name}:\t{note.text}".removesuffix(":\t") if own else f"@Comment:\t{note.text}"
        if note.name.lower() in _FIRST_HEADERS:
            lines.append(line)
        elif note.name.lower() != "@languages" and (own or note.name == "="):
            before[note.before].append(line)
    lines += ["@Begin", f"@Languages:\t{transcript.language or 'und'}"]
    lines += _participants(transcript, codes)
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


def _participants(transcript: Transcript, codes: dict[str, str]) -> Iterator[str]:
    own = transcript.format == "cha"
    titles = {
        speaker.id: speaker.title if own and speaker.title else _TITLES[speaker.role, speaker.target]
        for speaker in transcript.speakers
    }
    yield "@Participants:\t" + ", ".join(
        " ".join(filter(None, (codes[speaker.id], re.sub(r"[\s,]+", "_", speaker.name), titles[speaker.id])))
        for speaker in transcript.speakers
    )
    if any(note.name.lower() == "@id" for note in transcript.notes):
        return
    for speaker in transcript.speakers:
        age = "" if speaker.age_months is None else format_age(speaker.age_months, days=True)
        sex = sex_of(speaker.sex)
        fields = (transcript.language or "und", "unnamed", codes[speaker.id], age, sex, speaker.group.replace("|", "/"))
        yield f"@ID:\t{'|'.join(fields)}||{titles[speaker.id]}|||"
    if transcript.media and not own:
        linked = any(utterance.span for utterance in transcript.utterances)
        yield f"@Media:\t{transcript.media}, audio{'' if linked else ', unlinked'}"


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

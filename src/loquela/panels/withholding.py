"""Clips that may no longer be played, because of what has changed in the study since they were cut."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from loquela.files import read_text, write_atomically
from loquela.formats.tables import Row
from loquela.language.names import mask_text
from loquela.panels.consent import NO_CONSENT, has_consent
from loquela.panels.key import Key, Keyed, key_path, read_key
from loquela.problems import Problem, counted
from loquela.study.study import Recording, Study
from loquela.transcript import Span

FILE_NAME = "withheld.txt"
"""In the listening folder: their opaque ids, for a server that has neither the key nor the study."""
_MASKED, _GONE, _LISTED = "hold something masked since", "are of people no longer in the study", f"{FILE_NAME} lists"
_WHOLE_S = 1e7


@dataclass
class Withheld:
    clips: dict[str, str] = field(default_factory=dict)
    """Why, as the end of a sentence about several."""
    problems: list[Problem] = field(default_factory=list)
    checked: bool = False
    """Whether the study was there to be asked."""


def masked_s(study: Study, clip: Keyed) -> float:
    """How much is masked between a clip's start and end, or in all its recording if it has no times."""
    span = Span(clip.start_s or 0, clip.end_s or _WHOLE_S)
    return round(sum(shared.duration for mask in study.saved.masks(clip.recording) if (shared := mask & span)), 2)


def _rows(recording: Recording) -> Sequence[Row | None]:
    return [*recording.rows] or [None]


def recheck(key: Key, path: Path) -> Withheld:
    """Against the study as it is now. `path` is the key's."""
    if not key.source:
        return Withheld()
    if not (root := path.resolve().parent / key.source).is_dir():
        cause = f"The study is no longer at {root.resolve()}, so a withdrawn consent would not be noticed."
        return Withheld(problems=[Problem(str(path), None, cause, 'Write its new place as "source" in this file.')])
    study = Study.open(root, allow_empty=True)
    rows: dict[str, dict[str, Row | None]] = defaultdict(dict)
    for recording in study.recordings:
        for row in _rows(recording):
            rows[study.participant_of(recording, row) or recording.id][recording.id] = row
    by_id = {recording.id: recording for recording in study.recordings}

    def reason(clip: Keyed) -> str:
        who, own = clip.participant, rows[clip.participant]
        if clip.recording in own:
            speakers = [(who, own[clip.recording])]
        elif recording := by_id.get(clip.recording):  # it has been given to someone else since
            speakers = [(study.participant_of(recording, row) or who, row) for row in _rows(recording)]
        else:  # renamed or removed: all that is known of the participant must allow it
            speakers = [(who, row) for row in own.values() or [None]]
        if not all(has_consent(study.roster, *speaker) for speaker in speakers):
            return NO_CONSENT
        if not own and clip.recording not in by_id:
            return _GONE
        names = work.choices.names if (work := study.saved.works.get(clip.recording)) else ()
        named = bool(names) and mask_text(clip.text, names) != clip.text
        return _MASKED * (named or masked_s(study, clip) > clip.masked_s)

    return Withheld({clip.id: why for clip in key.clips if clip.participant and (why := reason(clip))}, checked=True)


def withheld_now(folder: Path, study: str) -> Withheld:
    """Where the key and the study are at hand they decide, and the folder's list follows. Elsewhere the list does."""
    path, file = key_path(folder), folder / FILE_NAME
    listed = read_text(file).split() if file.is_file() and file.stat().st_size else []
    found = recheck(read_key(path, study), path) if path.is_file() else Withheld()
    if not found.checked:
        found.clips = dict.fromkeys(listed, _LISTED)
    elif set(listed) != found.clips.keys():
        write_atomically(file, "".join(f"{id}\n" for id in sorted(found.clips)).encode())
    if found.clips:
        reasons = "; ".join(f"{counted(n, 'clip')} that {why}" for why, n in Counter(found.clips.values()).items())
        remedy = f"Copy {FILE_NAME} to any other server that has this study." * found.checked
        found.problems.append(Problem("", None, f"Withheld from listeners: {reasons}.", remedy))
    return found

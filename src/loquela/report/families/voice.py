"""The main voice measures, beside the conditions that they were recorded in."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from loquela.measures.voice.definitions import MEASURES
from loquela.report.html import render
from loquela.report.summary import Group
from loquela.study.pooling import Measured
from loquela.study.results import Participant, Results

_OF_VOICE = {"jitter_local_pct": "Jitter", "shimmer_local_pct": "Shimmer", "hnr_db": "HNR", "cpps_voiced_db": "CPPS"}
_OF_RECORDING = {"snr_db": "Signal to noise", "reverberation_s": "Echo", "clipped_pct": "Clipped"}
_COLUMNS = _OF_VOICE | _OF_RECORDING
_UNITS = {measure.name: measure.unit for measure in MEASURES}


def study_section(results: Results, groups: Sequence[Group]) -> Markup:
    return _table("Group", [(group.label, [member.measured for member in group.members]) for group in groups])


def participant_section(participant: Participant) -> Markup:
    return _table("Recording", [(sample.recording.id, [sample.target.measured]) for sample in participant.samples])


def _table(kind: str, rows: Sequence[tuple[str, Sequence[Measured]]]) -> Markup:
    shown = [(label, _medians(found), _cautions(found)) for label, found in rows]
    shown = [row for row in shown if any(value is not None for value in row[1])]
    if not shown:
        return Markup()
    return render(
        "voice.html", kind=kind, rows=shown, columns=[(text, _UNITS[name]) for name, text in _COLUMNS.items()]
    )


def _medians(found: Sequence[Measured]) -> list[float | None]:
    known = ([measured.values[name] for measured in found if name in measured.values] for name in _COLUMNS)
    return [float(np.median(values)) if values else None for values in known]


def _cautions(found: Sequence[Measured]) -> str:
    cautions = (caution.label for measured in found if (caution := measured.cautions.get("voice_caution")))
    counts = Counter(fault for label in cautions for fault in label.split("; "))
    return ", ".join(f"{fault} ({n} of {len(found)})" if found[1:] else fault for fault, n in counts.most_common())

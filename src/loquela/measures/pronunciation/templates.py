"""How closely a prompt was said as the reference group says it (Bone et al. 2013)."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from loquela.audio.sound import Floats
from loquela.measures.declaration import Applied, Column, Fitter, Measure, Missing, Part, Person, Value
from loquela.measures.pronunciation.takes import CONTOURS, FEATURES, SHAPES, Take, median, observe

FEWEST_SPEAKERS = 2
FEWEST_PHONES = 4
MOST_SHOWN = 4

_BONE = "Bone et al. 2013"
_NEEDS = f"audio, a prompt, and {FEWEST_SPEAKERS} other speakers of the reference group who said it"
_UNITS = {f"{contour}_{shape}": unit for contour, unit in CONTOURS.items() for shape in SHAPES} | {"duration": "ms"}
_NAMES = [*(f"template_{name}_r" for name in FEATURES), *(f"template_{name}_mad_{_UNITS[name]}" for name in FEATURES)]
_HEADLINES = {
    "pitch_level": "How closely the melody follows that of the reference speakers: 1 is the same shape.",
    "duration": "How closely the long and short sounds follow those of the reference speakers: 1 is the same pattern.",
}
_NO_TEMPLATE = Missing(
    f"Fewer than {FEWEST_SPEAKERS} other speakers of the reference group said this prompt.",
    "Check the participants, their groups and --reference. Recordings of no known participant make no templates.",
)
_TOO_FEW = Missing(
    f"The speaker and the template share fewer than {FEWEST_PHONES} phones with this contour, or it is flat.",
    "Use longer prompts, with more voiced sounds.",
)


def _declare(name: str, feature: str, correlation: bool) -> Measure:
    words = feature.replace("_", " ").replace("f", "F", feature[1].isdigit())
    kind = "correlation with" if correlation else "mean absolute distance from"
    return Measure(
        name,
        f"{words[0].upper()}{words[1:]}: {kind} the template",
        "r" if correlation else {"st": "semitones", "db": "dB", "ms": "ms"}[_UNITS[feature]],
        f"The {kind} the template's {words}, over a prompt's phones; the mean over recordings.",
        _BONE,
        _NEEDS,
        per_utterance=feature in ("pitch_level", "intensity_level", "duration"),
        headline=_HEADLINES.get(feature, "") * correlation,
        minimum=f"{FEWEST_PHONES} phones",
        fitted=True,
    )


MEASURES = (
    Measure(
        "template_speakers",
        "Speakers in the template",
        "count",
        "How many other speakers made the template; the mean over recordings.",
        needs=_NEEDS,
        fitted=True,
        about_recording=True,
    ),
    *(_declare(name, FEATURES[n % len(FEATURES)], n < len(FEATURES)) for n, name in enumerate(_NAMES)),
)


class Reference(Struct):
    """How the reference speakers said one prompt. Each is kept apart, so that any can be left out."""

    speakers: list[str]
    slots: list[str]
    features: Floats
    """By speaker, slot and feature: the median of that speaker's takes."""


class Templates(Struct):
    prompts: dict[str, Reference]


def fit(people: Sequence[Person[Take]]) -> Templates:
    takes: dict[str, dict[str, list[Take]]] = defaultdict(lambda: defaultdict(list))
    for person in people:
        for take in person.samples if person.reference else ():
            takes[_key(take)][person.id].append(take)
    prompts = {}
    for prompt, by_speaker in takes.items():
        if len(by_speaker) < FEWEST_SPEAKERS:
            continue
        slots = sorted({slot for own in by_speaker.values() for take in own for slot in take.slots})
        laid = [np.stack([_in_order(t.features, t.slots, slots) for t in own]) for own in by_speaker.values()]
        prompts[prompt] = Reference(list(by_speaker), slots, np.array([median(own) for own in laid], np.float32))
    return Templates(prompts)


def _key(take: Take) -> str:
    """A model may be passed on, and where a prompted clip has a transcript, its wording is what somebody said."""
    return hashlib.sha256(take.prompt.encode()).hexdigest()[:24]


def _in_order(rows: np.ndarray, slots: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """The rows of the wanted slots; NaN for one that is not there."""
    places = {slot: place for place, slot in enumerate(slots)}
    return np.concatenate([rows, np.full_like(rows[:1], np.nan)])[[places.get(slot, -1) for slot in wanted]]


def template_for(model: Templates, take: Take, speaker: str) -> tuple[np.ndarray, int] | None:
    """The median for each of a take's phones, without that speaker, and how many others made it."""
    reference = model.prompts.get(_key(take))
    if reference is None or len(set(reference.speakers) - {speaker}) < FEWEST_SPEAKERS:
        return None
    others = reference.features[[other != speaker for other in reference.speakers]]
    enough = (~np.isnan(others)).sum(axis=0) >= max(FEWEST_SPEAKERS, len(others) / 3)
    return _in_order(np.where(enough, median(others), np.nan), reference.slots, take.slots), len(others)


def compare(own: np.ndarray, template: np.ndarray) -> np.ndarray:
    """Each feature's correlation, then each one's mean absolute distance, over the phones that both have."""
    both = ~np.isnan(own + template)
    counts = np.where(both.sum(axis=0) >= FEWEST_PHONES, both.sum(axis=0), np.nan)
    ours, theirs = (np.where(both, rows, 0).astype(float) for rows in (own, template))
    a, b = (both * (rows - rows.sum(axis=0) / counts) for rows in (ours, theirs))
    spread = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
    correlations = (a * b).sum(axis=0) / np.where(spread > 1e-9, spread, np.nan)
    return np.concatenate([correlations, np.abs(ours - theirs).sum(axis=0) / counts])


def apply(model: Templates, person: Person[Take]) -> Applied:
    found = [template_for(model, take, person.id) for take in person.samples]
    compared = [(take, *one) for take, one in zip(person.samples, found, strict=True) if one]
    if not compared:
        return Applied({measure.name: _NO_TEMPLATE for measure in MEASURES})
    rows = np.array([compare(take.features, template) for take, template, _ in compared])
    values: dict[str, Value] = {"template_speakers": float(np.mean([count for *_, count in compared]))}
    for name, column in zip(_NAMES, rows.T, strict=True):
        values[name] = float(known.mean()) if len(known := column[~np.isnan(column)]) else _TOO_FEW
    columns = [_by_utterance(take, one[0]) if one else {} for take, one in zip(person.samples, found, strict=True)]
    first_takes = {take.prompt: (take, template, count) for take, template, count in reversed(compared)}
    shown = [_figure(*first_takes[prompt]) for prompt in sorted(first_takes)[:MOST_SHOWN]]
    return Applied(values, columns, {"imitation": shown, "imitated_prompts": len(first_takes)})


def _by_utterance(take: Take, template: np.ndarray) -> dict[str, Column]:
    parts = (np.equal(take.utterances, index) for index in range(take.utterance_count))
    columns = dict(
        zip(_NAMES, np.transpose([compare(take.features[own], template[own]) for own in parts]), strict=True)
    )
    return {m.name: [None if np.isnan(v) else float(v) for v in columns[m.name]] for m in MEASURES if m.per_utterance}


def _figure(take: Take, template: np.ndarray, speakers: int) -> dict[str, Any]:
    own, theirs = (
        [[None if np.isnan(value) else round(value, 2) for value in row] for row in rows.tolist()]
        for rows in (take.features, template)
    )
    return {"prompt": take.prompt, "symbols": take.symbols, "own": own, "template": theirs, "speakers": speakers}


TEMPLATES = Part(
    "pronunciation",
    "templates",
    MEASURES,
    Take,
    observe,
    lambda _: {},
    fitter=Fitter(Templates, fit, apply),
    needs_audio=True,
    needs_alignment=True,
    needs_prompt=True,
)

"""The `voice` family: jitter, shimmer, harmonicity, cepstral peak prominence and voice breaks (Lee et al. §3.2)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from loquela.audio.sound import FRAMES_PER_SECOND
from loquela.measures.declaration import Column, Missing, Part, Sample, Value
from loquela.measures.own_sound import CLIPPED, MOST_CLIPPED_PCT, OwnSound, own_sound
from loquela.measures.voice.cautions import Setting, caution_for
from loquela.measures.voice.definitions import FORMULAS, MEASURES, OF_RECORDING, OF_VOICE
from loquela.measures.wording import LONGER

_FEWEST_TERMS = 3

_TOO_FEW = Missing(
    "The voice never runs on for long enough: this needs a few regular periods in a row, or 0.2 s for the cepstrum.",
    LONGER,
)
_NO_PAUSE = Missing(
    "The recording has no pause in which the room can be heard, so its noise and echo are unknown.",
    "Leave a second or two of quiet before and after the voice.",
)


class Voice(Struct):
    terms: dict[str, tuple[float, float]]
    """The sum and the count of each; none where the sample is clipped."""
    setting: Setting


def observe(sample: Sample) -> tuple[Voice | Missing, dict[str, Column]]:
    own = own_sound(sample)
    if isinstance(own, Missing):
        return own, {}
    from loquela.measures.voice.terms import Terms

    clipped = own.clipped_pct > MOST_CLIPPED_PCT
    if clipped[-1]:
        return Voice({}, _setting(own)), {}
    sums = Terms(own).sums
    columns = {
        measure.name: own.column(sample, np.where(clipped[:-1], np.nan, _formula(measure.name, sums)))
        for measure in OF_VOICE
        if measure.per_utterance
    }
    # Amplitudes are in units of their own mean, so that pooling gives a louder recording no more weight.
    total, count = sums["amplitude"].sum(axis=1)
    for term in ("amplitude", *(term for term, whole in FORMULAS.values() if whole == "amplitude")):
        sums[term][0] *= count / total if total else 1
    return Voice({term: tuple(rows.sum(axis=1).tolist()) for term, rows in sums.items()}, _setting(own)), columns


def _setting(own: OwnSound) -> Setting:
    from loquela.audio.conditions import estimate_conditions

    found, media = estimate_conditions(own.sound, own.tracks, np.flatnonzero(own.voiced)), own.sound.media
    facts = {measure.name: getattr(found, measure.name) for measure in OF_RECORDING}
    return Setting(facts, found.bandwidth_hz, media.lossy_kbps if media else None)


def _formula(name: str, sums: Mapping[str, NDArray[np.float64]]) -> NDArray[np.float64]:
    def mean(term: str) -> NDArray[np.float64]:
        total, count = sums[term]
        return np.asarray(total / np.where(count >= _FEWEST_TERMS, count, np.nan))

    term, whole = FORMULAS[name]
    return 100 * mean(term) / mean(whole) if whole else mean(term)


def pool(samples: Sequence[Voice]) -> dict[str, Value]:
    """All the samples' periods and frames together, less those of clipped samples."""
    usable = [sample for sample in samples if sample.terms]
    values: dict[str, Value] = dict.fromkeys((measure.name for measure in OF_VOICE), CLIPPED)
    if usable:
        sums: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(2))
        for sample in usable:
            for term, pair in sample.terms.items():
                sums[term] += pair
        values |= {name: _TOO_FEW if np.isnan(value := _formula(name, sums)) else float(value) for name in FORMULAS}
        values["voice_breaks"] = int(sums["break"][1])
        values["voice_breaks_pct"] = float(100 * sums["break"][0] * FRAMES_PER_SECOND / sums["frame"][1])
    settings = [sample.setting for sample in usable or samples]
    for measure in OF_RECORDING:
        known = [fact for setting in settings if (fact := setting.facts[measure.name]) is not None]
        values[measure.name] = float(np.median(known)) if known else _NO_PAUSE
    if caution := caution_for(settings):
        values["voice_caution"] = caution
    return values


PARTS = (Part("voice", "voice", MEASURES, Voice, observe, pool, needs_audio=True),)

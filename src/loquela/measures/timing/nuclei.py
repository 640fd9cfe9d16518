"""Speech rate and pauses from syllable nuclei in the sound, so that no words are needed (Lee et al. §3.2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct

from loquela.audio.frames import Frames, runs_of
from loquela.audio.sound import FRAMES_PER_SECOND
from loquela.measures.declaration import Column, Measure, Missing, Part, Sample, Value, ratio
from loquela.measures.own_sound import MINIMUM, OwnSound, own_sound
from loquela.measures.own_speech import NEEDS

_PAUSE_S = 0.3
_RANGE_DB = 25

_NO_NUCLEI = Missing("No syllable stands out in the sound.", "Listen to the recording.")
_NO_PAUSES = Missing(f"The speaker makes no pause of {_PAUSE_S} s within an utterance.", "None is needed.")

# fmt: off
_MEASURES = (
    Measure("nuclei_count", "Syllables heard", "count", "Voiced peaks of loudness with a dip on each side.",
            per_utterance=True, grows=True),
    Measure("nuclei_total_s", "Time from first sound to last", "s",
            "The duration of the utterances, each from its first sound to its last.", grows=True),
    Measure("nuclei_speaking_s", "Time spent speaking", "s", "That duration less the pauses.", grows=True),
    Measure("nuclei_pause_s", "Time spent pausing", "s", "The duration of the pauses.", grows=True),
    Measure("nuclei_pauses", "Pauses heard", "count", f"Silences of at least {_PAUSE_S} s within an utterance.",
            per_utterance=True, grows=True),
    Measure("nuclei_speech_rate_per_s", "Speech rate, from the sound", "syllables/s",
            "Syllable nuclei per second, pauses included.", per_utterance=True),
    Measure("nuclei_articulation_rate_per_s", "Articulation rate, from the sound", "syllables/s",
            "Syllable nuclei per second, pauses left out."),
    Measure("nuclei_syllable_s", "Mean syllable duration, from the sound", "s", "The speaking time per nucleus."),
    Measure("nuclei_speaking_pct", "Share of time spent speaking", "%", "The speaking time over the total."),
    Measure("nuclei_pauses_per_min", "Pauses per minute, from the sound", "per minute", "Pauses over the total time."),
    Measure("nuclei_pause_mean_s", "Mean pause, from the sound", "s", "The mean duration of the pauses."),
)
# fmt: on
MEASURES = tuple(
    replace(measure, reference="de Jong and Wempe 2009; Lee et al. §3.2", needs=NEEDS, minimum=MINIMUM)
    for measure in _MEASURES
)


class Tempo(Struct):
    nuclei: int
    pauses: int
    speaking_s: float
    pause_s: float


def observe(sample: Sample) -> tuple[Tempo | Missing, dict[str, Column]]:
    own = own_sound(sample)
    if isinstance(own, Missing):
        return own, {}

    def each(frames: Frames, weights: Frames | None = None) -> Frames:
        return np.bincount(own.stretch[frames], weights, len(own.utterances)).astype(np.intp)

    # A gap counts only where it lies inside one utterance, with nobody else speaking in it.
    starts, stops = runs_of(~own.sounding).T
    inside = (starts > 0) & (stops < len(own.run))
    inside[inside] = own.run[starts[inside] - 1] == own.run[stops[inside]]
    starts, lengths = starts[inside], (stops - starts)[inside]
    long = lengths >= round(_PAUSE_S * FRAMES_PER_SECOND)
    nuclei, pauses = each(_nuclei(own)), each(starts[long])
    total_s = (each(np.flatnonzero(own.sounding)) + each(starts, lengths)) / FRAMES_PER_SECOND
    pause_s = float(lengths[long].sum() / FRAMES_PER_SECOND)
    columns = {
        "nuclei_count": nuclei,
        "nuclei_pauses": pauses,
        "nuclei_speech_rate_per_s": nuclei / np.where(nuclei, total_s, np.nan),
    }
    tempo = Tempo(int(nuclei.sum()), int(pauses.sum()), float(total_s.sum()) - pause_s, pause_s)
    return tempo, {name: own.column(sample, values) for name, values in columns.items()}


def _nuclei(own: OwnSound) -> Frames:
    from loquela.audio.nuclei import find_nuclei, sonority
    from loquela.audio.spectra import power_spectra

    levels = [sonority(power) for piece in own.pieces(own.own) for power in power_spectra(piece.sound, piece.frames)]
    peaks = np.flatnonzero(own.own)[find_nuclei(np.concatenate(levels), own.voiced[own.own])]
    return peaks[own.tracks.intensity[peaks] > own.loud_db[own.stretch[peaks]] - _RANGE_DB]


def pool(samples: Sequence[Tempo]) -> dict[str, Value]:
    """All the samples' counts and times together."""
    nuclei, pauses = sum(sample.nuclei for sample in samples), sum(sample.pauses for sample in samples)
    speaking_s, pause_s = sum(sample.speaking_s for sample in samples), sum(sample.pause_s for sample in samples)
    total_s = speaking_s + pause_s
    return {
        "nuclei_count": nuclei or _NO_NUCLEI,
        "nuclei_total_s": total_s,
        "nuclei_speaking_s": speaking_s,
        "nuclei_pause_s": pause_s,
        "nuclei_pauses": pauses,
        "nuclei_speech_rate_per_s": nuclei / total_s or _NO_NUCLEI,
        "nuclei_articulation_rate_per_s": nuclei / speaking_s or _NO_NUCLEI,
        "nuclei_syllable_s": ratio(speaking_s, nuclei, _NO_NUCLEI),
        "nuclei_speaking_pct": 100 * speaking_s / total_s,
        "nuclei_pauses_per_min": 60 * pauses / total_s,
        "nuclei_pause_mean_s": ratio(pause_s, pauses, _NO_PAUSES),
    }


PARTS = (Part("timing", "nuclei", MEASURES, Tempo, observe, pool, needs_audio=True),)
